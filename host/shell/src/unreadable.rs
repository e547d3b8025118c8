//! What can be said of a line that cannot be walked.

use crate::Problem;

/// What only zsh reads: flags of a parameter, `=(…)`, disowning, ranges of numbers, and its own blocks.
const ZSH: [&str; 10] = ["${(", "${=", " =(", "&!", "&|", "<->", "foreach ", "repeat ", "} always {", "setopt "];

/// The end of a sentence that starts with "The command".
pub fn cause(source: &str, problem: Problem) -> &'static str {
    let is_qualifier = |(at, _): (usize, &str)| {
        let (before, inside) = (source[..at].rsplit(' ').next().unwrap_or(""), source[at + 1..].split(')').next());
        before.contains('*') && inside.is_some_and(|it| it.len() < 16 && !it.contains([' ', '|']))
    };
    let is_short_loop =
        |rest: &str| rest.split(' ').nth(1).is_some_and(|word| word.starts_with('(')) && !rest.starts_with('(');
    let is_zsh = || {
        ZSH.iter().any(|sign| source.contains(sign))
            || source.split("for ").skip(1).take(16).any(is_short_loop)
            || source.match_indices('(').take(16).any(is_qualifier)
    };
    match problem {
        Problem::TooComplex => "is too complex to check",
        Problem::Syntax if is_zsh() => "has syntax that only zsh reads, so it cannot be checked",
        Problem::Syntax => "is not valid Bash, so it cannot be checked",
    }
}

/// The line's words as plain commands, which can be walked: one between each two operators, with no quotes.
pub fn plain(source: &str) -> String {
    const RESERVED: &str = "if then elif else fi while until do done ! time";
    let mut commands = String::new();
    for piece in source.replace("\\\n", " ").split(['\n', ';', '&', '|', '`']).flat_map(|piece| piece.split("$(")) {
        let piece = piece.replace(['"', '\'', '\\'], "");
        // A bracket may be part of a word, or stand before a command.
        for piece in [piece.replace(['(', ')', '{', '}'], ""), piece.replace(['(', ')', '{', '}'], "\n")] {
            for line in piece.replace("> /dev/", ">/dev/").lines() {
                let words = line.split_whitespace().skip_while(|word| crate::word::is_in(word, RESERVED));
                let words = words
                    .filter(|word| !word.starts_with('#'))
                    .map(|word| if word.starts_with(">/dev/") { word.into() } else { word.replace(['<', '>'], " ") });
                let command = words.collect::<Vec<_>>().join(" ");
                // After empty quotes, `for` and its like are names.
                let is_keyword = crate::word::is_in(
                    command.split(' ').next().unwrap_or(""),
                    "for case esac in select function coproc [[ ]]",
                );
                commands.extend([if is_keyword { "''" } else { "" }, &command, "\n"]);
            }
        }
    }
    commands
}
