//! One event may reach Hookwell more than once: through the user's settings, the project's, and another agent's.
//!
//! No hook can know that the agent runs the others. So whichever gets the event first judges it, and leaves its
//! answer for them. Each can take that only once, so a retry is judged again.

use std::borrow::Cow;
use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use hookwell_agents::{Agent, Folders, HookEvent, Level, Printed};
use hookwell_host::files::{self, fingerprint};
use hookwell_host::{Action, EventKind, Json, Response};
use serde::{Deserialize, Serialize};

use crate::Dirs;
use crate::configured::{ConfiguredHost, HostOptions};

/// Agents start an event's hooks together, or one right after the other.
const FRESH: Duration = Duration::from_secs(5);
const PATIENCE: Duration = Duration::from_secs(30);

/// What the first hook leaves. It lasts for seconds, so it is no stored format.
#[derive(Serialize, Deserialize)]
struct Left {
    /// The hooks that have had the event: whose each is, and whether a project's.
    served: Vec<(Agent, bool)>,
    time: SystemTime,
    /// It is empty if saying it twice would do it twice, as with context.
    answer: Printed,
}

/// The right to judge an event. The other hooks wait until it is dropped.
pub(super) struct Claim(File, (Agent, bool));

/// The error is what to say again, if another hook has judged the event.
pub(super) fn take_turn(dirs: &Dirs, hook: &mut Cow<HookEvent>, by_project: bool) -> Result<Option<Claim>, Printed> {
    let (own, workspace) = ((hook.hook_of, by_project), hook.event.workspace.as_deref().or(hook.event.cwd.as_deref()));
    let twins = most_twins(dirs, hook, workspace.unwrap_or(".".as_ref()), by_project);
    if twins == 0 {
        return Ok(None);
    }
    let (arrived, mut text, path) = (SystemTime::now(), String::new(), path(dirs, hook, None, None));
    let Ok(mut file) = files::open_private(&path) else { return Ok(None) };
    if hookwell_host::patience::lock(&file, PATIENCE).is_err() {
        return if hook.event_type.is_guarded() { Ok(None) } else { Err(Printed::default()) };
    }
    let left = file.read_to_string(&mut text).ok().and_then(|_| serde_json::from_str::<Left>(&text).ok());
    let is_for_this =
        |left: &Left| !left.served.contains(&own) && left.time + FRESH > arrived && left.time.elapsed().is_ok();
    // Only an agent's own hook runs the native hooks that were written for it.
    let has_native_hooks = || {
        let configured = ConfiguredHost::in_project(dirs, HostOptions { workspace, ..HostOptions::dry_run(None) });
        let hooks = configured.and_then(|it| it.hooks()).unwrap_or_default();
        hooks.iter().any(|it| it.agent == hook.hook_of && it.agent.spec().event_type(&it.event) == hook.event_type)
    };
    match (file.set_len(0), left.filter(is_for_this)) {
        (Err(_), _) => Ok(None),
        (Ok(()), None) => Ok(Some(Claim(file, own))),
        (Ok(()), Some(mut left)) => {
            let is_first = left.served.iter().all(|it| it.0 != hook.hook_of);
            left.served.push(own);
            write(&mut file, &left);
            // It may hold a tool's output, so it goes once no hook can come for it.
            let _ = (left.served.len() > twins).then(|| std::fs::remove_file(path));
            if !(is_first && has_native_hooks()) {
                return Err(left.answer);
            }
            (hook.to_mut().is_repeat, hook.to_mut().event.thread_id) = (true, None);
            Ok(None)
        }
    }
}

impl Claim {
    pub(super) fn leave(mut self, dirs: &Dirs, hook: &HookEvent, response: &Response, printed: &Printed) {
        let Response { action, input, output, halt, .. } = response;
        let is_changed = input.is_some() || output.is_some();
        let decides =
            is_changed || halt.is_some() || !matches!(action, Action::Pass | Action::Block | Action::Continue);
        let left = |answer: Option<Printed>| Left {
            served: vec![self.1],
            time: SystemTime::now(),
            answer: answer.unwrap_or_default(),
        };
        write(&mut self.0, &left((decides && hook.event_type.can_block()).then(|| printed.clone())));
        // An agent that runs its hooks in a row gives the next one the changed event, which must not be changed again.
        let changed = path(dirs, hook, input.as_ref(), output.as_ref());
        if changed != path(dirs, hook, None, None) && !hook.agent.spec().also_runs.is_empty() {
            let _ = files::open_private(&changed)
                .and_then(|mut file| file.set_len(0).map(|()| write(&mut file, &left(None))));
        }
    }
}

/// Without it, the other hooks judge too.
fn write(file: &mut File, left: &Left) {
    let _ = serde_json::to_vec(left).map(|json| file.write_all(&json));
}

/// The same for an event in any of its agent's formats. Two hooks may run different versions or read different
/// configs, and then each has its own say.
fn path(dirs: &Dirs, hook: &HookEvent, input: Option<&Json>, output: Option<&Vec<String>>) -> PathBuf {
    let HookEvent { agent, event, event_type, .. } = hook;
    let subject = match (&event.kind, event.kind.request()) {
        (kind, Some(request)) => {
            let parts = if let EventKind::AfterTool(_, result) = kind {
                output.unwrap_or(&result.output.parts).join("\n")
            } else {
                String::new()
            };
            [&request.id, &request.name, &input.unwrap_or(&request.input).fingerprint(), &parts]
                .map(String::as_str)
                .join("\0")
        }
        (kind, None) => format!("{kind:?}"),
    };
    let place = format!("{:?}", (agent, event_type, &event.thread_id, &event.turn_id, &event.subagent_id, &event.cwd));
    dirs.twins().join(fingerprint(&[super::probe::identity(dirs).to_string(), place, subject]))
}

/// How many other hooks may get the event. Most users have one hook, and must not pay for a file at every event.
fn most_twins(dirs: &Dirs, hook: &HookEvent, workspace: &Path, by_project: bool) -> usize {
    let (Some(folders), spec) = (Folders::find(), hook.agent.spec()) else { return 0 };
    let is_twin = |&(agent, level): &(Agent, Level)| match level {
        _ if (agent, level == Level::Project) == (hook.hook_of, by_project) => false,
        Level::User => agent.is_set_up(&folders, None),
        // Such an agent's events also follow its calls out of the project.
        Level::Project if spec.finds_project_above => {
            dirs.twins().exists() || workspace.ancestors().any(|it| agent.is_set_up(&folders, Some(it)))
        }
        Level::Project => agent.is_set_up(&folders, Some(workspace)),
    };
    hook.agent.runs_hooks_of().filter(is_twin).count()
}
