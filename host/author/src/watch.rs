//! Waits for an author to save a file.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::mpsc;

use crate::project::is_authored;

/// An editor saves in several steps, and a formatter may follow it.
const QUIET: Duration = Duration::from_millis(150);

/// Watches an extension's sources.
pub struct Watch {
    changes: mpsc::Receiver<()>,
    _watcher: RecommendedWatcher,
}

impl Watch {
    /// Starts to watch the project at `root`. A build reads the sources and writes its own files, neither of which may
    /// start the next.
    pub fn project(root: &Path) -> Result<Self> {
        let watched = root.to_owned();
        let is_source = |path: &Path| is_authored(path) && path.file_name().is_some_and(|name| name != "Cargo.lock");
        Self::new(&[root], RecursiveMode::Recursive, move |path| path.strip_prefix(&watched).is_ok_and(is_source))
    }

    /// Starts to watch these files, which need not exist yet. An editor may replace one, so their folders are watched.
    pub fn files(files: &[PathBuf]) -> Result<Self> {
        let real = |file: &PathBuf| {
            let folder = Path::new(".").join(file).with_file_name(".").canonicalize();
            let missing = folder.map(|folder| folder.join(file.file_name().unwrap_or_default()));
            file.canonicalize().or(missing).with_context(|| format!("cannot watch {}", file.display()))
        };
        let files = files.iter().map(real).collect::<Result<Vec<_>>>()?;
        let (watched, folders) = (files.clone(), Vec::from_iter(files.iter().filter_map(|file| file.parent())));
        Self::new(&folders, RecursiveMode::NonRecursive, move |path| watched.iter().any(|file| file == path))
    }

    fn new(folders: &[&Path], depth: RecursiveMode, counts: impl Fn(&Path) -> bool + Send + 'static) -> Result<Self> {
        // One waiting change stands for any number.
        let (sender, changes) = mpsc::channel(1);
        let is_change =
            move |it: Event| it.need_rescan() || !it.kind.is_access() && it.paths.iter().any(|it| counts(it));
        let heard = move |event: notify::Result<Event>| {
            if event.is_ok_and(&is_change) {
                let _ = sender.try_send(());
            }
        };
        let mut watcher = notify::recommended_watcher(heard).context("cannot watch files")?;
        for folder in folders {
            watcher.watch(folder, depth).with_context(|| format!("cannot watch {}", folder.display()))?;
        }
        Ok(Self { changes, _watcher: watcher })
    }

    /// Waits until a source has changed since the last time.
    pub async fn changed(&mut self) -> Result<()> {
        self.changes.recv().await.context("cannot watch any longer")?;
        while let Ok(Some(())) = tokio::time::timeout(QUIET, self.changes.recv()).await {}
        Ok(())
    }
}
