//! One of `[[rules]]`: checked, and put into the form that the extension `rules` takes.

use std::ops::Range;

use hookwell_paths::patterns;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use toml::Spanned;

use super::origin::Origin;
use super::texts::Texts;
use crate::Result;

/// The most that one file may have.
const MAX_RULES: usize = 1_000;
const MAX_NAME: usize = 80;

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
    deny: Option<String>,
    /// Asks you, with this text.
    ask: Option<String>,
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
            (Some(message), None, None) => ("deny", message.trim()),
            (None, Some(message), None) => ("ask", message.trim()),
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
        let (own, except) = (each(&Some(first.clone()), reader)?, each(&self.except, reader)?);
        if let Some(key) = self.except.as_ref().filter(|_| own.iter().all(|it| except.contains(it))) {
            return Err((key.span(), "these exceptions leave the rule nothing to match".into()));
        }
        if approves && about == About::Command {
            each(&self.command, approvable)?;
        }
        let mut setting = json!({"action": action, "message": message});
        if paths.is_some() {
            let mut all = each(paths, path)?;
            all.extend(except.iter().filter(|_| about != About::Command).map(|it| format!("!{it}")));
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

fn refuse_pasted(text: &str) -> Result<(), String> {
    let is_odd = |c: &char| (c.is_whitespace() && *c != ' ') || "“”‘’–—\u{200b}".contains(*c);
    let odd = text.chars().find(is_odd).map(|c| format!("it has the character U+{:04X}, as pasted text may", c as u32));
    odd.map_or(Ok(()), Err)
}

/// Its words, with a tab between them.
fn command(text: &str) -> Result<String, String> {
    refuse_pasted(text)?;
    let mut words = shlex::split(text).ok_or("a quote is not closed")?;
    // More words may follow in any case.
    words.pop_if(|last| last == "*");
    let is_operator =
        |word: &String| word.contains([';', '|']) || word.starts_with(['&', '>', '<']) || word.contains("&&");
    let cause = match words.first().map(String::as_str) {
        None => "it names no program",
        Some(_) if words.iter().any(is_operator) => {
            "a pattern is one program and its words; give several as a list, as in [\"npm i\", \"yarn\"]"
        }
        Some(program) if program.contains('(') || text.ends_with(":*") && words.len() == 1 => {
            "write only the program and its words, as in \"npm install\""
        }
        Some(_) if text.starts_with('^') || text.ends_with('$') || text.contains(" .* ") || text.contains("\\s") => {
            "it is no regular expression; `*` stands for any text in a word"
        }
        Some(program) if program.contains('=') || program.starts_with('-') => "it must start with a program",
        Some(program) if program.ends_with(',') || text.contains(", ") => {
            "give several commands as a list, as in [\"npm i\", \"yarn\"]"
        }
        Some(_) => return Ok(words.join("\t")),
    };
    Err(cause.into())
}

fn approvable(text: &str) -> Result<String, String> {
    let text = text.trim_end_matches(" *");
    if text.split(' ').next().is_some_and(|program| program.contains('*')) {
        return Err("a rule that approves names its program in full".into());
    }
    let only_runs_itself =
        ["", " -c"].iter().all(|more| hookwell_shell::runs::takes_arguments(&format!("{text}{more}")));
    only_runs_itself.then(String::new).ok_or("it runs whatever follows it, so this would approve any command".into())
}

fn path(text: &str) -> Result<String, String> {
    patterns::check(text).map(|()| text.into()).map_err(|cause| cause.to_string())
}

fn mcp(text: &str) -> Result<String, String> {
    let is_right = text.split('/').all(|it| !it.is_empty()) && text.matches('/').count() <= 1;
    let is_right = is_right && !text.starts_with("mcp__") && !text.contains([',', ':', '|']);
    refuse_pasted(text).and(is_right.then(|| text.into()).ok_or("write a server, or \"server/tool\"".into()))
}

fn host(text: &str) -> Result<String, String> {
    let is_right = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_*".contains(&byte));
    let host = is_right.then(|| text.trim_matches('.').to_ascii_lowercase());
    host.ok_or("write only the host, in ASCII, as in \"example.com\"".into())
}

fn branch(text: &str) -> Result<String, String> {
    let is_right = !text.contains([' ', '~', '^', ':', '?', '[', '\\']) && !text.starts_with('!');
    let name = is_right.then(|| text.trim_start_matches("refs/heads/").into());
    refuse_pasted(text).and(name.ok_or("write a branch's name, in which `*` stands for any text".into()))
}
