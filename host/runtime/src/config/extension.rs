//! An `[extensions.NAME]` table, in the user's config or in a project's file.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::time::Duration;

use hookwell_host::{Confine, Confinement, Error, Extension, Grant, Limits, OnFailure};
use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use super::origin::Origin;
use super::signer::Signer;

pub type Tables = BTreeMap<Spanned<String>, ExtensionConfig>;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct ExtensionConfig {
    /// Only in a project's file: a bundled name, a path from the project's root, or `oci://REF`.
    #[schemars(with = "Option<String>")]
    pub source: Option<Spanned<String>>,
    /// Only in a project's file: the SHA-256 that the component must have.
    #[schemars(with = "Option<String>")]
    pub sha256: Option<Spanned<String>>,
    /// Only in a project's file: the SSH public key that must have signed it.
    #[schemars(with = "Option<String>")]
    pub signed_by: Option<Spanned<Signer>>,
    /// Whether it is on.
    #[schemars(extend("default" = true))]
    pub enabled: Option<bool>,
    /// Whether its decisions are enforced or only logged. Default: the `mode` at the top.
    pub mode: Option<Mode>,
    /// What happens to a call if its guard or rewriter fails.
    #[schemars(with = "Option<String>", extend("enum" = OnFailure::ALL, "default" = OnFailure::Deny))]
    on_failure: Option<OnFailure>,
    /// The grants to take away.
    #[schemars(with = "Vec<String>", extend("default" = []))]
    revoke: Vec<Spanned<Grant>>,
    /// `read:` and `write:` globs. It can then reach only the files that these match too.
    #[schemars(with = "Vec<String>", extend("default" = []))]
    only: Vec<Spanned<Grant>>,
    /// More variables to pass to the commands that it runs.
    pub pass_env: Vec<String>,
    /// Not in a project's file: lets its confined commands change the workspace, or gives them all your rights.
    confine: Option<Looser>,
    /// Not in a project's file: more files and folders that its confined commands may read.
    may_read: Vec<String>,
    /// Not in a project's file: more that they may change.
    may_write: Vec<String>,
    /// Not in a project's file: whether they may use the network.
    network: bool,
    /// Its own settings. `hookwell inspect NAME` lists them.
    #[schemars(with = "BTreeMap<String, serde_json::Value>")]
    pub settings: BTreeMap<Spanned<String>, serde_json::Value>,
    /// Its limits.
    limits: LimitsConfig,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    Enforce,
    Shadow,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Looser {
    Write,
    Off,
}

pub(super) fn millis(ms: NonZeroU32) -> Duration {
    Duration::from_millis(ms.get().into())
}

/// Each key, with its field of [`Limits`] and its unit there.
macro_rules! limits {
    ($($text:literal $key:ident: $type:ty => $field:ident * $unit:expr,)*) => {
        #[derive(Default, Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields, rename_all = "kebab-case")]
        struct LimitsConfig {
            $(#[schemars(description = $text, extend("default" = limits!(@count Limits::default().$field, $unit)))] $key: Option<$type>,)*
        }

        impl LimitsConfig {
            fn apply(&self, limits: &mut Limits) {
                $(limits.$field = self.$key.map_or(limits.$field, |it| $unit.saturating_mul(u32::from(it) as _));)*
            }
        }
    };
    (@count $amount:expr, $unit:expr) => {
        (0_u32..).find(|&count| $unit.saturating_mul(count as _) >= $amount)
    };
}

const MS: Duration = Duration::from_millis(1);
const MIB: usize = 1 << 20;

limits! {
    "How long it may compute or sleep in one call at a gate." time_ms: NonZeroU32 => time * MS,
    "The same, for one of its tools or commands." tool_time_ms: NonZeroU32 => tool_time * MS,
    "Its memories and tables together." memory_mib: NonZeroU32 => memory * MIB,
    "How much larger than its input a result may be." result_mib: NonZeroU32 => result * MIB,
    "Its log and messages in one call." log_kib: u32 => log * 1024_usize,
    "All of its state." state_mib: u32 => state * MIB,
    "The context that it may add at one gate." context_tokens: u32 => context_tokens * 1_usize,
    "The prompt of an idle turn." idle_prompt_tokens: NonZeroU32 => idle_prompt_tokens * 1_usize,
    "Idle turns in a row." idle_turns: u32 => idle_turns * 1_u32,
    "How often in a row a stop check may send the model back." retries: u32 => retries * 1_u32,
    "One file, HTTP response or stream of a command." transfer_mib: NonZeroU32 => transfer * MIB,
    "One HTTP request, with its redirects." http_time_ms: NonZeroU32 => http_time * MS,
    "Notifications in a minute." notifications: u32 => notifications * 1_u32,
    "Reviews in one thread." runner_calls: u32 => runner_calls * 1_u32,
}

impl ExtensionConfig {
    /// Lays this table over an extension and its limits so far.
    pub fn apply(&self, mut extension: Extension, limits: &mut Limits) -> Extension {
        self.limits.apply(limits);
        extension = self.on_failure.into_iter().fold(extension, Extension::on_failure);
        extension = self.revoke.iter().map(|it| it.get_ref().clone()).fold(extension, Extension::revoke);
        extension = self.only.iter().map(|it| it.get_ref().clone()).fold(extension, Extension::only);
        extension = self.pass_env.iter().fold(extension, Extension::pass_env);
        extension = self.wider().iter().flatten().fold(extension, Extension::widen);
        extension = if self.confine == Some(Looser::Off) { extension.unconfined(true) } else { extension };
        self.settings.iter().fold(extension, |it, (name, value)| it.setting(name.get_ref(), value.clone()))
    }

    /// What it adds to the reach of confined commands.
    fn wider(&self) -> Result<Option<Confinement>, String> {
        let confine = if self.confine.is_some() { Confine::Write } else { Confine::Read };
        let wider = Confinement::of(Some(confine), [&self.may_read, &self.may_write], self.network)?;
        Ok(wider.filter(|it| *it != Confinement::default()))
    }

    /// Whether it makes the extension's confined commands full trust.
    pub fn gives_full_trust(&self) -> bool {
        self.wider().is_ok_and(|it| it.is_some_and(|it| it.why_full_trust().is_some()))
    }

    /// Whether it takes the whole of this grant away.
    pub fn takes(&self, grant: &Grant) -> bool {
        self.revoke.iter().any(|revoked| revoked.get_ref().stands_for(grant))
    }

    pub fn revokes(&self) -> bool {
        !self.revoke.is_empty()
    }

    /// The error with its line, if it is this table's fault.
    pub fn blame(&self, origin: &Origin, name: &str, error: &Error) -> Option<crate::error::Error> {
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

impl Origin {
    /// Fails if a table's paths are wrong, or if it has a key that is not for this sort of file.
    pub(crate) fn verify_tables(&self, tables: &Tables, is_of_project: bool) -> crate::Result<()> {
        for (name, table) in tables {
            let wider = table.wider().map_err(|cause| self.fault(name.span(), format!("{name}: {cause}")))?;
            // Consent describes a command by its manifest.
            if is_of_project && wider.is_some() {
                let keys = "`confine`, `may-read`, `may-write` and `network`";
                return Err(self.fault(name.span(), format!("{name}: {keys} belong in each user's own config")));
            }
            if let Some(key) = table.signed_by.as_ref().filter(|_| !is_of_project) {
                let cause = "only a project's file has `signed-by`; use `hookwell add --signed-by`, or `allowed-signers` in a policy";
                return Err(self.fault(key.span(), cause));
            }
        }
        Ok(())
    }
}
