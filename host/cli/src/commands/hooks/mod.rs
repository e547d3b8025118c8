//! `hookwell hooks`: the native hooks in an agent's settings.

mod check;
mod import;

use anyhow::Result;
use hookwell_agents::Agent;
use hookwell_runtime::Dirs;

use super::imported::restore;
use crate::ui::{agent_parser, examples};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// List the hooks in a settings or plugin file, and their likely mistakes. Nothing is run
    Check(check::Args),
    /// Move an agent's command hooks under Hookwell
    #[command(after_help = examples("  hookwell hooks import AGENT\n  hookwell hooks import AGENT --project --yes"))]
    Import {
        #[command(flatten)]
        whose: Whose,
        /// Confine them to reading the workspace, or to changing it too [default: they keep your rights]
        #[arg(long, value_parser = ["read", "write"], value_name = "HOW")]
        confine: Option<String>,
        /// Move them without a question
        #[arg(long, short)]
        yes: bool,
    },
    /// Put imported hooks back into the agent's settings
    #[command(after_help = examples("  hookwell hooks restore AGENT"))]
    Restore(Whose),
}

#[derive(Clone, Copy, clap::Args)]
pub(crate) struct Whose {
    /// The agent
    #[arg(value_parser = agent_parser(|spec| spec.has_native_hooks))]
    pub agent: Agent,
    /// Take this project's shared hooks and its .hookwell.toml, and not your own
    #[arg(long)]
    pub project: bool,
}

impl Whose {
    /// A folder of the project, if it is a project's.
    fn folder(self) -> std::io::Result<Option<std::path::PathBuf>> {
        self.project.then(std::env::current_dir).transpose()
    }
}

pub(super) async fn run(dirs: &Dirs, command: Command) -> Result<()> {
    match command {
        Command::Check(args) => check::run(args),
        Command::Import { whose, confine, yes } => import::run(dirs, whose, confine.as_deref(), yes).await,
        Command::Restore(whose) => {
            let _lock = dirs.lock()?;
            if restore(dirs, &hookwell_runtime::agent_folders()?, whose.agent, whose.folder()?.as_deref())? == 0 {
                say!("There is no imported hook of {}'s to put back.", whose.agent)?;
            }
            Ok(())
        }
    }
}
