//! One of `[[checks]]`.

use std::num::NonZeroU32;
use std::time::Duration;

use hookwell_host::text::quote;
use hookwell_host::{Confine, Confinement};
use hookwell_shell::word::is_in;
use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use super::origin::Origin;
use super::texts::Texts;
use crate::Result;

const TIMEOUT_MS: u32 = 300_000;
/// Stands for the files that matched.
const FILES: &str = "{files}";

#[derive(Clone, Deserialize, JsonSchema, PartialEq)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Check {
    /// Whether it runs after each call that changes a file, or before the agent stops.
    pub when: When,
    /// It runs only if one of these files changed. Default: any file.
    pub changed: Option<Texts>,
    /// A program and its arguments, or a line for `sh`. `{files}` stands for the changed files.
    run: Texts,
    /// How long it may take.
    #[schemars(extend("default" = TIMEOUT_MS))]
    timeout_ms: Option<NonZeroU32>,
    /// Confines it to reading the workspace, or to changing it too. Default: it has all your rights.
    #[schemars(with = "Option<String>", extend("enum" = ["read", "write"]))]
    confine: Option<Confine>,
    /// More files and folders that it may read while confined.
    #[serde(default)]
    may_read: Vec<String>,
    /// More that it may change.
    #[serde(default)]
    may_write: Vec<String>,
    /// Whether it may use the network while confined.
    #[serde(default)]
    network: bool,
    /// Variables that it gets although it is confined, or although they hold a provider's key.
    #[serde(default)]
    pub pass_env: Vec<String>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub enum When {
    Edit,
    Stop,
}

impl Check {
    /// Its command, as a person would type it.
    pub fn title(&self) -> String {
        match &self.run {
            Texts::One(line) => line.trim().into(),
            Texts::Many(words) => words.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" "),
        }
    }

    pub(crate) fn takes_files(&self) -> bool {
        self.run.iter().any(|word| word.contains(FILES))
    }

    /// The files are absolute, so none is taken for an option.
    pub(crate) fn argv(&self, files: &[String]) -> Vec<String> {
        match &self.run {
            Texts::One(line) => {
                let start = ["sh", "-c", &line.replace(FILES, "\"$@\""), "sh"].map(String::from);
                [&start[..], if self.takes_files() { files } else { &[] }].concat()
            }
            Texts::Many(words) => words
                .iter()
                .flat_map(|it| if it == FILES { files } else { std::slice::from_ref(it) })
                .cloned()
                .collect(),
        }
    }

    pub(crate) fn timeout(&self) -> Duration {
        Duration::from_millis(self.timeout_ms.map_or(TIMEOUT_MS, NonZeroU32::get).into())
    }

    /// All that it may reach. `None` if it has all the user's rights.
    pub fn confinement(&self) -> Option<Confinement> {
        self.confine.and_then(|_| self.checked_confinement().unwrap_or_else(|_| Some(Confinement::default())))
    }

    fn checked_confinement(&self) -> Result<Option<Confinement>, String> {
        Confinement::of(self.confine, [&self.may_read, &self.may_write], self.network)
    }

    pub(crate) fn unconfine(&mut self) {
        (self.confine, self.may_read, self.may_write, self.network) = Default::default();
    }

    fn fault(&self) -> Option<String> {
        let changed = self.changed.as_deref();
        let wrong = changed.into_iter().flatten().find_map(|it| Some((it, hookwell_paths::patterns::check(it).err()?)));
        let has_files_in = |word: &str| word.contains(FILES) && word != FILES;
        Some(match &self.run {
            _ if let Err(cause) = self.checked_confinement() => cause,
            _ if let Some((text, cause)) = wrong => format!("{text:?} cannot match any path: {cause}"),
            _ if changed.is_some_and(<[_]>::is_empty) => "`changed` is empty; leave it out to match any file".into(),
            run if run.first().is_none_or(|it| it.trim().is_empty() || it.trim_start().starts_with(FILES)) => {
                "`run` needs a program".into()
            }
            Texts::Many(words) if words.len() == 1 && words[0].contains(' ') && !words[0].contains('/') => {
                "a list has one word in each string; for a whole line, leave the brackets out".into()
            }
            Texts::Many(words) if words[0].contains('=') || words.iter().any(|it| is_in(it, "&& || | > 2>&1")) => {
                "a list runs with no shell; for a line with `&&`, a pipe or a variable, write one string".into()
            }
            run if run.iter().any(|it| it.replace("${file}", "").contains("{file}")) => {
                format!("the word for the changed files is `{FILES}`")
            }
            run if matches!(run, Texts::Many(words) if words.iter().any(|it| has_files_in(it)))
                || matches!(run, Texts::One(line) if line.split_whitespace().any(|it| has_files_in(it.trim_end_matches(';')))) =>
            {
                format!("`{FILES}` must be a word by itself, with no quotes")
            }
            _ => return None,
        })
    }
}

impl Origin {
    /// Fails if one of the file's checks could never run.
    pub(crate) fn verify_checks(&self, checks: &[Spanned<Check>]) -> Result<()> {
        let fault = checks.iter().find_map(|it| Some(self.fault(it.span(), it.get_ref().fault()?)));
        fault.map_or(Ok(()), Err)
    }
}
