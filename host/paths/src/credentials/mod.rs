//! The one list of files that hold credentials.
//!
//! It has two grades. A guard stops an agent only at a sure one, since a wrong guess interrupts work.
//! A likely one is also kept from extensions' wildcards and from outside reviewers, where a wrong guess costs little.

mod moved;
mod names;

use std::path::Path;

pub use moved::Moved;
use names::is_in;

use crate::case;

/// Files and folders that hold credentials wherever they lie, as a dotfiles repository or a backup may have them.
const ANYWHERE: [&str; 23] = [
    ".aws/credentials",
    ".aws/sso/cache",
    ".aws/cli/cache",
    ".cargo/credentials",
    ".cargo/credentials.toml",
    ".config/containers/auth.json",
    ".config/doctl",
    ".config/gcloud",
    ".config/gh/hosts.yml",
    ".config/git/credentials",
    ".config/rclone/rclone.conf",
    ".config/sops/age",
    ".docker/config.json",
    ".gem/credentials",
    ".gnupg",
    ".kube/config",
    ".oci/sessions",
    ".password-store",
    ".terraform.d/credentials.tfrc.json",
    "Library/Application Support/doctl",
    "Library/Application Support/sops/age",
    "Library/Cookies",
    "Library/Keychains",
];
/// Settings and public keys in those folders.
const BESIDE: [&str; 17] = [
    ".azure/azureProfile.json",
    ".azure/clouds.config",
    ".azure/config",
    ".config/gcloud/active_config",
    ".config/gcloud/configurations",
    ".gnupg/common.conf",
    ".gnupg/dirmngr.conf",
    ".gnupg/gpg-agent.conf",
    ".gnupg/gpg.conf",
    ".gnupg/pubring.gpg",
    ".gnupg/pubring.kbx",
    ".gnupg/scdaemon.conf",
    ".gnupg/sshcontrol",
    ".gnupg/trustdb.gpg",
    ".password-store/.gitattributes",
    ".password-store/.gpg-id",
    ".ssh/authorized_keys2",
];
/// A project's file of such a name is mostly plain configuration.
const IN_HOME: &str = ".npmrc .azure .my.cnf";
/// The hashes of all users' passwords. On macOS, `/etc` is a link to `/private/etc`.
const OF_SYSTEM: &str = "/etc/shadow /etc/gshadow /etc/master.passwd /private/etc/master.passwd";
/// Reading one of these whole reads the credentials in it.
const FOLDERS: &str = ".ssh .aws .kube";
/// Names that are only likely to hold some, with all that is below them.
const LIKELY: &str = ".docker .terraform.d .envrc .htpasswd credentials.toml secrets.json secrets.toml secrets.yaml \
                      secrets.yml id_dsa id_ecdsa id_ed25519 id_rsa";
const LIKELY_ENDINGS: &str = ".env .jks .kdbx .key .keystore .p12 .pem .pfx .tfstate .tfvars";
const WITH_TOKENS: &str = ".mcp.json mcp.json settings.local.json";
/// Folders of `.config` that hold logins.
const LIKELY_IN_CONFIG: &str = "gh hookwell";

/// Whether a path surely holds credentials. It has no `.` or `..` in it. One with a `*` or `?` counts if it aims
/// at credentials, as `.env*` does, and not if it merely could match one, as `*.json` could. Case does not count.
pub fn is_sure(path: &str, home: Option<&Path>) -> bool {
    let name = parts(path).next_back().unwrap_or_default();
    let in_home = home.and_then(|home| Path::new(path).strip_prefix(home).ok()?.iter().next()?.to_str());
    if is_setting_beside_credentials(path) {
        return false;
    }
    names::is_credential(name)
        || in_home.is_some_and(|first| names::is_spelled_in(first, IN_HOME))
        || is_in_known_place(path, in_home)
        || names::is_spelled_in(path, OF_SYSTEM)
        || (path.starts_with("/proc/") && name == "environ")
}

/// Whether a path in a workspace is likely to hold credentials, or sure to. Case does not count.
pub fn is_likely(relative: &Path) -> bool {
    let mut parent = String::new();
    let has_likely_part = relative.iter().any(|part| {
        let name = folded(&part.to_string_lossy());
        let is_likely = [LIKELY, IN_HOME, FOLDERS, ".gnupg .password-store"].iter().any(|list| is_in(&name, list))
            || names::is_exact(&name)
            || LIKELY_ENDINGS.split(' ').any(|ending| name.ends_with(ending))
            || name.strip_prefix(".env.").is_some_and(|rest| !is_in(rest, "example sample template dist"))
            || (parent == ".config" && (name == "gcloud" || is_in(&name, LIKELY_IN_CONFIG)));
        parent = name;
        is_likely
    });
    has_likely_part || is_sure(&relative.to_string_lossy(), None)
}

