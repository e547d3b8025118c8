//! Runs `[[checks]]`. They are the user's own commands, so they run on the executor as native hooks do.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use hookwell_agents::confine::{self, Scene};
use hookwell_executor::{Command, Environment, Labels, Outcome};
use hookwell_host::files::fingerprint;
use hookwell_host::native::{Call, Context, Contributors, StopCheck, async_trait};
use hookwell_host::text::cut_middle;
use hookwell_host::{Access, Extension, Failure, File, Limits, Moment, Scope, Site, Slot, ToolKind};
use hookwell_paths::patterns::{Anchors, Manner, PathList};
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::config::{Check, When};

/// What the log and the model know them by.
pub const NAME: &str = "checks";
const MANIFEST: &str = r#"
name = "checks"
version = "1.0.0"
description = "Runs your [[checks]]"
tool-kinds = ["shell", "write", "mcp", "other"]
grants = ["see:tool-input", "see:file-status", "context", "idle-turns"]
"#;
/// The output of all that fail at one time.
const MAX_OUTPUT: usize = 6_000;

struct Checks {
    /// Each with its project's folder, if it is a project's.
    all: Vec<(Check, Option<PathBuf>)>,
    /// What no confined check gets.
    private: Vec<PathBuf>,
}

/// What one check after edits has done in a turn.
#[derive(Default, Serialize, Deserialize)]
struct Progress {
    turn: String,
    /// How each file was when it last ran.
    seen: BTreeMap<String, Option<(SystemTime, u64)>>,
    failures_in_a_row: u32,
}

/// `None` if there is no check.
pub(crate) fn extension(checks: Vec<(Check, Option<PathBuf>)>, private: Vec<PathBuf>) -> Result<Option<Extension>> {
    if checks.is_empty() {
        return Ok(None);
    }
    let has = |when| checks.iter().any(|(check, _)| check.when == when);
    let (after_edits, at_stop, checks) = (has(When::Edit), has(When::Stop), Arc::new(Checks { all: checks, private }));
    let (mut contributors, mut manifest) = (Contributors::new(), MANIFEST.to_owned());
    if after_edits {
        (contributors, manifest) = (contributors.context(checks.clone()), manifest + "moments = ['after-tool']");
    }
    let contributors = if at_stop { contributors.stop_check(checks) } else { contributors };
    // Each command has its own timeout, within the gate's.
    let mut limits = Limits::default();
    (limits.time, limits.tool_time) = (Duration::MAX, Duration::MAX);
    Ok(Some(Extension::native(manifest.parse()?, contributors).limits(limits)))
}

#[async_trait]
impl StopCheck for Checks {
    async fn check_stop(&self, call: &Call, files: &[File], retries: u32) -> Result<Option<String>, Failure> {
        let mut failures = Vec::new();
        for (check, folder) in self.all.iter().filter(|(check, _)| check.when == When::Stop) {
            let files = matching(check, folder.as_deref(), &call.site(), files);
            let failure = run(check, folder.as_deref(), call, &files, &self.private).await;
            if failure.is_some() && retries >= Limits::default().retries {
                call.show(&format!("`{}` has failed again.", check.title()));
            }
            failures.extend(failure);
        }
        Ok(joined(&failures))
    }
}

#[async_trait]
impl Context for Checks {
    async fn context(&self, call: &Call, moment: Moment<'_>) -> Result<Vec<(Slot, String)>, Failure> {
        let Moment::AfterTool { call: tool, .. } = moment else { return Ok(Vec::new()) };
        let (site, state, turn) =
            (call.site(), call.state(Scope::Thread), call.place().turn_id.clone().unwrap_or_default());
        let mut changed: Vec<_> = tool.files.iter().filter(|file| file.access != Access::Read).cloned().collect();
        if tool.kind != ToolKind::Write {
            changed.extend(site.changed_in(std::slice::from_ref(&turn)).await);
        }
        let mut failures = Vec::new();
        for (check, folder) in self.all.iter().filter(|(check, _)| check.when == When::Edit && !changed.is_empty()) {
            let key = fingerprint(&[format!("{:?}", (check.title(), check.changed.as_deref(), folder))]);
            let kept = state.get(&key).await?.and_then(|it| serde_json::from_slice::<Progress>(&it).ok());
            let mut progress = kept.filter(|it| it.turn == turn).unwrap_or_default();
            let mut files = matching(check, folder.as_deref(), &site, &changed);
            files.retain(|file| progress.seen.get(file) != Some(&stamp(file)));
            let most = Limits::default().retries;
            if files.is_empty() || progress.failures_in_a_row >= most {
                continue;
            }
            let failure = run(check, folder.as_deref(), call, &files, &self.private).await;
            progress.failures_in_a_row = if failure.is_some() { progress.failures_in_a_row + 1 } else { 0 };
            if progress.failures_in_a_row == most {
                call.show(&format!(
                    "`{}` has failed {most} times in a row, and waits for the next turn.",
                    check.title()
                ));
            }
            // After the run, since a formatter changes them.
            progress.seen.extend(files.into_iter().map(|file| (stamp(&file), file)).map(|(stamp, file)| (file, stamp)));
            progress.turn.clone_from(&turn);
            state.set(&key, &serde_json::to_vec(&progress).unwrap_or_default()).await?;
            failures.extend(failure);
        }
        Ok(Vec::from_iter(joined(&failures).map(|text| (Slot::UserContext, text))))
    }
}

