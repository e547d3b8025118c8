//! `setup.json`: a receipt for each file that was set up.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use hookwell_agents::install::{Plan, Receipt};
use hookwell_host::files::{self, Care};
use hookwell_runtime::Dirs;
use serde::{Deserialize, Serialize};

const FORMAT: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Receipts {
    #[serde(default)]
    pub files: BTreeMap<PathBuf, Receipt>,
}

impl Receipts {
    /// Empty if the file cannot be read: the way out must work whatever has become of it.
    pub(super) fn load(dirs: &Dirs) -> Self {
        files::read_stored(&dirs.setup_file(), FORMAT).ok().flatten().unwrap_or_default()
    }

    /// Keeps the receipts of files that are about to be set up. Hold the lock on edits.
    pub(super) fn keep(dirs: &Dirs, plans: &[Plan]) -> Result<()> {
        // Without its receipt, `--remove` only takes a few empty containers too many.
        let mut receipts: Self = match files::read_stored(&dirs.setup_file(), FORMAT) {
            Err(error) if error.is_damage() => Self::default(),
            stored => stored?.unwrap_or_default(),
        };
        for plan in plans.iter().filter(|plan| !plan.was_wired) {
            receipts.files.insert(plan.path.clone(), plan.receipt.clone());
        }
        Ok(files::write_stored(&dirs.setup_file(), FORMAT, &receipts, Care::Private)?)
    }
}
