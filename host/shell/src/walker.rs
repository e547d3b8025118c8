//! Follows the control flow, and the text that flows through pipes.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::fallback::Stage;
use crate::flow::{Leaks, Sources};
use crate::outline::{self, Outline};
use crate::places::Places;
use crate::presence::Presence;
use crate::scope::{Scope, join, take_failed};
use crate::tree::{self, Node, Redirection, Target, Then};
use crate::word::{self, UNKNOWN};
use crate::{Command, Problem, Redirect, Result, Start, Summary, path};

/// The work that one walk may do, in bytes handled.
const FUEL: usize = 24 << 20;
/// What a word or a node costs, besides its bytes.
pub(crate) const STEP: usize = 24;
const MAX_DEPTH: usize = 96;
/// What keeps the next command from running. The last few are the usual names of functions that exit.
const LEAVES: &str = "exit return continue break exec die fail fatal abort";

/// The scopes that a command may leave behind.
pub(crate) type Flow = Result<Vec<Scope>>;

type Visit<'a> = &'a mut dyn FnMut(&Command);

pub(crate) struct Walker<'a> {
    pub(crate) start: &'a Start<'a>,
    visit: Option<Visit<'a>>,
    pub(crate) summary: Summary,
    fuel: usize,
    depth: usize,
    pub(crate) functions: BTreeMap<String, Rc<Node>>,
    /// The text of process substitutions, and of files that this command line writes.
    pub(crate) files: BTreeMap<String, Rc<str>>,
    /// The folders that this command line makes or tests for, each with a final slash.
    pub(crate) existing: BTreeSet<String>,
    pub(crate) stdin: Option<Rc<str>>,
    /// Collects the output, while something reads it.
    pub(crate) stdout: Option<String>,
    pub(crate) via: Option<Rc<str>>,
    pub(crate) names_cwd: bool,
    written: Vec<String>,
    pub(crate) presence: Presence,
    /// Set if the words' places in the line are wanted.
    pub(crate) places: Option<Places>,
    /// Set while secrets are followed.
    pub(crate) sources: Option<&'a dyn Sources>,
    /// A pointer, so that a guard that follows none is built without the filters.
    pub(crate) print_secrets: fn(&mut Self, &[String], &Scope) -> Result<Option<String>>,
    pub(crate) leaks: Leaks,
}

impl<'a> Walker<'a> {
    pub(crate) fn new(start: &'a Start<'a>, visit: Option<Visit<'a>>) -> Self {
        let (summary, functions, files, existing) = Default::default();
        Self {
            start,
            visit,
            summary,
            fuel: FUEL,
            depth: 0,
            functions,
            files,
            existing,
            stdin: None,
            stdout: None,
            via: None,
            names_cwd: false,
            written: Vec::new(),
            presence: Presence::default(),
            places: None,
            sources: None,
            print_secrets: |_, _, _| Ok(None),
            leaks: Leaks::default(),
        }
    }

    pub(crate) fn walk(&mut self, source: &str) -> Summary {
        let problem = self.shell(source, Scope::new(self.start)).err();
        Summary { problem: problem.or(self.summary.problem), ..self.summary }
    }

    pub(crate) fn spend(&mut self, fuel: usize) -> Result<()> {
        self.fuel = self.fuel.checked_sub(fuel).ok_or(Problem::TooComplex)?;
        Ok(())
    }

