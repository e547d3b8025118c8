//! `hookwell new`, `build`, `test`, `dev` and `pack`.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use hookwell_author::{self as author, Project, Watch, When, build, scenario, shown};
use hookwell_host::Component;
use hookwell_host::text::count;
use hookwell_runtime::Dirs;

use crate::ui::is_read;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Start an extension: a small guard, its manifest and a test
    #[command(after_help = "Examples:\n  hookwell new no-publish --lang python\n  cd no-publish && hookwell test")]
    New {
        /// The extension's name, and its new folder's: up to 32 of a-z, 0-9 and -
        name: String,
        /// Its language
        #[arg(long, value_parser = author::languages().collect::<Vec<_>>())]
        lang: String,
    },
    /// Build the extension in this folder, into dist/NAME.wasm
    #[command(after_help = "Examples:\n  hookwell build\n  hookwell add dist/NAME.wasm")]
    Build(Folder),
    /// Build the extension, and run its scenarios in the sandbox
    #[command(after_help = "Examples:\n  hookwell test\n  hookwell test tests/guard.toml")]
    Test {
        #[command(flatten)]
        selection: Selection,
        /// Test the component in dist/ as it is, after `hookwell pack`
        #[arg(long)]
        no_build: bool,
    },
    /// Build and test the extension whenever a file is saved
    #[command(after_help = "Examples:\n  hookwell dev\n  hookwell dev tests/guard.toml")]
    Dev(Selection),
    /// Make a component from another toolchain an extension, with this folder's manifest
    #[command(after_help = "Examples:\n  hookwell pack build/guard.wasm\n  hookwell test --no-build")]
    Pack {
        /// A WebAssembly component that exports any of the contract's contributors
        component: PathBuf,
        #[command(flatten)]
        folder: Folder,
    },
}

#[derive(clap::Args)]
pub(crate) struct Folder {
    /// The extension's folder [default: this one, or the nearest above it with a hookwell.toml]
    #[arg(short = 'C', long = "dir", value_name = "DIR")]
    folder: Option<PathBuf>,
}

#[derive(clap::Args)]
pub(crate) struct Selection {
    /// Scenario files [default: tests/*.toml]
    #[arg(value_name = "SCENARIO")]
    scenarios: Vec<PathBuf>,
    #[command(flatten)]
    folder: Folder,
}

pub(super) async fn run(dirs: &Dirs, command: Command) -> Result<ExitCode> {
    let root = |folder: &Folder| Project::find_root(folder.folder.as_deref());
    let (project, component) = match command {
        Command::New { name, lang } => {
            say!("Made {name}, a guard in {name}/{}. Next:\n", author::create(&name, &lang)?)?;
            say!("  cd {name}\n  hookwell test\n  hookwell add dist/{name}.wasm")?;
            return Ok(ExitCode::SUCCESS);
        }
        Command::Test { selection, no_build } => {
            return test(dirs, root(&selection.folder)?, &selection.scenarios, no_build).await;
        }
        Command::Dev(Selection { scenarios, folder }) => {
            let root = root(&folder)?;
            let mut watch = Watch::new(&root)?;
            loop {
                let tested = test(dirs, root.clone(), &scenarios, false).await;
                tested.err().inspect(|error| eprintln!("error: {error:#}"));
                say!("Watching for changes. Press Ctrl-C to stop.\n")?;
                if !is_read() {
                    return Ok(ExitCode::SUCCESS);
                }
                watch.changed().await?;
            }
        }
        Command::Build(folder) => {
            let project = Project::open(root(&folder)?)?;
            (project.component_file(), build(dirs, &project, When::Always).await?)
        }
        Command::Pack { component, folder } => {
            let (project, cannot) = (Project::open(root(&folder)?)?, format!("cannot pack {}", component.display()));
            (project.component_file(), author::pack(dirs, &project, &component).await.context(cannot)?)
        }
    };
    let contributors: Vec<_> = component.contributors().iter().map(|contributor| contributor.as_str()).collect();
    let size = indicatif::HumanBytes(project.metadata()?.len());
    say!("Built {} ({size}): {}", shown(&project), contributors.join(", "))?;
    Ok(ExitCode::SUCCESS)
}

/// A closed pipe changes nothing, as the exit code is the result.
async fn test(dirs: &Dirs, root: PathBuf, named: &[PathBuf], no_build: bool) -> Result<ExitCode> {
    let project = Project::open(root)?;
    let built =
        || Component::from_file(project.component_file()).context("run `hookwell build` or `hookwell pack` first");
    let component = if no_build { built()? } else { build(dirs, &project, When::IfChanged).await? };
    let (paths, mut reached, mut failed) =
        (if named.is_empty() { project.scenarios()? } else { named.into() }, BTreeSet::new(), 0);
    for path in &paths {
        match scenario::run(dirs, &component, path, &mut reached).await {
            Ok(steps) => say!("ok    {} ({})", shown(path), count(steps, "step"))?,
            Err(error) => {
                failed += 1;
                say!("{}", format!("FAIL  {}\n{error:#}", shown(path)).replace('\n', "\n      "))?;
            }
        }
    }
    say!("\n{} passed, {failed} failed", count(paths.len() - failed, "scenario"))?;
    for contributor in component.contributors().difference(&reached).filter(|_| named.is_empty() && failed == 0) {
        eprintln!("warning: no scenario reaches `{contributor}`, so a fault in it would show first in an agent");
    }
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
