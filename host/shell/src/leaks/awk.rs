//! Tells whether a one-line `awk` program prints the values of `KEY=value` lines.

use super::pattern::{Pattern, Syntax, regex, replaced};
use super::stand_in::nothing;
use crate::Options;
use crate::word::SECRET;

/// What says something of a value and does not show it: a text, its length, its first few characters, or a test.
const HARMLESS: &str =
    r#"length\s*\([^()]*\)|substr\s*\([^(),]*,\s*[01]\s*,\s*(?:\d|10)\s*\)|\$\w+\s*(?:[=!]=|!?~|\?)|"[^"]*""#;
const PRINTS: &str = r"\bprintf?\b([^;}]*)";
/// `/pattern/` or `$1 == "KEY"`, and then the only action.
const CONDITION: &str = r#"^\s*(?:(?:\$1\s*~\s*)?/([^/]*)/|\$1\s*==\s*"([^"]*)")\s*(?:\{[^{}]*\}\s*)?$"#;

pub(super) fn apply(args: &[String], input: &str) -> Option<String> {
    let options = Options::parse(args, "-F= -v= -f=");
    let program = *options.operands.first().filter(|it| !options.has("-f") && it.len() < 1_024)?;
    let splits = options.value("-F").is_some_and(|it| it.contains('=')) || program.contains("FS=\"=\"");
    let mut lines: Vec<String> = input.lines().filter(|line| line.contains(SECRET)).map(String::from).collect();
    if let Some(condition) = regex(CONDITION, false)?.captures_iter(program).next() {
        let source = program.get(condition.get_group(1).or(condition.get_group(2))?.range())?;
        // A key ends where its `=` is.
        let source = source.replace('$', "\\b");
        let pattern = Pattern::new(&source, Syntax::Extended, false);
        lines = lines.iter().filter_map(|line| pattern.pick(line)).collect();
    }
    let plain = replaced(&regex(HARMLESS, false)?, program, "0", true);
    let is_masked = plain.contains("sub(/=.*/") || plain.replace(' ', "").contains("$2=0");
    let is_whole = !plain.contains('{') || !plain.trim_end().ends_with('}');
    let shows_field = |printed: &str| {
        let fields = printed.split('$').skip(1);
        printed.trim().is_empty() || fields.into_iter().any(|field| !splits || !field.starts_with('1'))
    };
    // A variable may carry a value to a later `print`.
    let is_kept = ["=$0", "=$2", "=$NF"].iter().any(|it| plain.replace(' ', "").contains(it));
    let shows = is_whole
        || is_kept
        || regex(PRINTS, false)?
            .captures_iter(&plain)
            .filter_map(|it| plain.get(it.get_group(1)?.range()))
            .any(shows_field);
    lines.retain(|line| {
        (shows && !is_masked)
            || (line.starts_with(SECRET) && plain.contains("$1"))
            || (line.starts_with(SECRET) && shows)
    });
    Some(if lines.is_empty() { nothing() } else { lines.join("\n") + "\n" })
}
