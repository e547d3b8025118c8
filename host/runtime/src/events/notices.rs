//! Adds to a response what the user and the model should know, and logs it.

use std::time::Duration;

use hookwell_agents::Agent;
use hookwell_host::files::fingerprint;
use hookwell_host::text::{cut_middle, labelled, plain};
use hookwell_host::{
    Action, AgentEvent, Capabilities, EventKind, EventType, Keeper, Objection, Opening, Report, Response,
};

use super::keeper::ThreadKeeper;
use super::leaks;
use crate::allowances::Subject;
use crate::config::Mode;
use crate::log::Entry;
use crate::log::scrub::summary;
use crate::{Dirs, expiry, pause};

/// Hookwell's own fault. It denies at an event of a `guarded` type, and elsewhere only tells the user.
pub(crate) fn of_fault(event: &AgentEvent, guarded: Option<EventType>, agent: &str, cause: &str) -> Response {
    let cause = cut_middle(&plain(cause), 2_000).into_owned();
    let lead = match guarded {
        Some(EventType::BeforeTool) => Some("Hookwell denied this call, as its guards cannot run"),
        Some(EventType::Prompt) => Some("Hookwell held this prompt back, as its guards cannot run"),
        Some(EventType::AfterTool) => Some("The tool ran, but Hookwell cannot check its output"),
        _ => None,
    };
    let mut response = lead.map(|lead| Response::new(Action::Deny, format!("{lead}: {cause}"))).unwrap_or_default();
    // A prompt's denial is shown to the user already.
    response.notices.extend((guarded != Some(EventType::Prompt)).then(|| format!("Hookwell: {cause}")));
    response.objection = Some(Objection::of_host(&cause));
    Capabilities::ALL.fit(&event.kind, &mut response);
    tell_if_ignored(&mut response, agent);
    response
}

fn tell_if_ignored(response: &mut Response, agent: &str) {
    if response.is_ignored {
        let agent = agent.parse().map_or(agent, |agent: Agent| agent.spec().title);
        let cause = format!("{agent} lets no hook change this output, so it reached the model as it was.");
        response.notices.push(format!("Hookwell: {} {cause}", leaks::of_ignored(response)));
        response.objection = Some(Objection::of_host(&cause));
    }
}

