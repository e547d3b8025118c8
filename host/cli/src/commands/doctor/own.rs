//! Checks Hookwell's own files: the config, the extensions, the cache, the store and trust.

use std::path::Path;

use hookwell_host::state::SqliteStore;

use super::Finding;
use crate::commands::output::count;
use crate::config::Mode;
use crate::dirs::Dirs;
use crate::embedded::{Embedded, Purpose};
use crate::files::{self, Care};
use crate::progress::step;
use crate::{pause, project};

pub(super) async fn check(dirs: &Dirs) -> Vec<Finding> {
    let mut findings = match Embedded::load(dirs, Purpose::dry_run(None)) {
        Ok(embedded) => extensions(&embedded).await,
        Err(error) => {
            vec![Finding::problem("config", format!("{error:#}"), "Mend that. Until then every call is denied.")]
        }
    };
    findings.extend(pause::left(dirs).map(|left| {
        let message = format!("Paused for {} more min, so nothing is guarded", left.as_secs().div_ceil(60));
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
        Err(error) => Finding::problem(
            "trust",
            format!("{error:#}"),
            "Delete that file, and run `hookwell trust` in its project.",
        ),
    });
    findings
}

async fn extensions(embedded: &Embedded) -> Vec<Finding> {
    let (dirs, mut findings) = (&embedded.dirs, Vec::new());
    for notice in &embedded.notices {
        let is_of_project = notice.contains(project::FILE);
        let (check, fix) = if is_of_project { ("trust", "trust") } else { ("extensions", "list") };
        findings.push(Finding::warning(check, notice, format!("See {}.", dirs.advice(fix))));
    }
    let mut sound = Vec::new();
    for record in embedded.enabled() {
        let name = &record.name;
        // Compiled code would hide a damaged copy until the next upgrade.
        let check = async {
            let component = record.component(dirs)?;
            component.bytes()?;
            embedded.check(record, component).await
        };
        match step(&format!("Checking {name}"), check).await {
            Ok(()) => sound.push(name.as_str()),
            Err(error) => {
                let again =
                    embedded.installed.find(name).map_or("trust".into(), |_| format!("add {}", record.origin()));
                findings.push(Finding::problem(
                    "extensions",
                    format!("{name}: {error:#}"),
                    format!("Run {}.", dirs.advice(&again)),
                ));
            }
        }
        if embedded.config.review.fails(record) {
            let fix = crate::reviewers::how_to_choose(dirs);
            findings.push(Finding::warning("extensions", format!("{name} has no runner to ask"), fix));
        }
        if embedded.is_in_shadow(name) {
            let own = embedded.config.extensions.get(name.as_str()).is_some_and(|table| table.mode.is_some());
            let key = if own || embedded.config.mode != Some(Mode::Shadow) {
                format!("extensions.{name}.mode")
            } else {
                "mode".into()
            };
            let fix = format!("To enforce it, run {}.", dirs.advice(&format!("config set {key} enforce")));
            findings.push(Finding::warning("extensions", format!("{name} is in shadow mode, so it only logs"), fix));
        }
    }
    if !sound.is_empty() {
        findings.insert(0, Finding::ok("extensions", format!("On, and they start: {}", sound.join(", "))));
    } else if embedded.enabled().next().is_none() {
        findings.push(Finding::warning("extensions", "None is on", format!("See {}.", dirs.advice("list"))));
    }
    findings
}

fn writable(check: &'static str, folder: &Path, otherwise: &str) -> Finding {
    let fix = format!("Make {} a folder of your own, on a disk with room.", folder.display());
    if let Err(error) = files::stage(&folder.join("doctor"), &[0; 4096], Care::Private) {
        return Finding::problem(
            check,
            format!("{} cannot be written ({}), {otherwise}", folder.display(), error.root_cause()),
            fix,
        );
    }
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        if folder.metadata().is_ok_and(|it| it.uid() != nix::unistd::geteuid().as_raw() || it.mode() & 0o022 != 0) {
            let fix =
                format!("Make it yours alone: chmod 700 {}", hookwell_agents::setup::quote(&folder.to_string_lossy()));
            return Finding::problem(check, format!("Other users can write to {}", folder.display()), fix);
        }
    }
    Finding::ok(check, format!("{} is sound", folder.display()))
}
