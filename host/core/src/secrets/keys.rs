//! Which keys of a file hold a secret.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

use hookwell_secrets::{Secret, env_file, labelled, logins};

use crate::paths::credentials;

/// With one of these, a file holds a secret that stands under no secret's name. The last three are Terraform's.
const SIGNS: [&str; 4] = ["PRIVATE KEY-----", "\"sensitive\": true", "\"sensitive\":true", "\"random_password\""];

/// The answer to `in-file` in the contract. `named` is the path as it was asked about, and `path` where it leads.
pub(crate) fn keys_in(named: &Path, path: &Path) -> io::Result<Vec<String>> {
    let text = super::read(path)?;
    let names = || [named, path].into_iter().filter_map(Path::file_name);
    let mut keys = BTreeSet::new();
    if names().any(|name| credentials::is_env_file(&name.to_string_lossy())) {
        for Secret { name, .. } in super::of_env_file(path, &text) {
            let lead = env_file::lead(&text, name);
            keys.extend(
                lead.map(|lead| [lead, name].concat()).into_iter().chain((lead != Some("# ")).then(|| name.into())),
            );
        }
    } else {
        let is_config = names().any(|name| credentials::is_likely(name.as_ref()));
        keys.extend(labelled::find(&text, is_config).into_iter().map(|it| text[it.name].to_owned()));
        let has_unnamed = SIGNS.iter().any(|sign| text.contains(sign)) || !logins::find(&text).is_empty();
        keys.extend(has_unnamed.then(String::new));
    }
    Ok(keys.into_iter().collect())
}
