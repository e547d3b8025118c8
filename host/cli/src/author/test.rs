//! `hookwell test`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use hookwell_host::Component;
use hookwell_host::text::plain;

use super::build::{When, build};
use super::project::{self, Folder, Project, shown};
use super::scenario;
use crate::commands::output::{count, say};
use crate::dirs::Dirs;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookwell test
  hookwell test tests/guard.toml")]
pub(crate) struct Args {
    #[command(flatten)]
    selection: Selection,
    /// Test the component in dist/ as it is, after `hookwell pack`
    #[arg(long)]
    no_build: bool,
}

/// Which scenarios, of which project.
#[derive(clap::Args)]
pub(crate) struct Selection {
    /// Scenario files [default: tests/*.toml]
    #[arg(value_name = "SCENARIO")]
    pub(super) scenarios: Vec<PathBuf>,
    #[command(flatten)]
    pub(super) folder: Folder,
}

/// Tells whether all scenarios passed.
pub(super) async fn run(dirs: &Dirs, args: Args) -> Result<bool> {
    let project = args.selection.folder.open()?;
    let component = if args.no_build {
        Component::from_file(project.component_file()).context("run `hookwell build` or `hookwell pack` first")?
    } else {
        build(dirs, &project, When::IfChanged).await?
    };
    test(dirs, &project, &component, &args.selection.scenarios).await
}

pub(super) async fn test(dirs: &Dirs, project: &Project, component: &Component, named: &[PathBuf]) -> Result<bool> {
    let mut paths = named.to_vec();
    if named.is_empty() {
        paths.extend(
            project.files()?.iter().filter(|path| project::is_scenario(path)).map(|path| project.root.join(path)),
        );
        ensure!(!paths.is_empty(), "there is no scenario in {}", shown(&project.root.join("tests/*.toml")));
    }
    let (mut reached, mut failed) = (BTreeSet::new(), 0);
    for path in &paths {
        let name = shown(path);
        match scenario::run(dirs, component, path, &mut reached).await {
            Ok(steps) => tell(&format!("ok    {name} ({})", count(steps, "step"))),
            Err(error) => {
                failed += 1;
                tell(&format!("FAIL  {name}\n{error:#}").replace('\n', "\n      "));
            }
        }
    }
    tell(&format!("\n{} passed, {failed} failed", count(paths.len() - failed, "scenario")));
    if named.is_empty() && failed == 0 {
        for contributor in component.contributors().difference(&reached) {
            eprintln!("warning: no scenario reaches `{contributor}`, so a fault in it would show first in an agent");
        }
    }
    Ok(failed == 0)
}

/// A closed pipe ends other commands with success, but here the exit code is the result.
fn tell(text: &str) {
    let _ = say!("{}", plain(text));
}
