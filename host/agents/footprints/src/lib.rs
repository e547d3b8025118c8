//! What each agent puts on a machine. The data lies beside each adapter, and is compiled here so that the crates
//! below the adapters can protect it too.
//!
//! It is a part of Hookwell, and may change in any release.

/// One agent's programs, files and variables.
#[derive(Debug)]
pub struct Footprint {
    /// Its word on the command line, and to guests.
    pub name: &'static str,
    /// Its own program, then its other programs and packages, separated by spaces.
    pub programs: &'static str,
    /// Its folder in the home folder.
    pub folder: &'static str,
    /// The variable that moves that folder.
    pub folder_variable: Option<&'static str>,
    /// What that variable stands for in the home folder: the folder itself, or one above it.
    pub variable_stands_for: &'static str,
    /// How its variables start. Those that hold a secret are withheld from child processes.
    pub variable_prefixes: &'static [&'static str],
    /// The files that hold its login, from the home folder.
    pub logins: &'static [&'static str],
    /// The files and folders of its settings, in lower case. No wildcard grants them, at any depth of a workspace.
    pub settings: &'static [&'static str],
    /// What only guests need, under the keys of `agent-fact` in the contract.
    pub facts: &'static [(&'static str, &'static str)],
}

macro_rules! agents {
    ($($variant:ident => $module:ident,)*) => {
        /// Every agent's footprint.
        pub static ALL: &[Footprint] = &[$(include!(concat!(stringify!($module), "/footprint.rs"))),*];
    };
}
include!("adapters/list.rs");

impl Footprint {
    /// The variable that moves its folder, and what that stands for in the home folder.
    pub fn moved(&self) -> Option<(&'static str, &'static str)> {
        Some((self.folder_variable?, self.variable_stands_for))
    }

    fn fact(&self, key: &str) -> Option<String> {
        match key {
            "name" => Some(self.name.into()),
            "programs" => Some(self.programs.into()),
            "folder-variable" => self.moved().map(|(name, usual)| format!("{name}=~/{usual}")),
            _ => self.facts.iter().find(|fact| fact.0 == key).map(|fact| fact.1.into()),
        }
    }
}

/// The footprint with this name. It panics if there is none, which in a constant fails the build.
pub const fn of(name: &str) -> &'static Footprint {
    let mut index = 0;
    while !ALL[index].name.eq_ignore_ascii_case(name) {
        index += 1;
    }
    &ALL[index]
}

/// The answer to `agent-fact` in the contract.
pub fn fact(agent: Option<&str>, key: &str) -> String {
    let asked = ALL.iter().filter(|it| agent.is_none_or(|name| name == it.name));
    asked.filter_map(|it| it.fact(key)).collect::<Vec<_>>().join(" ")
}