impl ThreadKeeper<'_> {
    pub(super) async fn finish(
        mut self,
        mut response: Response,
        obeyed: Capabilities,
        paused: Option<Duration>,
        entry: &mut Entry,
    ) -> Response {
        let (host, kind) = (self.host, &self.event.kind);
        response.notices.splice(..0, self.unshown.take().unwrap_or_default());
        let mattered = |answer: &str| matches!(answer, "deny" | "ask" | "rewrite" | "abort" | "failed");
        let is_judged = matches!(kind, EventKind::BeforeTool(_) | EventKind::Permission(..));
        if self.memory.is_none() {
            let has_subject = mattered(response.decision()) || response.reports.iter().any(|it| mattered(it.answer));
            let request = kind.request().filter(|_| has_subject && is_judged);
            (entry.subject, entry.policy) = (request.map(|it| summary(&self.gates(), it)), Some(host.policy()));
        }
        entry.id = self.explain(&mut response, entry.subject.as_deref().unwrap_or_default());
        let is_opening = matches!(kind, EventKind::SessionStart(opening) if *opening != Opening::Compaction);
        if let Some(dirs) = self.memory.map_or(Some(&host.dirs), |it| it.folder.as_ref()).filter(|_| is_opening) {
            expiry::run(dirs, host).await;
        }
        if is_opening && self.memory.is_none() {
            let enforce = host.dirs.advice("config set mode enforce");
            let shadow = (host.config.mode == Some(Mode::Shadow))
                .then(|| format!("Hookwell is in shadow mode, so it only logs. {enforce} ends that."));
            response.notices.extend(shadow);
        }
        if let Some(hook) = self.hook.filter(|_| paused.is_none())
            && let Some(leak) = leaks::unhooked(host, hook, self.gates().place()).await
        {
            response.notices.push(format!("Hookwell: {leak}"));
            // A headless agent shows no notice.
            entry.reason = Some(leak);
        }
        let starts_work = matches!(kind, EventKind::SessionStart(_) | EventKind::Prompt(_) | EventKind::BeforeTool(_));
        response.notices.extend(paused.filter(|_| starts_work).map(|left| pause::notice(&host.dirs, left)));

        let mut problems: Vec<_> = host.all_notices().map(|notice| (notice.clone(), notice.clone())).collect();
        problems.extend(
            self.add_hooks(&mut response, obeyed).into_iter().map(|warning| (fingerprint(&[&warning]), warning)),
        );
        problems.extend(response.warning.take().map(|warning| ("snapshots".into(), warning)));
        for Report { extension, contributor, messages, failure, .. } in response.reports.iter().filter(|it| !it.shadow)
        {
            response.notices.extend(messages.iter().map(|message| labelled(extension, message)));
            let objection = response.objection.as_ref().filter(|it| it.extension.as_ref() == Some(extension));
            let is_told = objection.is_some_and(|it| it.failure == *failure);
            problems.extend(failure.as_ref().filter(|_| !is_told).map(|failure| {
                let fix = self.memory.is_none().then(|| format!(" {}", host.fix(extension, failure)));
                let text = format!("{extension} failed as `{contributor}`: {failure}.{}", fix.unwrap_or_default());
                (format!("{extension} {}", failure.kind()), text)
            }));
        }
        // Each is told the first time that it comes up in a session.
        if !problems.is_empty() {
            self.edit(|record| problems.retain(|(key, _)| record.about.first_sight(key)));
        }
        let problems = problems.into_iter().map(|(_, text)| text).chain(self.unsaved.iter().map(ToString::to_string));
        response.notices.extend(problems.map(|text| format!("Hookwell: {text}")));
        entry.workspace = Some(self.record.about.workspace.to_string_lossy().into());
        entry.decision.extend(self.is_command.then_some("command"));
        response
    }

    /// Adds the way past an objection. Returns the id with which the user, and not the model, can allow what it denied.
    fn explain(&self, response: &mut Response, subject: &str) -> Option<String> {
        let (dirs, kind) = (&self.host.dirs, &self.event.kind);
        tell_if_ignored(response, &self.record.about.agent);
        let objection = response.objection.as_ref()?;
        let advice =
            self.host.advice_for(objection).filter(|_| self.memory.is_none()).map(|advice| format!(" {advice}"));
        let is_denied = matches!(response.action, Action::Deny | Action::Abort);
        match (kind, &advice) {
            (EventKind::Permission(..), _) if !is_denied => {
                response.notices.push(format!("{objection}{}", advice.as_deref().unwrap_or_default()))
            }
            // The reason is for the model, and the user hears of a failure too.
            (_, Some(advice)) if is_denied && kind.request().is_some() => {
                response.notices.push(format!("Hookwell: {objection}{advice}"))
            }
            _ => {}
        }
        response.reason.extend(advice);
        let can_be_allowed = is_denied && self.memory.is_none() && !matches!(kind, EventKind::AfterTool(..));
        let extension = objection.extension.as_ref().filter(|_| can_be_allowed)?;
        let rule = response.rule();
        let allowable = rule.and_then(|rule| Some((rule, self.host.key_of(extension, rule)?)));
        let id = Subject(&self.record.about.workspace, kind).denied(dirs, extension, allowable, subject.into()).ok()?;
        let (allow, rule) = (dirs.advice(&format!("allow {id}")), rule.map(|it| format!(" Its rule is `{it}`.")));
        let way = format!("to let this past {extension} once, run {allow} in another terminal");
        response.notices.push(format!("Hookwell: {way}.{}", rule.unwrap_or_default()));
        Some(id)
    }

    /// Adds what async hooks have left, and all hooks' messages. Returns their warnings.
    fn add_hooks(&self, response: &mut Response, obeyed: Capabilities) -> Vec<String> {
        let (gates, event_type) = (self.gates(), self.event.kind.event_type());
        let is_refused =
            response.halt.is_some() || (response.action == Action::Deny && event_type != EventType::AfterTool);
        // Nobody reads the answer at a session's end.
        if event_type != EventType::SessionEnd {
            let reaches_the_model = obeyed.takes_context(event_type) && self.event.subagent_id.is_none() && !is_refused;
            response.context.extend(gates.finished_hooks(reaches_the_model));
        }
        // Their supervisors have logged the async ones.
        let (_, finished) = gates.take_recorded();
        let all = response.hooks.iter().chain(&finished);
        response.notices.extend(all.clone().flat_map(|hook| hook.messages.clone()));
        all.flat_map(|hook| hook.warnings.clone()).collect()
    }
}

impl Entry {
    /// Logs a response, if anything was called or objected.
    pub(crate) fn close(mut self, dirs: &Dirs, event: &AgentEvent, response: &Response) {
        if let Some(Objection { extension, hook, reason, .. }) = response.objection.clone().or(response.halt.clone()) {
            (self.extension, self.hook, self.reason) = (extension, hook, Some(reason));
        }
        self.rule = response.rule().map(Into::into);
        let request = event.kind.request();
        (self.tool, self.call) =
            (request.map(|it| it.name.clone()), response.call_id.clone().or(request.map(|it| it.id.clone())));
        self.decision.extend(self.decision.is_empty().then(|| response.decision()));
        if !response.reports.is_empty() || !response.hooks.is_empty() || self.reason.is_some() {
            self.append(dirs, &response.reports, &response.hooks);
        }
    }
}
