//! `hookwell.toml`: what an extension says about itself.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU32;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Deserializer, de};
use serde_json::{Map, Value};
use toml::Spanned;

use crate::hooks::STARTER;
use crate::reach::is_free_header;
use crate::settings::Settings;
use crate::syntax::toml_cause;
use crate::{Confine, Confinement, Contributor, Error, Grant, MomentName, Setting, ToolKind, text};

const FILE: &str = "hookwell.toml";
const FORMAT: u32 = 1;
const MAX_SIZE: usize = 64 << 10;
const MAX_NAME: usize = 32;
/// More would push the first ones off a consent screen.
const MAX_GRANTS: usize = 64;
const COMMAND_TIMEOUT: Duration = Duration::from_secs(30);

/// What an extension says about itself. Parse one from the text of a `hookwell.toml`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Manifest {
    /// The file that its errors name.
    file: String,
    name: String,
    /// A semantic version.
    pub version: String,
    /// One line.
    pub description: String,
    /// An SPDX expression.
    pub license: Option<String>,
    /// Who wrote it, by its own claim.
    pub authors: Vec<String>,
    /// Where its source is, by its own claim.
    pub repository: Option<String>,
    /// The grants that it asks for.
    pub grants: BTreeSet<Grant>,
    /// The kinds of tool that it is called for. `None` means all.
    pub tool_kinds: Option<BTreeSet<ToolKind>>,
    /// When its `context` is called. `None` means at every moment.
    pub moments: Option<BTreeSet<MomentName>>,
    /// The gates that it cannot do without.
    pub needs: BTreeSet<Contributor>,
    /// Whether it may start idle turns in plan mode.
    pub idle_in_plan_mode: bool,
    /// Its settings, by name.
    pub settings: BTreeMap<String, Setting>,
    exec: BTreeMap<Spanned<String>, CommandTable>,
    secrets: BTreeMap<Spanned<String>, SecretTable>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct CommandTable {
    argv: Vec<String>,
    timeout_ms: Option<NonZeroU32>,
    #[serde(default)]
    env: BTreeMap<String, String>,
    #[serde(default)]
    pass_env: Vec<String>,
    confine: Option<Confine>,
    #[serde(default)]
    may_read: Vec<String>,
    #[serde(default)]
    may_write: Vec<String>,
    #[serde(default)]
    network: bool,
}

