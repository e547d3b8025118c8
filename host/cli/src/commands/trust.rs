//! `hookwell trust`, and `add --project`, which edits the project's file and trusts the result.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use hookwell_bundled as bundled;
use hookwell_host::Component;
use hookwell_host::files::{self, Care};
use hookwell_host::text::{plain, quote};
use hookwell_runtime::{
    ConfiguredHost, Dirs, ExtensionConfig, HostOptions, InForce, Installed, Origin, Project, ProjectFile, Record,
    SCHEME, Source, Trusted, config,
};

use crate::fetch::Fetched;
use crate::ui::consent;
use crate::ui::consent::Difference;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookwell trust            Review this project's .hookwell.toml, and put it in force
  hookwell trust --revoke")]
pub(crate) struct Args {
    /// End your trust in this project
    #[arg(long)]
    revoke: bool,
    /// Trust the file, grant what its extensions ask for, and set up your own agents, without a question
    #[arg(long, short)]
    yes: bool,
}

pub(crate) async fn run(dirs: &Dirs, args: Args) -> Result<()> {
    if args.revoke {
        let _lock = dirs.lock()?;
        let root = Project::distrust(dirs)?.context("no project here is trusted")?;
        hookwell_runtime::discard_unused(dirs);
        return Ok(say!("{} is no longer trusted, and its extensions and hooks are off.", root.display())?);
    }
    let project = Project::here(dirs)?;
    let (path, text) = (project.path(), project.text()?);
    let Some(text) = text else {
        let revoke =
            project.latest().map(|_| format!("; to end the copy in force, run {}", dirs.advice("trust --revoke")));
        bail!("there is no {}{}", path.display(), revoke.unwrap_or_default())
    };
    let fetched = fetch_all(dirs, &project, &text, None).await?;
    // The same script could define other gates each time that it runs.
    let terms = |it: &Record| (it.grants.clone(), it.source.summary().cloned());
    let granted = |copy: &Trusted| copy.extensions.iter().map(terms).eq(fetched.iter().map(|it| terms(&it.record)));
    if !project.copy_of(&text).is_some_and(granted) {
        eprintln!("{}\n", screen(dirs, &project, &text, &fetched)?);
        let known = project.latest().map_or(&[][..], |copy| &copy.extensions);
        let is_new = |it: &&Component| known.iter().all(|known| known.source.summary() != Some(it.summary()));
        let new: Vec<_> = fetched.iter().map(|it| &it.component).filter(is_new).collect();
        consent::require_for(&new, args.yes, "Trust this project's file?", "it was not trusted")?;
    }
    let root = project.root.clone();
    put_in_force(dirs, project, &text, &fetched, false).await?;
    fetched.iter().try_for_each(|it| super::secret::remind(dirs, &it.record))?;
    say!("Trusted {}, in every worktree of this project.", path.display())?;
    super::setup::offer_own(dirs, &root, args.yes).await
}

