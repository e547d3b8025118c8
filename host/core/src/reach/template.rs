//! A command as a manifest names it: an argv with typed holes.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use super::ReachError;
use crate::grants::setting_in;
use crate::manifest::is_name;

const SHELLS: [&str; 9] = ["sh", "bash", "dash", "zsh", "ksh", "fish", "cmd", "powershell", "pwsh"];
/// Programs take an argument that starts so as an option, a command or a file of options.
const OPTION_STARTS: [char; 3] = ['-', '+', '@'];

pub(crate) struct Template(Vec<Word>);

/// One argument: text, with at most one hole in it.
#[derive(Default)]
struct Word {
    before: String,
    hole: Option<(String, Kind)>,
    after: String,
}

#[derive(PartialEq)]
enum Kind {
    Text,
    Integer,
    Path,
    Paths,
    Choice(Vec<String>),
}

impl Template {
    pub(crate) fn parse(argv: &[String]) -> Result<Self, String> {
        let word = |text: &String| Word::parse(text).map_err(|cause| format!("{text:?}: {cause}"));
        let first = argv.first().map(|it| setting_in(it).map_or_else(|| word(it), |_| Ok(Word::plain(it))));
        Self::checked(first.into_iter().chain(argv.iter().skip(1).map(word)).collect::<Result<_, _>>()?)
    }

    /// The same with the user's own command in the place of its first word. A list is a program and its arguments, and
    /// a string is a line for `sh`, which gets the other words as arguments and never as code.
    pub(super) fn led_by(mut self, command: &Value) -> Result<Self, String> {
        let rest = self.0.split_off(1);
        let Some(line) = command.as_str() else {
            let own = command.as_array().into_iter().flatten().filter_map(Value::as_str).map(Word::plain);
            return Self::checked(own.chain(rest).collect());
        };
        if !rest.is_empty() && !hookwell_shell::runs::takes_arguments(line.trim()) {
            return Err("arguments are put after this line, so it must end with a command that takes them".into());
        }
        let line = line.trim().to_owned() + if rest.is_empty() { "" } else { r#" "$@""# };
        Ok(Self(["sh", "-c", &line, "sh"].map(Word::plain).into_iter().chain(rest).collect()))
    }

    fn checked(words: Vec<Word>) -> Result<Self, String> {
        let Some(Word { before: program, hole: None, .. }) = words.first().filter(|word| !word.before.is_empty())
        else {
            return Err("`argv` starts with a program, which has no hole".into());
        };
        let is_shell = Path::new(program).file_stem().is_some_and(|name| SHELLS.iter().any(|shell| name == *shell));
        let is_free = |word: &Word| matches!(word.hole, Some((_, Kind::Text | Kind::Path | Kind::Paths)));
        if is_shell && words.iter().any(is_free) {
            return Err("a shell could take a hole's value as code; name the program itself".into());
        }
        Ok(Self(words))
    }

    /// The argv with these values. `path` checks a path, and makes it absolute.
    pub(super) fn fill(
        &self,
        values: &BTreeMap<String, Vec<String>>,
        path: impl Fn(&str) -> Result<String, ReachError>,
    ) -> Result<Vec<String>, ReachError> {
        let holes = || self.0.iter().filter_map(|word| word.hole.as_ref());
        if let Some(name) = values.keys().find(|name| holes().all(|(hole, _)| hole != *name)) {
            return Err(ReachError::invalid(format!("the command has no hole {name:?}")));
        }
        let mut argv = Vec::new();
        for Word { before, hole, after } in &self.0 {
            let Some((name, kind)) = hole else {
                argv.push(before.clone());
                continue;
            };
            let wrong = |cause: &str| ReachError::invalid(format!("the hole `{name}` {cause}"));
            let given = values.get(name).ok_or_else(|| wrong("has no value"))?;
            if given.len() != 1 && *kind != Kind::Paths {
                return Err(wrong("takes one value"));
            }
            for value in given {
                let value = match kind {
                    Kind::Path | Kind::Paths => path(value)?,
                    Kind::Integer => value.parse::<i64>().map_err(|_| wrong("takes an integer"))?.to_string(),
                    Kind::Choice(choices) if !choices.contains(value) => {
                        return Err(wrong(&format!("takes one of {}", choices.join(", "))));
                    }
                    Kind::Text if value.contains('\0') => return Err(wrong("takes no NUL")),
                    Kind::Text | Kind::Choice(_) => value.clone(),
                };
                let argument = format!("{before}{value}{after}");
                // The user has seen each choice.
                if before.is_empty() && argument.starts_with(OPTION_STARTS) && !matches!(kind, Kind::Choice(_)) {
                    return Err(wrong("takes no value that starts with -, + or @, as that could be an option"));
                }
                argv.push(argument);
            }
        }
        Ok(argv)
    }
}

impl Word {
    fn plain(text: &str) -> Self {
        Self { before: text.into(), ..Self::default() }
    }