impl CommandTable {
    fn variables(&self) -> impl Iterator<Item = Grant> {
        let set = self.env.iter().map(|(name, value)| (name, Some(value.clone())));
        let all = set.chain(self.pass_env.iter().map(|name| (name, None)));
        all.map(|(name, value)| Grant::Env { name: name.clone(), value })
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct SecretTable {
    host: String,
    header: String,
    #[serde(default)]
    prefix: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Document {
    #[serde(default, rename = "manifest-version", deserialize_with = "known_format")]
    _format: (),
    name: Spanned<String>,
    version: semver::Version,
    description: String,
    license: Option<String>,
    #[serde(default)]
    authors: Vec<String>,
    repository: Option<String>,
    #[serde(default)]
    grants: Vec<Spanned<Grant>>,
    tool_kinds: Option<Spanned<BTreeSet<ToolKind>>>,
    moments: Option<Spanned<BTreeSet<MomentName>>>,
    #[serde(default)]
    needs: BTreeSet<Contributor>,
    #[serde(default)]
    idle_in_plan_mode: bool,
    #[serde(default)]
    settings: BTreeMap<Spanned<String>, Setting>,
    #[serde(default)]
    exec: BTreeMap<Spanned<String>, CommandTable>,
    #[serde(default)]
    secrets: BTreeMap<Spanned<String>, SecretTable>,
}

impl Document {
    /// The listed grants and those of the tables, or where the first fault is.
    fn all_grants(&mut self) -> Result<BTreeSet<Grant>, (usize, String)> {
        let mut grants = BTreeSet::new();
        let mut add = |name: &Spanned<String>, grant: Grant, fault: Option<&str>| {
            let checked = fault.map_or_else(|| grant.check(), |fault| Err(fault.into()));
            grants.insert(grant);
            checked.map_err(|cause| (name.span().start, format!("`{name}`: {cause}")))
        };
        // A default would be a reach that the user never saw.
        let is_the_users = |name: &str| self.settings.get(name).is_some_and(Setting::is_empty_text);
        for (name, table @ CommandTable { argv, .. }) in &self.exec {
            let confinement = Confinement::of(table.confine, [&table.may_read, &table.may_write], table.network);
            let confinement = confinement.map_err(|cause| (name.span().start, format!("`{name}`: {cause}")))?;
            let grant =
                Grant::Exec { name: name.to_string(), argv: argv.clone(), confinement: confinement.map(Box::new) };
            let unset = !grant.setting().is_none_or(is_the_users);
            let unset =
                unset.then_some("its first word needs that setting, as a string or string-list with no default");
            add(name, grant, unset.or(argv.is_empty().then_some("`argv` needs a program")))?;
            table.variables().try_for_each(|variable| add(name, variable, None))?;
        }
        for (name, SecretTable { host, header, prefix }) in &mut self.secrets {
            header.make_ascii_lowercase();
            let fault = match self.grants.iter().any(|grant| *grant.get_ref() == Grant::Http(host.clone())) {
                false => Some("its host needs an `http:` grant"),
                true => (!is_free_header(header) || prefix.contains(char::is_control))
                    .then_some("that header cannot be set"),
            };
            add(name, Grant::Secret { name: name.to_string(), host: host.clone() }, fault)?;
        }
        for listed in &self.grants {
            let (grant, at) = (listed.get_ref(), listed.span().start);
            let needed = match grant {
                Grant::Exec { .. } | Grant::Secret { .. } | Grant::Env { .. }
                    if grants.iter().any(|it| grant.stands_for(it)) =>
                {
                    continue;
                }
                Grant::Env { .. } => "`pass-env` or `env` in a table [exec.NAME]".into(),
                Grant::Exec { name, .. } => format!("a table [exec.{name}] with its `argv`"),
                Grant::Secret { name, .. } => format!("a table [secrets.{name}]"),
                _ if grant.setting().is_none_or(is_the_users) => {
                    grants.insert(grant.clone());
                    continue;
                }
                _ => "that setting, as a string or string-list with no default".into(),
            };
            return Err((at, format!("`{grant}` needs {needed}")));
        }
        if grants.len() > MAX_GRANTS {
            return Err((0, format!("it asks for more than {MAX_GRANTS} grants")));
        }
        Ok(grants)
    }
}

fn known_format<'de, D: Deserializer<'de>>(deserializer: D) -> Result<(), D::Error> {
    match u32::deserialize(deserializer)? {
        FORMAT => Ok(()),
        other => Err(de::Error::custom(format!("this Hookwell reads manifest version {FORMAT}, not {other}"))),
    }
}

impl Manifest {
    pub(crate) const RESERVED_NAME: &'static str = "hookwell";

    /// Refuses what no new extension may have. One that is installed already still opens.
    #[doc(hidden)]
    pub fn check_new(&self) -> Result<(), Error> {
        let cause = "no extension may be named `hookwell`, as its messages would pass for Hookwell's own";
        if self.name() == Self::RESERVED_NAME { Err(Error::Manifest(cause.into())) } else { Ok(()) }
    }

    /// Lower-case letters, digits and `-`, from a letter; at most 32 of them.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How long one of its commands may take, unless the gate ends first.
    #[doc(hidden)]
    pub fn command_timeout(&self, name: &str) -> Duration {
        let own = self.exec.get(name).and_then(|command| command.timeout_ms);
        own.map_or(COMMAND_TIMEOUT, |ms| Duration::from_millis(ms.get().into()))
    }

    /// Its settings as an extension gets them, with these values over the defaults.
    pub fn settings_with(&self, given: Map<String, Value>) -> Result<Map<String, Value>, Error> {
        Settings::new(&self.settings, given).map(|settings| settings.values)
    }

    /// The variables that one of its commands is to get.
    pub(crate) fn command_variables(&self, name: &str) -> impl Iterator<Item = Grant> {
        self.exec.get(name).into_iter().flat_map(CommandTable::variables)
    }

    /// Whether its `context` is called then.
    pub fn wants_moment(&self, moment: MomentName) -> bool {
        self.moments.as_ref().is_none_or(|moments| moments.contains(&moment))
    }

    /// The header that a secret goes into, and what comes before it there.
    pub(crate) fn secret_header(&self, name: &str) -> Option<(&str, &str)> {
        self.secrets.get(name).map(|secret| (secret.header.as_str(), secret.prefix.as_str()))
    }

    pub(crate) fn wants_kind(&self, kind: ToolKind) -> bool {
        self.tool_kinds.as_ref().is_none_or(|kinds| kinds.contains(&kind))
    }

    /// Checks that the manifest and the contributors fit each other, so that none is silently never called.
    pub(crate) fn check(&self, contributors: &BTreeSet<Contributor>) -> Result<(), Error> {
        let fault = |cause: &str| Err(Error::Manifest(format!("{}: {cause}", self.file)));
        for &contributor in contributors {
            if let Some(grant) = Grant::missing_for(contributor, &self.grants) {
                return fault(&format!("`{contributor}` cannot work without \"{grant}\" in `grants`"));
            }
        }
        let can_rewrite = |grant: &Grant| matches!(grant, Grant::RewriteInput(kind) if self.wants_kind(*kind));
        if contributors.contains(&Contributor::Rewriter) && !self.grants.iter().any(can_rewrite) {
            return fault("`rewriter` would never be called, as `tool-kinds` has no kind that it may rewrite");
        }
        if self.moments.is_some() && !contributors.contains(&Contributor::Context) {
            return fault("`moments` is for `context`, which is not exported");
        }
        match self.needs.difference(contributors).next() {
            Some(needed) => fault(&format!("`needs` lists `{needed}`, which is not exported")),
            None => Ok(()),
        }
    }
}

impl FromStr for Manifest {
    type Err = Error;

    fn from_str(source: &str) -> Result<Self, Error> {
        Self::parse(source, FILE, 0)
    }
}

impl Manifest {
    /// Reads the manifest of `file`, whose own lines come after the first `added` of `source`.
    pub(crate) fn parse(source: &str, file: &str, added: usize) -> Result<Self, Error> {
        if source.len() > MAX_SIZE {
            return Err(Error::Manifest(format!("{file} is larger than {}", text::Size(MAX_SIZE))));
        }
        let fault = |offset: usize, cause: &str| {
            let line = crate::files::line_at(source.as_bytes(), offset).saturating_sub(added).max(1);
            Error::Manifest(format!("{file}, line {line}: {}", text::reason(cause)))
        };
        let mut document: Document = toml::from_str(source).map_err(|error| {
            let span = error.span().unwrap_or_default();
            fault(span.start, &toml_cause(error.message(), source, span))
        })?;

        for name in document.settings.keys().chain([&document.name]) {
            if !is_name(name.get_ref()) {
                let cause = format!("{:?} is no name: use up to {MAX_NAME} of a-z, 0-9 and -", name.get_ref());
                return Err(fault(name.span().start, &format!("{cause}, and start with a letter")));
            }
        }
        if document.name.get_ref() == STARTER {
            return Err(fault(document.name.span().start, &format!("the name `{STARTER}` stands for native hooks")));
        }
        if let Some(kinds) = document.tool_kinds.as_ref().filter(|kinds| kinds.get_ref().is_empty()) {
            return Err(fault(kinds.span().start, "`tool-kinds` is empty; leave it out to be called for every kind"));
        }
        if let Some(moments) = document.moments.as_ref().filter(|moments| moments.get_ref().is_empty()) {
            return Err(fault(moments.span().start, "`moments` is empty; leave it out to be called at every moment"));
        }
        let grants = document.all_grants().map_err(|(offset, cause)| fault(offset, &cause))?;
        let mut settings = BTreeMap::new();
        for (name, mut setting) in document.settings {
            setting.check_itself().map_err(|cause| fault(name.span().start, &format!("`{name}`: {cause}")))?;
            setting.description = one_line(&setting.description);
            settings.insert(name.into_inner(), setting);
        }
        Ok(Self {
            file: file.into(),
            name: document.name.into_inner(),
            version: document.version.to_string(),
            description: one_line(&document.description),
            license: document.license.as_deref().map(one_line),
            authors: document.authors.iter().map(|author| one_line(author)).collect(),
            repository: document.repository.as_deref().map(one_line),
            grants,
            tool_kinds: document.tool_kinds.map(Spanned::into_inner),
            moments: document.moments.map(Spanned::into_inner),
            needs: document.needs,
            idle_in_plan_mode: document.idle_in_plan_mode,
            settings,
            exec: document.exec,
            secrets: document.secrets,
        })
    }
}

pub(crate) fn is_name(name: &str) -> bool {
    name.len() <= MAX_NAME
        && name.starts_with(|c: char| c.is_ascii_lowercase())
        && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-')
}

/// A description with more lines could pose as the rest of a consent screen.
fn one_line(text: &str) -> String {
    // Every hook reads every manifest, and most descriptions need nothing.
    let is_plain = text.len() <= 200 && text.bytes().all(|byte| matches!(byte, b' '..=b'~'));
    if is_plain && text.trim().len() == text.len() && !text.contains("  ") {
        return text.into();
    }
    text::cut_middle(&text::plain(text).split_whitespace().collect::<Vec<_>>().join(" "), 200).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    const HEAD: &str = "name = \"x\"\nversion = \"1.0.0\"\ndescription = \"d\"\n";

    #[test]
    fn a_fault_is_named_with_its_line() {
        for (rest, expected) in [
            ("grant = []", "line 4: unknown field `grant`"),
            ("grants = [\n\"see:all\"]", "unknown grant \"see:all\""),
            ("grants = [\"approve:bash\"]", "line 4: unknown tool kind \"bash\""),
            ("grants = [\"read:../x\"]", "line 4: the grant \"read:../x\": a glob is a plain path"),
            ("grants = [\"exec:a\"]", "line 4: `exec:a` needs a table [exec.a]"),
            ("\n[exec.a]\nargv = [\"b\", \"{c}\"]", "line 5: `a`: \"{c}\": a hole is {name:type}"),
            ("[secrets.a]\nhost = \"b\"\nheader = \"c\"", "line 4: `a`: its host needs an `http:` grant"),
            ("grants = [\"read:{a}\"]\n[settings.a]\ntype = \"string\"\ndefault = \"**\"", "with no default"),
            ("[exec.a]\nargv = [\"{b}\"]", "line 4: `a`: its first word needs that setting"),
            ("[exec.a]\nargv = [\"b\"]\npass-env = [\"A=1\"]", "line 4: `a`: \"A=1\": a variable's name has only"),
            ("grants = [\"env:A\"]", "line 4: `env:A` needs `pass-env` or `env`"),
            ("[exec.a]\nargv = [\"b\"]\nnetwork = true", "line 4: `a`: `may-read`, `may-write` and `network` need"),
            ("[exec.a]\nargv = [\"b\"]\nconfine = \"all\"", "line 6: unknown variant `all`"),
            ("moments = []", "line 4: `moments` is empty"),
            ("moments = [\"start\"]", "line 4: unknown variant `start`"),
            ("[settings.a]\ntype = \"string\"\nfields.b.type = \"string\"", "line 4: `a`: only tables have `fields`"),
            ("tool-kinds = []", "line 4: `tool-kinds` is empty"),
            ("needs = [\"gaurd\"]", "line 4: unknown variant `gaurd`"),
            ("manifest-version = 2", "line 4: this Hookwell reads manifest version 1, not 2"),
            ("\n[settings.a]\ntype = \"integer\"\ndefault = \"1\"", "line 5: `a`: its default: expected an integer"),
            ("[settings.a]\ntype = \"integer\"\nchoices = [\"x\"]", "line 4: `a`: only strings have `choices`"),
            ("[settings.\"A b\"]\ntype = \"string\"", "line 4: \"A b\" is no name"),
        ] {
            let error = format!("{HEAD}{rest}").parse::<Manifest>().unwrap_err().to_string();
            assert!(error.starts_with("hookwell.toml, line ") && error.contains(expected), "{rest}: {error}");
        }
    }

    #[test]
    fn a_name_cannot_be_a_path_or_markup() {
        for name in ["../x", "a\\\"b", "", "-x", "a_b", &"a".repeat(33)] {
            let error = HEAD.replace("\"x\"", &format!("\"{name}\"")).parse::<Manifest>().unwrap_err();
            assert!(error.to_string().contains("is no name"), "{name}: {error}");
        }
    }

    #[test]
    fn no_extension_can_pose_as_a_native_hook() {
        let error = HEAD.replace("\"x\"", "\"native-hook\"").parse::<Manifest>().unwrap_err();
        assert!(error.to_string().contains("line 1: the name `native-hook` stands for native hooks"), "{error}");
    }

    #[test]
    fn a_rewriter_needs_a_kind_that_it_gets_and_may_rewrite() {
        let check = |kinds| {
            let text = format!("{HEAD}grants = ['see:tool-input', 'rewrite-input:shell']\ntool-kinds = [{kinds}]");
            text.parse::<Manifest>().unwrap().check(&[Contributor::Rewriter].into())
        };
        assert!(check("'read'").unwrap_err().to_string().contains("would never be called"));
        assert!(check("'read', 'shell'").is_ok());
    }

    #[test]
    fn a_file_saved_on_windows_reads_the_same() {
        let manifest: Manifest = format!("\u{feff}{}", HEAD.replace('\n', "\r\n")).parse().unwrap();
        assert_eq!((manifest.name(), manifest.description.as_str()), ("x", "d"));
    }

    #[test]
    fn a_description_is_one_harmless_line() {
        let manifest: Manifest = HEAD.replace("\"d\"", r#""a\n\u001b[2K b""#).parse().unwrap();
        assert_eq!(manifest.description, "a \u{fffd}[2K b");
    }

    #[test]
    fn a_contributor_without_its_grants_is_refused() {
        let manifest: Manifest = format!("{HEAD}grants = [\"see:tool-input\"]").parse().unwrap();
        for (contributor, missing) in [
            (Contributor::Guard, "\"deny\""),
            (Contributor::PromptGuard, "\"see:prompts\""),
            (Contributor::Rewriter, "\"rewrite-input:KIND\""),
        ] {
            assert!(manifest.check(&[contributor].into()).unwrap_err().to_string().contains(missing));
        }
        assert!(manifest.check(&[Contributor::Approval].into()).is_ok());
    }
}
