//! Programs that open no file, but are harmless only in some forms.

use crate::word::{self, is_in};

const COLUMNS: &str = "%cpu %mem args cmd comm command etime lstart pcpu pgid pid pmem ppid rss start stat state time \
    tty user vsz";

/// An operand without `+` sets the clock.
pub(super) fn date(arguments: &[&str]) -> bool {
    arguments.iter().all(|word| word.starts_with('+') || is_in(word, "-u -R -I -Iseconds --utc --iso-8601=seconds"))
}

/// `-v` and `%n` set a variable, and zsh evaluates what `%d` is given.
pub(super) fn printf(arguments: &[&str]) -> bool {
    let (["--", format, ..] | [format, ..]) = arguments else { return false };
    let prints_text = |after: &str| after.trim_start_matches(|c| matches!(c, '0'..='9' | '-' | '.')).starts_with('s');
    word::is_known(format)
        && (!format.starts_with('-') || format.starts_with("--"))
        && format.split('\\').skip(1).all(|after| after.starts_with(['n', 't']))
        && format.split("%%").all(|part| part.split('%').skip(1).all(prints_text))
}

/// `e` shows the environment. So does `-e` on Linux, among options that make `ps` read them all as BSD's.
pub(super) fn ps(arguments: &[&str]) -> bool {
    match arguments {
        [rest @ .., last] if last.strip_prefix("--sort=").is_some_and(are_columns) => ps(rest),
        ["-e" | "-ef"] => true,
        ["-eo", columns] | ["-e", "-o", columns] => are_columns(columns),
        _ => ps_selects(arguments),
    }
}

fn ps_selects(arguments: &[&str]) -> bool {
    match arguments {
        [] => true,
        ["-o" | "-axo" | "-Ao" | "axo", columns, rest @ ..] => are_columns(columns) && ps_selects(rest),
        ["-p" | "-fp", ids, rest @ ..] => ids.split(',').all(|id| id.parse::<u32>().is_ok()) && ps_selects(rest),
        [flags, rest @ ..] => is_in(flags, "ax aux auxf auxw auxww -A -ax -aux -f -ww") && ps_selects(rest),
    }
}

fn are_columns(list: &str) -> bool {
    list.split(',').all(|column| is_in(column.trim_start_matches('-').trim_end_matches('='), COLUMNS))
}
