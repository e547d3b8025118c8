//! Which parts of one variable are secrets.

use crate::names::{self, Name};
use crate::values::{in_url, is_chosen, is_plain_word};
use crate::{Secret, is_in, labelled, logins, words};

/// The secrets in a variable's value.
pub fn secrets<'a>(name: &'a str, value: &'a str) -> Vec<Secret<'a>> {
    let secret = |value| Secret { name, value };
    let fallback = value.strip_prefix("${").and_then(|it| it.strip_suffix('}')?.split_once(":-"));
    let value = fallback.map_or(value, |(_, fallback)| fallback);
    let mut found: Vec<_> = logins::find_all(value, is_chosen).into_iter().map(|span| secret(&value[span])).collect();
    if value.contains("://") && !value.contains(char::is_whitespace) {
        // Whoever knows a webhook's address may post to it.
        found.extend(in_url(value).filter(|_| words(name).any(|it| is_in(it, "webhook"))).map(secret));
    } else if names::is_secret(name) && is_chosen(value) && (names::kind(name) == Name::Password || value.len() > 5) {
        found.extend((names::is_sure(name) || !is_plain_word(value)).then(|| secret(value)));
    }
    // As in a connection string, a URL's query or a JSON document.
    found.extend(labelled::find(value, true).into_iter().map(|it| secret(&value[it.value])));
    found
}
