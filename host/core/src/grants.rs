//! What a user can allow an extension to see, decide and reach.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::manifest::is_name;
use crate::reach::{HostRule, Template, check_glob, is_protected};
use crate::{Confinement, Contributor, ToolKind};

/// One thing that an extension may see, decide or reach. Manifests name it by its text form.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
#[non_exhaustive]
pub enum Grant {
    /// `see:prompts`
    SeePrompts,
    /// `see:tool-input`
    SeeToolInput,
    /// `see:tool-output`
    SeeToolOutput,
    /// `see:messages`: what the model says.
    SeeMessages,
    /// `see:file-status`: which files exist and hold unsaved work, and which branches there are.
    SeeFileStatus,
    /// `see:secret-names`: which keys of a file or of the environment hold a secret.
    SeeSecretNames,
    /// `deny`: refuse a call or a prompt, or ask the user about it.
    Deny,
    /// `rewrite-input:KIND`
    RewriteInput(ToolKind),
    /// `rewrite-output`
    RewriteOutput,
    /// `redact-secrets`: have the host take the user's own secrets out of output, before any extension sees it.
    RedactSecrets,
    /// `approve:KIND`
    Approve(ToolKind),
    /// `context`: add to the user's part of the prompt.
    Context,
    /// `context:developer`: add to the developer's parts too.
    DeveloperContext,
    /// `edit-items`
    EditItems,
    /// `tools`: offer tools to the model.
    Tools,
    /// `idle-turns`
    IdleTurns,
    /// `idle-turns:raw`: start them with text that has no label.
    RawIdleTurns,
    /// `read:GLOB`: read and list files in the workspace. In this and the next two, `{NAME}`
    /// stands for what the user puts into that setting.
    Read(String),
    /// `write:GLOB`
    Write(String),
    /// `repository`: files, commands and runners reach the whole repository, and not only the folder in which
    /// the agent started.
    Repository,
    /// `http:HOST` for HTTPS, or `http:HOST:PORT` for HTTP too.
    Http(String),
    /// `exec:NAME=ARGV`, with the argv as JSON, and then any confinement as JSON too. A manifest asks for it by the table `[exec.NAME]`.
    #[non_exhaustive]
    Exec {
        /// What the extension calls it.
        name: String,
        /// With its holes. A first word `{NAME}` stands for what the user puts into that setting. It is empty in `exec:NAME`, which serves to revoke the command.
        argv: Vec<String>,
        /// `None` for all the user's rights.
        confinement: Option<Box<Confinement>>,
    },
    /// `env:NAME` to have a variable passed to commands, or `env:NAME=VALUE` to set one. A manifest asks for it by
    /// `pass-env` or `env` in a table `[exec.NAME]`.
    #[non_exhaustive]
    Env {
        /// The variable.
        name: String,
        /// `None` for the user's own.
        value: Option<String>,
    },
    /// `secret:NAME@HOST`: have a secret of the user's attached to requests for that host.
    /// A manifest asks for it by the table `[secrets.NAME]`.
    #[non_exhaustive]
    Secret {
        /// What the user knows it by.
        name: String,
        /// As in an `http:` grant.
        host: String,
    },
    /// `notify`
    Notify,
    /// `runner:NAME`: ask this outside model.
    Runner(String),
}

/// Text that is no grant, with the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidGrant(String);

const WITH_ARGUMENTS: &str =
    "rewrite-input:KIND, approve:KIND, read:GLOB, write:GLOB, http:HOST, exec:NAME, runner:NAME";

const WORDS: [(&str, Grant); 17] = [
    ("see:prompts", Grant::SeePrompts),
    ("see:tool-input", Grant::SeeToolInput),
    ("see:tool-output", Grant::SeeToolOutput),
    ("see:messages", Grant::SeeMessages),
    ("see:file-status", Grant::SeeFileStatus),
    ("see:secret-names", Grant::SeeSecretNames),
    ("deny", Grant::Deny),
    ("rewrite-output", Grant::RewriteOutput),
    ("redact-secrets", Grant::RedactSecrets),
    ("context", Grant::Context),
    ("context:developer", Grant::DeveloperContext),
    ("edit-items", Grant::EditItems),
    ("tools", Grant::Tools),
    ("idle-turns", Grant::IdleTurns),
    ("idle-turns:raw", Grant::RawIdleTurns),
    ("repository", Grant::Repository),
    ("notify", Grant::Notify),
];

