//! The table `[undo]`.

use std::num::NonZeroU32;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

const MAX_SIZE_MIB: u32 = 1024;
const KEEP_DAYS: u32 = 14;
const TIME_MS: u32 = 2000;

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct UndoConfig {
    /// Whether a snapshot is taken before each call that may change files.
    #[schemars(extend("default" = true))]
    pub enabled: Option<bool>,
    /// How much room all snapshots together may take. One file may take a quarter of it.
    #[schemars(extend("default" = MAX_SIZE_MIB))]
    max_size_mib: Option<NonZeroU32>,
    /// How long a snapshot is kept.
    #[schemars(extend("default" = KEEP_DAYS))]
    keep_days: Option<NonZeroU32>,
    /// How long one snapshot may take, and how long an extension waits for facts about files.
    #[schemars(extend("default" = TIME_MS))]
    time_ms: Option<NonZeroU32>,
}

impl UndoConfig {
    pub fn is_on(self) -> bool {
        self.enabled != Some(false)
    }

    pub(crate) fn max_size(self) -> u64 {
        u64::from(self.max_size_mib.map_or(MAX_SIZE_MIB, NonZeroU32::get)) << 20
    }

    pub(crate) fn keep(self) -> Duration {
        Duration::from_hours(24) * self.keep_days.map_or(KEEP_DAYS, NonZeroU32::get)
    }

    pub(crate) fn time(self) -> Duration {
        Duration::from_millis(self.time_ms.map_or(TIME_MS, NonZeroU32::get).into())
    }

    /// The same with no limit on time that matters, for when nobody waits.
    pub fn unhurried(self) -> Self {
        Self { time_ms: NonZeroU32::new(600_000), ..self }
    }
}
