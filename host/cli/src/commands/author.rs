//! `hookwell new`, `build`, `test`, `dev` and `pack`.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use hookwell_author::{self as author, Project, Watch, When, build, scenario, scenario_of, shown};
use hookwell_host::text::{count, quote};
use hookwell_host::{Component, Language, Script};
use hookwell_runtime::Dirs;

use crate::ui::is_read;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Start an extension, with its manifest and a test: a script, or a project in a new folder
    #[command(after_help = "Examples:
  hookwell new no-publish.py
  hookwell new tests-pass.ts --kind before-stop
  hookwell new no-publish --lang rust")]
    New {
        /// A script, as NAME.py, NAME.js or NAME.ts, or a project's NAME. That has up to 32 of a-z, 0-9 and -
        name: String,
        /// A project's language
        #[arg(long, value_parser = author::languages().collect::<Vec<_>>())]
        lang: Option<String>,
        /// What it does
        #[arg(long, value_parser = author::KINDS, default_value = author::KINDS[0])]
        kind: String,
    },
    /// Build the extension in this folder, into dist/NAME.wasm
    #[command(after_help = "Examples:\n  hookwell build\n  hookwell add dist/NAME.wasm")]
    Build(Folder),
    /// Run the scenarios of a script, or of the project here, in the sandbox
    #[command(
        after_help = "Examples:\n  hookwell test\n  hookwell test tests/guard.toml\n  hookwell test no-publish.py"
    )]
    Test {
        #[command(flatten)]
        selection: Selection,
        /// Test the component in dist/ as it is, after `hookwell pack`
        #[arg(long)]
        no_build: bool,
    },
    /// Test a script, or the project here, whenever a file is saved
    #[command(after_help = "Examples:\n  hookwell dev\n  hookwell dev tests/guard.toml\n  hookwell dev no-publish.py")]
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
    /// A script, and scenario files [default: NAME.test.toml beside a script, and tests/*.toml in a project]
    #[arg(value_name = "SCRIPT|SCENARIO")]
    files: Vec<PathBuf>,
    /// Let scenarios with `real-exec = true` run the extension's commands, outside the sandbox
    #[arg(long)]
    real_exec: bool,
    #[command(flatten)]
    folder: Folder,
}

/// What is tested.
enum Subject {
    Script(PathBuf),
    /// By its root.
    Project(PathBuf),
}

impl Selection {
    /// Leaves the scenarios.
    fn take_subject(&mut self) -> Result<Subject> {
        let scripts: Vec<_> = self.files.extract_if(.., |file| Language::of(file).is_some()).collect();
        match &scripts[..] {
            [] => Project::find_root(self.folder.folder.as_deref()).map(Subject::Project),
            [script] => Ok(Subject::Script(script.clone())),
            _ => bail!("name one script at a time"),
        }
    }
}

pub(super) async fn run(dirs: &Dirs, command: Command) -> Result<ExitCode> {
    let root = |folder: &Folder| Project::find_root(folder.folder.as_deref());
    let (project, component) = match command {
        Command::New { name, lang: None, kind } => {
            let scenario = author::create_script(name.as_ref(), &kind)?;
            say!("Made {name}, and its test in {}. Next:\n", scenario.display())?;
            say!("  hookwell test {0}\n  hookwell add {0}", quote(&name))?;
            return Ok(ExitCode::SUCCESS);
        }
        Command::New { name, lang: Some(lang), kind } => {
            say!("Made {name}, with its code in {name}/{}. Next:\n", author::create(&name, &lang, &kind)?)?;
            say!("  cd {name}\n  hookwell test\n  hookwell add dist/{name}.wasm")?;
            return Ok(ExitCode::SUCCESS);
        }
        Command::Test { mut selection, no_build } => {
            return test(dirs, &selection.take_subject()?, &selection, no_build).await;
        }
        Command::Dev(mut selection) => {
            let subject = selection.take_subject()?;
            let mut watch = match &subject {
                Subject::Project(root) => Watch::project(root)?,
                Subject::Script(file) => {
                    Watch::files(&[&[file.clone(), scenario_of(file)], &*selection.files].concat())?
                }
            };
            loop {
                let tested = test(dirs, &subject, &selection, false).await;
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

/// The extension as it is now, and its scenarios unless some are named.
async fn prepare(
    dirs: &Dirs,
    subject: &Subject,
    named: &[PathBuf],
    no_build: bool,
) -> Result<(Component, Vec<PathBuf>)> {
    match subject {
        Subject::Script(file) => {
            let (component, own) = (author::load_script(dirs, Script::from_file(file)?).await?, scenario_of(file));
            ensure!(!named.is_empty() || own.exists(), "it runs, but there is no scenario in {}", own.display());
            Ok((component, if named.is_empty() { vec![own] } else { named.into() }))
        }
        Subject::Project(root) => {
            let project = Project::open(root.clone())?;
            let component = match no_build {
                true => Component::from_file(project.component_file())
                    .context("run `hookwell build` or `hookwell pack` first")?,
                false => build(dirs, &project, When::IfChanged).await?,
            };
            Ok((component, if named.is_empty() { project.scenarios()? } else { named.into() }))
        }
    }
}

/// A closed pipe changes nothing, as the exit code is the result.
async fn test(dirs: &Dirs, subject: &Subject, selection: &Selection, no_build: bool) -> Result<ExitCode> {
    let (named, mut reached, mut failed) = (&selection.files, BTreeSet::new(), 0);
    let (component, paths) = prepare(dirs, subject, named, no_build).await?;
    for path in &paths {
        match scenario::run(dirs, &component, path, selection.real_exec, &mut reached).await {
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
