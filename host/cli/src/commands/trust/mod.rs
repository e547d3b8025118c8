//! `hookwell trust`, and `add --project`, which edits the project's file and trusts the result.

mod screen;

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use hookwell_bundled as bundled;
use hookwell_host::Component;
use hookwell_host::files::{self, Care};
use hookwell_host::text::quote;
use hookwell_runtime::{
    ConfiguredHost, Dirs, ExtensionConfig, HostOptions, InForce, Installed, Origin, Project, ProjectFile, Record,
    SCHEME, Signer, Source, Trusted, config,
};

use crate::fetch::{Fetched, is_remote};
use crate::signature::{Accepted, Terms};
use crate::ui::consent;

#[derive(clap::Args, Default)]
#[command(after_help = "Examples:
  hookwell trust            Review this project's .hookwell.toml, and put it in force
  hookwell trust --revoke")]
pub(crate) struct Args {
    /// End your trust in this project
    #[arg(long)]
    revoke: bool,
    #[command(flatten)]
    accepted: Accepted,
    /// Trust the file, grant what its extensions ask for, and set up your own agents, without a question
    #[arg(long, short)]
    yes: bool,
}

pub(crate) async fn run(dirs: &Dirs, args: Args) -> Result<()> {
    if args.revoke {
        let _lock = dirs.lock()?;
        let root = Project::distrust(dirs)?.context("no project here is trusted")?;
        hookwell_runtime::discard_unused(dirs);
        super::journal::of_subject(dirs, "trust --revoke", root.display());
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
    let terms = |it: &Record| (it.grants.clone(), it.source.summary().cloned(), it.signer.clone());
    let unconfined = hookwell_executor::why_not_confining().is_some() && parse(&project, &text)?.confines();
    let granted = |copy: &Trusted| {
        copy.extensions.iter().map(terms).eq(fetched.iter().map(|it| terms(&it.record)))
            && (copy.unconfined || !unconfined)
    };
    if !project.copy_of(&text).is_some_and(granted) {
        for (old, new) in fetched.iter().filter_map(|new| Some((last_trusted(&project, new)?, new))) {
            args.accepted.agree(dirs, old, new, (args.yes, true))?;
        }
        let mut parts = screen::of(&checked(dirs, &project, &text, &fetched).await?, project.latest(), &fetched)?;
        parts.extend(project.displacing(dirs));
        eprintln!("{}\n", parts.join("\n\n"));
        let known = project.latest().map_or(&[][..], |copy| &copy.extensions);
        let is_new = |it: &&Component| known.iter().all(|known| known.source.summary() != Some(it.summary()));
        let new: Vec<_> = fetched.iter().map(|it| &it.component).filter(is_new).collect();
        consent::require_for(&new, args.yes, "Trust this project's file?", "it was not trusted")?;
    }
    let root = project.root.clone();
    put_in_force(dirs, project, &text, &fetched, unconfined, false).await?;
    fetched.iter().try_for_each(|it| super::secret::remind(dirs, &it.record))?;
    say!("Trusted {}, in every worktree of this project.", path.display())?;
    super::setup::offer_own(dirs, &root, args.yes).await
}

/// The extension of this name that the user last trusted in this project.
fn last_trusted<'a>(project: &'a Project, new: &Fetched) -> Option<&'a Record> {
    project.known_extensions().find(|it| it.name == new.record.name)
}

