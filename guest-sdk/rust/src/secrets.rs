//! Which keys hold a secret. Needs the grant `see:secret-names`, and never tells a value.

use crate::__bindings::imports::secrets as wit;
use crate::{Error, Result};

/// The keys of a file that hold a secret. The empty name stands for a secret on a line with no key.
///
/// The file must be in the workspace, or have a name that is usual for credentials. The error's code is `not-found`
/// if there is no such file.
pub fn in_file(path: &str) -> Result<Vec<String>> {
    wit::in_file(path).map_err(Error::from_wit)
}

/// The variables of the agent's environment that hold a secret.
pub fn in_environment() -> Result<Vec<String>> {
    wit::in_environment().map_err(Error::from_wit)
}
