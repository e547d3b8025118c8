//! The files that hold credentials in any folder.

use crate::case;

pub(super) const NAMES: &str = ".netrc _netrc .git-credentials .pgpass .pypirc .vault-token .s3cfg .boto .dev.vars \
                                credentials.json application_default_credentials.json";
/// A part of a name that marks the file as fit to share.
const SHARED: &str = "example examples sample template tmpl tpl schema pub";
/// The same, but only as the last part: `default-keypair.pem` is a key.
const SHARED_AT_END: &str = "dist default defaults public";
const CERTIFICATES: &str =
    "cert certs certificate certificates crt ca cacert chain fullchain bundle root csr pubkey dhparam";
const ACCOUNTS: [&str; 4] = ["service-account", "service_account", "serviceaccount", "client_secret"];
pub(super) const SOURCE: &str = "md rst js mjs cjs ts tsx jsx py rs go rb c h java";
const WILDCARDS: [char; 2] = ['*', '?'];

pub(super) fn is_in(word: &str, list: &str) -> bool {
    list.split(' ').any(|name| name == word)
}

pub(super) fn is_spelled_in(word: &str, list: &str) -> bool {
    list.split(' ').any(|name| case::is_same(name, word))
}

pub(super) fn is_exact(name: &str) -> bool {
    is_in(name, NAMES)
}

/// Whether a part of a path, which may have wildcards, stands for this name.
pub(super) fn could_be(part: &str, name: &str) -> bool {
    let is_glob = || part.contains(WILDCARDS) && !part.contains(['{', '[', '!']);
    case::is_same(part, name) || (is_glob() && fast_glob::glob_match(case::fold(part), case::fold(name)))
}

pub(super) fn is_credential(name: &str) -> bool {
    // No file system allows a longer name.
    if name.len() > 255 {
        return false;
    }
    // macOS and Windows open `.ENV` as `.env`.
    let name = case::fold(name);
    if !name.contains(WILDCARDS) {
        return is_literal(&name);
    }
    let is_aimed = !name.starts_with(WILDCARDS)
        && [".env", ".env.local", "id_rsa", "id_ed25519"].iter().any(|sample| could_be(&name, sample));
    is_aimed || is_literal(&name.replace(WILDCARDS, "")) || is_literal(&name.replace(WILDCARDS, "x"))
}

fn is_literal(name: &str) -> bool {
    let name = name.trim_end_matches('~');
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let has_part = |list| name.split(['.', '-', '_']).any(|part| is_in(part, list));
    let starts = |prefix| {
        name.strip_prefix(prefix).is_some_and(|rest: &str| rest.is_empty() || rest.starts_with(['.', '-', '_']))
    };
    let is_secret = match extension {
        "env" => !matches!(stem, "process" | "import.meta"),
        "pem" => has_part("key privkey private") || !has_part(CERTIFICATES),
        "key" | "p12" | "pfx" | "p8" | "ppk" | "jks" | "keystore" | "kdbx" | "keychain-db" => {
            !stem.is_empty() && stem != "debug"
        }
        "json" if ACCOUNTS.iter().any(|start| stem.starts_with(start)) => true,
        _ if [".env", ".dev.vars", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"].into_iter().any(starts) => {
            !is_in(extension, SOURCE)
        }
        _ => {
            (name.starts_with("ssh_host_") && name.ends_with("_key"))
                || ((name.starts_with(['.', '_']) || extension == "json") && is_exact(name))
        }
    };
    let last = name.rsplit(['.', '-', '_']).find(|part| !is_in(part, "env json key pem"));
    is_secret && !has_part(SHARED) && !last.is_some_and(|part| is_in(part, SHARED_AT_END))
}
