//! Waits for an author to save a file.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::mpsc;

use crate::project::is_authored;

/// An editor saves in several steps, and a formatter may follow it.
const QUIET: Duration = Duration::from_millis(150);

/// Watches a project's sources.
pub struct Watch {
    changes: mpsc::Receiver<()>,
    _watcher: RecommendedWatcher,
}

impl Watch {
    /// Starts to watch the project at `root`.
    pub fn new(root: &Path) -> Result<Self> {
        // One waiting change stands for any number.
        let ((sender, changes), watched) = (mpsc::channel(1), root.to_owned());
        let heard = move |event: notify::Result<Event>| {
            if event.is_ok_and(|event| is_change(&watched, &event)) {
                let _ = sender.try_send(());
            }
        };
        let watcher =
            notify::recommended_watcher(heard).and_then(|mut it| it.watch(root, RecursiveMode::Recursive).map(|()| it));
        Ok(Self { changes, _watcher: watcher.with_context(|| format!("cannot watch {}", root.display()))? })
    }

    /// Waits until a source has changed since the last time.
    pub async fn changed(&mut self) -> Result<()> {
        self.changes.recv().await.context("cannot watch any longer")?;
        while let Ok(Some(())) = tokio::time::timeout(QUIET, self.changes.recv()).await {}
        Ok(())
    }
}

/// A build reads the sources and writes its own files, neither of which may start the next.
fn is_change(root: &Path, event: &Event) -> bool {
    let is_source = |path: &Path| is_authored(path) && path.file_name().is_some_and(|name| name != "Cargo.lock");
    let mut paths = event.paths.iter().filter_map(|path| path.strip_prefix(root).ok());
    event.need_rescan() || !event.kind.is_access() && paths.any(is_source)
}
