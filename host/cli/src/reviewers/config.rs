//! The table `[review]` of `config.toml`.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::time::Duration;

use hookwell_runners::{Input, Kind, Options, Provider, Request, Runner};
use serde::{Deserialize, Deserializer, de};

use crate::dirs::Dirs;

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct ReviewConfig {
    pub runner: Option<Kind>,
    pub fallback: Option<Kind>,
    timeout_seconds: Option<NonZeroU32>,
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

impl ReviewConfig {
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
        if let Some(seconds) = self.timeout_seconds {
            request.timeout = Duration::from_secs(seconds.get().into());
        }
        for (family, words) in &self.families {
            words.iter().for_each(|word| request.families.add(family, word));
        }
        request
    }
}
