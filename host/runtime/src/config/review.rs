//! The table `[review]` of `config.toml`.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::time::Duration;

use hookwell_host::Grant;
use hookwell_runners::{Input, Kind, Options, Provider, Request, Runner};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, de};

use crate::Dirs;

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct ReviewConfig {
    /// The runner to ask.
    #[schemars(with = "Option<String>", extend("enum" = Kind::ALL))]
    pub runner: Option<Kind>,
    /// The one to ask if that is not available.
    #[schemars(with = "Option<String>", extend("enum" = Kind::ALL))]
    pub fallback: Option<Kind>,
    /// The time for a whole review. Default: 10 minutes.
    timeout_ms: Option<NonZeroU32>,
    /// Settings for one runner, by its name.
    #[schemars(with = "BTreeMap<String, RunnerConfig>", extend("propertyNames" = {"enum": Kind::ALL}))]
    runners: BTreeMap<Kind, RunnerConfig>,
    /// For each family of models, more words by which its models' names are known.
    families: BTreeMap<String, Vec<String>>,
}

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct RunnerConfig {
    /// The model to ask.
    model: Option<String>,
    /// For the runner `api`: whose API it is.
    #[schemars(with = "Option<String>")]
    provider: Option<Provider>,
    /// The program to start: an absolute path, or a name on the PATH.
    #[serde(deserialize_with = "program")]
    program: Option<PathBuf>,
    /// More variables to pass to that program.
    pass_env: Vec<String>,
    /// Its memory limit, or 0 for none.
    memory_mib: Option<u32>,
    /// The most turns that it may take, if it has such a limit.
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
pub fn how_to_choose(dirs: &Dirs) -> String {
    format!("See {}, and choose one with {}.", dirs.advice("runners"), dirs.advice("config set review.runner NAME"))
}

impl ReviewConfig {
    pub fn timeout(&self) -> Option<Duration> {
        self.timeout_ms.map(|ms| Duration::from_millis(ms.get().into()))
    }

    /// Whether an extension has grants for runners, and none of those is configured.
    pub fn fails(&self, grants: &std::collections::BTreeSet<Grant>) -> bool {
        let name = |grant: &Grant| if let Grant::Runner(name) = grant { name.parse().ok() } else { None };
        let kinds: Vec<Kind> = grants.iter().filter_map(name).collect();
        !kinds.is_empty() && !kinds.into_iter().any(|kind| self.is_configured(kind))
    }

    /// Whether the user named it anywhere. Only then may an extension use it.
    pub fn is_configured(&self, kind: Kind) -> bool {
        self.runners.contains_key(&kind) || [self.runner, self.fallback].contains(&Some(kind))
    }

    pub fn model(&self, kind: Kind) -> Option<&str> {
        self.runners.get(&kind)?.model.as_deref()
    }

    pub fn runner(&self, kind: Kind, dirs: &Dirs) -> Runner {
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

    pub fn request(&self, input: Input, workspace: impl Into<PathBuf>) -> Request {
        let mut request = Request::new(input, workspace);
        request.timeout = self.timeout().unwrap_or(request.timeout);
        for (family, words) in &self.families {
            words.iter().for_each(|word| request.families.add(family, word));
        }
        request
    }
}
