//! Checks Hookwell's own files: the config, the extensions, the cache, the store and trust.

use std::path::{Path, PathBuf};
use std::time::Duration;

use hookwell_host::files::{self, Care, FileError};
use hookwell_host::state::SqliteStore;
use hookwell_host::text::{count, quote};
use hookwell_host::{EventType, Grant};

use super::Finding;
use crate::catalog::project;
use crate::config::Mode;
use crate::configured::{ConfiguredHost, HostOptions};
use crate::progress::step;
use crate::{Dirs, Package, pause};

pub(super) async fn check(dirs: &Dirs) -> Vec<Finding> {
    // Every other finding would only follow from this one, with a fix that does not help.
    if let Some(finding) = of_another_user(dirs).or_else(damaged_package) {
        return vec![finding];
    }
    let damaged = hookwell_host::audit_cache(&dirs.compiled()).unwrap_or_default();
    let mut findings = match ConfiguredHost::load(dirs, HostOptions::dry_run(None)) {
        Ok(configured) => extensions(&configured)
            .await
            .into_iter()
            .chain(timeouts(&configured))
            .chain(confinement(&configured))
            .collect(),
        Err(error) => {
            vec![Finding::problem("config", format!("{error}"), "Fix that. Until then every call is denied.")]
        }
    };
    findings.extend(damaged.iter().map(|file| {
        let message = format!("{} was damaged, and is compiled again", file.display());
        Finding::warning("cache", message, "If this happens again, check the disk.")
    }));
    findings.extend(pause::left(dirs).map(|left| {
        let message = format!("Paused {}", pause::effect(left));
        Finding::warning("config", message, format!("Run {}.", dirs.advice("resume")))
    }));
    findings.push(writable("cache", &dirs.compiled(), "so extensions are compiled again at every event"));
    let (state, folder) = (dirs.state_file(), dirs.all()[1]);
    findings.push(match SqliteStore::new(&state).check().await {
        Ok(()) => writable("store", folder, "so no state, thread or log is kept"),
        Err(error) => {
            Finding::problem("store", error, format!("Move {} away; extensions then start anew.", state.display()))
        }
    });
    findings.push(match project::all_trusted(dirs) {
        Ok(trusted) => Finding::ok("trust", count(trusted.len(), "trusted project")),
        Err(error) => {
            Finding::problem("trust", format!("{error}"), "Delete that file, and run `hookwell trust` in its project.")
        }
    });
    findings
}

fn damaged_package() -> Option<Finding> {
    let file = hookwell_host::audit_shipped(&Package::own()?.compiled()).ok()?.pop()?;
    Some(Finding::problem("cache", format!("{} is damaged", file.display()), "Install Hookwell again."))
}

/// A file of Hookwell's that is another user's, as after a run with `sudo`.
#[cfg(unix)]
fn of_another_user(dirs: &Dirs) -> Option<Finding> {
    use std::os::unix::fs::MetadataExt;
    let user = nix::unistd::geteuid();
    let inside = |path: &Path| files::paths_in(path).take(1_000);
    // An administrator may keep the config, if it can be read.
    let is_used = |path: &PathBuf| *path != dirs.config_file() || std::fs::File::open(path).is_err();
    let own = dirs.all().into_iter().skip(1).map(PathBuf::from).chain(dirs.own_files()).filter(is_used);
    let mut all = own.chain(dirs.own_files().into_iter().flat_map(|path| inside(&path)));
    let file = all.find(|path| path.metadata().is_ok_and(|it| it.uid() != user.as_raw()))?;
    let folders = dirs.pin().1.into_iter().filter(|it| it.exists()).map(|it| quote(&it.to_string_lossy()));
    let folders = folders.collect::<Vec<_>>().join(" ");
    let fix = format!("Run `sudo chown -R {user} {folders}`, and do not run Hookwell with sudo.");
    Some(Finding::problem("store", format!("{} belongs to another user, such as root", file.display()), fix))
}

#[cfg(not(unix))]
fn of_another_user(_: &Dirs) -> Option<Finding> {
    None
}

/// Each command that must be confined, on a system that cannot do that.
fn confinement(configured: &ConfiguredHost) -> Vec<Finding> {
    let Some(why) = hookwell_executor::why_not_confining() else { return Vec::new() };
    let problem = |what: String, fix: &str| Finding::problem("config", format!("{what} cannot run: {why}"), fix);
    let fix = format!(
        "To give it full trust, delete `confine` and its other keys for that, or run {} in its project.",
        configured.dirs.advice("trust")
    );
    let hooks = configured.hooks().into_iter().flatten().filter(|it| it.confine.is_some() && it.enabled != Some(false));
    let checks = configured.checks().into_iter().filter(|it| it.0.confinement().is_some());
    let titles = hooks.map(|it| it.title()).chain(checks.map(|it| format!("the check `{}`", it.0.title())));
    let extensions = configured.enabled().filter(|it| it.grants.iter().any(|grant| grant.unconfined() != *grant));
    let extensions = extensions.map(|it| {
        let verb = if configured.own(&it.name).is_some() { format!("update {}", it.name) } else { "trust".into() };
        problem(
            format!("The commands of {}", it.name),
            &format!("To give it full trust, run {}.", configured.dirs.advice(&verb)),
        )
    });
    titles.map(|title| problem(title.replacen("the", "The", 1), &fix)).chain(extensions).collect()
}

