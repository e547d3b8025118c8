//! `config.toml`: what the user changed from the defaults. The comments on its keys are the reference's text.

mod check;
mod extension;
mod origin;
mod pattern;
mod review;
mod rule;
mod signer;
mod texts;
mod undo;

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::time::Duration;

pub use check::{Check, When};
pub use extension::{ExtensionConfig, Mode, Tables};
use hookwell_agents::Agent;
use hookwell_agents::hooks::NativeHook;
use hookwell_agents::install::TomlText;
use hookwell_host::files::{self, Care, FileError};
pub(crate) use origin::known_format;
pub use origin::{FORMAT, Origin};
pub use review::{ReviewConfig, how_to_choose};
pub use rule::{About, Rule, RuleConfig};
use schemars::JsonSchema;
use serde::Deserialize;
pub use signer::Signer;
use toml::Spanned;
pub use undo::UndoConfig;

use crate::{Dirs, Result};

const KEEP_THREADS_DAYS: u32 = 90;

/// The user's `config.toml`.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    /// The file's format.
    #[serde(rename = "version", deserialize_with = "known_format")]
    #[schemars(with = "u32", extend("default" = FORMAT, "const" = FORMAT))]
    _version: (),
    /// Whether decisions are enforced or only logged, for the extensions that have no `mode` of their own.
    #[schemars(extend("default" = "enforce"))]
    pub mode: Option<Mode>,
    /// The extensions to call first, in this order.
    #[schemars(with = "Vec<String>", extend("default" = []))]
    pub order: Vec<Spanned<String>>,
    /// How long all extensions and hooks together may take at one event. It can only be lowered.
    #[schemars(extend("default" = hookwell_agents::gate_time(hookwell_host::EventType::BeforeTool).as_millis()))]
    gate_time_ms: Option<NonZeroU32>,
    /// How much CPU time `hookwell add` may spend on compiling. By default that grows with the component's size.
    compile_time_ms: Option<NonZeroU32>,
    /// How long a thread's state is kept after its last use.
    #[schemars(extend("default" = KEEP_THREADS_DAYS))]
    keep_threads_days: Option<NonZeroU32>,
    /// Settings for one agent, by its name.
    #[schemars(with = "BTreeMap<String, AgentConfig>")]
    #[schemars(extend("propertyNames" = {"enum": Agent::those(|spec| spec.asks_if_allowed)}))]
    agents: BTreeMap<Spanned<Agent>, AgentConfig>,
    /// The snapshots that `hookwell undo` restores.
    pub undo: UndoConfig,
    /// Who reviews your changes.
    pub review: ReviewConfig,
    /// Settings for one extension, by its name.
    #[schemars(with = "BTreeMap<String, ExtensionConfig>")]
    pub extensions: Tables,
    /// The native hooks that Hookwell runs.
    #[schemars(with = "Vec<NativeHook>")]
    pub hooks: Vec<Spanned<NativeHook>>,
    /// Calls to deny, to ask about or to approve.
    #[serde(rename = "rules")]
    #[schemars(with = "Vec<RuleConfig>")]
    listed_rules: Vec<Spanned<RuleConfig>>,
    /// Commands to run after an edit or before a stop.
    #[schemars(with = "Vec<Check>")]
    pub checks: Vec<Spanned<Check>>,
    #[serde(skip)]
    pub rules: Vec<Rule>,
    #[serde(skip)]
    pub origin: Origin,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct AgentConfig {
    /// Lets guards ask you questions, in an agent that hangs if nobody answers.
    ask: bool,
}

impl Config {
    pub fn load(dirs: &Dirs) -> Result<Self> {
        let path = dirs.config_file();
        Self::parse(Origin { text: files::read_text(&path)?.unwrap_or_default(), path })
    }

    pub fn parse(origin: Origin) -> Result<Self> {
        let config: Self = origin.parse()?;
        if let Some(agent) = config.agents.keys().find(|agent| !agent.get_ref().spec().asks_if_allowed) {
            return Err(origin.fault(agent.span(), format!("there is nothing to set for {agent}; take this table out")));
        }
        origin.verify_checks(&config.checks)?;
        origin.verify_tables(&config.extensions, false)?;
        let mut pins = config.extensions.values().flat_map(|table| table.source.iter().chain(&table.sha256));
        match pins.next() {
            Some(pin) => Err(origin.fault(pin.span(), "only a project's file names a source; use `hookwell add`")),
            None => Ok(Self { rules: origin.rules(&config.listed_rules)?, origin, ..config }),
        }
    }

    /// The time for a whole gate, of which the agent allows `most`.
    pub fn gate_time(&self, most: Duration) -> Duration {
        self.gate_time_ms.map_or(most, extension::millis).min(most)
    }

    pub(crate) fn limits_gate_time(&self) -> bool {
        self.gate_time_ms.is_some()
    }

    pub fn compile_time(&self) -> Option<Duration> {
        self.compile_time_ms.map(extension::millis)
    }

    pub(crate) fn keep_threads(&self) -> Duration {
        Duration::from_hours(24) * self.keep_threads_days.map_or(KEEP_THREADS_DAYS, NonZeroU32::get)
    }

    pub fn lets_ask(&self, agent: Agent) -> bool {
        self.agents.iter().any(|(name, table)| *name.get_ref() == agent && table.ask)
    }

    /// Changes the file, and keeps its comments. It need only be valid TOML, so
    /// that an extension whose settings are wrong can still be turned off.
    pub fn edit(dirs: &Dirs, change: impl FnOnce(&mut TomlText) -> files::Result<()>) -> Result<()> {
        let path = dirs.config_file();
        let mut text = open(&path)?;
        change(&mut text)?;
        Ok(text.changed().map_or(Ok(()), |new| files::write(&path, new.as_bytes(), Care::Private))?)
    }
}

impl Dirs {
    /// Whether Hookwell has kept anything here.
    pub fn is_in_use(&self) -> bool {
        self.has_signs_of_use() || Config::load(self).is_ok_and(|config| !config.origin.text.is_empty())
    }
}

/// The user's config or a project's file, to be edited. A missing one starts with its version.
pub fn open(path: &std::path::Path) -> files::Result<TomlText> {
    let text = TomlText::parse(path, &files::read_text(path)?.unwrap_or_else(|| format!("version = {FORMAT}\n")))?;
    let newer = text.value()?["version"].as_u64().filter(|version| *version > FORMAT.into());
    let cause = |newer| format!("it has version {newer}, and this Hookwell reads version {FORMAT}; upgrade it");
    newer.map_or(Ok(text), |newer| Err(FileError::invalid(path, cause(newer))))
}
