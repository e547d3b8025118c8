//! One of `[[rules]]`: checked, and put into the form that the extension `rules` takes.

use std::ops::Range;

use hookwell_shell::word::is_in;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use toml::Spanned;

use super::origin::Origin;
use super::pattern::{approvable, branch, command, host, mcp, path};
use super::texts::Texts;
use crate::Result;

/// The most that one file may have.
const MAX_RULES: usize = 1_000;
const MAX_NAME: usize = 80;
/// One of these alone in a list was meant to follow the program before it.
const SUBCOMMANDS: &str = "add apply commit delete deploy destroy install lint publish push reset run test";

type Key = Option<Spanned<Texts>>;

#[derive(Default, Deserialize, JsonSchema, PartialEq)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct RuleConfig {
    /// What denials and the log call it. Default: its first pattern.
    #[schemars(with = "Option<String>")]
    name: Option<Spanned<String>>,
    /// A program and some of its words.
    #[schemars(with = "Option<Texts>")]
    command: Key,
    /// Files that a call reads.
    #[schemars(with = "Option<Texts>")]
    read: Key,
    /// Files that a call writes, moves or deletes.
    #[schemars(with = "Option<Texts>")]
    write: Key,
    /// An MCP server, or one of its tools as `server/tool`.
    #[schemars(with = "Option<Texts>")]
    mcp: Key,
    /// A host that a call fetches from, with the hosts below it.
    #[schemars(with = "Option<Texts>")]
    fetch: Key,
    /// Commands, files, tools or hosts that it is not about after all.
    #[schemars(with = "Option<Texts>")]
    except: Key,
    /// Only on these git branches.
    #[schemars(with = "Option<Texts>")]
    branch: Key,
    /// Only files that the last commit has, or only those that it lacks.
    #[schemars(with = "Option<bool>")]
    committed: Option<Spanned<bool>>,
    /// Denies the call, and tells the model this.
    #[schemars(with = "Option<String>")]
    deny: Option<Why>,
    /// Asks you, with this text.
    #[schemars(with = "Option<String>")]
    ask: Option<Why>,
    /// Approves the call when the agent would ask you.
    #[schemars(with = "Option<bool>")]
    approve: Option<Spanned<bool>>,
    /// Commands, paths, tools or URLs that it must match.
    #[schemars(with = "Option<Texts>")]
    must_match: Key,
    /// The same that it must not match.
    #[schemars(with = "Option<Texts>")]
    must_not_match: Key,
}

#[derive(Deserialize, PartialEq)]
#[serde(untagged, expecting = "say why in a string, as in deny = \"Use pnpm.\"")]
enum Why {
    Text(String),
}

/// What a rule is about.
#[derive(Clone, Copy, PartialEq)]
pub enum About {
    Command,
    Read,
    Write,
    Mcp,
    Fetch,
}

/// A rule that has been checked.
pub struct Rule {
    pub name: String,
    pub about: About,
    /// `deny`, `ask` or `approve`.
    pub action: &'static str,
    /// Where it starts in its file.
    pub span: Range<usize>,
    /// As the extension's manifest describes it.
    pub setting: Value,
    /// Each with its place, and whether it must match.
    pub(crate) examples: Vec<(Spanned<String>, bool)>,
}

impl Rule {
    /// It changes with what the rule says, and not with its name or its place.
    pub(crate) fn key(&self) -> String {
        let said =
            self.setting.as_object().into_iter().flatten().filter(|(key, _)| !matches!(&***key, "name" | "message"));
        hookwell_host::files::fingerprint(&said.map(|(key, value)| format!("{key}{value}")).collect::<Vec<_>>())
    }

    pub(crate) fn rename(&mut self, name: String) {
        (self.setting["name"], self.name) = (name.clone().into(), name);
    }
}

type Fault = (Range<usize>, String);

impl Origin {
    /// The file's rules. One that is wrong, or could never match, is an error.
    pub(crate) fn rules(&self, listed: &[Spanned<RuleConfig>]) -> Result<Vec<Rule>> {
        if let Some(beyond) = listed.get(MAX_RULES) {
            return Err(self.fault(beyond.span(), format!("a file can have {MAX_RULES} rules; put patterns in lists")));
        }
        let (mut rules, mut names) = (Vec::new(), std::collections::BTreeMap::new());
        for listed in listed {
            let mut rule = listed.get_ref().check(listed.span()).map_err(|(span, cause)| self.fault(span, cause))?;
            let count = *names.entry(rule.name.clone()).and_modify(|count| *count += 1).or_insert(1);
            match &listed.get_ref().name {
                Some(name) if count > 1 => return Err(self.fault(name.span(), "another rule has this name")),
                None if count > 1 => rule.name += &format!(" #{count}"),
                _ => {}
            }
            rule.setting["name"] = rule.name.clone().into();
            rules.push(rule);
        }
        Ok(rules)
    }
}

/// Each of a key's strings, as `read` makes it.
fn each(key: &Key, read: impl Fn(&str) -> Result<String, String>) -> Result<Vec<String>, Fault> {
    let Some(key) = key else { return Ok(Vec::new()) };
    if key.get_ref().is_empty() {
        return Err((key.span(), "this list is empty; fill it, or take the key out".into()));
    }
    let one = |text: &String| {
        let read = if text.trim().is_empty() { Err("it is empty".into()) } else { read(text.trim()) };
        read.map_err(|cause| (key.span(), format!("{text:?} cannot be used: {cause}")))
    };
    key.get_ref().iter().map(one).collect()
}