/// Each `timeout-ms` that its gate ends before.
fn timeouts(configured: &ConfiguredHost) -> Vec<Finding> {
    let config = &configured.config;
    let gate_time = config.gate_time(hookwell_agents::gate_time(EventType::Stop));
    let hooks =
        configured.hooks().into_iter().flatten().filter_map(|hook| Some((hook.title(), hook.cut_short(gate_time)?)));
    let commands = configured.enabled().flat_map(|record| {
        let manifest = record.component(&configured.dirs).ok();
        let is_late =
            move |name: &&String| manifest.as_ref().is_some_and(|it| it.manifest().command_timeout(name) > gate_time);
        let names =
            record.grants.iter().filter_map(|it| if let Grant::Exec { name, .. } = it { Some(name) } else { None });
        names.filter(is_late).map(|name| (format!("the command `{name}` of {}", record.name), gate_time))
    });
    let asks = configured.enabled().any(|record| record.grants.iter().any(|grant| matches!(grant, Grant::Runner(_))));
    let review =
        (asks && config.review.timeout().is_some_and(|time| time > gate_time)).then(|| ("[review]".into(), gate_time));
    let late = |(what, most): (String, Duration)| {
        let message =
            format!("The `timeout-ms` of {what} is past the end of its gate, which has {} ms", most.as_millis());
        Finding::warning("config", message, "Lower it. For longer work, use a hook with `async = true`.")
    };
    hooks.chain(commands).chain(review).map(late).collect()
}

async fn extensions(configured: &ConfiguredHost) -> Vec<Finding> {
    let (dirs, mut findings) = (&configured.dirs, Vec::new());
    for (notices, check, fix) in
        [(&configured.project.notices, "trust", "trust"), (&configured.notices, "extensions", "list")]
    {
        findings
            .extend(notices.iter().map(|notice| Finding::warning(check, notice, format!("See {}.", dirs.advice(fix)))));
    }
    let examples = configured.check_examples().await.err();
    findings.extend(examples.map(|error| Finding::problem("config", error, "Fix the rule, or its example.")));
    let mut sound = Vec::new();
    for record in configured.enabled() {
        let name = &record.name;
        // Compiled code would hide a damaged copy until the next upgrade.
        let check = async {
            let component = record.component(dirs)?;
            component.files()?;
            configured.check(record, component).await
        };
        match step(&format!("Checking {name}"), check).await {
            Ok(()) => sound.push(name.as_str()),
            Err(error) => {
                let again =
                    configured.installed.find(name).map_or("trust".into(), |_| format!("add {}", record.origin()));
                let fix = format!("Run {}.", dirs.advice(&again));
                findings.push(Finding::problem("extensions", format!("{name}: {error}"), fix));
            }
        }
        if configured.config.review.fails(&record.grants) {
            let fix = crate::config::how_to_choose(dirs);
            findings.push(Finding::warning("extensions", format!("{name} has no runner to ask"), fix));
        }
        if configured.is_in_shadow(name) {
            let own = configured.config.extensions.get(name.as_str()).is_some_and(|table| table.mode.is_some());
            let is_for_all = !own && configured.config.mode == Some(Mode::Shadow);
            let key = if is_for_all { "mode".into() } else { format!("extensions.{name}.mode") };
            let fix = format!("To enforce it, run {}.", dirs.advice(&format!("config set {key} enforce")));
            findings.push(Finding::warning("extensions", format!("{name} is in shadow mode, so it only logs"), fix));
        }
    }
    if !sound.is_empty() {
        findings.insert(0, Finding::ok("extensions", format!("On, and they start: {}", sound.join(", "))));
    } else if configured.enabled().next().is_none() {
        findings.push(Finding::warning("extensions", "None is on", format!("See {}.", dirs.advice("list"))));
    }
    findings
}

fn writable(check: &'static str, folder: &Path, otherwise: &str) -> Finding {
    let fix = format!("Make {} a folder of your own, on a disk with room.", folder.display());
    if let Err(FileError::Io { cause, .. }) = files::stage(&folder.join("doctor"), &[0; 4096], Care::Private) {
        return Finding::problem(check, format!("{} cannot be written ({cause}), {otherwise}", folder.display()), fix);
    }
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        if folder.metadata().is_ok_and(|it| it.uid() != nix::unistd::geteuid().as_raw() || it.mode() & 0o022 != 0) {
            let fix = format!("Make it yours alone: chmod 700 {}", quote(&folder.to_string_lossy()));
            return Finding::problem(check, format!("Other users can write to {}", folder.display()), fix);
        }
    }
    Finding::ok(check, format!("{} is sound", folder.display()))
}
