//! An `[extensions.NAME]` table, in the user's config or in a project's file.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use hookwell_host::{Error, Extension, Grant, Limits, OnFailure};
use serde::Deserialize;
use toml::Spanned;

use super::{Origin, millis};

pub(crate) type Tables = BTreeMap<Spanned<String>, ExtensionConfig>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct ExtensionConfig {
    /// These two are for a project's file only.
    pub source: Option<Spanned<String>>,
    pub sha256: Option<Spanned<String>>,
    pub enabled: Option<bool>,
    pub mode: Option<Mode>,
    on_failure: Option<OnFailure>,
    revoke: Vec<Spanned<Grant>>,
    only: Vec<Spanned<Grant>>,
    pass_env: Vec<String>,
    limits: LimitsConfig,
    pub settings: BTreeMap<Spanned<String>, serde_json::Value>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Mode {
    Enforce,
    Shadow,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct LimitsConfig {
    time_ms: Option<NonZeroU32>,
    tool_time_ms: Option<NonZeroU32>,
    memory_mib: Option<NonZeroU32>,
    result_mib: Option<NonZeroU32>,
    log_kib: Option<u32>,
    state_mib: Option<u32>,
    context_tokens: Option<u32>,
    idle_prompt_tokens: Option<NonZeroU32>,
    idle_turns: Option<u32>,
    transfer_mib: Option<NonZeroU32>,
    http_time_ms: Option<NonZeroU32>,
    notifications: Option<u32>,
    runner_calls: Option<u32>,
}

impl ExtensionConfig {
    /// Lays this table over an extension and its limits so far.
    pub(crate) fn apply(&self, mut extension: Extension, limits: &mut Limits) -> Extension {
        self.limits.apply(limits);
        extension = self.on_failure.into_iter().fold(extension, Extension::on_failure);
        extension = self.revoke.iter().map(|it| it.get_ref().clone()).fold(extension, Extension::revoke);
        extension = self.only.iter().map(|it| it.get_ref().clone()).fold(extension, Extension::only);
        extension = self.pass_env.iter().fold(extension, Extension::pass_env);
        self.settings
            .iter()
            .fold(extension, |extension, (name, value)| extension.setting(name.get_ref(), value.clone()))
    }

    /// Its limits over the defaults.
    pub(crate) fn limits(&self) -> Limits {
        let mut limits = Limits::default();
        self.limits.apply(&mut limits);
        limits
    }

    /// Whether it takes the whole of this grant away.
    pub(crate) fn takes(&self, grant: &Grant) -> bool {
        self.revoke.iter().any(|revoked| revoked.get_ref().stands_for(grant))
    }

    pub(crate) fn revokes(&self) -> bool {
        !self.revoke.is_empty()
    }

    /// The error with its line, if it is this table's fault.
    pub(crate) fn blame(&self, origin: &Origin, name: &str, error: &Error) -> Option<anyhow::Error> {
        Some(match error {
            Error::Setting { name: setting, .. } => {
                origin.fault(self.settings.get_key_value(setting.as_str())?.0.span(), format!("{name}'s {error}"))
            }
            Error::Narrowing { grant, .. } => {
                let listed = self.revoke.iter().chain(&self.only).find(|listed| listed.get_ref() == grant)?;
                origin.fault(listed.span(), format!("{name}: {error}"))
            }
            _ => return None,
        })
    }
}

impl LimitsConfig {
    fn apply(&self, limits: &mut Limits) {
        let scaled = |count: Option<u32>, unit: usize, default| {
            count.map_or(default, |count| unit.saturating_mul(count as usize))
        };
        limits.time = self.time_ms.map_or(limits.time, millis);
        limits.tool_time = self.tool_time_ms.map_or(limits.tool_time, millis);
        limits.memory = scaled(self.memory_mib.map(u32::from), 1 << 20, limits.memory);
        limits.result = scaled(self.result_mib.map(u32::from), 1 << 20, limits.result);
        limits.log = scaled(self.log_kib, 1 << 10, limits.log);
        limits.state = scaled(self.state_mib, 1 << 20, limits.state);
        limits.context_tokens = scaled(self.context_tokens, 1, limits.context_tokens);
        limits.idle_prompt_tokens = scaled(self.idle_prompt_tokens.map(u32::from), 1, limits.idle_prompt_tokens);
        limits.idle_turns = self.idle_turns.unwrap_or(limits.idle_turns);
        limits.transfer = scaled(self.transfer_mib.map(u32::from), 1 << 20, limits.transfer);
        limits.http_time = self.http_time_ms.map_or(limits.http_time, millis);
        limits.notifications = self.notifications.unwrap_or(limits.notifications);
        limits.runner_calls = self.runner_calls.unwrap_or(limits.runner_calls);
    }
}
