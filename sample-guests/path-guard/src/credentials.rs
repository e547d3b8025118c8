//! Which paths hold credentials, going by their names.

use shell_walk::path;
use shell_walk::word::{self, DEEP, is_in};

/// Files and folders that hold credentials wherever they lie, as a dotfiles repository or a backup may have them.
const ANYWHERE: [&str; 22] = [
    ".aws/credentials",
    ".aws/sso/cache",
    ".aws/cli/cache",
    ".cargo/credentials",
    ".cargo/credentials.toml",
    ".claude/.credentials.json",
    ".codex/auth.json",
    ".config/doctl",
    ".config/gcloud",
    ".config/gh/hosts.yml",
    ".config/git/credentials",
    ".config/rclone/rclone.conf",
    ".config/sops/age",
    ".docker/config.json",
    ".gem/credentials",
    ".gemini/oauth_creds.json",
    ".gnupg",
    ".kube/config",
    ".oci/sessions",
    ".password-store",
    ".terraform.d/credentials.tfrc.json",
    "Library/Keychains",
];
/// A project's file of such a name is plain configuration.
const IN_HOME: &str = ".npmrc .azure .my.cnf";
/// Reading one of these whole reads the credentials in it.
const FOLDERS: &str = ".ssh .aws .kube";
const NAMES: &str = ".netrc _netrc .git-credentials .pgpass .pypirc .vault-token .s3cfg .boto .dev.vars \
                     credentials.json application_default_credentials.json";
/// A part of a name that marks the file as fit to share.
const SHARED: &str = "example examples sample template tmpl tpl schema pub";
/// The same, but only as the last part: `default-keypair.pem` is a key.
const SHARED_AT_END: &str = "dist default defaults public";
const CERTIFICATES: &str =
    "cert certs certificate certificates crt ca cacert chain fullchain bundle root csr pubkey dhparam";
const SOURCE: &str = "md rst js mjs cjs ts tsx jsx py rs go rb c h java";

/// `path` is normalized, and may be a pattern.
pub(crate) fn is_credential(path: &str, home: Option<&str>) -> bool {
    let name = path::name(path);
    let in_home = home.and_then(|home| path::below(path, home)).and_then(|inside| path::parts(inside).next());
    is_credential_name(name)
        || in_home.is_some_and(|first| is_in(first, IN_HOME))
        || is_in_known_place(path)
        || matches!(path, "/etc/shadow" | "/etc/gshadow")
        || (path.starts_with("/proc/") && name == "environ")
}

fn is_in_known_place(path: &str) -> bool {
    let mut parts = path::parts(path).filter(|part| !part.starts_with(DEEP));
    while let Some(part) = parts.next() {
        if !part.starts_with('.') && part != "Library" {
            continue;
        }
        let is_here = |place: &&str| {
            let (mut rest, mut wanted) = (parts.clone(), place.split('/').skip(1));
            place.starts_with(part)
                && path::below(place, part).is_some()
                && wanted.all(|name| rest.next().is_some_and(|part| word::matches_hidden(part, name)))
        };
        let found = match parts.clone().next_back() {
            None if is_in(part, FOLDERS) => true,
            Some(name) if part == ".ssh" => !is_public_ssh_file(name) && parts.clone().next() != Some("config.d"),
            _ => ANYWHERE.iter().any(is_here),
        };
        if found {
            return true;
        }
    }
    false
}

fn is_public_ssh_file(name: &str) -> bool {
    name.ends_with(".pub") || name.starts_with("known_hosts") || is_in(name, "config authorized_keys allowed_signers")
}

fn is_credential_name(name: &str) -> bool {
    // No file system allows a longer name.
    if name.len() > 255 {
        return false;
    }
    // macOS and Windows open `.ENV` as `.env`.
    let name = name.to_ascii_lowercase();
    if word::is_known(&name) {
        return is_literal_credential(&name);
    }
    // A pattern counts if it aims at credentials, and not if it merely could match one, as `*` or `*.json` could.
    let is_aimed = !name.starts_with(word::is_mark)
        && [".env", ".env.local", "id_rsa", "id_ed25519"].iter().any(|sample| word::matches(&name, sample));
    is_aimed
        || is_literal_credential(&name.replace(word::is_mark, ""))
        || is_literal_credential(&name.replace(word::is_mark, "x"))
}

fn is_literal_credential(name: &str) -> bool {
    let name = name.trim_end_matches('~');
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let has_part = |list| name.split(['.', '-', '_']).any(|part| is_in(part, list));
    let starts = |prefix| {
        name.strip_prefix(prefix).is_some_and(|rest: &str| rest.is_empty() || rest.starts_with(['.', '-', '_']))
    };
    let is_secret = match extension {
        "env" => !matches!(stem, "process" | "import.meta"),
        "pem" => has_part("key privkey private") || !has_part(CERTIFICATES),
        "key" | "p12" | "pfx" | "p8" | "ppk" | "jks" | "keystore" | "kdbx" => !stem.is_empty() && stem != "debug",
        "json"
            if ["service-account", "service_account", "serviceaccount", "client_secret"]
                .iter()
                .any(|start| stem.starts_with(start)) =>
        {
            true
        }
        _ if [".env", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"].into_iter().any(starts) => {
            !is_in(extension, SOURCE)
        }
        _ => {
            (name.starts_with("ssh_host_") && name.ends_with("_key"))
                || ((name.starts_with(['.', '_']) || extension == "json") && is_in(name, NAMES))
        }
    };
    let last = name.rsplit(['.', '-', '_']).find(|part| !is_in(part, "env json key pem"));
    is_secret && !has_part(SHARED) && !last.is_some_and(|part| is_in(part, SHARED_AT_END))
}