    /// Guards a recursion.
    pub(crate) fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.spend(STEP)?;
        self.depth += 1;
        let result = if self.depth > MAX_DEPTH { Err(Problem::TooComplex) } else { work(self) };
        self.depth -= 1;
        result
    }

    pub(crate) fn report(
        &mut self,
        argv: &[String],
        redirects: &[Redirect],
        scope: &Scope,
        is_wrapper: bool,
    ) -> Result<()> {
        // A visitor joins the folder to each word.
        let words = argv.iter().map(|word| word.len() + scope.cwd.len() / 2).sum::<usize>();
        self.spend(STEP + words + self.written.len() + redirects.len() * (4 * STEP + scope.cwd.len()))?;
        self.summary.wrappers |= is_wrapper;
        if let Some(visit) = self.visit.take() {
            let program = crate::spelling::program(argv.first().map_or("", String::as_str));
            visit(&self.command(&program, argv, redirects, scope, &scope.fallbacks.folders(), is_wrapper));
            self.visit = Some(visit);
        }
        Ok(())
    }

    pub(crate) fn command<'b>(
        &'b self,
        program: &'b str,
        argv: &'b [String],
        redirects: &'b [Redirect],
        scope: &'b Scope,
        fallback_cwds: &'b [&'b str],
        is_wrapper: bool,
    ) -> Command<'b> {
        let (stdin, via, names_cwd) = (self.stdin.as_deref(), self.via.as_deref(), self.names_cwd);
        let (cwd, written, missing, files) = (&*scope.cwd, &self.written, &self.presence.missing, &self.files);
        Command {
            program,
            argv,
            cwd,
            fallback_cwds,
            names_cwd,
            redirects,
            written,
            stdin,
            via,
            is_wrapper,
            missing,
            places: self.places.as_ref(),
            scope,
            files,
        }
    }

    /// Runs `source` in a shell of its own.
    pub(crate) fn shell(&mut self, source: &str, scope: Scope) -> Result<()> {
        let scopes = self.script(source, scope)?;
        self.exit(scopes)
    }

    /// Runs `source` in the current shell. A syntax error ends only this script, as in Bash.
    pub(crate) fn script(&mut self, source: &str, scope: Scope) -> Flow {
        self.spend(2 * source.len() + STEP)?;
        let mut outline = Outline::new(outline::scanner(source));
        let (mut scopes, place) = (vec![scope], self.places.as_mut().and_then(|places| places.script(source)));
        let parse = |chunk| tree::parse(&chunk, place.map(|place| (source, place)));
        loop {
            match outline.next_chunk().and_then(|chunk| chunk.map(parse).transpose()) {
                Ok(Some(node)) => scopes = self.each(&node, scopes)?,
                Ok(None) => return Ok(scopes),
                Err(Problem::Syntax) => {
                    self.summary.problem = Some(Problem::Syntax);
                    return Ok(scopes);
                }
                Err(problem) => return Err(problem),
            }
        }
    }

    fn exit(&mut self, scopes: Vec<Scope>) -> Result<()> {
        for scope in scopes {
            for trap in scope.traps.iter() {
                self.deeper(|walker| walker.shell(trap, scope.fork()))?;
            }
        }
        Ok(())
    }

    /// What `work` prints.
    pub(crate) fn capture(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<String> {
        let outer = self.stdout.replace(String::new());
        let result = work(self);
        let output = std::mem::replace(&mut self.stdout, outer);
        result.map(|()| output.unwrap_or_default())
    }

    pub(crate) fn with_stdin<T>(&mut self, stdin: Option<Rc<str>>, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.stdin, stdin);
        let result = work(self);
        self.stdin = outer;
        result
    }

    /// A file's text, if this command line gives it.
    pub(crate) fn file(&self, name: &str, scope: &Scope) -> Option<Rc<str>> {
        match name {
            "-" | "/dev/stdin" | "/dev/fd/0" | "/proc/self/fd/0" => Some(self.stdin.clone().unwrap_or_else(typed)),
            "/dev/tty" => Some(typed()),
            _ if self.files.is_empty() && self.sources.is_none() => None,
            _ => {
                let file = path::join(&scope.cwd, name);
                self.files.get(&path::normalize(&file)).cloned().or_else(|| self.sources?.file(&file).map(Rc::from))
            }
        }
    }

    fn each(&mut self, node: &Node, scopes: Vec<Scope>) -> Flow {
        let mut after = Vec::new();
        for scope in scopes {
            after.extend(self.node(node, scope)?);
        }
        self.join(after)
    }

    fn join(&mut self, scopes: Vec<Scope>) -> Flow {
        self.spend(scopes.len().saturating_sub(1) * 16 * STEP)?;
        Ok(join(scopes))
    }

    pub(crate) fn node(&mut self, node: &Node, mut scope: Scope) -> Flow {
        scope.fallbacks.go_on();
        self.summary.compounds |=
            !matches!(node, Node::Simple(..) | Node::Redirected(..) | Node::Pipeline(_) | Node::List(_) | Node::Not(_));
        let outer = self.places.clone();
        self.places
            .iter_mut()
            .for_each(|places| places.enter(if let Node::Simple(_, words) = node { words } else { &[] }));
        let flow = self.deeper(|walker| match node {
            Node::Simple(words, spellings) => walker.simple(words, spellings, scope),
            Node::Redirected(body, redirections) => walker.redirected(body, redirections, scope),
            Node::Pipeline(stages) => walker.pipeline(stages, &scope).map(|()| vec![scope]),
            Node::List(items) => walker.list(items, scope),
            Node::Not(body) => walker.node(body, scope).inspect(|_| walker.presence.negate()),
            Node::Group(body) => walker.node(body, scope),
            Node::Subshell(body) => walker.subshell(body, &scope).map(|()| vec![scope]),
            Node::Branches(test, arms) => walker.branches(test, arms, scope),
            Node::While(test, body) => walker.while_loop(test, body, scope),
            Node::For(name, words, body) => walker.for_loop(name, words, body, scope),
            Node::Function(name, body) => {
                walker.functions.insert(name.clone(), body.clone());
                Ok(vec![scope])
            }
        });
        self.places = outer;
        flow
    }

    fn subshell(&mut self, body: &Node, scope: &Scope) -> Result<()> {
        let scopes = self.node(body, scope.fork())?;
        self.exit(scopes)
    }

    fn pipeline(&mut self, stages: &[Node], scope: &Scope) -> Result<()> {
        let Some((last, earlier)) = stages.split_last() else { return Ok(()) };
        let mut stdin = self.stdin.clone();
        for stage in earlier {
            let output = self.with_stdin(stdin, |walker| walker.capture(|walker| walker.subshell(stage, scope)))?;
            stdin = Some(output.into());
        }
        self.with_stdin(stdin, |walker| walker.subshell(last, scope))
    }

    /// Commands are taken to succeed, except where the script itself allows for failure.
    fn list(&mut self, items: &[(Node, Then)], scope: Scope) -> Flow {
        let mut scopes = vec![scope];
        // The scopes in which the current `&&` chain was cut short.
        let mut failed = Vec::new();
        // The scopes that skip the command after a `||`.
        let mut succeeded = Vec::new();
        // The folders in which a failed `cd` cut the current `&&` chain short.
        let mut skipped = Vec::new();
        // Whether the command before the `||` was a `cd` that may fail.
        let mut handles_cd = false;
        let mut chain = self.presence.start_chain();
        for (node, then) in items {
            let before = (*then == Then::Or).then(|| scopes.clone());
            scopes = self.each(node, scopes)?;
            self.presence.go_on(&mut chain, program(node), *then);
            if !succeeded.is_empty() {
                self.end_handler(node, &mut scopes, &mut succeeded, handles_cd);
            }
            scopes.append(&mut succeeded);
            if *then != Then::Always {
                skipped.extend(take_failed(&mut scopes));
            }
            match (then, before) {
                (Then::And, _) if is_test(node) => failed.extend(scopes.iter().cloned()),
                (_, Some(before)) => {
                    succeeded = std::mem::replace(&mut scopes, before);
                    scopes.append(&mut failed);
                    // `cd web || true` has its handler judged, but the script goes on in `web`.
                    let is_cd = matches!(program(node), "cd" | "pushd");
                    handles_cd = is_cd && !skipped.is_empty();
                    for scope in &mut scopes {
                        scope.has_left |= is_cd;
                        skipped.retain(|folder| *folder != scope.cwd);
                        scope.fallbacks.add(&skipped, Stage::Ignored);
                    }
                    skipped.clear();
                }
                (Then::Always, _) => {
                    scopes.append(&mut failed);
                    scopes.iter_mut().for_each(|scope| scope.fallbacks.add(&skipped, Stage::Skipped));
                    skipped.clear();
                }
                _ => {}
            }
            scopes = self.join(scopes)?;
        }
        Ok(scopes)
    }

    /// Unless the handler after a `||` leaves, the script may go on wherever that ends.
    fn end_handler(&self, handler: &Node, handled: &mut [Scope], succeeded: &mut [Scope], handles_cd: bool) {
        let leaves = self.runs(handler, LEAVES);
        for ended in handled {
            if leaves {
                ended.fallbacks.clear();
            } else if handles_cd {
                for scope in &mut *succeeded {
                    scope.fallbacks.add(std::slice::from_ref(&ended.cwd), Stage::Ignored);
                    scope.fallbacks.merge(&ended.fallbacks);
                }
            }
        }
    }

    /// Whether `node`, or a function that it calls, names one of `programs` outside any subshell or conditional.
    fn runs(&self, node: &Node, programs: &str) -> bool {
        let is_listed = |name: &str| word::is_in(name, programs);
        any_program(node, &|name| match self.functions.get(name) {
            Some(body) => any_program(body, &is_listed),
            None => is_listed(name),
        })
    }

    fn branches(&mut self, test: &Node, arms: &[Node], scope: Scope) -> Flow {
        let mut scopes = self.node(test, scope)?;
        let failed = take_failed(&mut scopes);
        let (mut after, chain) = (Vec::new(), self.presence.start_chain());
        let tested = self.presence.tested.take().filter(|_| is_single(test));
        for (index, arm) in arms.iter().enumerate() {
            self.presence.enter_arm(&chain, tested.as_ref(), index == 0);
            after.extend(self.each(arm, scopes.clone())?);
        }
        self.presence.enter_arm(&chain, None, true);
        // `if cd` guards its arms, and what follows only if one of them deals with the failure.
        if !failed.is_empty() && !arms.iter().any(|arm| self.runs(arm, LEAVES) || self.runs(arm, "cd pushd")) {
            after.iter_mut().for_each(|scope| scope.fallbacks.add(&failed, Stage::Ignored));
        }
        self.join(after)
    }

    /// Runs once for each line that `read` would get, and otherwise once.
    fn while_loop(&mut self, test: &Node, body: &Node, scope: Scope) -> Flow {
        let mut scopes = vec![scope];
        let stdin = self.stdin.clone().filter(|text| !text.is_empty() && program(test) == "read");
        self.spend(stdin.as_deref().map_or(0, str::len))?;
        let Some(stdin) = stdin else {
            scopes = self.each(test, scopes)?;
            take_failed(&mut scopes);
            return self.each(body, scopes);
        };
        for line in stdin.split_terminator(['\n', '\0']) {
            scopes = self.with_stdin(Some(line.into()), |walker| walker.each(test, scopes))?;
            scopes = self.with_stdin(Some(UNKNOWN.to_string().into()), |walker| walker.each(body, scopes))?;
        }
        Ok(scopes)
    }

    fn for_loop(&mut self, name: &str, words: &[String], body: &Node, scope: Scope) -> Flow {
        let values = self.expand_words(words, &scope)?;
        let mut scopes = vec![scope];
        for value in values {
            scopes.iter_mut().for_each(|scope| scope.set(name, &value, false));
            scopes = self.each(body, scopes)?;
        }
        Ok(scopes)
    }

    fn redirected(&mut self, body: &Node, redirections: &[Redirection], scope: Scope) -> Flow {
        self.summary.redirections = true;
        let (mut redirects, mut stdin, mut stdout) = (Vec::new(), self.stdin.clone(), None);
        for Redirection { operator, descriptor, target } in redirections {
            let text = match target {
                Target::Document { body, expands: false } => self.spend(body.len()).map(|()| body.clone())?,
                Target::Document { body, expands: true } => self.expand_document(body, &scope)?,
                Target::Word(word) if operator == "<<<" => self.expand_value(word, &scope)? + "\n",
                Target::Word(word) => self.expand_words(std::slice::from_ref(word), &scope)?.pop().unwrap_or_default(),
            };
            let is_stdin = matches!(descriptor, None | Some(0));
            match operator.as_str() {
                "<&" | ">&-" => {}
                ">&" if text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-') => {}
                "<<<" => {
                    stdin = if is_stdin { Some(text.as_str().into()) } else { stdin };
                    redirects.push(Redirect::Text(text));
                }
                "<" => {
                    if is_stdin {
                        stdin = self.file(&text, &scope).or_else(|| Some(UNKNOWN.to_string().into()));
                    }
                    redirects.push(Redirect::Read(text));
                }
                _ => {
                    if matches!(descriptor, None | Some(1)) {
                        stdout = Some((path::normalize(&path::join(&scope.cwd, &text)), operator.ends_with(">>")));
                    }
                    let keeps = operator.ends_with(">>") || operator == "<>";
                    redirects.push(if keeps { Redirect::Append(text) } else { Redirect::Write(text) });
                }
            }
        }
        self.report(&[], &redirects, &scope, false)?;
        if let Some(places) = &mut self.places {
            let size = places.redirects.iter().chain(&redirects).map(|it| it.target().len()).sum();
            Rc::make_mut(&mut places.redirects).extend(redirects.iter().cloned());
            self.spend(size)?;
        }
        let outer = self.written.len();
        self.written.extend(redirects.iter().filter_map(Redirect::written).map(String::from));
        let flow = self.with_stdin(stdin, |walker| {
            let Some((file, appends)) = stdout else { return walker.node(body, scope) };
            let mut scopes = Vec::new();
            let output = walker.capture(|walker| walker.node(body, scope).map(|after| scopes = after))?;
            walker.write_file(file, &output, appends).map(|()| scopes)
        });
        self.written.truncate(outer);
        flow
    }

    /// Remembers a file's text, in case it is run as a script.
    pub(crate) fn write_file(&mut self, file: String, text: &str, appends: bool) -> Result<()> {
        const MAX_APPENDED: usize = 2048;
        self.note_written(&file, text);
        let old = self.files.remove(&file).or_else(|| self.sources?.file(&file).map(Rc::from));
        let old = old.filter(|_| appends).unwrap_or_default();
        if word::is_known(&file) && !file.starts_with("/dev/") && old.len() < MAX_APPENDED {
            self.spend(old.len() / 16)?;
            // A download that is saved first can be read before it is run.
            let text = text.replace(word::DOWNLOAD, UNKNOWN.encode_utf8(&mut [0; 4]));
            self.files.insert(file, [&old, text.as_str()].concat().into());
        }
        Ok(())
    }
}

