//! The user's own secrets. Values stay in this module: they are read afresh for each output, and never stored.

mod env_files;
mod keys;
mod redact;

use std::collections::BTreeSet;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use hookwell_secrets::values;
pub(crate) use keys::keys_in;
pub(crate) use redact::Redactor;

use crate::Site;

/// A larger file is no env file.
const MAX_FILE_SIZE: u64 = 4 << 20;

/// A secret under its name.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Known {
    pub name: String,
    value: String,
}

impl From<hookwell_secrets::Secret<'_>> for Known {
    fn from(secret: hookwell_secrets::Secret<'_>) -> Self {
        Self { name: secret.name.into(), value: secret.value.into() }
    }
}

/// The secrets of the agent's environment.
pub(crate) fn of_environment(site: &Site) -> Vec<Known> {
    let own =
        || std::env::vars_os().map(|(name, value)| (name.to_string_lossy().into(), value.to_string_lossy().into()));
    let variables: Vec<(String, String)> = site.host.environment.clone().unwrap_or_else(|| own().collect());
    variables
        .iter()
        .flat_map(|(name, value)| hookwell_secrets::variable::secrets(name, value))
        .map(Known::from)
        .collect()
}

/// Those, and the secrets of the env files in the workspace and at the paths that a call in `folder` names.
pub(crate) fn all(site: &Site, folder: &Path, input: &str, output: &[String]) -> Vec<Known> {
    let mut known = of_environment(site);
    for file in env_files::find(site, folder, input, output) {
        known.extend(of_env_file(&file, &read(&file).unwrap_or_default()).into_iter().map(Known::from));
    }
    // The project's name is in every path, so it hides nothing.
    let project = site.root().file_name().unwrap_or_default();
    known.retain(|secret| !project.eq_ignore_ascii_case(&secret.value));
    known
}

impl Site {
    /// The text with a marker for each of the user's own secrets, and for the passwords of URLs and options.
    pub fn without_secrets(&self, text: &str) -> String {
        redacted(&all(self, self.root(), text, &[]), text)
    }

    /// The same for a text that is to be stored. A secret that is an ordinary word goes too, wherever it stands.
    pub fn without_any_secret(&self, text: &str) -> String {
        let known = all(self, self.root(), text, &[]);
        let words = known.iter().filter(|it| it.value.len() >= 4 && values::is_plain_word(&it.value));
        words.fold(redacted(&known, text), |text, it| text.replace(&it.value, "***"))
    }
}

fn redacted(known: &[Known], text: &str) -> String {
    Redactor::new(known, &|_| false)
        .map_or_else(|_| String::new(), |it| it.redact(text, "").unwrap_or_else(|| text.into()))
}

/// A value that the file's template has too came from there, unless it looks like a real key.
fn of_env_file<'a>(path: &Path, text: &'a str) -> Vec<hookwell_secrets::Secret<'a>> {
    let mut secrets = hookwell_secrets::env_file::secrets(text);
    if secrets.iter().any(|secret| !values::is_random(secret.value)) {
        let mut templates = [".env.example", ".env.sample", ".env.template", ".env.dist"].into_iter();
        let template = templates.find_map(|name| read(&path.with_file_name(name)).ok()).unwrap_or_default();
        let given: BTreeSet<_> = hookwell_secrets::env_file::secrets(&template).iter().map(|it| it.value).collect();
        secrets.retain(|secret| !given.contains(secret.value) || values::is_random(secret.value));
    }
    secrets
}

fn read(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    crate::disk::open(path)?.take(MAX_FILE_SIZE + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_SIZE {
        return Err(io::Error::new(ErrorKind::FileTooLarge, "it has more than 4 MiB"));
    }
    if bytes.contains(&0) {
        return Err(io::Error::new(ErrorKind::InvalidInput, "it is not UTF-8 text"));
    }
    Ok(String::from_utf8_lossy(&bytes).into())
}