/// Pins an extension in the project's file.
pub(super) async fn add(dirs: &Dirs, new: Fetched, terms: &Terms, yes: bool) -> Result<()> {
    let project = Project::here(dirs)?;
    project.require_trusted(dirs)?;
    let (name, path) = (new.record.name.clone(), project.path());
    let installed = Installed::load(dirs)?;
    let (own, pinned) = (installed.find(&name), last_trusted(&project, &new));
    if own.is_some_and(|own| own.source.id() != new.record.source.id()) {
        bail!("you have another extension of that name; run {} first", dirs.advice(&format!("remove {name}")));
    }
    own.into_iter().chain(pinned).try_for_each(|old| terms.agree(dirs, old, &new, (yes, true)))?;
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
        Source::Web { address, .. } if address.contains('?') => {
            bail!("the part of its address from `?` may be a token, and would be committed; use its git+ form")
        }
        Source::Git { repository, path, commit, .. } => format!("git+{repository}@{commit}#{path}"),
        Source::Oci { .. } | Source::Web { .. } | Source::Bundled => new.record.location(),
    };
    let mut file = config::open(&path)?;
    if file.value()?["min-version"].is_null() {
        file.set(&[], "min-version", env!("CARGO_PKG_VERSION"))?;
    }
    file.set(&["extensions", &name], "source", source)?;
    match new.record.source.summary() {
        Some(summary) => file.set(&["extensions", &name], "sha256", summary.sha256())?,
        None => drop(file.remove(&["extensions", &name], "sha256")),
    }
    match &new.record.signer {
        Some(signer) => file.set(&["extensions", &name], "signed-by", signer.to_string())?,
        None => drop(file.remove(&["extensions", &name], "signed-by")),
    }
    eprintln!("{}\n", consent::screen(&new));
    if let Some((was, old)) = pinned.and_then(|old| Some((old.component(dirs).ok()?, old))) {
        eprintln!("{}\n", consent::Difference::between(&was, old, &new).text);
    }
    let is_beside = new.record.signer.is_some() && matches!(new.record.source, Source::File { .. });
    let beside = if is_beside { " and the signature" } else { "" };
    let (question, otherwise) = (format!("Add {name} to this project?"), format!("{name} was not added"));
    consent::require_for(&[&new.component], yes, &question, &otherwise)?;
    rewrite(dirs, project, &file.text(), Some(new)).await?;
    Ok(say!("Added {name} to {}. Commit that file{beside}; a teammate then runs `hookwell trust`.", path.display())?)
}

/// Gives a trusted file the user's own new text, and trusts that. No extension but `new` gains a grant by it.
pub(super) async fn rewrite(dirs: &Dirs, project: Project, text: &str, new: Option<Fetched>) -> Result<()> {
    let (name, in_force) = (new.as_ref().map(|it| it.record.name.clone()), project.text()?);
    let in_force = in_force.and_then(|text| project.copy_of(&text));
    let mut fetched = fetch_all(dirs, &project, text, new).await?;
    for other in fetched.iter_mut().filter(|it| Some(&it.record.name) != name.as_ref() && !it.record.is_default_guard())
    {
        let before = in_force.and_then(|copy| copy.extensions.iter().find(|it| it.name == other.record.name));
        let is_same = before.is_none_or(|before| before.source.summary() == other.record.source.summary());
        ensure!(is_same, "{} now has other gates; run {} first", other.record.name, dirs.advice("trust"));
        let (granted, wanted) =
            (before.map(|it| it.grants.clone()).unwrap_or_default(), &other.component.manifest().grants);
        other.record.grants =
            wanted.iter().flat_map(|it| [it.clone(), it.unconfined()]).filter(|it| granted.contains(it)).collect();
        other.record.signer = match (before.and_then(|it| it.signer.clone()), other.record.signer.take()) {
            (Some(was), Some(is)) if was != is => {
                bail!("{} has another signer; edit the file, and run {}", other.record.name, dirs.advice("trust"))
            }
            (was, is) => was.or(is),
        };
    }
    let unconfined = in_force.is_some_and(|copy| copy.unconfined);
    put_in_force(dirs, project, text, &fetched, unconfined, true).await
}

