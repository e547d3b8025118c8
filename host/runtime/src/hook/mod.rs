//! The runtime in a process that an agent has started for one event.

pub(crate) mod probe;
mod twins;

use std::borrow::Cow;

use hookwell_agents::hooks::Spill;
use hookwell_agents::{Agent, Folders, HookEvent, Printed};
use hookwell_host::files::{self, Care};
use hookwell_host::{Contributor, EventKind, EventType, Place};

use crate::configured::{ConfiguredHost, HostOptions};
use crate::events::{Errand, Runtime, Shared, of_fault};
use crate::log::Entry;
use crate::{Dirs, pause, threads};

impl Runtime {
    /// For a process that answers one event of this agent's, and then ends. It takes the signals of a crash.
    pub fn for_hook(dirs: Dirs, agent: Agent) -> Self {
        Self::new(Shared::for_hook(dirs, agent), agent.spec().capabilities)
    }

    /// Answers an event in its agent's format. `by_project` if the hook stands in a project's settings.
    pub async fn answer(&self, hook: &HookEvent, by_project: bool) -> Printed {
        let (dirs, mut hook) = (&self.shared.dirs, Cow::Borrowed(hook));
        let turn = probe::answer(dirs, &hook).map_or_else(|| twins::take_turn(dirs, &mut hook, by_project), Err);
        let (claim, hook @ HookEvent { agent, event, .. }) = match turn {
            Ok(claim) => (claim, &*hook),
            Err(printed) => return printed,
        };
        let flag = if by_project { " --project" } else { "" };
        let remove = dirs.advice(&format!("setup {}{flag} --remove", hook.hook_of.name()));
        let way_out = &format!(" If it cannot be fixed, {remove} takes Hookwell out.");
        let mut response = self.shared.respond(Errand { way_out, ..Errand::of_hook(hook) }).await;
        response
            .notices
            .extend(matches!(event.kind, EventKind::SessionStart(_)).then(|| old_setup(dirs, *agent)).flatten());
        if !by_project && matches!(event.kind, EventKind::Prompt(_)) {
            Folders::find().inspect(|folders| hook.hook_of.renew_plugin(folders));
        }
        let printed = hook.encode(&response, Some(&Spill::new(dirs.spill())));
        claim.into_iter().for_each(|claim| claim.leave(dirs, hook, &response, &printed));
        let id = event.thread_id.as_ref().filter(|_| !printed.unshown.is_empty());
        if let Some(mut record) = id.and_then(|id| threads::read(dirs, agent.name(), id).ok()?) {
            // The log has what matters most in them: the id for `hookwell allow`.
            let _ = record.update(dirs, |record| record.about.show_later(&printed.unshown));
        }
        printed
    }

    /// Answers for the administrator's policy alone. It never stands down for another hook.
    pub async fn answer_as_managed(&self, hook: &HookEvent) -> Printed {
        let mut entry = Entry::new(&hook.name, "").in_thread(hook.agent.name(), hook.event.thread_id.as_deref());
        let response = self.shared.under_policy(Errand::of_hook(hook), None, &mut entry).await;
        entry.close(&self.shared.dirs, &hook.event, &response);
        hook.encode(&response, None)
    }
}

/// Says once what to run, if the user's own setup lacks a file that `setup` now writes.
fn old_setup(dirs: &Dirs, agent: Agent) -> Option<String> {
    let (folders, marker) = (Folders::find()?, dirs.told().join(agent.name()));
    (agent.lacks_files(&folders) && !marker.exists() && agent.is_set_up(&folders, None)).then_some(())?;
    files::write(&marker, b"", Care::Hasty).ok()?;
    let setup = dirs.advice(&format!("setup {}", agent.name()));
    Some(format!("Hookwell: run {setup} once more, to be guarded in folders that {agent} does not trust."))
}

/// Answers an event for this agent's hook that cannot be read, or for which there can be no runtime.
pub fn answer_fault(dirs: Option<&Dirs>, agent: Agent, hook: Option<&HookEvent>, cause: &str) -> Printed {
    let (agent, unknown) = (hook.map_or(agent, |hook| hook.agent), EventKind::Other.into());
    // An output is withheld only if an extension should have seen it first.
    let may_be_rewritten = || {
        let configured = dirs.and_then(|dirs| ConfiguredHost::load(dirs, HostOptions::dry_run(Some(agent))).ok());
        configured.is_none_or(|it| it.gates(Place::new("/")).has(Contributor::OutputRewriter))
    };
    let guarded = Some(hook.map_or(EventType::BeforeTool, |hook| hook.event_type))
        .filter(|it| (*it != EventType::AfterTool || may_be_rewritten()) && dirs.and_then(pause::left).is_none());
    let event = hook.map_or(&unknown, |hook| &hook.event);
    let response = of_fault(event, guarded, agent.name(), cause);
    let entry = Entry { event: hook.map(|hook| hook.name.clone()), ..Entry::default() };
    dirs.inspect(|dirs| entry.in_thread(agent.name(), event.thread_id.as_deref()).close(dirs, event, &response));
    let refusal = Some(format!("Hookwell denied this, because it {}.\n", hookwell_host::text::plain(cause)));
    hook.map_or(Printed { refusal, ..Printed::default() }, |hook| hook.encode(&response, None))
}
