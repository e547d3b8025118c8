//! Removes what old threads have left behind.

use hookwell_agents::hooks::Spill;

use crate::embedded::Embedded;
use crate::{allowances, background, threads};

pub(super) async fn run(Embedded { dirs, config, store, .. }: &Embedded) {
    if let Some(cutoff) = threads::expire(dirs, config.keep_threads()) {
        Spill::new(dirs.spill()).remove_old();
        background::expire(dirs, cutoff);
        allowances::expire(dirs);
        if let Err(error) = store.expire(cutoff).await {
            tracing::warn!(%error, "cannot remove old threads' state");
        }
    }
}
