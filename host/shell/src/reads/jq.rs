//! The uses of `jq` that see nothing but their input: not the environment, and no module.

use super::rule::is_listed;
use crate::word::{self, is_in};

const FLAGS: &str = "-acCejMnrRsS --compact-output --exit-status --join-output --null-input --raw-input --raw-output \
    --slurp --sort-keys --tab";

const NAMES: &str = "add all and any arrays as ascii_downcase ascii_upcase booleans capture catch ceil contains del \
    elif else empty endswith false first flatten floor foreach from_entries fromjson getpath group_by gsub has in \
    index inputs inside join keys keys_unsorted last leaf_paths length limit ltrimstr map map_values match max max_by \
    min min_by not null numbers objects or path paths range recurse reduce reverse round rtrimstr scalars scan select \
    sort sort_by split startswith strings sub test then to_entries todate tojson tonumber tostring true try type \
    unique unique_by values walk with_entries";

/// The files that it reads.
pub(super) fn files<'a, 'b>(arguments: &'b [&'a str]) -> Option<&'b [&'a str]> {
    match arguments {
        ["--arg" | "--argjson", name, value, rest @ ..] if word::is_known(name) && word::is_known(value) => files(rest),
        [flag, rest @ ..] if is_listed(flag, FLAGS) => files(rest),
        [filter, files @ ..] if word::is_known(filter) && !filter.starts_with('-') => check(filter).map(|()| files),
        _ => None,
    }
}

fn check(mut filter: &str) -> Option<()> {
    // What closes each open bracket, string and `if`.
    let (mut open, mut previous) = (Vec::new(), "");
    while !filter.is_empty() {
        let token = first_token(filter, open.last() == Some(&"\""))?;
        filter = &filter[token.len()..];
        let is_name = token.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
        match token {
            _ if open.last() == Some(&token) => drop(open.pop()),
            "\\(" => open.push(")"),
            _ if open.last() == Some(&"\"") => {}
            " " | "\t" | "\n" => continue,
            // The key of an object, as in `{name, version}`.
            _ if is_name && open.last() == Some(&"}") && matches!(previous, "{" | ",") => {}
            "\"" => open.push("\""),
            "(" => open.push(")"),
            "[" => open.push("]"),
            "{" => open.push("}"),
            "if" => open.push("end"),
            _ if is_name => is_in(token, NAMES).then_some(())?,
            _ if token.starts_with('$') => token[1..].starts_with(|c: char| c.is_ascii_lowercase()).then_some(())?,
            _ => token.starts_with(|c: char| c.is_ascii_digit() || ".@|,:;?=!<>+-*/%".contains(c)).then_some(())?,
        }
        previous = token;
    }
    open.is_empty().then_some(())
}

fn first_token(text: &str, is_in_string: bool) -> Option<&str> {
    let first = text.chars().next()?;
    let (rest, is_name) = (&text[first.len_utf8()..], |c: char| c.is_ascii_alphanumeric() || c == '_');
    let more = match first {
        '\\' if is_in_string => rest.chars().next()?.len_utf8(),
        _ if is_in_string => 0,
        '0'..='9' => rest.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(rest.len()),
        '.' if rest.starts_with('.') => 1,
        '.' if !rest.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') => 0,
        _ if is_name(first) || ".$@".contains(first) => rest.find(|c| !is_name(c)).unwrap_or(rest.len()),
        _ => 0,
    };
    Some(&text[..first.len_utf8() + more])
}
