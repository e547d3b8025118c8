//! The patterns in which the tables describe a command line.
//!
//! A pattern is words with spaces between them, and `|` joins the choices for one word.
//!
//! | Word | Needs |
//! |---|---|
//! | `reset` | The next operand to be this. A `*` in it stands for any text without a slash. |
//! | `...` | Nothing. The word after it may be any later operand. |
//! | `--force`, `-f` | That option, anywhere |
//! | `--method=delete` | That option with that value, in any case |
//! | `!--cached` | That option to be absent |
//! | `<yes` | That text at the start of the input |
//!
//! Tools have too many options to list those that take a value. So a word right after an option counts as an
//! operand where that makes a match, and as the option's value where that does.

use hookwell_shell::word;

/// Later words are a list of names, and settle nothing.
const MAX_WORDS: usize = 64;
/// These take a value in no tool.
const FLAGS: &str = "-- --quiet --yes --force --verbose --no-pager";

pub(super) struct Words<'a> {
    args: &'a [String],
    /// Each with whether it may be the value of an option.
    operands: Vec<(&'a str, bool)>,
    stdin: Option<&'a str>,
}

impl<'a> Words<'a> {
    pub(super) fn new(args: &'a [String], stdin: Option<&'a str>) -> Self {
        let may_take_value =
            |at: usize| args[at].starts_with('-') && !args[at].contains('=') && !word::is_in(&args[at], FLAGS);
        let operands = args.iter().enumerate().filter(|(_, arg)| !arg.starts_with('-')).take(MAX_WORDS);
        let operands = operands.map(|(at, arg)| (arg.as_str(), at > 0 && may_take_value(at - 1)));
        Self { args, operands: operands.collect(), stdin }
    }

    /// Whether it only prints its help, or what it would do.
    pub(super) fn only_shows(&self) -> bool {
        let is_dry = "--help --dry-run --dryrun --dry --what-if --preview-only --pretend --generate-cli-skeleton";
        // Before another word, `-h` may name a host.
        self.args.first().is_some_and(|arg| arg == "help")
            || self.args.last().is_some_and(|arg| arg == "help" || arg == "-h")
            || is_dry.split(' ').any(|option| self.has(option))
    }

    /// The words that match the first pattern which does, for a message: subcommands and options, and no names.
    pub(super) fn first_match(&self, patterns: &str) -> Option<String> {
        patterns.split(';').find_map(|pattern| {
            let (options, names): (Vec<_>, Vec<_>) =
                pattern.split_ascii_whitespace().partition(|word| word.starts_with(['-', '!', '<']));
            let mut shown = Vec::new();
            for option in options {
                match option.split_at(1) {
                    ("!", absent) => absent.split('|').all(|it| !self.has(it)).then_some(())?,
                    ("<", text) => self.stdin?.starts_with(text).then_some(())?,
                    _ => shown.push(option.split('|').find(|it| self.has(it))?),
                }
            }
            Some([named(&names, &self.operands)?, shown].concat().join(" "))
        })
    }

    fn has(&self, option: &str) -> bool {
        let (name, wanted) = option.split_once('=').map_or((option, None), |(name, value)| (name, Some(value)));
        let (is_short, name) = (name.len() == 2, name.trim_start_matches('-'));
        self.args.iter().enumerate().take(4 * MAX_WORDS).any(|(at, arg)| {
            let Some(given) = arg.strip_prefix('-').filter(|given| !(is_short && given.starts_with('-'))) else {
                return false;
            };
            let rest = given.trim_start_matches('-').strip_prefix(name);
            let attached =
                rest.and_then(|rest| rest.strip_prefix('=').or((is_short || rest.is_empty()).then_some(rest)));
            // Several letters may share a dash, up to one that takes a value. That one is most often a capital.
            let flags = &given[..given.find(|c: char| c.is_ascii_uppercase()).map_or(given.len(), |at| at + 1)];
            let is_among_flags = is_short && given.len() <= 4 && flags.contains(name);
            match (wanted, attached.or(given.ends_with(name).then_some("").filter(|_| is_among_flags))) {
                (Some(wanted), Some("")) => self.args.get(at + 1).is_some_and(|it| it.eq_ignore_ascii_case(wanted)),
                (Some(wanted), attached) => attached.is_some_and(|it| it.eq_ignore_ascii_case(wanted)),
                (None, _) if is_short => is_among_flags,
                (None, attached) => attached.is_some_and(|it| !word::is_in(it, "false none 0")),
            }
        })
    }
}

/// Those operands that are spelt out in `names`, if all of the names match.
fn named<'a>(names: &[&str], operands: &[(&'a str, bool)]) -> Option<Vec<&'a str>> {
    let (is_anywhere, name, later) = match names {
        [] => return Some(Vec::new()),
        ["...", name, later @ ..] => (true, name, later),
        [name, later @ ..] => (false, name, later),
    };
    for (at, &(operand, may_be_value)) in operands.iter().enumerate() {
        let choice = name.split('|').find(|choice| fits(choice, operand)).filter(|_| !(is_anywhere && may_be_value));
        if let Some((choice, rest)) = choice.and_then(|it| Some((it, named(later, &operands[at + 1..])?))) {
            let is_a_name = choice == "*" || choice.contains('/');
            return Some((!is_a_name).then_some(operand).into_iter().chain(rest).collect());
        }
        (is_anywhere || may_be_value).then_some(())?;
    }
    None
}

fn fits(choice: &str, operand: &str) -> bool {
    if choice == "*" || !choice.contains('*') {
        return choice == "*" || choice == operand;
    }
    let (mut choices, mut parts) = (choice.split('/'), operand.trim_matches('/').split('/'));
    choices.all(|choice| parts.next().is_some_and(|part| word::matches_hidden(&word::glob(choice), part)))
        && parts.next().is_none()
}