/// Pins an extension in the project's file.
pub(super) async fn add(dirs: &Dirs, new: Fetched, yes: bool) -> Result<()> {
    let project = Project::here(dirs)?;
    project.require_trusted(dirs)?;
    let (name, path) = (new.record.name.clone(), project.path());
    if Installed::load(dirs)?.find(&name).is_some_and(|own| own.source.id() != new.record.source.id()) {
        bail!("you have another extension of that name; run {} first", dirs.advice(&format!("remove {name}")));
    }
    let source = match &new.record.source {
        Source::File { path, .. } => {
            let inside =
                path.strip_prefix(&project.root).context("teammates could not get a file from outside the project")?;
            format!("./{}", inside.display())
        }
        // By its digest, so that a teammate gets the same when the tag has moved.
        Source::Oci { reference, digest, .. } if !reference.contains('@') => {
            format!("{}@{digest}", new.record.location())
        }
        Source::Oci { .. } | Source::Bundled => new.record.location(),
    };
    let mut file = config::open(&path)?;
    let in_force = project.text()?.and_then(|text| project.copy_of(&text));
    if file.value()?["min-version"].is_null() {
        file.set(&[], "min-version", env!("CARGO_PKG_VERSION"))?;
    }
    file.set(&["extensions", &name], "source", source)?;
    match new.record.source.summary() {
        Some(summary) => file.set(&["extensions", &name], "sha256", summary.sha256())?,
        None => drop(file.remove(&["extensions", &name], "sha256")),
    }
    eprintln!("{}\n", consent::screen(&new.component));
    let (question, otherwise) = (format!("Add {name} to this project?"), format!("{name} was not added"));
    consent::require_for(&[&new.component], yes, &question, &otherwise)?;
    let text = file.text();
    let mut fetched = fetch_all(dirs, &project, &text, Some(new)).await?;
    // The consent was for this one only.
    for other in fetched.iter_mut().filter(|it| it.record.name != name) {
        let before = in_force.and_then(|copy| copy.extensions.iter().find(|it| it.name == other.record.name));
        let is_same = before.is_none_or(|before| before.source.summary() == other.record.source.summary());
        ensure!(is_same, "{} now has other gates; run {} first", other.record.name, dirs.advice("trust"));
        other.record.grants.retain(|grant| before.is_some_and(|before| before.grants.contains(grant)));
    }
    put_in_force(dirs, project, &text, &fetched, true).await?;
    Ok(say!("Added {name} to {}. Commit that file; a teammate then runs `hookwell trust`.", path.display())?)
}

fn parse(project: &Project, text: &str) -> Result<ProjectFile> {
    Ok(ProjectFile::parse(Origin { path: project.path(), text: text.into() })?)
}

/// Gets each extension that the file pins, but for one that is at hand.
async fn fetch_all(dirs: &Dirs, project: &Project, text: &str, mut at_hand: Option<Fetched>) -> Result<Vec<Fetched>> {
    let file = parse(project, text)?;
    file.origin.hooks(&file.hooks)?;
    let mut all = Vec::new();
    for (name, table) in &file.extensions {
        let fetched = match at_hand.take_if(|it| it.record.name == *name.get_ref()) {
            Some(fetched) => Ok(fetched),
            None => fetch(dirs, project, name.get_ref(), table).await,
        };
        all.push(fetched.map_err(|error| file.origin.fault(name.span(), format!("{name}: {error:#}")))?);
    }
    Ok(all)
}

async fn fetch(dirs: &Dirs, project: &Project, name: &str, table: &ExtensionConfig) -> Result<Fetched> {
    let source = match &table.source {
        Some(source) => source.get_ref().as_str(),
        None if bundled::find(name).is_some() => name,
        None => bail!("it needs a `source`; `hookwell add --project` writes one"),
    };
    let pin = table.sha256.as_ref().map(|pin| pin.get_ref().trim_start_matches("sha256:").to_ascii_lowercase());
    let is_remote = source.starts_with(SCHEME);
    // Trusting a change to the file should not need the network.
    let is_same = |it: &&Record| it.location() == source && it.source.summary().map(|it| it.sha256()) == pin.as_deref();
    let stored = project.latest().and_then(|copy| copy.extensions.iter().find(is_same)).filter(|_| is_remote);
    let stored = stored
        .and_then(|it| Some(Fetched::new(it.component(dirs).ok().filter(|it| it.files().is_ok())?, it.source.clone())));
    let is_odd = !is_remote
        && project.root.join(source).metadata().is_ok_and(|it| !it.is_file())
        && bundled::find(source).is_none();
    ensure!(!is_odd, "{source} is not a plain file");
    let fetched = if let Some(stored) = stored { stored } else { Fetched::from(dirs, source, &project.root).await? };
    ensure!(fetched.record.name == name, "its source has an extension named {}", fetched.record.name);
    match (fetched.record.source.summary().map(|it| it.sha256()), pin) {
        (None, Some(_)) => bail!("a bundled extension follows the binary, so it has no `sha256`"),
        (Some(found), Some(pin)) if found != pin && !is_remote && fetched.component.summary().script().is_some() => {
            let add = dirs.advice(&format!("add {} --project", quote(source)));
            bail!("{source} has changed since it was pinned; to pin its new text, with the SHA-256 {found}, run {add}")
        }
        (Some(found), Some(pin)) if found != pin => bail!("{source} has the SHA-256 {found}, and the file pins {pin}"),
        (Some(found), None) if !(is_remote && source.contains("@sha256:")) => {
            bail!("it needs a pin: sha256 = \"{found}\"")
        }
        _ => Ok(fetched),
    }
}

