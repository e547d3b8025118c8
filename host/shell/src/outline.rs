//! Cuts source into chunks that rable can parse in linear time and little stack.
//!
//! rable recurses once for each item of a list, parses a substitution again at
//! each level, and is quadratic in a word's quotes and braces. So it gets a
//! line at a time, with a placeholder for each word that cannot be a keyword.

use crate::scan::Scanner;
use crate::{Problem, Result};

const MAX_NESTING: usize = 24;
/// A chunk's load estimates how deep the parser's recursion gets, in list items.
const MAX_LOAD: usize = 1200;
/// The load at which a long line is cut, if it can be.
const CUT_LOAD: usize = 64;
/// The load of a keyword on which the parser recurses without any nesting to show for it.
const KEYWORD_LOAD: usize = 12;
/// The parser needs some hundred bytes for each token.
const MAX_TOKENS: usize = 140_000;

/// Longer spellings come first.
const OPERATORS: [&str; 23] = [
    "\n", "&&", "||", "|&", "|", ";;&", ";;", ";&", ";", "&>>", "&>", "&", "(", ")", "<<<", "<<-", "<<", "<&", "<>",
    "<", ">>", ">&", ">|",
];

/// What a placeholder stands for.
#[derive(Clone, Copy)]
pub(crate) enum Text<'a> {
    Word(&'a str),
    Document { body: &'a str, expands: bool, strips_tabs: bool },
}

#[derive(Default)]
pub(crate) struct Chunk<'a> {
    /// Shell source in which `_N` stands for `texts[N]`.
    pub(crate) skeleton: String,
    pub(crate) texts: Vec<Text<'a>>,
    tokens: usize,
    load: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Open {
    Paren,
    Brace,
    If,
    Loop,
    Case,
}

pub(crate) struct Outline<'a> {
    scanner: Scanner<'a>,
    at: usize,
    chunk: Chunk<'a>,
    open: Vec<Open>,
    /// The here-documents that start on the next line: placeholder, delimiter, and whether it is `<<-`.
    documents: Vec<(usize, &'a str, bool)>,
    /// Whether a keyword would count here.
    starts_command: bool,
    /// Whether the chunk could end here, as far as the last token goes.
    is_complete: bool,
    previous: &'a str,
}

pub(crate) fn scanner(source: &str) -> Scanner<'_> {
    Scanner::new(source, Outline::skip_substitution)
}

impl<'a> Outline<'a> {
    pub(crate) fn new(scanner: Scanner<'a>) -> Self {
        let (chunk, open, documents) = Default::default();
        Self { scanner, at: 0, chunk, open, documents, starts_command: true, is_complete: false, previous: "" }
    }

    /// The offset after the `)` that ends the commands at `at`.
    fn skip_substitution(scanner: Scanner<'a>, at: usize) -> Result<usize> {
        let mut outline = Self { at, ..Self::new(scanner) };
        loop {
            let is_open = outline.open.iter().any(|open| matches!(open, Open::Paren | Open::Case));
            if outline.token()?.ok_or(Problem::Syntax)? == ")" && !is_open {
                return Ok(outline.at);
            }
        }
    }

