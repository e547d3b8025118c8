//! Makes an extension's text fit to be kept: it may quote a command, and a command may hold a secret.

use hookwell_host::text::cut_middle;
use hookwell_host::{Gates, ToolRequest};

const MAX: usize = 400;
const MASK: &str = "***";
const SECRET_NAMES: [&str; 8] = ["pass", "pwd", "secret", "token", "key", "auth", "cookie", "credential"];

/// To these, `-p` and `-u` are no password and no user.
const NO_LOGIN: &str = "cargo cp diff git install mkdir patch pytest python python3 rmdir rsync sort tar tsc";

/// Masks whatever looks like a secret, or stands where one would, and shortens the rest.
pub fn scrub(text: &str) -> String {
    let mut words = Vec::new();
    // The quote that a masked value opened, while it is open.
    let mut quote = None;
    let (mut value_follows, mut has_no_login, mut starts_command) = (false, false, true);
    for word in text.split_whitespace() {
        if let Some(open) = quote {
            quote = (!word.contains(open)).then_some(open);
            continue;
        }
        let (name, value) = match word.split_once('=') {
            _ if value_follows => ("", Some(word)),
            Some((name, value)) if !value.is_empty() => (&word[..=name.len()], Some(value)),
            _ => (word, None),
        };
        quote = value.and_then(|value| value.chars().next().filter(|&c| "'\"".contains(c) && !value[1..].contains(c)));
        has_no_login = if starts_command { NO_LOGIN.split(' ').any(|name| name == word) } else { has_no_login };
        has_no_login &= !word.contains(['(', '`', '\'', '"', ';', '|', '&']);
        starts_command = word.ends_with([';', '|', '&']);
        value_follows = announces_secret(word) && !(has_no_login && matches!(word, "-p" | "-u"));
        words.push(mask_runs(&mask_login(name)) + value.map_or("", |_| MASK));
    }
    cut_middle(&words.join(" "), MAX).into()
}

/// A call's command, paths or URL, by which the user knows it again. The user's own secrets are masked too.
pub fn summary(gates: &Gates, request: &ToolRequest) -> String {
    const MAX_READ: usize = 64 << 10;
    let (call, input) =
        (gates.describe_anyhow(request), request.input.parse::<serde_json::Value>().unwrap_or_default());
    let root = gates.place().workspace();
    let paths =
        call.files.iter().map(|file| file.named_path.strip_prefix(root).unwrap_or(&file.named_path).to_string_lossy());
    let mut paths: Vec<_> = paths.collect();
    paths.dedup();
    let named =
        || ["command", "file_path", "path", "url"].iter().find_map(|key| input[key].as_str()).unwrap_or_default();
    let text = call.command.clone().unwrap_or_else(|| if paths.is_empty() { named().into() } else { paths.join(" ") });
    // What follows a here-document's first line is a file's text.
    let end = text.find("<<").and_then(|at| Some(at + text[at..].find('\n')?)).unwrap_or(text.len());
    let end = if end > MAX_READ { text[..text.floor_char_boundary(MAX_READ)].rfind(' ').unwrap_or(0) } else { end };
    scrub(&without_passwords(&gates.site().without_any_secret(&text[..end])))
}

/// Masks the places in which commands take a password, though in prose the same words would be harmless.
fn without_passwords(line: &str) -> String {
    const LABELS: [&str; 8] =
        ["token", "password", "passwd", "secret", "apikey", "api-key", "api_key", "authorization"];
    let is_label = |word: &str| {
        let word = word.trim_end_matches(['\'', '"', '\\']).to_ascii_lowercase();
        !word.contains('/') && LABELS.iter().any(|label| word.ends_with(label))
    };
    let names = |programs: &[&str]| programs.iter().any(|name| line.contains(name));
    let is_piped_in = names(&["-stdin", "passwd", "sudo -S", "--with-token"]);
    let (mut last, mut is_echoed, mut words) = ("", false, Vec::new());
    for word in line.split_whitespace() {
        let is_operator = word.starts_with(['|', '&', ';', '>', '<']);
        is_echoed &= !is_operator;
        let is_value =
            !is_operator && !word.starts_with('-') && (is_label(last) || (last == "-a" && names(&["redis-cli"])));
        let label_end = word.match_indices(':').map(|it| it.0).find(|&at| is_label(&word[..at]) && at + 1 < word.len());
        let is_attached = (word.starts_with("-u") && word.contains(':'))
            || (word.starts_with("-p")
                && word.len() > 2
                && names(&["mysql", "mariadb", "mongo", "sshpass", "7z", "zip"]));
        words.push(match label_end {
            _ if is_value || is_echoed => MASK.into(),
            _ if is_attached => format!("{}{MASK}", &word[..2]),
            Some(at) => format!("{}{MASK}", &word[..=at]),
            None => word.into(),
        });
        is_echoed |= is_piped_in && matches!(word, "echo" | "printf") || word == "<<<";
        last = word;
    }
    words.join(" ")
}