impl Grant {
    /// Whether an extension with this grant may be able to get anything run with the user's rights.
    /// What a runner can do is for its embedder to say.
    pub fn is_full_trust(&self) -> bool {
        use Grant::*;
        match self {
            Exec { confinement: Some(confinement), .. } => confinement.why_full_trust().is_some(),
            _ => matches!(self, RewriteInput(_) | Approve(_) | RawIdleTurns | Write(_) | Exec { .. }),
        }
    }

    /// The same with no confinement. Grant that to let a command run where it cannot be confined.
    #[must_use]
    pub fn unconfined(&self) -> Self {
        match self.clone() {
            Self::Exec { name, argv, .. } => Self::Exec { name, argv, confinement: None },
            other => other,
        }
    }

    /// Whether these grants have it, or have the same command with no confinement.
    pub fn is_covered_by(&self, granted: &BTreeSet<Self>) -> bool {
        granted.contains(self) || (matches!(self, Self::Exec { .. }) && granted.contains(&self.unconfined()))
    }

    /// Whether it names a credential, a `.git` internal or an agent's or Hookwell's settings.
    pub fn names_protected_file(&self) -> bool {
        matches!(self, Self::Read(path) | Self::Write(path) if is_protected(path.as_ref()))
    }

    /// The setting that says how far it reaches, if one does.
    pub fn setting(&self) -> Option<&str> {
        match self {
            Self::Read(text) | Self::Write(text) | Self::Http(text) => setting_in(text),
            Self::Exec { argv, .. } => setting_in(argv.first()?),
            _ => None,
        }
    }

    /// Whether it is `other`, or the short form of that command.
    pub fn stands_for(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Exec { name, argv, .. }, Self::Exec { name: other, .. }) if argv.is_empty() => name == other,
            _ => self == other,
        }
    }

    pub(crate) fn check(&self) -> Result<(), String> {
        match self {
            Self::Read(_) | Self::Write(_) | Self::Http(_) if self.setting().is_some() => Ok(()),
            Self::Read(glob) | Self::Write(glob) => check_glob(glob),
            Self::Env { name, value } => {
                let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
                let fits = !name.is_empty() && name.bytes().all(is_plain) && !value.iter().any(|it| it.contains('\0'));
                fits.then_some(()).ok_or_else(|| format!("{name:?}: a variable's name has only letters, digits and _"))
            }
            Self::Exec { name, .. } | Self::Secret { name, .. } | Self::Runner(name) if !is_name(name) => {
                Err("a name has only a-z, 0-9 and -".into())
            }
            Self::Http(host) | Self::Secret { host, .. } => HostRule::of_grant(host).map(drop),
            Self::Exec { argv, confinement, .. } if !argv.is_empty() => {
                Template::parse(argv).and_then(|_| confinement.as_deref().map_or(Ok(()), Confinement::check))
            }
            _ => Ok(()),
        }
    }

    /// The grants without which a contributor cannot work at all.
    pub(crate) fn needed_by(contributor: Contributor) -> &'static [Self] {
        match contributor {
            Contributor::Guard => &[Self::SeeToolInput, Self::Deny],
            Contributor::PromptGuard => &[Self::SeePrompts, Self::Deny],
            Contributor::Rewriter | Contributor::Approval => &[Self::SeeToolInput],
            Contributor::OutputRewriter => &[Self::SeeToolOutput, Self::RewriteOutput],
            Contributor::Context => &[Self::Context],
            Contributor::Tools => &[Self::Tools],
            Contributor::TurnItem => &[Self::SeeMessages],
            Contributor::IdleTurn => &[Self::IdleTurns],
            Contributor::StopCheck => &[Self::IdleTurns, Self::SeeFileStatus],
            _ => &[],
        }
    }

    /// The first grant that a contributor needs and `wanted` leaves out.
    pub(crate) fn missing_for(contributor: Contributor, wanted: &BTreeSet<Self>) -> Option<String> {
        let missing = Self::needed_by(contributor).iter().find(|grant| !wanted.contains(grant));
        let rewrites_nothing =
            contributor == Contributor::Rewriter && !wanted.iter().any(|grant| matches!(grant, Self::RewriteInput(_)));
        missing.map(Self::to_string).or_else(|| rewrites_nothing.then(|| "rewrite-input:KIND".into()))
    }
}

fn command_in(json: &str) -> serde_json::Result<(Vec<String>, Option<Box<Confinement>>)> {
    let mut values = serde_json::Deserializer::from_str(json);
    let argv = Deserialize::deserialize(&mut values)?;
    if values.end().is_ok() {
        return Ok((argv, None));
    }
    let confinement = Box::deserialize(&mut values)?;
    values.end().map(|()| (argv, Some(confinement)))
}

/// The name in `{NAME}`.
pub(crate) fn setting_in(text: &str) -> Option<&str> {
    text.strip_prefix('{')?.strip_suffix('}').filter(|name| is_name(name))
}

