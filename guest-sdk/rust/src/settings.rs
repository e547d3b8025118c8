//! The settings that the manifest declares, with the user's values over the defaults.

use serde::de::DeserializeOwned;

use crate::__bindings::imports::settings as wit;
use crate::{Error, Result};

/// All settings, as a struct of yours.
pub fn all<T: DeserializeOwned>() -> Result<T> {
    serde_json::from_str(&wit::all()).map_err(|error| Error::new("invalid", format!("settings: {error}")))
}

/// One setting. Ask for an `Option` if it has no default.
pub fn get<T: DeserializeOwned>(name: &str) -> Result<T> {
    serde_json::from_str(wit::get(name).as_deref().unwrap_or("null"))
        .map_err(|error| Error::new("invalid", format!("setting `{name}`: {error}")))
}

/// Whether a setting of the type `path-list` names this path, or a folder above it.
pub fn lists_path(name: &str, path: &str) -> Result<bool> {
    wit::lists_path(name, path).map_err(Error::from_wit)
}

/// Whether such a setting names anything that an absolute glob matches. `/a/**` asks about all that `/a` holds.
pub fn lists_any(name: &str, glob: &str) -> Result<bool> {
    wit::lists_any(name, glob).map_err(Error::from_wit)
}