    pub(crate) fn next_chunk(&mut self) -> Result<Option<Chunk<'a>>> {
        loop {
            let (was_complete, length) = (self.is_complete, self.chunk.skeleton.len());
            let Some(token) = self.token()? else { break };
            if self.chunk.load > MAX_LOAD || self.chunk.tokens > MAX_TOKENS {
                return Err(Problem::TooComplex);
            }
            let is_long = self.chunk.load > CUT_LOAD && matches!(token, ";" | "&&" | "||" | "&");
            if (token == "\n" || is_long) && was_complete && self.open.is_empty() && self.documents.is_empty() {
                self.chunk.skeleton.truncate(length);
                if length > 0 {
                    break;
                }
            }
        }
        Ok(Some(std::mem::take(&mut self.chunk)).filter(|chunk| !chunk.skeleton.is_empty()))
    }

    /// Adds the next token to the chunk.
    fn token(&mut self) -> Result<Option<&'a str>> {
        self.skip_blanks();
        let source = self.scanner.source;
        let (start, rest) = (self.at, &source[self.at..]);
        if rest.is_empty() {
            return Ok(None);
        }
        self.at = self.scanner.word(start)?;
        let token = if self.at > start {
            let word = &source[start..self.at];
            self.word(word)?;
            word
        } else if rest.starts_with("((") && self.arithmetic()? {
            "(("
        } else {
            let operator = OPERATORS.into_iter().find(|operator| rest.starts_with(operator)).unwrap_or(">");
            self.at += operator.len();
            self.operator(operator)?;
            operator
        };
        self.previous = token;
        if self.open.len() > MAX_NESTING { Err(Problem::TooComplex) } else { Ok(Some(token)) }
    }

    fn skip_blanks(&mut self) {
        loop {
            self.at = match self.scanner.source.as_bytes()[self.at..] {
                [b' ' | b'\t', ..] => self.at + 1,
                [b'\\', b'\n', ..] => self.at + 2,
                [b'#', ..] => self.scanner.line_end(self.at),
                _ => return,
            };
        }
    }

    fn word(&mut self, word: &'a str) -> Result<()> {
        let mut may_be_keyword = std::mem::take(&mut self.starts_command);
        // A keyword may follow `]]` or `))` directly, but not the simple command that stands in for them.
        if !may_be_keyword
            && matches!(self.previous, "[[" | "((")
            && matches!(word, "then" | "do" | "fi" | "done" | "}")
        {
            may_be_keyword = true;
            self.emit(";");
        }
        self.is_complete = true;
        let is_descriptor = word.len() < 4 && word.bytes().all(|byte| byte.is_ascii_digit());
        if is_descriptor && matches!(self.scanner.byte(self.at), Some(b'<' | b'>')) {
            self.emit(word);
            self.chunk.skeleton.pop();
        } else if may_be_keyword && word == "[[" {
            self.test()?;
        } else if (may_be_keyword && self.keyword(word))
            || (word == "in" && matches!(self.open.last(), Some(Open::Case | Open::Loop)))
        {
            self.emit(word);
        } else if word == "-p" && self.previous == "time" {
            self.starts_command = may_be_keyword;
            self.emit(word);
        } else {
            // The name after one of these keywords may be followed by another keyword.
            if may_be_keyword && matches!(self.previous, "function" | "for" | "select") {
                (self.starts_command, self.is_complete) = (true, false);
            }
            self.placeholder(Text::Word(word));
        }
        Ok(())
    }

    /// Tracks the nesting, if `word` is a keyword.
    fn keyword(&mut self, word: &str) -> bool {
        let is_pattern = matches!(self.scanner.byte(self.at), Some(b')' | b'|'));
        let innermost = self.open.last().copied();
        match word {
            "esac" if innermost == Some(Open::Case) => drop(self.open.pop()),
            _ if is_pattern && innermost == Some(Open::Case) => return false,
            "if" => self.open.push(Open::If),
            "{" => self.open.push(Open::Brace),
            "case" => self.open.push(Open::Case),
            "for" | "select" | "while" | "until" => self.open.push(Open::Loop),
            "fi" | "done" | "}" => drop(self.open.pop_if(|open| matches!(open, Open::If | Open::Loop | Open::Brace))),
            "elif" | "function" | "coproc" => self.chunk.load += KEYWORD_LOAD,
            "then" | "else" | "do" | "time" | "!" => self.chunk.load += 1,
            _ => return false,
        }
        self.starts_command = word != "case";
        true
    }

    fn operator(&mut self, operator: &'a str) -> Result<()> {
        let continues = operator == "\n" && !self.is_complete;
        if continues && self.previous == "\n" {
            return Ok(());
        }
        self.starts_command = !operator.contains(['<', '>']);
        self.is_complete = matches!(operator, ";" | "&") || (operator == ")" && self.previous != "(");
        match operator {
            "<<" | "<<-" => return self.document_header(operator == "<<-"),
            "\n" => self.document_bodies(),
            "(" => self.open.push(Open::Paren),
            ")" => {
                self.open.pop_if(|open| *open == Open::Paren);
                self.chunk.load += if self.previous == "(" { KEYWORD_LOAD } else { 0 };
            }
            _ => {}
        }
        self.chunk.load += usize::from(!continues && matches!(operator, "\n" | ";" | "&" | "&&" | "||"));
        self.emit(operator);
        Ok(())
    }

    /// `[[ … ]]` becomes a simple command, as only its substitutions matter.
    fn test(&mut self) -> Result<()> {
        self.placeholder(Text::Word("[["));
        loop {
            self.skip_blanks();
            let start = self.at;
            self.scanner.byte(start).ok_or(Problem::Syntax)?;
            self.at = self.scanner.word(start)?;
            match &self.scanner.source[start..self.at] {
                "]]" => return Ok(()),
                "" => self.at += 1,
                word => self.placeholder(Text::Word(word)),
            }
        }
    }

    /// `(( … ))` becomes a word. Gives false if these are two subshells.
    fn arithmetic(&mut self) -> Result<bool> {
        let end = self.scanner.group(self.at + 2)?;
        if self.scanner.byte(end) != Some(b')') {
            // Its text is about to be scanned again, which must not happen at every level.
            self.chunk.load += MAX_LOAD / 8;
            let rescans_nested = self.scanner.is_nested() && self.scanner.source[self.at + 2..end].contains("((");
            return if rescans_nested { Err(Problem::TooComplex) } else { Ok(false) };
        }
        let is_header = self.previous == "for";
        self.emit(if is_header { "i in" } else { ":" });
        self.placeholder(Text::Word(&self.scanner.source[self.at..=end]));
        self.at = end + 1;
        (self.starts_command, self.is_complete) = (is_header, true);
        self.skip_blanks();
        if is_header && self.scanner.byte(self.at) != Some(b';') {
            self.emit(";");
        }
        Ok(true)
    }

    /// A here-document becomes a here-string, whose text is filled in at the line's end.
    fn document_header(&mut self, strips_tabs: bool) -> Result<()> {
        self.skip_blanks();
        let start = self.at;
        self.at = self.scanner.word(start)?;
        if self.at == start {
            return Err(Problem::Syntax);
        }
        self.documents.push((self.chunk.texts.len(), &self.scanner.source[start..self.at], strips_tabs));
        self.emit("<<<");
        self.placeholder(Text::Word(""));
        self.is_complete = true;
        Ok(())
    }

    fn document_bodies(&mut self) {
        const QUOTES: [char; 3] = ['\'', '"', '\\'];
        let source = self.scanner.source;
        for (index, word, strips_tabs) in std::mem::take(&mut self.documents) {
            let delimiter = word.replace(QUOTES, "");
            let (start, mut end) = (self.at, source.len());
            while self.at < end {
                let line_end = self.scanner.line_end(self.at);
                let line = &source[self.at..line_end];
                let mut next = source.len().min(line_end + 1);
                match (if strips_tabs { line.trim_start_matches('\t') } else { line }).strip_prefix(&delimiter) {
                    Some("") => end = self.at,
                    Some(rest) if self.scanner.is_nested() && rest.trim_start().starts_with(')') => {
                        (end, next) = (self.at, line_end - rest.len());
                    }
                    _ => {}
                }
                self.at = next;
            }
            if let Some(text) = self.chunk.texts.get_mut(index) {
                *text = Text::Document { body: &source[start..end], expands: !word.contains(QUOTES), strips_tabs };
            }
        }
    }

    fn placeholder(&mut self, text: Text<'a>) {
        if !self.scanner.is_nested() {
            self.chunk.skeleton.push('_');
            self.emit(&self.chunk.texts.len().to_string());
            self.chunk.texts.push(text);
        }
    }

    fn emit(&mut self, token: &str) {
        if !self.scanner.is_nested() {
            self.chunk.tokens += 1;
            self.chunk.skeleton.extend([token, " "]);
        }
    }
}