/// How things would be with this text, if it could be trusted.
pub(super) async fn check(dirs: &Dirs, project: &Project, text: &str) -> Result<ConfiguredHost> {
    checked(dirs, project, text, &fetch_all(dirs, project, text, None).await?).await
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
        let own = table.signed_by.as_ref().map(|it| (vec![it.get_ref().clone()], "`signed-by`"));
        let lists: Vec<_> =
            own.into_iter().chain(file.allowed_signers.clone().map(|it| (it, "`allowed-signers`"))).collect();
        let fetched = match at_hand.take_if(|it| it.record.name == *name.get_ref()) {
            Some(fetched) => Ok(fetched),
            None => fetch(dirs, project, name.get_ref(), table, lists.first().map_or(&[], |it| &it.0)).await,
        };
        let fetched = fetched
            .and_then(|it| lists.iter().try_for_each(|(all, key)| Terms::require(&it.record, all, key)).map(|()| it));
        all.push(fetched.map_err(|error| file.origin.fault(name.span(), format!("{name}: {error:#}")))?);
    }
    Ok(all)
}

async fn fetch(
    dirs: &Dirs,
    project: &Project,
    name: &str,
    table: &ExtensionConfig,
    signers: &[Signer],
) -> Result<Fetched> {
    let source = match &table.source {
        Some(source) => source.get_ref().as_str(),
        None if bundled::find(name).is_some() => name,
        None => bail!("it needs a `source`; `hookwell add --project` writes one"),
    };
    let pin = table.sha256.as_ref().map(|pin| pin.get_ref().trim_start_matches("sha256:").to_ascii_lowercase());
    let is_remote = is_remote(source);
    // Trusting a change to the file should not need the network.
    let is_same = |it: &&Record| it.location() == source && it.source.summary().map(|it| it.sha256()) == pin.as_deref();
    let stored = project.known_extensions().find(is_same).filter(|_| is_remote);
    // An author may have signed it since, or with a new key.
    let stored = stored.filter(|it| it.is_signed_by(signers) || signers.is_empty());
    let stored = stored.and_then(|it| Fetched::stored(dirs, it).ok()).filter(|it| it.component.files().is_ok());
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
        (Some(found), None) if !(source.starts_with(SCHEME) && source.contains("@sha256:")) => {
            bail!("it needs a pin: sha256 = \"{found}\"")
        }
        _ => Ok(fetched),
    }
}

/// How things would be with this text. Its rules and settings are checked, and none of its own code runs.
async fn checked(dirs: &Dirs, project: &Project, text: &str, fetched: &[Fetched]) -> Result<ConfiguredHost> {
    let extensions = fetched.iter().map(|it| it.record.clone()).collect();
    let in_force = InForce { file: parse(project, text)?, extensions, notices: Vec::new() };
    let configured = ConfiguredHost::with(dirs, HostOptions::dry_run(None), in_force)?;
    fetched.iter().try_for_each(|it| configured.check_tightening(&it.record.name, it.component.manifest()))?;
    Ok(configured.check_examples().await.map(|()| configured)?)
}

/// Checks the extensions, and records the trust. With `write`, the text then becomes the project's file.
async fn put_in_force(
    dirs: &Dirs,
    project: Project,
    text: &str,
    fetched: &[Fetched],
    unconfined: bool,
    write: bool,
) -> Result<()> {
    let extensions: Vec<_> = fetched.iter().map(|it| it.record.clone()).collect();
    let configured = checked(dirs, &project, text, fetched).await?;
    // So that no hook has to compile it.
    if let Some(rules) = configured.enabled().find(|record| configured.applies_rules(record)) {
        configured.check(rules, rules.component(dirs)?).await?;
    }
    for one in fetched {
        one.check(&configured).await.map_err(|error| anyhow!("cannot use {}: {error:#}", one.record.name))?;
    }
    let (_lock, path) = (dirs.lock()?, project.path());
    let staged = write.then(|| files::stage(Path::new(&path), text.as_bytes(), Care::Shared)).transpose()?;
    fetched.iter().try_for_each(|it| it.record.keep_copy(dirs, &it.component))?;
    project.trust(dirs, Trusted { text: text.into(), extensions, unconfined })?;
    staged.map(files::Staged::commit).transpose()?;
    hookwell_runtime::discard_unused(dirs);
    super::journal::of_subject(dirs, "trust", path.display());
    Ok(())
}