impl RuleConfig {
    fn check(&self, span: Range<usize>) -> Result<Rule, Fault> {
        let fault = |cause: &str| Err((span.clone(), cause.to_owned()));
        let (action, message) = match (&self.deny, &self.ask, &self.approve) {
            (Some(Why::Text(message)), None, None) => ("deny", message.trim()),
            (None, Some(Why::Text(message)), None) => ("ask", message.trim()),
            (None, None, Some(approve)) if *approve.get_ref() => ("approve", "approved"),
            (None, None, Some(approve)) => return Err((approve.span(), "to refuse a call, use `deny`".into())),
            (None, None, None) => {
                return fault("this rule needs one of deny = \"why\", ask = \"why\" or approve = true");
            }
            _ => return fault("a rule has only one of `deny`, `ask` and `approve`; is a `[[rules]]` line missing?"),
        };
        if message.is_empty() {
            return fault(&format!("this rule's `{action}` is empty; say why, or what to do instead"));
        }
        let (approves, paths) = (action == "approve", if self.read.is_some() { &self.read } else { &self.write });
        let (about, first) = match (&self.command, &self.read, &self.write, &self.mcp, &self.fetch) {
            (Some(first), None, None, None, None) => (About::Command, first),
            (None, Some(first), None, None, None) => (About::Read, first),
            (None, None, Some(first), None, None) => (About::Write, first),
            (None, None, None, Some(first), None) => (About::Mcp, first),
            (None, None, None, None, Some(first)) => (About::Fetch, first),
            (Some(first), None, Some(_), None, None) | (Some(first), Some(_), None, None, None) if !approves => {
                (About::Command, first)
            }
            (None, None, None, None, None) => {
                return fault("this rule needs one of `command`, `read`, `write`, `mcp` or `fetch`");
            }
            _ => return fault("all of a rule's conditions must hold in one call; to match either, write two rules"),
        };
        if let Some(committed) = self.committed.as_ref().filter(|_| paths.is_none()) {
            return Err((committed.span(), "`committed` is about files, so the rule needs `read` or `write`".into()));
        }
        let reader = |text: &str| match about {
            About::Command => command(text),
            About::Read | About::Write => path(text),
            About::Mcp => mcp(text),
            About::Fetch => host(text),
        };
        let (mut own, mut except) = (each(&Some(first.clone()), reader)?, each(&self.except, reader)?);
        if about == About::Command {
            if own.iter().all(|it| !it.contains('\t')) && own.iter().skip(1).any(|it| is_in(it, SUBCOMMANDS)) {
                return Err((first.span(), "each string is a whole command, as in [\"npm install\", \"yarn\"]".into()));
            }
            // `test:*` may be a glob, or one agent's way to say `test` and any more words.
            for all in [&mut own, &mut except] {
                all.extend(all.clone().iter().filter_map(|it| it.strip_suffix(":*")).map(String::from));
            }
        }
        if let Some(key) = self.except.as_ref().filter(|_| own.iter().all(|it| except.contains(it))) {
            return Err((key.span(), "these exceptions leave the rule nothing to match".into()));
        }
        if approves && about == About::Command {
            each(&self.command, |text| approvable(text.trim_end_matches(":*")))?;
        }
        let mut setting = json!({"action": action, "message": message});
        if paths.is_some() {
            let mut all = each(paths, path)?;
            // In a list that lets things through, a bare name would count only at the root.
            let is_bare = |it: &str| approves && !it.trim_end_matches('/').contains('/');
            let exception = |it: &String| format!("!{}{it}", if is_bare(it) { "**/" } else { "" });
            all.extend(except.iter().filter(|_| about != About::Command).map(exception));
            setting[if approves { "approved-paths" } else { "paths" }] = all.into();
            setting["access"] = if self.read.is_some() { "read" } else { "write" }.into();
        }
        let key = [(About::Command, "command"), (About::Mcp, "mcp"), (About::Fetch, "fetch")];
        let key = key.into_iter().find(|it| it.0 == about).map(|it| [(it.1, own), ("except", except)]);
        for (key, texts) in key.into_iter().flatten().chain([("branch", each(&self.branch, branch)?)]) {
            if !texts.is_empty() {
                setting[key] = texts.into();
            }
        }
        if let Some(committed) = &self.committed {
            setting["committed"] = (*committed.get_ref()).into();
        }
        let name = self.name.as_ref().map_or(&first.get_ref()[0], Spanned::get_ref).trim();
        if let Some(key) = self.name.as_ref().filter(|_| name.is_empty() || name.len() > MAX_NAME) {
            return Err((key.span(), format!("a name has 1 to {MAX_NAME} characters")));
        }
        let name = hookwell_host::text::one_line(&name[..name.floor_char_boundary(MAX_NAME)]);
        let examples = [(&self.must_match, true), (&self.must_not_match, false)].into_iter().flat_map(|(key, must)| {
            key.iter()
                .flat_map(move |key| key.get_ref().iter().map(move |it| (Spanned::new(key.span(), it.clone()), must)))
        });
        Ok(Rule { name, about, action, span, setting, examples: examples.collect() })
    }
}
