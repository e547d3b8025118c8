//! What a value says of itself.

use crate::{is_in, words};

/// A value that has only these words is a default, a stand-in or a setting.
const COMMON: &str = "a abc abcd access account admin an anon api app auth basic bar baz bearer change changeit ci \
    client correct database db debug default demo dev development disable disabled do docker dummy empty enable enabled \
    enter env fake false fill foo for foobar generate go goes guest here hidden in insecure insert invalid is it jwt key \
    keys later local localhost long mariadb masked master me minio minioadmin mock mongo mongodb must my mypass \
    mypassword mysecret mysecretpassword mysql myuser neo never new nil no none not null oauth of off old omitted on \
    one only optional p pass passwd password please postgres postgresql prod production put pw pwd qwerty rabbitmq \
    random real redis replace required root s sa sample secret secure service session set sk some ssw ssword staging \
    string strong super supersecret tbd test testing testpass testpassword the this to todo token true undefined \
    unset unused use user username valid value very with wrong x yes";
const TELLING: [&str; 9] =
    ["changeme", "change-me", "change_me", "example", "placeholder", "redacted", "xxxx", "****", "..."];

/// The random parts of a URL's path and query.
pub(crate) fn in_url(url: &str) -> impl Iterator<Item = &str> {
    let rest = url.split_once("://").and_then(|(_, rest)| rest.split_once(['/', '?'])).map_or("", |(_, rest)| rest);
    rest.split(['/', '?', '&', '=']).filter(|part| is_random(part) && !part.contains(['.', '$']))
}

/// Whether it could as well be a word of the project's code, as `django` and `access_token` are.
pub fn is_plain_word(value: &str) -> bool {
    value.len() <= 12 && value.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_')
}

/// In a user's own settings, even a weak value is a secret, unless it is one common word.
pub(crate) fn is_chosen(value: &str) -> bool {
    let is_weak = || words(value).nth(1).is_some() && value.len() > 7 && value.parse::<u64>().is_err();
    !is_never_secret(value) && (!is_common(value) || is_weak())
}

/// Whether a value in any text is no secret, whatever its name. Tests and examples are full of weak passwords.
pub fn is_harmless(value: &str) -> bool {
    is_never_secret(value) || is_common(value)
}

fn is_never_secret(value: &str) -> bool {
    value.len() < 4 || is_reference(value) || is_place(value) || is_placeholder(value)
}

/// It says where the value comes from, as `$TOKEN`, `<token>` and `{{ token }}` do.
fn is_reference(value: &str) -> bool {
    let is_variable = |name: &str| {
        let has_one_case = !name.contains(char::is_lowercase) || !name.contains(char::is_numeric);
        name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') && has_one_case && !is_random(name)
    };
    let is_bracketed = ["<>", "[]", "{}", "%%", "``"].iter().any(|pair| {
        let inside = value.strip_prefix(&pair[..1]).and_then(|rest| rest.strip_suffix(&pair[1..]));
        inside.is_some_and(|inside| !inside.contains('"') && !is_random(inside))
    });
    let pairs = [("${", '}'), ("$(", ')'), ("{{", '}'), ("#{", '}'), ("%(", ')'), ("<%", '>')];
    // A value that ends at a space may have lost the bracket that closes it.
    let is_filled_in =
        |(open, close)| value.starts_with(open) || value.split_once(open).is_some_and(|it| it.1.contains(close));
    is_bracketed || pairs.into_iter().any(is_filled_in) || value.strip_prefix('$').is_some_and(is_variable)
}

/// A path, a host or a port.
fn is_place(value: &str) -> bool {
    const ENDINGS: &str = "json pem key p8 p12 crt txt yaml yml com net org io dev internal local localhost";
    let is_address = |text: &str| text.parse::<std::net::IpAddr>().is_ok() || text.parse::<u16>().is_ok();
    let host = value.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(value, |(host, _)| host);
    let is_path = ["/", "./", "../", "~/"].iter().any(|start| value.starts_with(start)) && !value.contains(['+', '=']);
    let has_ending = host.rsplit_once('.').is_some_and(|(_, ending)| is_in(ending, ENDINGS))
        && (value.contains('/') || !value.contains(char::is_uppercase));
    is_address(host) || host == "localhost" || ((is_path || has_ending) && !value.split('/').any(is_random))
}

fn is_placeholder(value: &str) -> bool {
    // A long value is a key or a document, which may have any word in it.
    let lower = Some(value).filter(|it| it.len() <= 96).unwrap_or_default().to_ascii_lowercase();
    TELLING.iter().any(|word| lower.contains(word))
        || (lower.starts_with("your") && lower.chars().all(char::is_alphabetic))
        || words(&lower).any(|word| is_in(word, "your here"))
}

fn is_common(value: &str) -> bool {
    let is_counting =
        |digits: &str| digits.as_bytes().windows(2).all(|pair| matches!(pair[1].wrapping_sub(pair[0]), 0 | 1));
    let is_number =
        |word: &str| word.parse::<u64>().is_ok() && (word.len() < 3 || is_counting(word.trim_end_matches('0')));
    let has_only_such = |text: &str| words(text).all(|word| is_in(word, COMMON) || is_number(word));
    value.len() <= 96 && (has_only_such(value) || has_only_such(&value.to_ascii_lowercase().replace("w0rd", "word")))
}

/// Whether text looks made by a machine: 16 characters or more, of which few make words.
pub fn is_random(text: &str) -> bool {
    if text.len() < 16 || !text.is_ascii() || text.contains(' ') {
        return false;
    }
    let (mut numbers, mut letters, mut in_words) = (0, 0, 0);
    for word in words(&text[..text.len().min(128)]) {
        if word.starts_with(char::is_numeric) {
            numbers += 1;
            continue;
        }
        let vowels = word.bytes().filter(|byte| b"aeiouy".contains(&(byte | 0x20))).count();
        // As in `DBInstances`.
        let small = word.trim_start_matches(char::is_uppercase).len();
        let has_one_case = small + 1 >= word.len() || small > 5 || !text.contains(char::is_lowercase);
        letters += word.len();
        in_words += if word.len() > 2 && vowels * 5 >= word.len() && has_one_case { word.len() } else { 0 };
    }
    match numbers {
        0 => in_words * 3 < letters,
        1 | 2 => in_words * 2 < letters,
        _ => in_words * 5 < letters * 4 || numbers > 4,
    }
}
