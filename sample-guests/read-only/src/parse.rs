//! Reads the commands of a line, in the syntax that sh, Bash and zsh read alike.
//!
//! The guards' reader does its best with any line. This one refuses whatever it does not know.

use hookwell_shell::word::{self, is_in};

use crate::tree::{Command, List, Part, Pipeline, Redirect, Stage, When, Word};

/// In bytes.
const LONGEST: usize = 4_096;
const DEEPEST: usize = 8;

/// Variables that mean nothing to a shell or a listed program, as `PATH` and zsh's `path` do. So does one letter.
const VARIABLES: &str = "app base branch cmd commit count crate dir doc entry ext file filename folder id item key \
    line lines mod module name out package pat pattern pkg ref repo rev root sha size skill src svc sym tag target \
    term test tool word wt";

pub(crate) fn parse(line: &str) -> Option<List> {
    let is_odd = |c: char| (c.is_control() && !matches!(c, '\n' | '\t')) || word::is_mark(c);
    if line.len() > LONGEST || line.contains(is_odd) {
        return None;
    }
    let mut parser = Parser { rest: line, depth: 0, is_in_substitution: false };
    parser.list().filter(|_| parser.rest.is_empty())
}

pub(crate) struct Parser<'a> {
    pub(crate) rest: &'a str,
    depth: usize,
    /// Old versions of Bash look for its end without regard to comments.
    pub(crate) is_in_substitution: bool,
}

impl<'a> Parser<'a> {
    /// One command or more, up to what closes them.
    pub(crate) fn list(&mut self) -> Option<List> {
        self.depth = Some(self.depth + 1).filter(|&depth| depth <= DEEPEST)?;
        let (mut list, mut when) = (Vec::new(), When::Always);
        loop {
            self.skip_lines();
            let is_closed = is_in(self.token(), "} do done elif else fi then") || self.rest.starts_with(')');
            if when == When::Always && (is_closed || self.rest.is_empty()) {
                break;
            }
            list.push((when, self.pipeline()?));
            when = match () {
                () if self.eat("&&") => When::Success,
                () if self.eat("||") => When::Failure,
                () if self.eat(";") || self.eat("\n") => When::Always,
                () if self.rest.is_empty() || self.rest.starts_with(')') => break,
                () => return None,
            };
        }
        self.depth -= 1;
        (!list.is_empty()).then_some(list)
    }

    fn pipeline(&mut self) -> Option<Pipeline> {
        let is_negated = self.keyword("!").is_some();
        let mut stages = vec![self.stage()?];
        while !self.rest.starts_with("||") && self.eat("|") {
            self.skip_lines();
            stages.push(self.stage()?);
        }
        Some(Pipeline { is_negated, stages })
    }

    fn stage(&mut self) -> Option<Stage> {
        let mut redirects = Vec::new();
        let command = if self.keyword("if").is_some() {
            self.conditional()?
        } else if self.keyword("for").is_some() {
            self.for_loop()?
        } else if self.keyword("while").is_some() {
            self.read_loop()?
        } else if self.keyword("[[").is_some() {
            self.test()?
        } else if self.keyword("{").is_some() {
            Command::Group(self.list_until("}")?)
        } else if !self.rest.starts_with("((") && self.eat("(") {
            Command::Subshell(self.list().filter(|_| self.eat(")"))?)
        } else if let Some((name, _)) = self.token().split_once('=') {
            self.rest = &self.rest[name.len() + 1..];
            let command = Command::Assign(variable(name)?, self.word(true)?);
            return self.is_at_end().then_some(Stage { command, redirects });
        } else {
            let mut words = vec![self.word(false)?];
            while !self.is_at_end() {
                match self.redirect()? {
                    Some(redirect) => redirects.push(redirect),
                    None => words.push(self.word(false)?),
                }
            }
            Command::Simple(words)
        };
        while !self.is_at_end() {
            redirects.push(self.redirect()??);
        }
        Some(Stage { command, redirects })
    }

