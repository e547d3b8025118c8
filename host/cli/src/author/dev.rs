//! `hookwell dev`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use hookwell_host::text::plain;
use notify::{Event, RecursiveMode, Watcher};
use tokio::sync::mpsc;

use super::build::{When, build};
use super::project::{Project, is_authored};
use super::test::{Selection, test};
use crate::commands::output::{is_read, say};
use crate::dirs::Dirs;

/// An editor saves in several steps, and a formatter may follow it.
const QUIET: Duration = Duration::from_millis(150);

#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookwell dev
  hookwell dev tests/guard.toml")]
pub(crate) struct Args {
    #[command(flatten)]
    selection: Selection,
}

/// Runs until it is interrupted.
pub(super) async fn run(dirs: &Dirs, Args { selection }: Args) -> Result<()> {
    let root = selection.folder.root()?;
    // One waiting change stands for any number.
    let (sender, mut changes) = mpsc::channel(1);
    let watched = root.clone();
    let heard = move |event: notify::Result<Event>| {
        if event.is_ok_and(|event| is_change(&watched, &event)) {
            let _ = sender.try_send(());
        }
    };
    let cannot = || format!("cannot watch {}", root.display());
    let mut watcher = notify::recommended_watcher(heard).with_context(cannot)?;
    watcher.watch(&root, RecursiveMode::Recursive).with_context(cannot)?;
    loop {
        if let Err(error) = round(dirs, &root, &selection.scenarios).await {
            eprintln!("error: {}", plain(&format!("{error:#}")));
        }
        say!("Watching for changes. Press Ctrl-C to stop.\n")?;
        if !is_read() {
            return Ok(());
        }
        changes.recv().await.with_context(cannot)?;
        while let Ok(Some(())) = tokio::time::timeout(QUIET, changes.recv()).await {}
    }
}

async fn round(dirs: &Dirs, root: &Path, scenarios: &[PathBuf]) -> Result<bool> {
    let project = Project::open(root.into())?;
    test(dirs, &project, &build(dirs, &project, When::IfChanged).await?, scenarios).await
}

/// A build reads the sources and writes its own files, neither of which may start the next.
fn is_change(root: &Path, event: &Event) -> bool {
    let is_source = |path: &Path| is_authored(path) && path.file_name().is_some_and(|name| name != "Cargo.lock");
    let mut paths = event.paths.iter().filter_map(|path| path.strip_prefix(root).ok());
    event.need_rescan() || !event.kind.is_access() && paths.any(is_source)
}