    fn parse(text: &str) -> Result<Self, String> {
        let (mut word, mut rest) = (Self::default(), text);
        while let Some(next) = rest.chars().next() {
            let (doubled, inside) =
                (rest.starts_with("{{") || rest.starts_with("}}"), rest[next.len_utf8()..].split_once('}'));
            match (next, inside) {
                ('{', Some((hole, after))) if !doubled && word.hole.is_none() => {
                    (word.hole, rest) = (Some(Self::hole(hole)?), after);
                }
                ('{' | '}', _) if !doubled => {
                    return Err("an argument has at most one hole; write {{ and }} for braces".into());
                }
                ('\0', _) => return Err("it has a NUL".into()),
                _ => {
                    if word.hole.is_some() { &mut word.after } else { &mut word.before }.push(next);
                    rest = &rest[next.len_utf8() + usize::from(doubled)..];
                }
            }
        }
        let names_an_option = word.before.starts_with(OPTION_STARTS) && !word.before.contains('=');
        match word.hole {
            Some((_, Kind::Text)) if names_an_option => {
                Err("a value could become an option; write --option={name:text}".into())
            }
            _ => Ok(word),
        }
    }

    fn hole(text: &str) -> Result<(String, Kind), String> {
        const FORM: &str =
            "a hole is {name:type}, and the types are text, integer, path, paths and choices such as a|b";
        let (name, kind) = text.split_once(':').filter(|(name, _)| is_name(name)).ok_or(FORM)?;
        let kind = match kind {
            "text" => Kind::Text,
            "integer" => Kind::Integer,
            "path" => Kind::Path,
            "paths" => Kind::Paths,
            choices if choices.contains('|') => Kind::Choice(choices.split('|').map(String::from).collect()),
            _ => return Err(FORM.into()),
        };
        Ok((name.into(), kind))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn parse(line: &str) -> Result<Template, String> {
        Template::parse(&line.split(' ').map(String::from).collect::<Vec<_>>())
    }

    fn fill(line: &str, values: &[&str]) -> Result<Vec<String>, String> {
        let values = [("x".into(), values.iter().map(|&value| value.into()).collect())].into();
        parse(line).unwrap().fill(&values, |path| Ok(format!("/w/{path}"))).map_err(|error| error.message)
    }

    #[test]
    fn holes_are_filled_by_their_type() {
        for (line, values, expected) in [
            ("p {x:text}", &["a; $(b)"][..], Ok(vec!["p", "a; $(b)"])),
            ("p --m={x:text} {{}}", &["-v"], Ok(vec!["p", "--m=-v", "{}"])),
            ("p {x:paths}", &["-a", "b"], Ok(vec!["p", "/w/-a", "/w/b"])),
            ("p -n{x:integer}", &["+7"], Ok(vec!["p", "-n7"])),
            ("p {x:-a|-b}", &["-b"], Ok(vec!["p", "-b"])),
            ("p {x:a|b}", &["c"], Err("takes one of a, b")),
            ("p {x:text}-v", &[""], Err("could be an option")),
            ("p {x:integer}", &["-1"], Err("could be an option")),
            ("p {x:path}", &["a", "b"], Err("takes one value")),
            ("p {y:text}", &["a"], Err("no hole \"x\"")),
        ] {
            match (fill(line, values), expected) {
                (Ok(argv), Ok(expected)) => assert_eq!(argv, expected),
                (Err(error), Err(expected)) => assert!(error.contains(expected), "{line}: {error}"),
                (found, _) => panic!("{line}: {found:?}"),
            }
        }
    }

    #[test]
    fn the_users_command_is_taken_as_it_is_and_no_value_becomes_code() {
        let values = [("x".into(), vec!["; rm".into()])].into();
        let led = |line, command| Ok(parse(line)?.led_by(&command)?.fill(&values, |it| Ok(it.into())).unwrap());
        let of = |words: &[&str]| Ok::<Vec<_>, String>(words.iter().map(|&word| word.to_owned()).collect());
        assert_eq!(led("{own} {x:text}", serde_json::json!(["p", "{y:text}"])), of(&["p", "{y:text}", "; rm"]));
        assert_eq!(led("{own} {x:text}", "a && b\n".into()), of(&["sh", "-c", r#"a && b "$@""#, "sh", "; rm"]));
        assert!(led("{own} {x:text}", serde_json::json!(["bash", "-c"])).unwrap_err().contains("as code"));
        for line in ["a;", "a &", "a &&", "a |", "a # b", "a \\", "a >", "A=1", "env", "sh -c", "eval a", "a 'b"] {
            assert!(led("{own} {x:text}", line.into()).is_err(), "{line}");
        }
        for line in ["cd a && A=1 npx b --c", "a 2>&1", "sh -n", "env A=1 a", "$A b", "a # b\nc"] {
            assert!(led("{own} {x:text}", line.into()).is_ok(), "{line}");
        }
    }

    #[test]
    fn a_command_that_a_value_could_take_over_is_refused() {
        for line in [
            "",
            "{x:text}",
            "a{x:a|b}",
            "/bin/sh -c {x:text}",
            "p --{x:text}",
            "p {x}",
            "p {x:file}",
            "p {a:text}{b:text}",
        ] {
            assert!(parse(line).is_err(), "{line}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_value_is_one_argument_and_no_option(value in "[-+@ a\"';\n{}é]{0,6}") {
            match fill("p {x:text} end", &[&value]) {
                Ok(argv) => prop_assert!(argv == ["p", &value, "end"] && !value.starts_with(OPTION_STARTS)),
                Err(_) => prop_assert!(value.starts_with(OPTION_STARTS)),
            }
        }

        #[test]
        fn any_argument_is_read_or_refused(text in "[{}:|xé-]{0,10}") {
            let plain = !text.contains(['{', '}']);
            prop_assert!(Word::parse(&text).map_or(!plain, |word| !plain || word.before == text));
        }
    }
}
