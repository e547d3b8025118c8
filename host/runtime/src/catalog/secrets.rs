//! `secrets.json`: what the host attaches to extensions' requests.

use std::collections::BTreeMap;

use hookwell_host::files::{self, Care};
use serde::{Deserialize, Serialize};

use crate::catalog::installed::Record;
use crate::{Dirs, Result};

const FORMAT: u32 = 1;

/// By an extension's name and source, so that another of the same name gets none; then by the secret's name.
#[derive(Default, Serialize, Deserialize)]
pub struct Secrets {
    extensions: BTreeMap<String, BTreeMap<String, String>>,
}

impl Secrets {
    pub fn load(dirs: &Dirs) -> Result<Self> {
        Ok(files::read_stored(&dirs.secrets_file(), FORMAT)?.unwrap_or_default())
    }

    pub fn of(&mut self, record: &Record) -> &mut BTreeMap<String, String> {
        self.extensions.entry(format!("{}@{}", record.name, record.source.id())).or_default()
    }

    pub fn save(mut self, dirs: &Dirs) -> Result<()> {
        self.extensions.retain(|_, secrets| !secrets.is_empty());
        Ok(files::write_stored(&dirs.secrets_file(), FORMAT, &self, Care::Private)?)
    }
}