fn stamp(file: &str) -> Option<(SystemTime, u64)> {
    Path::new(file).metadata().and_then(|it| Ok((it.modified()?, it.len()))).ok()
}

fn matching(check: &Check, project: Option<&Path>, site: &Site, files: &[File]) -> Vec<String> {
    let anchors = Anchors { home: site.home(), start: site.root(), project, roots: site.roots() };
    let entries = check.changed.as_deref().map_or(vec!["."], |all| all.iter().map(String::as_str).collect());
    let list = PathList::new(entries, Manner::default(), anchors);
    let mut paths: Vec<String> = files.iter().map(|file| file.path.to_string_lossy().into()).collect();
    paths.retain(|path| list.has(path));
    paths.sort();
    paths.dedup();
    paths
}

/// What the model should hear. It cannot fix a command that does not start, so only the user hears of that.
async fn run(
    check: &Check,
    project: Option<&Path>,
    call: &Call,
    files: &[String],
    private: &[PathBuf],
) -> Option<String> {
    let (site, title) = (call.site(), check.title());
    let existing: Vec<_> = files.iter().filter(|file| Path::new(file).exists()).cloned().collect();
    if files.is_empty() || (existing.is_empty() && check.takes_files()) {
        return None;
    }
    // The agent may have moved to another worktree.
    let inside = project.and_then(|folder| site.roots().iter().find_map(|root| folder.strip_prefix(root).ok()));
    let folder = inside.map_or(project.unwrap_or(site.root()).into(), |inside| site.root().join(inside));
    let (argv, timeout) = (check.argv(&existing), check.timeout().min(site.time_left()));
    let program = if argv[0].contains('/') { folder.join(&argv[0]) } else { argv[0].clone().into() };
    let cannot_run = |cause: &str| call.show(&format!("`{title}` cannot run: {}", site.without_secrets(cause.trim())));
    let (mut command, mut environment) = (Command::new(program).args(&argv[1..]).cwd(&folder), Environment::inherit());
    let mut note = String::new();
    if let Some(confinement) = check.confinement() {
        let (root, private, words) = (
            site.root().into(),
            private.into(),
            if project.is_none() { confine::words_of(&title) } else { Vec::new() },
        );
        let reach = Scene { root, workspace: folder, private, words }.reach(confinement).await;
        let reach = reach.inspect_err(|cause| cannot_run(cause)).ok()?;
        note = format!("\n{}", reach.note("the check"));
        (command, environment) = (command.confine(reach.paths), confine::environment());
    }
    let command = command.environment(check.pass_env.iter().fold(environment, Environment::pass));
    let finished = command.timeout(timeout).output_limit(64 << 10).labels(Labels::new("", "check")).run().await;
    let how = match (finished.outcome, finished.exit_code) {
        (Outcome::Completed, Some(0)) => return None,
        (Outcome::Completed, code) if code != Some(127) => "failed".into(),
        (Outcome::Timeout, _) => format!("was stopped after {} ms", timeout.as_millis()),
        _ => {
            let cause = finished.error.map_or_else(|| finished.stderr.text().into(), |error| error.to_string());
            cannot_run(&format!("{}{note}", cause.trim()));
            return None;
        }
    };
    call.cite(&title);
    let output = [finished.stdout.text(), finished.stderr.text()].concat();
    Some(site.without_secrets(&format!("`{title}` {how}:\n{}{note}", output.trim_end())))
}

fn joined(failures: &[String]) -> Option<String> {
    let cut: Vec<_> = failures.iter().map(|it| cut_middle(it, MAX_OUTPUT / failures.len())).collect();
    (!failures.is_empty()).then(|| cut.join("\n\n"))
}
