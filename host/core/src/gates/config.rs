//! `config`: all run, for whom something changed.

use std::collections::BTreeMap;

use super::Gates;
use super::dispatch::Gate;
use crate::native::{Call, async_trait};
use crate::{Contributor, Failure, Json, ThreadConfig};

/// Hears of a change to the thread's configuration or to the extension's settings.
#[async_trait]
pub trait Config: Send + Sync {
    /// Called after the change.
    async fn config_changed(&self, call: &Call, change: &ConfigChange) -> Result<(), Failure>;
}

/// Both versions of the configuration and the settings. The pair that did not change is equal.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ConfigChange {
    /// The thread's configuration before.
    pub old_config: ThreadConfig,
    /// The thread's configuration now.
    pub new_config: ThreadConfig,
    /// The extension's settings before.
    pub old_settings: Json,
    /// The extension's settings now.
    pub new_settings: Json,
}

/// What a thread's extensions last knew of its configuration and their settings.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ConfigSnapshot {
    /// The model and the mode.
    pub config: ThreadConfig,
    /// Of each extension that has the contributor, by its name and source.
    pub settings: BTreeMap<String, Json>,
}

impl Gates {
    /// The configuration and settings as they are here, for a later [`config_changed`](Self::config_changed).
    pub fn config_snapshot(&self) -> ConfigSnapshot {
        let settings = self.wanting(Contributor::Config, None).map(|it| (it.owner.clone(), it.settings.json.clone()));
        ConfigSnapshot { config: self.place.config.clone(), settings: settings.collect() }
    }

    /// Tells each extension for which something has changed since the snapshot.
    pub async fn config_changed(&self, since: &ConfigSnapshot) {
        let gate = Gate::new(Contributor::Config, "changed");
        for extension in self.each(gate) {
            let new_settings = extension.settings.json.clone();
            let change = &ConfigChange {
                old_config: since.config.clone(),
                new_config: self.place.config.clone(),
                old_settings: since.settings.get(&extension.owner).unwrap_or(&new_settings).clone(),
                new_settings,
            };
            if change.old_config != change.new_config || change.old_settings != change.new_settings {
                let tell = |call: Call| async move { call.config().config_changed(&call, change).await };
                // A failure is in the report.
                let _ = self.call(extension, gate, |()| ("ok", None), tell).await;
            }
        }
    }
}
