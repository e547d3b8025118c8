//! The step that saves files before a call can change them.

use std::path::PathBuf;

use super::Gates;
use crate::native::async_trait;
use crate::{Site, ToolCall, ToolKind, ToolRequest};

/// Saves the user's files, so that what the agent does to them can be undone.
#[async_trait]
pub trait Snapshots: Send + Sync + 'static {
    /// The guards have let a call pass, and its tool is not one that only reads.
    async fn before_call(&self, site: &Site, call: &ToolCall) -> Saved;

    /// A call has finished.
    fn after_call(&self, site: &Site);

    /// The user has submitted a prompt.
    async fn turn_start(&self, site: &Site);

    /// A turn has stopped or was aborted. Some agents tell of that only with the next prompt.
    async fn turn_end(&self, site: &Site, is_aborted: bool);

    /// The files that these turns of the site's thread have changed, if that is known.
    async fn changed(&self, _site: &Site, _turns: &[String]) -> Option<Vec<PathBuf>> {
        None
    }
}

/// What the user should know of a snapshot.
#[derive(Clone, Debug, Default)]
pub struct Saved {
    /// Why the user must decide about the call: it would destroy what could not be saved.
    pub question: Option<String>,
    /// What the call destroys, and the way back.
    pub notice: Option<String>,
    /// What could not be saved, though the call is not known to destroy it.
    pub warning: Option<String>,
}

impl Gates {
    /// Where these gates are, with the workspace's folders.
    pub fn site(&self) -> Site {
        Site { host: self.host.clone(), place: self.place.clone(), end: self.end }
    }

    pub(crate) fn snapshots(&self) -> Option<&dyn Snapshots> {
        self.host.snapshots.as_deref().filter(|_| self.with_hooks)
    }

    pub(crate) async fn save_before(&self, request: &ToolRequest) -> Saved {
        let kind = self.kind(request);
        let only_reads = matches!(kind, ToolKind::Read | ToolKind::Search | ToolKind::Fetch);
        let Some(snapshots) = self.snapshots().filter(|_| !only_reads) else { return Saved::default() };
        // A tool that seems to only read may do more.
        let guess = (kind == ToolKind::Other).then(|| self.guess(request)).flatten();
        let call = guess.filter(|it| it.kind != ToolKind::Read).unwrap_or_else(|| self.describe_anyhow(request));
        snapshots.before_call(&self.site(), &call).await
    }
}
