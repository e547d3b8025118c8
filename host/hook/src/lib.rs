//! `hookwell hook`: one event in, one answer out. Both of Hookwell's programs are built on this.
//!
//! It serves the `hookwell` command, and may change in any release.

mod answer;
mod input;

use std::path::PathBuf;

pub use answer::{Args, answer};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use hookwell_agents::{Agent, Spec};
use hookwell_runtime::{Dirs, Error};

#[expect(missing_docs, reason = "clap would show a comment as the command's own")]
#[derive(clap::Args)]
pub struct Folders {
    /// Keep all of Hookwell's files in this folder [default: $HOOKWELL_HOME, or the platform's folders]
    #[arg(long, global = true, value_name = "DIR")]
    home: Option<PathBuf>,
    /// The platform's folders, as `setup` pins them
    #[arg(long, hide = true, num_args = 3, value_names = ["CONFIG", "DATA", "CACHE"], conflicts_with = "home")]
    dirs: Option<Vec<PathBuf>>,
}

impl Folders {
    /// Where Hookwell's files are, by these options.
    pub fn find(self) -> Result<Dirs, Error> {
        Dirs::find(self.home, self.dirs)
    }
}

/// This process's command line, if it is a right one for `hook`. Setting up clap for all commands takes a millisecond.
pub fn parse() -> Option<(Folders, Args)> {
    #[derive(clap::Parser)]
    struct Line {
        #[command(flatten)]
        folders: Folders,
        #[command(subcommand)]
        command: Command,
    }

    #[derive(clap::Subcommand)]
    enum Command {
        Hook(Args),
    }

    let Line { folders, command: Command::Hook(args) } = clap::Parser::try_parse().ok()?;
    Some((folders, args))
}

/// Reads the name of an agent of which this is true.
pub fn agent_parser(is_true: fn(&Spec) -> bool) -> impl TypedValueParser<Value = Agent> {
    PossibleValuesParser::new(Agent::those(is_true).into_iter().map(Agent::name)).try_map(|name| name.parse::<Agent>())
}

/// Prints spans and events to standard error, at the level that `HOOKWELL_TRACE` names.
pub fn trace_if_asked() {
    if let Some(level) = std::env::var("HOOKWELL_TRACE").ok().and_then(|level| level.parse::<tracing::Level>().ok()) {
        let closes = tracing_subscriber::fmt::format::FmtSpan::CLOSE;
        tracing_subscriber::fmt().with_max_level(level).with_span_events(closes).with_writer(std::io::stderr).init();
    }
}
