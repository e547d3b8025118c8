//! Finds the passwords in URLs and in a command's options.

use std::ops::Range;

use crate::is_in;
use crate::names::{self, Name};
use crate::values::{is_harmless, is_random};

/// No login is longer, and the limit keeps a search linear.
const LONGEST: usize = 512;

/// Programs whose short option takes a password, and whether it must be attached.
const SHORT_OPTIONS: [(&str, &str, bool); 4] = [
    ("mysql mysqldump mysqladmin mariadb mariadb-dump", "-p", true),
    ("sshpass mongo mongosh mongodump mongorestore", "-p", false),
    ("redis-cli", "-a", false),
    ("curl", "-u", false),
];
/// After one of these, a program's name is a folder's or a container's.
const BEFORE_NAMES: &str = "cd find ls mkdir test --name";

/// Where the passwords are. The spans may overlap, and are in no order.
pub fn find(text: &str) -> Vec<Range<usize>> {
    find_all(text, |password| !is_harmless(password))
}

/// The same, where `counts` tells which of the passwords in URLs are secrets.
pub(crate) fn find_all(text: &str, counts: fn(&str) -> bool) -> Vec<Range<usize>> {
    let in_url = |text, start| in_url(text, start, counts);
    let mut found: Vec<_> = text.match_indices("://").filter_map(|(at, _)| in_url(text, at + 3)).collect();
    // As PHP writes JSON, and as Go's driver for MySQL takes an address.
    found.extend(text.match_indices(":\\/\\/").filter_map(|(at, _)| in_url(text, at + 5)));
    found.extend(text.match_indices("@tcp(").filter_map(|(at, _)| {
        let before = &text[text.floor_char_boundary(at.saturating_sub(LONGEST))..at];
        in_url(text, at - before.rsplit(|c: char| c.is_whitespace() || "\"'`=/".contains(c)).next()?.len())
    }));
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        if line.contains('-') {
            in_options(line, &mut |span| found.push(start + span.start..start + span.end));
        }
        start += line.len();
    }
    found
}

fn in_url(text: &str, start: usize, counts: fn(&str) -> bool) -> Option<Range<usize>> {
    let rest = &text[start..text.floor_char_boundary(start + LONGEST)];
    let url = &rest[..rest.find(|c: char| c.is_whitespace() || "\"'`\\".contains(c)).unwrap_or(rest.len())];
    // One that starts with a bracket is a pattern.
    let authority = url.split('/').next().filter(|it| !it.starts_with(['[', '(']))?;
    // People leave an `@` or a `/` in a password unescaped.
    let has_slash = || {
        authority.split_once(':').is_some_and(|(_, port)| {
            port.contains(char::is_alphabetic) && !port.eq_ignore_ascii_case("port") && !port.contains(['$', '{', '<'])
        })
    };
    let login = &url[..authority.rfind('@').or_else(|| url.find('@').filter(|_| has_slash()))?];
    // An image's digest, or a package's scope in a path.
    if url[login.len()..].starts_with("@sha256:") || login.ends_with('/') {
        return None;
    }
    match login.split_once(':') {
        Some((user, password)) if password != user && counts(password) && password != "x-oauth-basic" => {
            Some(start + user.len() + 1..start + login.len())
        }
        // A forge takes a token in the user's place.
        split => {
            let user = split.map_or(login, |(user, _)| user);
            (is_random(user) && !is_harmless(user)).then_some(start..start + user.len())
        }
    }
}

fn in_options(line: &str, found: &mut dyn FnMut(Range<usize>)) {
    // The kind of name that the last word announced, and the short option of the last program.
    let (mut announced, mut short, mut last) = (None, None::<(&str, bool)>, "");
    for piece in line.split_ascii_whitespace() {
        let previous = std::mem::replace(&mut last, piece);
        short = short.filter(|_| !previous.ends_with([';', '|', '&']));
        let word = piece.trim_matches(['"', '\'', '`', ',', ';', '[', ']', '\\']);
        let (name, value, is_attached) = match (announced.take(), word.strip_prefix("--"), short) {
            _ if word.len() > LONGEST => continue,
            (_, Some(option), _) => match option.split_once('=') {
                Some((name, value)) if names::is_secret(name) => (names::kind(name), value, true),
                None if names::is_secret(option) && !option.starts_with("no-") => {
                    announced = Some(names::kind(option));
                    continue;
                }
                _ => continue,
            },
            (Some(name), ..) if !word.starts_with('-') => (name, word, false),
            (_, _, Some((option, must_attach))) if word.starts_with(option) => match &word[2..] {
                "" => {
                    announced = Some(Name::Password).filter(|_| !must_attach);
                    continue;
                }
                value if must_attach => (Name::Password, value, false),
                _ => continue,
            },
            _ => {
                let program = word.rsplit('/').next().unwrap_or(word);
                let known =
                    SHORT_OPTIONS.iter().find(|(names, ..)| is_in(program, names) && !is_in(previous, BEFORE_NAMES));
                let logs_in = word == "login" && is_in(previous, "docker podman az oc registry");
                short = known
                    .map(|&(_, option, must_attach)| (option, must_attach))
                    .or(logs_in.then_some(("-p", false)))
                    .or(short);
                continue;
            }
        };
        let value = match short {
            Some(("-u", _)) if !is_attached && name == Name::Password => value.split_once(':').map_or("", |it| it.1),
            _ => value.trim_start_matches(['"', '\'']),
        };
        if is_value(name, value, is_attached) {
            let start = value.as_ptr().addr() - line.as_ptr().addr();
            found(start..start + value.len());
        }
    }
}

/// Help texts and manuals have words where a command has a secret.
fn is_value(name: Name, value: &str, is_attached: bool) -> bool {
    let is_label = value.bytes().all(|byte| byte.is_ascii_uppercase() || b"_-.".contains(&byte));
    let is_word = value.trim_end_matches(['.', ':', ')']).chars().all(char::is_alphabetic);
    let is_ports = value.trim_end_matches("/tcp").bytes().all(|byte| byte.is_ascii_digit() || b".:".contains(&byte));
    let is_code = value.starts_with(['$', '<', '{', '(', '%', '@']) || crate::labelled::is_chain(value);
    let could_be = is_random(value) || (name == Name::Password && !is_label && (is_attached || !is_word));
    could_be && !is_ports && !is_code && !is_harmless(value)
}
