//! The `secrets` import: which keys hold a secret.

use std::collections::BTreeSet;
use std::path::Path;

use super::ReachError;
use super::files::of_io;
use crate::call::Call;
use crate::paths::{self, credentials};
use crate::{Grant, Site, secrets};

impl Call {
    fn site_for_secrets(&self) -> Result<Site, ReachError> {
        self.require(&Grant::SeeSecretNames).map(|()| self.site())
    }

    pub(crate) fn secret_keys(&self, path: &str) -> Result<Vec<String>, ReachError> {
        let (site, named) = (self.site_for_secrets()?, self.workspace().join(path));
        let resolved = paths::resolve(&named);
        let is_for_credentials = || {
            resolved.file_name().is_some_and(|name| credentials::is_likely(Path::new(name)))
                || self.place().workspace.is_credential(&site.host.landmarks, &resolved.to_string_lossy())
        };
        if !site.roots().iter().any(|root| resolved.starts_with(root)) && !is_for_credentials() {
            return Err(ReachError::new("not-granted", format!("{path} is neither in the workspace nor a credential")));
        }
        secrets::keys_in(&named, &resolved).map_err(|error| of_io(path, &error))
    }

    pub(crate) fn secret_variables(&self) -> Result<Vec<String>, ReachError> {
        let names = secrets::of_environment(&self.site_for_secrets()?).into_iter().map(|secret| secret.name);
        Ok(names.collect::<BTreeSet<_>>().into_iter().collect())
    }
}
