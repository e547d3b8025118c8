//! Makes a scenario's workspace a real git repository, for the `facts` import.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};
use hookwell_executor::Command;
use hookwell_runtime::Origin;
use serde::Deserialize;
use toml::Spanned;

pub(crate) type Files = BTreeMap<Spanned<String>, String>;

/// The table `[git]`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Git {
    branch: Option<String>,
    branches: Vec<String>,
    pub committed: Files,
    pub staged: Files,
    pub this_turn: Files,
}

pub(crate) fn write(files: &Files, workspace: &Path, source: &Origin) -> Result<()> {
    for (path, text) in files {
        let file = workspace.join(path.get_ref());
        let written = file.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| std::fs::write(file, text));
        written.map_err(|error| source.fault(path.span(), format!("cannot write {path}: {error}")))?;
    }
    Ok(())
}

impl Git {
    /// Commits and stages the files. The author's own git settings play no part.
    pub(crate) async fn make(git: &Spanned<Self>, workspace: &Path, source: &Origin) -> Result<()> {
        let run = async |arguments: &[&str]| {
            let command = Command::new("git").args(["-c", "user.name=test", "-c", "user.email=test@example.com"]);
            let command = command.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
            let done = command.args(arguments).cwd(workspace).absolute_path().run().await;
            let cause = done.error.as_ref().map_or_else(|| done.stderr.text().trim().into(), ToString::to_string);
            ensure!(
                done.exit_code == Some(0),
                source.fault(git.span(), format!("`git {}` failed: {cause}", arguments[0]))
            );
            Ok(())
        };
        let Self { branch, branches, committed, staged, .. } = git.get_ref();
        run(&["init", "--template=", "--initial-branch", branch.as_deref().unwrap_or("main")]).await?;
        write(committed, workspace, source)?;
        run(&["add", "--all", "--force"]).await?;
        run(&["commit", "--allow-empty", "--message=Start"]).await?;
        for name in branches {
            run(&["branch", "--", name]).await?;
        }
        write(staged, workspace, source)?;
        run(&["add", "--all", "--force"]).await
    }
}