/// The file, or what has changed in it, and what that lets run.
fn screen(dirs: &Dirs, project: &Project, text: &str, fetched: &[Fetched]) -> Result<String> {
    let (path, before) = (project.path(), project.latest());
    let shown = match before {
        Some(before) => {
            format!("has changed:\n\n{}", similar::TextDiff::from_lines(before.text.as_str(), text).unified_diff())
        }
        None => format!("has:\n\n{}", text.lines().map(|line| format!("  | {line}\n")).collect::<String>()),
    };
    let mut parts = vec![plain(&format!("{} {shown}", path.display())).trim_end().to_owned()];
    let installed = Installed::load(dirs)?;
    for Fetched { component, record } in fetched {
        let old = before.and_then(|copy| copy.extensions.iter().find(|it| it.name == record.name));
        parts.extend(match old.and_then(|old| Some((old.component(dirs).ok()?, old))) {
            Some((was, old)) if was.summary() == component.summary() && old.grants == record.grants => None,
            Some((was, old)) => Some(Difference::between(&was, &old.grants, component).text),
            None => Some(consent::screen(component)),
        });
        parts.extend(installed.find(&record.name).map(|own| {
            format!("You have a {} of your own, which is used in its place, without the project's settings.", own.name)
        }));
    }
    parts.extend(project.displacing(dirs));
    let file = parse(project, text)?;
    let hooks = file.origin.hooks(&file.hooks)?;
    if !hooks.is_empty() {
        let line = |hook: &hookwell_agents::hooks::NativeHook| {
            format!("\n  - {}, {}: {}", hook.agent, plain(&hook.event), hook.command_line())
        };
        parts.push(format!(
            "Its native hooks run outside the sandbox, with all your rights.  [FULL TRUST]\n\
             The scripts that they start can change with no new question.{}",
            hooks.iter().map(line).collect::<String>()
        ));
    }
    Ok(parts.join("\n\n"))
}

/// Checks the extensions, and records the trust. With `write`, the text then becomes the project's file.
async fn put_in_force(dirs: &Dirs, project: Project, text: &str, fetched: &[Fetched], write: bool) -> Result<()> {
    let extensions: Vec<_> = fetched.iter().map(|it| it.record.clone()).collect();
    let in_force = InForce { file: parse(&project, text)?, extensions: extensions.clone(), notices: Vec::new() };
    let configured = ConfiguredHost::with(dirs, HostOptions::dry_run(None), in_force)?;
    for one in fetched {
        one.check(&configured).await.map_err(|error| anyhow!("cannot use {}: {error:#}", one.record.name))?;
    }
    let (_lock, path) = (dirs.lock()?, project.path());
    let staged = write.then(|| files::stage(Path::new(&path), text.as_bytes(), Care::Shared)).transpose()?;
    fetched.iter().try_for_each(|it| it.record.keep_copy(dirs, &it.component))?;
    project.trust(dirs, text, extensions)?;
    staged.map(files::Staged::commit).transpose()?;
    hookwell_runtime::discard_unused(dirs);
    Ok(())
}