/// The input of a command that no pipe, file or here-document feeds.
pub(crate) fn typed() -> Rc<str> {
    word::TYPED.to_string().into()
}

/// Reads a command's input. What is left for the commands that it runs is not known.
pub(crate) fn take_input(stdin: &mut Option<Rc<str>>) -> Rc<str> {
    stdin.replace(UNKNOWN.to_string().into()).unwrap_or_else(typed)
}

/// The first program of a node, as it is written.
fn program(node: &Node) -> &str {
    match node {
        Node::Simple(words, _) => words.iter().find(|word| !word.contains('=')).map_or("", String::as_str),
        Node::Redirected(body, _) | Node::Not(body) => program(body),
        Node::List(items) => items.first().map_or("", |(node, _)| program(node)),
        _ => "",
    }
}

fn any_program(node: &Node, test: &dyn Fn(&str) -> bool) -> bool {
    // What ends a block is near its end, and the limit keeps a long one cheap in a loop.
    const LAST: usize = 4;
    match node {
        Node::Simple(..) => test(program(node)),
        Node::Redirected(body, _) | Node::Not(body) | Node::Group(body) => any_program(body, test),
        Node::List(items) => items.iter().rev().take(LAST).any(|(node, _)| any_program(node, test)),
        _ => false,
    }
}

fn is_single(node: &Node) -> bool {
    !matches!(node, Node::List(items) if items.len() > 1)
}

fn is_test(node: &Node) -> bool {
    matches!(program(node), "[" | "[[" | "test")
}
