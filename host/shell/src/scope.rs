//! What a shell knows at one point of a script.

use std::rc::Rc;

use crate::fallback::Fallbacks;
use crate::word::{BREAK, NAME, UNKNOWN};
use crate::{Start, path};

/// Beyond this, the oldest variable becomes unknown, so that a lookup stays cheap.
const MAX_VARIABLES: usize = 128;
/// Beyond this, the scopes that branches leave behind are blurred into one.
const MAX_SCOPES: usize = 4;

#[derive(Clone, Debug, PartialEq)]
struct Variable {
    name: Rc<str>,
    value: Rc<str>,
    is_exported: bool,
}

/// Cheap to clone, as each subshell and branch takes a copy.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Scope {
    pub(crate) cwd: Rc<str>,
    pub(crate) fallbacks: Fallbacks,
    variables: Rc<Vec<Variable>>,
    /// `$1` and onwards, if known.
    pub(crate) arguments: Option<Rc<[String]>>,
    /// The stack of `pushd`.
    pub(crate) folders: Rc<Vec<Rc<str>>>,
    /// Scripts that run when this shell ends.
    pub(crate) traps: Rc<Vec<Rc<str>>>,
    /// Whether this branch has met `exit` or `return`.
    pub(crate) has_left: bool,
}

impl Scope {
    pub(crate) fn new(start: &Start) -> Self {
        let (fallbacks, variables, arguments, folders, traps) = Default::default();
        let mut scope =
            Self { cwd: start.cwd.into(), fallbacks, variables, arguments, folders, traps, has_left: false };
        for (name, value) in [("HOME", start.home), ("USER", start.home.map(path::name)), ("TMPDIR", start.temp)] {
            if let Some(value) = value {
                scope.set(name, value, true);
            }
        }
        start.variables.iter().for_each(|(name, value)| scope.set(name, value, true));
        scope
    }

    /// A parameter's value, which is one mark if nothing is known.
    pub(crate) fn get(&self, name: &str) -> String {
        if let Some(variable) = self.variables.iter().find(|variable| *variable.name == *name) {
            return (*variable.value).into();
        }
        match (name, name.parse::<usize>(), &self.arguments) {
            ("PWD", ..) => (*self.cwd).into(),
            ("SHELL" | "BASH", ..) => "/bin/sh".into(),
            ("$" | "!" | "?" | "#" | "RANDOM" | "BASHPID" | "PPID" | "UID" | "SECONDS", ..) => NAME.into(),
            ("@" | "*", _, Some(arguments)) => arguments.join(BREAK.encode_utf8(&mut [0; 4])),
            (_, Ok(number @ 1..), Some(arguments)) => arguments.get(number - 1).cloned().unwrap_or_default(),
            _ => UNKNOWN.into(),
        }
    }

    pub(crate) fn exported(&self, name: &str) -> Option<&str> {
        let found = self.variables.iter().find(|variable| variable.is_exported && *variable.name == *name);
        found.map(|variable| &*variable.value)
    }

    pub(crate) fn variables(&self) -> impl Iterator<Item = (&str, &str)> {
        self.variables.iter().map(|variable| (&*variable.name, &*variable.value))
    }

    pub(crate) fn set(&mut self, name: &str, value: &str, export: bool) {
        let variables = Rc::make_mut(&mut self.variables);
        if let Some(variable) = variables.iter_mut().find(|variable| *variable.name == *name) {
            variable.value = value.into();
            variable.is_exported |= export;
            return;
        }
        if variables.len() == MAX_VARIABLES {
            variables.remove(0);
        }
        variables.push(Variable { name: name.into(), value: value.into(), is_exported: export });
    }

    pub(crate) fn change_folder(&mut self, folder: &str) {
        let cwd = path::normalize(&path::join(&self.cwd, folder));
        let cwd = if cwd.len() > path::MAX_LENGTH { UNKNOWN.into() } else { cwd };
        self.fallbacks.follow(folder, &cwd);
        let old = std::mem::replace(&mut self.cwd, cwd.into());
        self.set("OLDPWD", &old, true);
    }

    /// The scope of a subshell.
    pub(crate) fn fork(&self) -> Self {
        Self { traps: if self.traps.is_empty() { self.traps.clone() } else { Rc::default() }, ..self.clone() }
    }

    /// The scope of a new shell process, which sees only exported variables.
    pub(crate) fn spawn(&self) -> Self {
        let exported = self.variables.iter().filter(|variable| variable.is_exported).cloned().collect();
        Self { variables: Rc::new(exported), arguments: None, ..self.fork() }
    }

    /// Keeps only what `other` agrees with.
    fn blur(&mut self, other: &Self) {
        self.fallbacks.merge(&other.fallbacks);
        if self.cwd != other.cwd {
            self.cwd = UNKNOWN.to_string().into();
        }
        if self.arguments != other.arguments {
            self.arguments = None;
        }
        if self.folders != other.folders {
            self.folders = Rc::default();
        }
        Rc::make_mut(&mut self.variables).retain(|variable| other.variables.contains(variable));
    }
}

/// The few different scopes that can reach the code after some branches.
pub(crate) fn join(scopes: Vec<Scope>) -> Vec<Scope> {
    if scopes.len() < 2 {
        return scopes;
    }
    let all_left = scopes.iter().all(|scope| scope.has_left);
    let mut joined: Vec<Scope> = Vec::new();
    for scope in scopes.into_iter().filter(|scope| all_left || !scope.has_left) {
        if let Some(same) = joined.iter_mut().find(|other| **other == scope) {
            same.fallbacks.merge(&scope.fallbacks);
            continue;
        }
        // Blurring only those in the same folder, where there are any, keeps the folder known.
        match joined.iter().position(|other| other.cwd == scope.cwd).unwrap_or(0) {
            nearest if joined.len() == MAX_SCOPES => joined[nearest].blur(&scope),
            _ => joined.push(scope),
        }
    }
    joined
}

/// The script looks at the last status: removes and gives the folders in which that is a failure.
pub(crate) fn take_failed(scopes: &mut [Scope]) -> Vec<Rc<str>> {
    scopes.iter_mut().flat_map(|scope| scope.fallbacks.take_failed()).collect()
}
