//! Runs a simple command, as far as that changes the shell, prints text or runs another command.

mod builtins;
mod find;
mod folders;
mod inner;
mod one_liners;
mod output;
mod shells;
mod windows;
mod wrappers;

use self::inner::Inner;
pub use self::shells::is_shell;
use crate::expand::name_length;
use crate::places::Spelling;
use crate::scope::Scope;
use crate::walker::{Flow, Walker};
use crate::word::{BREAK, SECRET, UNKNOWN};
use crate::{Result, outline, path, spelling};

impl Walker<'_> {
    pub(crate) fn simple(&mut self, words: &[String], spellings: &[Spelling], mut scope: Scope) -> Flow {
        let (assignments, words) = words.split_at(words.iter().take_while(|word| assignment(word).is_some()).count());
        if let Some(program @ ("export" | "local" | "declare" | "typeset" | "readonly")) =
            words.first().map(|word| &**word)
        {
            return self.declare(program, &words[1..], scope);
        }
        let argv = self.expand_command(words, spellings.get(assignments.len()..).unwrap_or_default(), &scope)?;
        let asks_for_cwd = |word: &String| ["$PWD", "${PWD", "$(pwd", "`pwd"].iter().any(|it| word.contains(it));
        self.names_cwd = !scope.fallbacks.folders.is_empty() && words.iter().any(asks_for_cwd);
        if assignments.is_empty() {
            return self.run(&argv, scope);
        }
        // Before a command, an assignment holds only for that command.
        let outer = (!argv.is_empty()).then(|| scope.clone());
        for word in assignments {
            self.assign(word, &mut scope, outer.is_some())?;
        }
        let after = self.run(&argv, scope)?;
        match outer {
            Some(outer) if !matches!(argv[0].as_str(), "read" | "cd" | "pushd" | "eval") => Ok(vec![outer]),
            _ => Ok(after),
        }
    }

    fn expand_command(&mut self, words: &[String], spellings: &[Spelling], scope: &Scope) -> Result<Vec<String>> {
        if self.places.is_none() {
            return self.expand_words(words, scope);
        }
        let mut placed = Vec::new();
        for (index, word) in words.iter().enumerate() {
            let values = self.expand_words(std::slice::from_ref(word), scope)?;
            placed.extend(values.into_iter().map(|value| (value, spellings.get(index).copied())));
        }
        let argv = placed.iter().map(|(value, _)| value.clone()).collect();
        self.places.iter_mut().for_each(|places| places.words = std::mem::take(&mut placed).into());
        Ok(argv)
    }

    fn declare(&mut self, program: &str, words: &[String], mut scope: Scope) -> Flow {
        self.summary.assignments = true;
        let export = program == "export" || words.iter().any(|word| word == "-x");
        for word in words {
            if assignment(word).is_some() {
                self.assign(word, &mut scope, export)?;
                continue;
            }
            for word in self.expand_words(std::slice::from_ref(word), &scope)? {
                let value = word.split_once('=').map_or_else(|| scope.get(&word), |(_, value)| value.into());
                self.spend(value.len())?;
                scope.set(word.split('=').next().unwrap_or(""), &value, export);
            }
        }
        self.report(&[program.into()], &[], &scope, false)?;
        let is_option = |word: &String| word.starts_with('-') && !word.contains(['f', 'F']);
        if program != "local" && (words.iter().all(is_option) || words[0] == "-p") {
            let listed = (self.print_secrets)(self, &[&[program.into()], words].concat(), &scope)?;
            self.write(&listed.unwrap_or_default())?;
        }
        Ok(vec![scope])
    }

    fn assign(&mut self, word: &str, scope: &mut Scope, export: bool) -> Result<()> {
        let Some((name, operator, value)) = assignment(word) else { return Ok(()) };
        self.summary.assignments = true;
        let elements = value.strip_prefix('(').and_then(|value| value.strip_suffix(')'));
        let new = match elements {
            Some(elements) => self.expand_words(&split_words(elements)?, scope)?.join(&BREAK.to_string()),
            None => self.expand_value(value, scope)?,
        };
        let value = match operator {
            "" => new,
            "+" if elements.is_some() => format!("{}{BREAK}{new}", scope.get(name)),
            "+" => scope.get(name) + &new,
            subscript => self.expand_value(subscript, scope).map(|_| UNKNOWN.into())?,
        };
        self.spend(value.len() + 256)?;
        self.note_traced(std::slice::from_ref(&value));
        // Whether a file of secrets exports them is not known.
        scope.set(name, &value, export || value.contains(SECRET));
        Ok(())
    }

    fn run(&mut self, argv: &[String], mut scope: Scope) -> Flow {
        let Some((first, args)) = argv.split_first() else { return Ok(vec![scope]) };
        // A function is absent while it runs, which ends recursion and lets it wrap a program of its name.
        if let Some(body) = self.functions.remove(first) {
            self.report(argv, &[], &scope, true)?;
            let (arguments, had_left) = (scope.arguments.replace(args.into()), scope.has_left);
            let mut after = self.node(&body, scope)?;
            self.functions.insert(first.clone(), body);
            for scope in &mut after {
                (scope.arguments, scope.has_left) = (arguments.clone(), had_left);
            }
            return Ok(after);
        }
        let program = path::name(first);
        match (program, args.first().map(String::as_str)) {
            ("builtin" | "command", Some("cd" | "pushd" | "popd" | "eval")) => {
                self.report(argv, &[], &scope, true)?;
                return self.deeper(|walker| walker.run(args, scope));
            }
            ("eval", _) => {
                self.report(argv, &[], &scope, true)?;
                return self.script(&args.strip_prefix(&["--".into()]).unwrap_or(args).join(" "), scope);
            }
            ("source" | ".", Some(file)) => {
                if let Some(text) = self.file(file, &scope) {
                    self.report(argv, &[], &scope, false)?;
                    self.summary.wrappers = true;
                    // A script that is the input itself leaves no known input for its commands.
                    let stdin = self.stdin.clone().map(|_| UNKNOWN.to_string().into());
                    return self.with_stdin(stdin, |walker| walker.script(&text, scope));
                }
            }
            _ => {}
        }
        self.external(argv, &scope)?;
        self.builtin(program, args, &mut scope)?;
        Ok(vec![scope])
    }

    /// Reports a command, and then whatever it runs.
    fn external(&mut self, argv: &[String], scope: &Scope) -> Result<()> {
        let Some((first, args)) = argv.split_first() else { return Ok(()) };
        let program = &*spelling::program(first);
        let mut inner_scope = scope.fork();
        let mut stdin = self.stdin.clone();
        let inner = match program {
            "find" => self.find(args)?,
            "xargs" | "parallel" => self.xargs(program, args, &mut stdin)?,
            _ => match self.shell_script(first, args, scope, &mut stdin) {
                Some(script) => vec![script],
                None => wrappers::unwrap(program, args, &mut inner_scope, &mut stdin).into_iter().collect(),
            },
        };
        // Only a part of what these run can be seen.
        let is_foreign = inner.is_empty();
        let foreign = || windows::script(program, args).into_iter().chain(one_liners::commands(program, args));
        let inner = if is_foreign { foreign().collect() } else { inner };
        self.note_folders(program, args, scope);
        self.note_traced(argv);
        self.presence.note(program, args, &scope.cwd);
        // A new process has `set -e` only from its own options, or from its script's first line.
        inner_scope.fallbacks.exits_on_error = false;
        if is_shell(program) {
            inner_scope.fallbacks.set_options(args.iter().map(String::as_str));
        } else if let [Inner::Script(source, _)] = &inner[..]
            && let Some(line) = source.strip_prefix("#!").and_then(|source| source.lines().next())
        {
            inner_scope.fallbacks.set_options(line.split(' ').skip_while(|word| !word.starts_with('-')));
        }
        // These do work of their own, besides what they run.
        let is_wrapper = !is_foreign && !matches!(program, "find" | "git");
        self.summary.wrappers |= !inner.is_empty();
        self.report(argv, &[], scope, is_wrapper)?;
        if is_foreign {
            match (self.print_secrets)(self, argv, scope)? {
                Some(text) => self.write(&text)?,
                None => self.print(program, args, scope)?,
            }
        }
        if inner.is_empty() {
            return Ok(());
        }
        let via = self.via.replace(program.into());
        let result = self.with_stdin(stdin, |walker| {
            inner.into_iter().try_for_each(|inner| walker.deeper(|walker| walker.inner(inner, &inner_scope)))
        });
        self.via = via;
        result
    }

    fn inner(&mut self, inner: Inner, scope: &Scope) -> Result<()> {
        match inner {
            Inner::Command(argv) => {
                self.spend(argv.len() * crate::walker::STEP)?;
                self.external(&argv, scope)
            }
            Inner::Script(source, arguments) => {
                let mut scope = scope.spawn();
                if let Some((zero, arguments)) = arguments.split_first() {
                    scope.set("0", zero, false);
                    scope.arguments = Some(arguments.into());
                }
                self.shell(&source, scope)
            }
        }
    }
}

/// Splits `name=value`, giving also the `+` or subscript before the `=`.
fn assignment(word: &str) -> Option<(&str, &str, &str)> {
    let (name, rest) = word.split_at(name_length(word, true));
    if !name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') || !rest.starts_with(['=', '+', '[']) {
        return None;
    }
    let (operator, value) = rest.split_once('=')?;
    (matches!(operator, "" | "+") || operator.trim_end_matches('+').ends_with(']')).then_some((name, operator, value))
}

/// The words of an array's source.
fn split_words(source: &str) -> Result<Vec<String>> {
    let (mut scanner, mut words, mut at) = (outline::scanner(source), Vec::new(), 0);
    while let Some(byte) = scanner.byte(at) {
        let end = if byte == b'#' { scanner.line_end(at) } else { scanner.word(at)? };
        if end > at && byte != b'#' {
            words.push(source[at..end].into());
        }
        at = end.max(at + 1);
    }
    Ok(words)
}