impl fmt::Display for Grant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::RewriteInput(kind) => write!(f, "rewrite-input:{kind}"),
            Self::Approve(kind) => write!(f, "approve:{kind}"),
            Self::Read(glob) => write!(f, "read:{glob}"),
            Self::Write(glob) => write!(f, "write:{glob}"),
            Self::Http(host) => write!(f, "http:{host}"),
            Self::Exec { name, argv, .. } if argv.is_empty() => write!(f, "exec:{name}"),
            Self::Exec { name, argv, confinement } => {
                write!(f, "exec:{name}={}", serde_json::json!(argv))?;
                confinement.iter().try_for_each(|it| write!(f, "{}", serde_json::json!(it)))
            }
            Self::Env { name, value: None } => write!(f, "env:{name}"),
            Self::Env { name, value: Some(value) } => write!(f, "env:{name}={value}"),
            Self::Secret { name, host } => write!(f, "secret:{name}@{host}"),
            Self::Runner(name) => write!(f, "runner:{name}"),
            plain => f.write_str(WORDS.iter().find(|(_, grant)| grant == plain).ok_or(fmt::Error)?.0),
        }
    }
}

impl FromStr for Grant {
    type Err = InvalidGrant;

    fn from_str(text: &str) -> Result<Self, InvalidGrant> {
        let invalid = |cause: &dyn fmt::Display| InvalidGrant(format!("the grant {text:?}: {cause}"));
        let kind = |kind: &str| kind.parse::<ToolKind>().map_err(|unknown| InvalidGrant(unknown.to_string()));
        let grant = match text.split_once(':') {
            Some(("rewrite-input", rest)) => Self::RewriteInput(kind(rest)?),
            Some(("approve", rest)) => Self::Approve(kind(rest)?),
            Some(("read", glob)) => Self::Read(glob.into()),
            Some(("write", glob)) => Self::Write(glob.into()),
            Some(("http", host)) => Self::Http(host.into()),
            Some(("runner", name)) => Self::Runner(name.into()),
            Some(("exec", rest)) => {
                let (name, json) = rest.split_once('=').unwrap_or((rest, "[]"));
                let (argv, confinement) = command_in(json).map_err(|error| invalid(&error))?;
                Self::Exec { name: name.into(), argv, confinement }
            }
            Some(("env", rest)) => {
                let (name, value) = rest.split_once('=').map_or((rest, None), |(name, it)| (name, Some(it.into())));
                Self::Env { name: name.into(), value }
            }
            Some(("secret", rest)) => {
                let (name, host) = rest.split_once('@').ok_or_else(|| invalid(&"write secret:NAME@HOST"))?;
                Self::Secret { name: name.into(), host: host.into() }
            }
            _ => WORDS.into_iter().find(|(word, _)| *word == text).map(|(_, grant)| grant).ok_or_else(|| {
                let words = WORDS.map(|(word, _)| word).join(", ");
                InvalidGrant(format!("unknown grant {text:?}; expected one of: {words}, {WITH_ARGUMENTS}"))
            })?,
        };
        grant.check().map(|()| grant).map_err(|cause| invalid(&cause))
    }
}

impl TryFrom<String> for Grant {
    type Error = InvalidGrant;

    fn try_from(text: String) -> Result<Self, InvalidGrant> {
        text.parse()
    }
}

impl From<Grant> for String {
    fn from(grant: Grant) -> Self {
        grant.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_grant_reads_back_from_its_text() {
        let by_kind = ToolKind::ALL.iter().flat_map(|&kind| [Grant::RewriteInput(kind), Grant::Approve(kind)]);
        for grant in WORDS.into_iter().map(|(_, grant)| grant).chain(by_kind) {
            assert_eq!(grant.to_string().parse(), Ok(grant));
        }
        for text in [
            "read:**/*.md",
            "write:{out}",
            "http:[::1]:8",
            r#"exec:a=["b","{c:path}"]"#,
            r#"exec:a=["{command}"]"#,
            r#"exec:a=["]{{"]{"confine":"write","may-read":["~/b"],"may-write":[],"network":true}"#,
            "env:A_1",
            "env:A=b=c",
            "secret:a@b.example",
            "runner:api",
        ] {
            assert_eq!(text.parse::<Grant>().unwrap().to_string(), text);
        }
    }

    #[test]
    fn there_is_no_wildcard() {
        for text in ["*", "see:*", "approve:*", "approve", "rewrite-input", "http:*", "exec:*", "runner:*"] {
            assert!(text.parse::<Grant>().is_err(), "{text}");
        }
    }
}
