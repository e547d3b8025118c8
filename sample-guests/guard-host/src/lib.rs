//! What a guard asks the host about paths and agents. Its native tests answer in the host's place.

mod links;
mod rule;

use hookwell_guest::facts::{self, Status};
use hookwell_guest::{call, secrets, settings};
use hookwell_shell::word::{self, DEEP, NAME};
pub use links::Links;
pub use rule::{Action, Rule};

/// The host's knowledge of paths and agents. See the SDK's functions of the same names.
pub trait Host {
    /// `None` if it fails.
    fn resolve_path(&self, path: &str) -> Option<String>;
    /// Every folder that counts as the workspace.
    fn workspace_folders(&self) -> Vec<String>;
    /// Whether it is on the host's list of credentials.
    fn is_credential(&self, path: &str) -> bool;
    /// What it knows of one agent, or of all.
    fn agent_fact(&self, agent: Option<&str>, key: &str) -> String;
    /// Whether a setting names it.
    fn lists_path(&self, setting: &str, path: &str) -> bool;
    /// `None` if there is too much to look through.
    fn lists_any(&self, setting: &str, glob: &str) -> Option<bool>;
    /// `None` if the facts cannot be had, as for the next two.
    fn status(&self, path: &str) -> Option<Status>;
    /// The unsaved work at or below a path.
    fn unsaved_below(&self, path: &str) -> Option<Vec<Status>>;
    /// Whether the repository around a folder has such a branch.
    fn is_branch(&self, name: &str, folder: &str) -> Option<bool>;
    /// The names in a folder. It is empty if there is no such folder, and `None` if the host does not tell.
    fn names_in(&self, folder: &str) -> Option<Vec<String>>;
    /// Which keys of a file hold a secret.
    fn secrets_in(&self, path: &str) -> Secrets;
    /// The variables of the agent's environment that hold one.
    fn secret_variables(&self) -> Vec<String>;
    /// Names the rule behind the answer. A test's host need not listen.
    fn cite(&self, _rule: &str) {}
}

/// What the host says of a file's secrets.
#[derive(Clone, Debug, PartialEq)]
pub enum Secrets {
    /// The keys that hold one, if any.
    Keys(Vec<String>),
    /// There is no such file.
    NoFile,
    /// The host cannot tell, or may not.
    Unknown,
}

/// The host that runs this extension.
pub struct Real;

impl Host for Real {
    fn resolve_path(&self, path: &str) -> Option<String> {
        call::resolve_path(path).ok()
    }

    fn workspace_folders(&self) -> Vec<String> {
        call::workspace_folders()
    }

    fn is_credential(&self, path: &str) -> bool {
        call::is_credential(path)
    }

    fn agent_fact(&self, agent: Option<&str>, key: &str) -> String {
        call::agent_fact(agent, key)
    }

    // It fails only for a path that is too long for any system to open.
    fn lists_path(&self, setting: &str, path: &str) -> bool {
        settings::lists_path(setting, path).unwrap_or(false)
    }

    fn lists_any(&self, setting: &str, glob: &str) -> Option<bool> {
        settings::lists_any(setting, glob).ok()
    }

    fn status(&self, path: &str) -> Option<Status> {
        facts::status(path).ok()
    }

    fn unsaved_below(&self, path: &str) -> Option<Vec<Status>> {
        facts::unsaved_below(path).ok()
    }

    fn is_branch(&self, name: &str, folder: &str) -> Option<bool> {
        facts::is_branch(name, Some(folder)).ok()
    }

    fn names_in(&self, folder: &str) -> Option<Vec<String>> {
        facts::names_in(folder).map_or_else(|error| (error.code() == "not-found").then(Vec::new), Some)
    }

    fn secrets_in(&self, path: &str) -> Secrets {
        match secrets::in_file(path) {
            Ok(keys) => Secrets::Keys(keys),
            Err(error) if error.code() == "not-found" => Secrets::NoFile,
            Err(_) => Secrets::Unknown,
        }
    }

    fn secret_variables(&self) -> Vec<String> {
        secrets::in_environment().unwrap_or_default()
    }

    fn cite(&self, rule: &str) {
        call::cite(rule);
    }
}

/// A word as a glob for [`Host::lists_any`]. What is not known until the command runs matches no name.
pub fn glob(word: &str) -> String {
    let mut glob = String::with_capacity(word.len());
    for c in word.chars() {
        match c {
            '*' | '?' | '\\' => glob.extend(['\\', c]),
            DEEP => glob.push_str("**"),
            word::STAR => glob.push('*'),
            word::ONE | word::CLASS => glob.push('?'),
            _ => glob.push(if word::is_mark(c) { NAME } else { c }),
        }
    }
    glob
}
