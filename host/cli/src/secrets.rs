//! `secrets.json`: what the host attaches to extensions' requests.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::dirs::Dirs;
use crate::files::{self, Care};
use crate::installed::Record;

const FORMAT: u32 = 1;

/// By an extension's name and source, so that a namesake gets none; then by the secret's name.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Secrets {
    extensions: BTreeMap<String, BTreeMap<String, String>>,
}

impl Secrets {
    pub(crate) fn load(dirs: &Dirs) -> Result<Self> {
        Ok(files::read_stored(&dirs.secrets_file(), FORMAT)?.unwrap_or_default())
    }

    pub(crate) fn of(&mut self, record: &Record) -> &mut BTreeMap<String, String> {
        self.extensions.entry(format!("{}@{}", record.name, record.source.id())).or_default()
    }

    pub(crate) fn save(mut self, dirs: &Dirs) -> Result<()> {
        self.extensions.retain(|_, secrets| !secrets.is_empty());
        files::write_stored(&dirs.secrets_file(), FORMAT, &self, Care::Private)
    }
}
