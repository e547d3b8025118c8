//! `config.toml`: what the user changed from the defaults.

pub(crate) mod defaults;
mod extension;
mod origin;

use std::num::NonZeroU32;
use std::time::Duration;

use anyhow::Result;
pub(crate) use extension::{ExtensionConfig, Mode, Tables};
use hookwell_agents::hooks::NativeHook;
pub(crate) use origin::{FORMAT, Origin, known_format};
use serde::Deserialize;
use toml::Spanned;

use crate::dirs::Dirs;
use crate::edit::TomlText;
use crate::files::{self, Care};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Config {
    #[serde(rename = "version", deserialize_with = "known_format")]
    _version: (),
    /// For the extensions that have none of their own.
    pub mode: Option<Mode>,
    pub order: Vec<Spanned<String>>,
    gate_time_ms: Option<NonZeroU32>,
    compile_time_ms: Option<NonZeroU32>,
    keep_threads_days: Option<NonZeroU32>,
    agents: Agents,
    pub review: crate::reviewers::ReviewConfig,
    pub extensions: Tables,
    pub hooks: Vec<Spanned<NativeHook>>,
    #[serde(skip)]
    pub origin: Origin,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Agents {
    gemini: Gemini,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Gemini {
    ask: bool,
}

fn millis(ms: NonZeroU32) -> Duration {
    Duration::from_millis(ms.get().into())
}

impl Config {
    pub(crate) fn load(dirs: &Dirs) -> Result<Self> {
        let path = dirs.config_file();
        Self::parse(Origin { text: files::read_text(&path)?.unwrap_or_default(), path })
    }

    pub(crate) fn parse(origin: Origin) -> Result<Self> {
        let config: Self = origin.parse()?;
        let mut pins = config.extensions.values().flat_map(|table| table.source.iter().chain(&table.sha256));
        match pins.next() {
            Some(pin) => Err(origin.fault(pin.span(), "only a project's file names a source; use `hookwell add`")),
            None => Ok(Self { origin, ..config }),
        }
    }

    /// The time for a whole gate, of which the agent allows `most`.
    pub(crate) fn gate_time(&self, most: Duration) -> Duration {
        self.gate_time_ms.map_or(most, millis).min(most)
    }

    pub(crate) fn limits_gate_time(&self) -> bool {
        self.gate_time_ms.is_some()
    }

    pub(crate) fn compile_time(&self) -> Option<Duration> {
        self.compile_time_ms.map(millis)
    }

    pub(crate) fn keep_threads(&self) -> Duration {
        Duration::from_hours(24) * self.keep_threads_days.map_or(90, NonZeroU32::get)
    }

    pub(crate) fn gemini_may_ask(&self) -> bool {
        self.agents.gemini.ask
    }

    /// Changes the file, and keeps its comments. It need only be valid TOML, so
    /// that an extension whose settings are wrong can still be turned off.
    pub(crate) fn edit(dirs: &Dirs, change: impl FnOnce(&mut TomlText) -> Result<()>) -> Result<()> {
        let path = dirs.config_file();
        let mut text = open(&path)?;
        change(&mut text)?;
        text.changed().map_or(Ok(()), |new| files::write(&path, new.as_bytes(), Care::Private))
    }
}

/// The user's config or a project's file, to be edited. A missing one starts with its version.
pub(crate) fn open(path: &std::path::Path) -> Result<TomlText> {
    let text = TomlText::parse(path, &files::read_text(path)?.unwrap_or_else(|| format!("version = {FORMAT}\n")))?;
    if let Some(newer) = text.value()?["version"].as_u64().filter(|version| *version > FORMAT.into()) {
        anyhow::bail!("{} has version {newer}, and this Hookwell reads version {FORMAT}; upgrade it", path.display());
    }
    Ok(text)
}
