//! The table `[review]` of `config.toml`.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::time::Duration;

use hookwell_host::Grant;
use hookwell_runners::{Input, Kind, Options, Provider, Request, Runner};
use serde::{Deserialize, Deserializer, de};

use crate::dirs::Dirs;
use crate::installed::Record;

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct ReviewConfig {
    pub runner: Option<Kind>,
    pub fallback: Option<Kind>,
    timeout_ms: Option<NonZeroU32>,
    runners: BTreeMap<Kind, RunnerConfig>,
    families: BTreeMap<String, Vec<String>>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct RunnerConfig {
    model: Option<String>,
    provider: Option<Provider>,
    #[serde(deserialize_with = "program")]
    program: Option<PathBuf>,
    pass_env: Vec<String>,
    memory_mib: Option<u32>,
    max_turns: Option<NonZeroU32>,
}

/// A relative path would be the project's to fill.
fn program<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<PathBuf>, D::Error> {
    let program = PathBuf::deserialize(deserializer)?;
    if program.is_absolute() || program.parent() == Some(Path::new("")) {
        Ok(Some(program))
    } else {
        Err(de::Error::custom("a program is an absolute path, or a name on the PATH"))
    }
}

/// What to do where [`ReviewConfig::fails`].
pub(crate) fn how_to_choose(dirs: &Dirs) -> String {
    format!("See {}, and choose one with {}.", dirs.advice("runners"), dirs.advice("config set review.runner NAME"))
}

impl ReviewConfig {
    pub(crate) fn timeout(&self) -> Option<Duration> {
        self.timeout_ms.map(|ms| Duration::from_millis(ms.get().into()))
    }

    /// Whether an extension has grants for runners, and none of those is configured.
    pub(crate) fn fails(&self, record: &Record) -> bool {
        let name = |grant: &Grant| if let Grant::Runner(name) = grant { name.parse().ok() } else { None };
        let kinds: Vec<Kind> = record.grants.iter().filter_map(name).collect();
        !kinds.is_empty() && !kinds.into_iter().any(|kind| self.is_configured(kind))
    }

    /// Whether the user named it anywhere. Only then may an extension use it.
    pub(crate) fn is_configured(&self, kind: Kind) -> bool {
        self.runners.contains_key(&kind) || [self.runner, self.fallback].contains(&Some(kind))
    }

    pub(crate) fn model(&self, kind: Kind) -> Option<&str> {
        self.runners.get(&kind)?.model.as_deref()
    }

    pub(crate) fn runner(&self, kind: Kind, dirs: &Dirs) -> Runner {
        let (given, mut options) = (self.runners.get(&kind).cloned().unwrap_or_default(), Options::default());
        options.model = given.model;
        options.provider = given.provider;
        options.program = given.program;
        options.pass_env = given.pass_env;
        options.max_turns = given.max_turns.unwrap_or(options.max_turns);
        options.cache = Some(dirs.runner_versions());
        if let Some(mib) = given.memory_mib {
            options.memory_limit = (mib > 0).then_some(u64::from(mib) << 20);
        }
        Runner::new(kind, options)
    }

    pub(crate) fn request(&self, input: Input, workspace: impl Into<PathBuf>) -> Request {
        let mut request = Request::new(input, workspace);
        request.timeout = self.timeout().unwrap_or(request.timeout);
        for (family, words) in &self.families {
            words.iter().for_each(|word| request.families.add(family, word));
        }
        request
    }
}
