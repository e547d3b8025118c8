//! `commands`: one extension runs.

use super::Gates;
use super::dispatch::Gate;
use crate::call::Manner;
use crate::native::{Call, async_trait};
use crate::{Contributor, Failure, Reply, RunError, text};

/// Offers commands to the user or the embedder.
#[async_trait]
pub trait Commands: Send + Sync {
    /// Lists them.
    async fn commands(&self, call: &Call) -> Result<Vec<Command>, Failure>;

    /// Runs one.
    async fn run_command(&self, call: &Call, name: &str, arguments: &[String]) -> Result<Reply, Failure>;
}

/// A command, as the user is told of it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Command {
    /// What the user types.
    pub name: String,
    /// Its arguments, as a help text shows them.
    pub usage: String,
    /// One line.
    pub description: String,
}

impl Command {
    /// A command, with its text made fit for a terminal.
    pub fn new(name: impl AsRef<str>, usage: impl AsRef<str>, description: impl AsRef<str>) -> Self {
        let [name, usage, description] = [name.as_ref(), usage.as_ref(), description.as_ref()].map(text::reason);
        Self { name, usage, description }
    }
}

impl Gates {
    /// One extension's commands.
    pub async fn commands(&self, extension: &str) -> Result<Vec<Command>, RunError> {
        let extension = self.offering(Contributor::Commands, extension).ok_or_else(|| RunError::unknown(extension))?;
        let gate = Gate::new(Contributor::Commands, "describe").manner(Manner { long: false, read_only: true });
        let describe = |call: Call| async move { call.commands().commands(&call).await };
        self.call(extension, gate, |_| ("ok", None), describe).await.map_err(|it| RunError::failed(extension, it))
    }

    /// Runs one extension's command. Never offer this to the model.
    pub async fn run_command(&self, extension: &str, name: &str, arguments: &[String]) -> Result<Reply, RunError> {
        if !self.commands(extension).await?.iter().any(|command| command.name == name) {
            return Err(RunError::unknown(&format!("{extension} {name}")));
        }
        let extension = self.offering(Contributor::Commands, extension).ok_or_else(|| RunError::unknown(extension))?;
        let gate = Gate::new(Contributor::Commands, "run").manner(Manner { long: true, read_only: false });
        let run = |call: Call| async move { call.commands().run_command(&call, name, arguments).await };
        let reply = self.call(extension, gate, |_| ("ok", None), run).await;
        let reply = reply.map_err(|failure| RunError::failed(extension, failure))?;
        Ok(Reply::new(text::plain(&reply.text), reply.success))
    }
}