/// Whether a confined command gets this path only by name. Agents' lists of servers and git's remotes often hold tokens too.
pub fn is_kept_from_commands(path: &Path) -> bool {
    is_likely(path)
        || path.ends_with(".git/config")
        || path.file_name().is_some_and(|name| is_in(&folded(&name.to_string_lossy()), WITH_TOKENS))
}

/// Whether a name is plainly that of source code, which is far quicker to tell than that it is no credential's.
pub fn is_source(name: &str) -> bool {
    !name.starts_with('.') && name.rsplit_once('.').is_some_and(|(_, ending)| is_in(ending, names::SOURCE))
}

/// The files and folders of the home folder that hold credentials.
pub fn in_home<'a>() -> impl Iterator<Item = &'a str> {
    let hidden = names::NAMES.split(' ').filter(|name| name.starts_with('.'));
    places().chain(IN_HOME.split(' ')).chain(hidden).chain([".ssh"])
}

/// Whether a file of this name holds variables for a program's environment. A template does not count.
pub fn is_env_file(name: &str) -> bool {
    let has = |text: &[u8]| name.as_bytes().windows(text.len()).any(|part| part.eq_ignore_ascii_case(text));
    (name.starts_with('.') && names::is_spelled_in(name, ".envrc .envrc.local .envrc.private .flaskenv"))
        || ((has(b".env") || has(b".dev.vars")) && names::is_credential(name))
}

/// A name as systems take it that ignore case, and dots and spaces at the end.
pub fn folded(name: &str) -> String {
    case::fold(name.trim_end_matches(['.', ' ']))
}

/// [`ANYWHERE`], and the agents' logins.
fn places<'a>() -> impl Iterator<Item = &'a str> {
    ANYWHERE.iter().chain(hookwell_footprints::ALL.iter().flat_map(|agent| agent.logins)).copied()
}

fn parts(path: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    path.split('/').filter(|part| !part.is_empty())
}

/// `in_home` is the part of the path that lies directly in the home folder.
fn is_in_known_place(path: &str, in_home: Option<&str>) -> bool {
    let mut parts = parts(path);
    while let Some(part) = parts.next() {
        // Anywhere else, `library/cookies` is a project's own folder.
        let is_in_home = in_home.is_some_and(|it| std::ptr::eq(it, part));
        let is_library = part == "Library" || (is_in_home && case::is_same(part, "Library"));
        if !part.starts_with('.') && !is_library {
            continue;
        }
        let is_here = |place: &str| {
            let (mut rest, mut wanted) = (parts.clone(), place.split('/'));
            wanted.next().is_some_and(|first| case::is_same(first, part))
                && wanted.all(|name| rest.next().is_some_and(|it| names::could_be(it, name)))
        };
        let found = match parts.clone().next_back() {
            None if names::is_spelled_in(part, FOLDERS) => true,
            Some(name) if case::is_same(part, ".ssh") => {
                !is_public_ssh_file(name) && parts.clone().next() != Some("config.d")
            }
            _ => places().any(is_here),
        };
        if found {
            return true;
        }
    }
    false
}

fn is_setting_beside_credentials(path: &str) -> bool {
    let in_gcloud = || path.contains("/.config/gcloud/configurations/");
    path.contains("/.")
        && (BESIDE.iter().any(|end| path.strip_suffix(end).is_some_and(|it| it.ends_with('/'))) || in_gcloud())
}

fn is_public_ssh_file(name: &str) -> bool {
    name.ends_with(".pub") || name.starts_with("known_hosts") || is_in(name, "config authorized_keys allowed_signers")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_spelling_hides_a_credential() {
        let paths = "/h/.SSH/work /h/.\u{17f}sh /h/.AWS/Credentials /h/.Kube/CONF* /h/.NPMRC /h/a.\u{212a}ey \
                     /h/Library/KEYCHAINS/a /h/library/cookies /h/login.keychain-db /private/etc/master.passwd";
        for path in paths.split(' ') {
            assert!(is_sure(path, Some("/h".as_ref())), "{path}");
        }
        assert!(is_env_file(".ENVRC") && !is_sure("/h/.SSH/id_rsa.pub", None));
        assert!(!is_sure("/h/library/src/library/cookies/a.rs", Some("/h".as_ref())));
    }

    #[test]
    fn each_sure_one_is_likely_too() {
        let sure = ".dev.vars a/.env-prod .s3cfg k/a.ppk service-account.json .codex/auth.json .gem/credentials";
        for path in sure.split(' ').chain(places()) {
            assert!(is_sure(path, None) && is_likely(path.as_ref()), "{path}");
        }
        for path in [".envrc", "a/.npmrc", "prod.tfvars", "fullchain.pem", ".aws/config", ".ENV.", ".env/lib/a.py"] {
            assert!(!is_sure(path, None) || path == ".ENV.", "{path}");
            assert!(is_likely(path.as_ref()), "{path}");
        }
        for path in ["", ".env.example", ".dev.vars.example", "src/key.rs", "gh/x", ".github/ci.yml"] {
            assert!(!is_likely(path.as_ref()), "{path}");
        }
    }
}
