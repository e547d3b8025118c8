//! A headless run of an agent, with which `doctor` sees whether the hook is called and obeyed.

use std::path::{Path, PathBuf};

use hookwell_executor::{Command, Environment, Shell};

use crate::setup::Folders;
use crate::{Agent, Health};

/// What a probe is given.
#[derive(Clone, Copy, Debug)]
pub struct Stage<'a> {
    /// An empty folder to start in.
    pub work: &'a Path,
    /// One for any files of the probe's own.
    pub scratch: &'a Path,
    /// A server on loopback. It takes the place of the provider, and of any proxy.
    pub url: &'a str,
    /// How the agent is wired.
    pub health: &'a Health,
}

/// How to start the agent. It reads its prompt from standard input.
pub struct Probe {
    /// The command.
    pub command: Command,
    /// Folders of the user's in which the run may leave something that is named after its thread or its folder.
    pub litters: Vec<PathBuf>,
}

impl Stage<'_> {
    /// Whatever else the agent would fetch ends at the same server.
    pub(crate) fn proxies(&self) -> impl Iterator<Item = (String, String)> {
        let values = ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"].map(|name| (name, self.url));
        let both_cases = |(name, value): (&str, &str)| [name.into(), name.to_lowercase()].map(|it| (it, value.into()));
        values.into_iter().chain([("NO_PROXY", "127.0.0.1")]).flat_map(both_cases)
    }

    pub(crate) fn command(&self, agent: Agent) -> Result<Command, String> {
        let program = agent.program().ok_or("it is not on your PATH")?;
        let command = Command::new(program).cwd(self.work).environment(Environment::inherit()).env("PWD", self.work);
        Ok(self.proxies().fold(command, |command, (name, value)| command.env(name, value)))
    }
}

#[doc(hidden)]
impl Agent {
    /// Whether a probe tells anything of a project's hooks. It never runs in the project, whose own hooks would run.
    pub fn probes_projects(self) -> bool {
        self == Self::Claude
    }

    /// A run that starts no MCP server and can reach no provider, or why there can be none.
    pub fn probe(self, folders: &Folders, stage: &Stage<'_>) -> Result<Probe, String> {
        self.dialect().probe(folders, stage)
    }

    /// A command that prints what the shell prints before each of this agent's hooks, and the files to look at.
    pub fn shell_start(self) -> (Command, &'static str) {
        let (shell, line, files) = match self {
            Self::Claude => (Shell::sh(), ":", "the file that `BASH_ENV` or `ENV` names"),
            Self::Codex => (crate::codex::shell(), ":", "~/.zshenv, config.fish, or the file that `BASH_ENV` names"),
            // Its hooks' input is a socket, which a top-level bash takes for a remote login.
            Self::Gemini if crate::files::variable("SHLVL").is_none() => {
                (Shell::new("bash", ["-c"]), "[ ! -f ~/.bashrc ] || . ~/.bashrc", "~/.bashrc")
            }
            Self::Gemini => (Shell::new("bash", ["-c"]), ":", "~/.bashrc, or the file that `BASH_ENV` names"),
        };
        (Command::shell(&shell, line).environment(Environment::inherit()).cwd("/"), files)
    }
}