    fn conditional(&mut self) -> Option<Command> {
        let (test, then) = (self.list_until("then")?, self.list()?);
        let otherwise = if self.keyword("elif").is_some() {
            let stages = vec![Stage { command: self.conditional()?, redirects: Vec::new() }];
            vec![(When::Always, Pipeline { is_negated: false, stages })]
        } else if self.keyword("else").is_some() {
            self.list_until("fi")?
        } else {
            self.keyword("fi").map(|()| Vec::new())?
        };
        Some(Command::If(test, then, otherwise))
    }

    /// It is checked as `test`. Only a bare `]]` ends it.
    fn test(&mut self) -> Option<Command> {
        let mut words = vec![vec![Part::Text("test".into())]];
        while self.keyword("]]").is_none() {
            words.push(self.word(false)?);
        }
        Some(Command::Simple(words))
    }

    fn for_loop(&mut self) -> Option<Command> {
        let (name, mut words) = (self.name()?, Vec::<Word>::new());
        self.keyword("in")?;
        while !self.is_at_end() {
            words.push(self.word(false)?);
        }
        Some(Command::For(name, words, self.body()?))
    }

    fn read_loop(&mut self) -> Option<Command> {
        self.keyword("IFS=");
        self.keyword("read")?;
        self.keyword("-r");
        Some(Command::EachLine(self.name()?, self.body()?))
    }

    fn body(&mut self) -> Option<List> {
        (self.eat(";") || self.eat("\n")).then(|| self.skip_lines())?;
        self.keyword("do")?;
        self.list_until("done")
    }

    fn list_until(&mut self, keyword: &str) -> Option<List> {
        self.list().filter(|_| self.keyword(keyword).is_some())
    }

    /// `Some(None)` if no redirection starts here.
    fn redirect(&mut self) -> Option<Option<Redirect>> {
        if self.eat("<") {
            self.skip_blanks();
            return Some(Some(Redirect::Input(self.word(false)?)));
        }
        if ["2>&1", "1>&2", ">&2"].iter().any(|copy| self.eat(copy)) {
            return self.is_at_break().then_some(Some(Redirect::Output));
        }
        let redirect = match ["2>", "&>", "1>", ">"].into_iter().find(|operator| self.eat(operator)) {
            Some("2>") => Redirect::DropErrors,
            Some("&>") => Redirect::DropBoth,
            Some(_) => Redirect::Output,
            None => return Some(None),
        };
        self.keyword("/dev/null")?;
        // In sh, `&>` ends the command, and the words after it are another.
        (!matches!(redirect, Redirect::DropBoth) || self.is_at_end()).then_some(Some(redirect))
    }

    fn name(&mut self) -> Option<String> {
        let name = self.token();
        self.keyword(name).and_then(|()| variable(name))
    }

    fn keyword(&mut self, keyword: &str) -> Option<()> {
        self.skip_blanks();
        (self.token() == keyword).then(|| self.rest = &self.rest[keyword.len()..])?;
        self.skip_blanks();
        Some(())
    }

    /// The source up to the next blank or operator, quoted or not.
    pub(crate) fn token(&self) -> &'a str {
        self.rest.split(is_break).next().unwrap_or_default()
    }

    pub(crate) fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    pub(crate) fn is_at_break(&self) -> bool {
        self.rest.is_empty() || self.rest.starts_with(is_break)
    }

    /// Whether the command ends after the blanks.
    fn is_at_end(&mut self) -> bool {
        self.skip_blanks();
        self.rest.is_empty() || self.rest.starts_with(['\n', ';', '|', ')']) || self.rest.starts_with("&&")
    }

    fn skip_blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\\\n") {}
        if self.rest.starts_with('#') && !self.is_in_substitution {
            self.rest = self.rest.trim_start_matches(|c| c != '\n');
        }
    }

    fn skip_lines(&mut self) {
        self.skip_blanks();
        while self.eat("\n") {
            self.skip_blanks();
        }
    }
}

fn is_break(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\n' | ';' | '&' | '|' | ')')
}

fn variable(name: &str) -> Option<String> {
    let is_letter = matches!(name.as_bytes(), [letter] | [letter, b'0'..=b'9'] if letter.is_ascii_alphabetic());
    // `TERM` and `LINES` are the terminal's.
    let is_listed = is_in(&name.to_ascii_lowercase(), VARIABLES) && !is_in(name, "LINES TERM");
    (is_letter || is_listed).then(|| name.into())
}