/// `--password`, `Authorization:`, `Bearer` and their like.
fn announces_secret(word: &str) -> bool {
    let word = word.trim_start_matches(['\'', '"', '`']).to_ascii_lowercase();
    let is_label = (word.starts_with('-') && !word.contains('=')) || word.ends_with([':', '=']);
    matches!(word.as_str(), "bearer" | "basic" | "-u" | "--user" | "-p" | "=")
        || (is_label && SECRET_NAMES.iter().any(|name| word.contains(name)))
}

/// `user:password@host`, in a URL or not.
fn mask_login(word: &str) -> String {
    let start = word.find("://").map_or(0, |scheme| scheme + 3);
    match word[start..].rfind('@') {
        Some(at) if start > 0 || word[..at].contains(':') => [&word[..start], MASK, &word[start + at..]].concat(),
        _ => word.into(),
    }
}

fn mask_runs(word: &str) -> String {
    let outside = |c: char| !(c.is_ascii_alphanumeric() || "_-+".contains(c));
    let ending = word.rsplit_once('.').map(|(_, ending)| ending.trim_end_matches(outside).len());
    let is_path = (word.contains('/') || matches!(ending, Some(1..=6))) && !word.contains([':', '@']);
    let mask = |piece: &str| {
        let run = piece.trim_end_matches(outside);
        if looks_random(run) && !(is_path && run.split(['-', '_']).all(is_ordinary)) {
            MASK.to_owned() + &piece[run.len()..]
        } else {
            piece.into()
        }
    };
    word.split_inclusive(outside).map(mask).collect()
}

/// A word of a file's name: a number or a date, `utf8`, or `UserProfile`.
fn is_ordinary(word: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let letters = word.trim_matches(is_digit);
    let is_syllable = |part: &str| {
        let is_long = part.len() > 4;
        part.len() <= 20
            && part.bytes().all(|it| it.is_ascii_lowercase())
            && (!is_long || part.contains(['a', 'e', 'i', 'o', 'u', 'y']))
    };
    let mut parts = letters.split(|c: char| c.is_ascii_uppercase());
    let is_camel = parts.next().is_some_and(is_syllable) && parts.all(|part| part.len() >= 2 && is_syllable(part));
    match letters {
        "" => word.len() <= 14,
        _ => {
            word.len() - letters.len() <= 4
                && (is_camel || (letters.len() <= 10 && letters.bytes().all(|it| it.is_ascii_uppercase())))
        }
    }
}

fn looks_random(run: &str) -> bool {
    let humps = run.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    let longest_word = run.split(['-', '_']).map(str::len).max().unwrap_or(0);
    (run.len() >= 7 && run.contains(|c: char| c.is_ascii_digit())) || humps.count() >= 3 || longest_word >= 16
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn secrets_are_masked_and_prose_stays() {
        for (text, expected) in [
            ("`git push --force` overwrites history; use --force-with-lease.", None),
            ("It took more than its 1000 ms, in ~/.ssh/id_rsa.", None),
            ("export TOKEN=abc && run", Some("export TOKEN=*** && run")),
            ("PASS='correct horse' run", Some("PASS=*** run")),
            ("curl -H 'Authorization: Bearer abc' x", Some("curl -H 'Authorization: *** *** x")),
            ("login --password swordfish now", Some("login --password *** now")),
            ("mysql -phunter22", Some("mysql ***")),
            ("clone https://me:pw@example.com/x", Some("clone https://***@example.com/x")),
            ("use (sk-a1b2c3d4e5), é", Some("use (***), é")),
        ] {
            assert_eq!(scrub(text), expected.unwrap_or(text));
        }
    }

    #[test]
    fn a_commands_password_is_masked_even_if_it_is_an_ordinary_word() {
        let lines = r#"mysql -uroot -pswordfish db
            curl -uadmin:swordfish a
            curl -d '{"user":"a","password":"swordfish"}' a
            curl -d '{"password": "swordfish"}' a
            curl -H 'X-Api-Key:swordfish' a
            curl -H 'Authorization: token swordfish' a
            npm config set _authToken swordfish
            echo swordfish | docker login -u me --password-stdin
            docker login --password-stdin <<< swordfish
            redis-cli -a swordfish ping"#;
        for line in lines.lines().map(|line| scrub(&without_passwords(line))) {
            assert!(!line.contains("swordfish") && line.starts_with(char::is_alphabetic), "{line}");
        }
        for line in ["gh auth token | wc", "find . -path a -print", "echo done && git commit -a --amend"] {
            assert_eq!(scrub(&without_passwords(line)), line);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_key_survives(before in "\\PC{0,30}", key in "[A-Za-z0-9]{20,60}", after in "\\PC{0,600}") {
            let scrubbed = scrub(&format!("{before}{key}{after}"));
            prop_assert!(!scrubbed.contains(&key[4..16]) && scrubbed.len() <= MAX);
        }
    }
}
