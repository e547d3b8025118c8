//! `hookwell config edit`. The editor gets a copy, so no hook ever reads a half-written or wrong file.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use hookwell_host::files::{self, Care};
use hookwell_runtime::{ConfiguredHost, Dirs, HostOptions, Project};

use super::super::{journal, refuse_agents, trust};
use crate::ui::consent::prompt;

pub(super) async fn run(dirs: &Dirs, in_project: bool) -> Result<()> {
    refuse_agents("config edit")?;
    let project = in_project.then(|| Project::here(dirs)).transpose()?;
    let path = project.as_ref().map_or(dirs.config_file(), Project::path);
    let old = files::read_text(&path)?;
    let start = old.as_deref().unwrap_or(if in_project { include_str!("../init.toml") } else { "version = 1\n" });
    let folder = tempfile::Builder::new().prefix("hookwell-").tempdir()?;
    let draft = folder.path().join(path.file_name().unwrap_or_default());
    files::write(&draft, start.as_bytes(), Care::Private)?;
    let saved = async {
        let text = until_right(dirs, project.as_ref(), &draft).await?;
        if text == start {
            return Ok(false);
        }
        let _lock = dirs.lock()?;
        ensure!(files::read_text(&path)? == old, "something else has changed it meanwhile");
        Ok(files::write(&path, text.as_bytes(), if in_project { Care::Shared } else { Care::Private })
            .map(|()| true)?)
    };
    let kept = |error: anyhow::Error| {
        let _ = folder.keep();
        anyhow::anyhow!("{error:#}\n{} is not changed, and your text is in {}", path.display(), draft.display())
    };
    if !saved.await.map_err(kept)? {
        return Ok(say!("{} is not changed.", path.display())?);
    }
    journal::of_subject(dirs, "config edit", path.display());
    say!("Saved {}.", path.display())?;
    if in_project { trust::run(dirs, trust::Args::default()).await } else { Ok(()) }
}

async fn until_right(dirs: &Dirs, project: Option<&Project>, draft: &Path) -> Result<String> {
    let named = ["VISUAL", "EDITOR"].into_iter().filter_map(|name| std::env::var(name).ok());
    let editor = named.into_iter().find(|it| !it.trim().is_empty()).unwrap_or("vi".into());
    loop {
        // The variable may hold options, as in `code --wait`.
        let ended = std::process::Command::new("/bin/sh")
            .arg("-c")
            .arg(format!("{editor} \"$1\""))
            .arg("sh")
            .arg(draft)
            .status();
        ensure!(
            ended.context("cannot start a shell")?.success(),
            "the editor `{editor}` failed; set EDITOR to another"
        );
        let checked = async {
            let text = files::read_text(draft)?.context("the editor removed the file")?;
            match project {
                Some(project) => drop(trust::check(dirs, project, &text).await?),
                None => check_own(dirs, &text).await?,
            }
            anyhow::Ok(text)
        };
        let fault = match checked.await {
            Ok(text) => return Ok(text),
            Err(fault) => fault,
        };
        if !matches!(prompt(&format!("{fault:#}\nEdit it again?"), "Y/n")?.as_deref(), Some("" | "y" | "yes")) {
            return Err(fault);
        }
    }
}

async fn check_own(dirs: &Dirs, text: &str) -> Result<()> {
    let configured = ConfiguredHost::load(dirs, HostOptions { config: Some(text), ..HostOptions::dry_run(None) })?;
    Ok(configured.warm_up().await.into_iter().next().map_or(Ok(()), Err)?)
}
