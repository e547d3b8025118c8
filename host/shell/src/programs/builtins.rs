//! Builtins that change the shell's folder or variables.

use std::rc::Rc;

use crate::scope::Scope;
use crate::walker::Walker;
use crate::word::{SECRET, TYPED, UNKNOWN};
use crate::{Options, Problem, Result};

const MAX_STACK: usize = 32;

impl Walker<'_> {
    pub(super) fn builtin(&mut self, program: &str, args: &[String], scope: &mut Scope) -> Result<()> {
        let unknown = || UNKNOWN.to_string();
        match program {
            "cd" | "pushd" => {
                let folder = match (program, Options::leading(args, "").1.first()) {
                    (_, Some(folder)) if folder == "-" => scope.get("OLDPWD"),
                    (_, Some(folder)) if !folder.starts_with('+') => folder.clone(),
                    ("cd", None) => scope.get("HOME"),
                    _ => unknown(),
                };
                if program == "pushd" {
                    let folders = Rc::make_mut(&mut scope.folders);
                    folders.push(scope.cwd.clone());
                    folders.drain(..folders.len().saturating_sub(MAX_STACK));
                }
                self.enter(&folder, scope)?;
            }
            "popd" => {
                let folder = Rc::make_mut(&mut scope.folders).pop().filter(|_| args.is_empty());
                scope.change_folder(folder.as_deref().unwrap_or(&unknown()));
            }
            "exit" | "return" => scope.has_left = true,
            "trap" => {
                if let [script, _signal, ..] = Options::leading(args, "").1 {
                    self.summary.wrappers = true;
                    if scope.traps.len() == MAX_STACK {
                        return Err(Problem::TooComplex);
                    }
                    Rc::make_mut(&mut scope.traps).push(script.as_str().into());
                }
            }
            "shift" => {
                let count = args.first().map_or(Some(1), |count| count.parse().ok());
                self.spend(scope.arguments.iter().flat_map(|all| all.iter()).map(|word| word.len() + 8).sum())?;
                scope.arguments =
                    scope.arguments.take().zip(count).and_then(|(all, count)| all.get(count..).map(Rc::from));
            }
            "set" if args.first().is_some_and(|first| first == "--") => scope.arguments = Some(args[1..].into()),
            "set" => scope.fallbacks.set_options(args.iter().map(String::as_str)),
            "unset" => self.set_all(&Options::parse(args, "").operands, "", scope)?,
            "read" => {
                let options = Options::parse(args, "-a= -d= -i= -n= -N= -p= -t= -u=");
                let line = match (&self.stdin, options.operands.len()) {
                    (Some(text), 1) => text.lines().next().unwrap_or("").into(),
                    (None, _) => TYPED.into(),
                    _ => unknown(),
                };
                self.set_all(if options.operands.is_empty() { &["REPLY"] } else { &options.operands }, &line, scope)?;
                if let ([_, .., last], true) = (&options.operands[..], self.stdin.iter().any(|it| it.contains(SECRET)))
                {
                    self.set_all(&[last], &SECRET.to_string(), scope)?;
                }
                self.set_all(options.value("-a").as_slice(), &unknown(), scope)?;
            }
            "mapfile" | "readarray" | "getopts" => {
                self.set_all(&Options::parse(args, "").operands, &unknown(), scope)?
            }
            "printf" => self.set_all(Options::leading(args, "-v=").0.value("-v").as_slice(), &unknown(), scope)?,
            _ => {}
        }
        Ok(())
    }

    fn set_all(&mut self, names: &[&str], value: &str, scope: &mut Scope) -> Result<()> {
        for name in names {
            self.summary.assignments = true;
            self.spend(value.len() + 256)?;
            scope.set(name, value, false);
        }
        Ok(())
    }
}
