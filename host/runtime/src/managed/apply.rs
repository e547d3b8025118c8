//! Lays the policy's answer over that of the user's own extensions.

use hookwell_agents::{Executor, Folders};
use hookwell_host::files::fingerprint;
use hookwell_host::{
    Action, AgentEvent, Capabilities, EventKind, Gates, HostBuilder, OutputChange, Place, Response, Verdict,
};

use super::{NAME, Policy, Way};
use crate::allowances::Subject;
use crate::config::{Config, Mode};
use crate::log::Entry;
use crate::log::scrub::summary;
use crate::undo::Undo;
use crate::{Dirs, Result, pause};

const WHOSE: &str = "This comes from the administrator's policy.";

/// An event, and a host for its agent that has nothing yet.
pub struct Occasion<'a> {
    pub event: &'a AgentEvent,
    pub place: Place,
    pub obeyed: Capabilities,
    pub host: HostBuilder,
}

/// What the policy would add to a response. Nothing of the user's is used up or written.
pub async fn dry_run(policy: &Policy, dirs: &Dirs, occasion: Occasion<'_>, response: &mut Response) -> Result<()> {
    let (event, obeyed) = (occasion.event, occasion.obeyed);
    let gates = gates(policy, dirs, Occasion { host: occasion.host.dry_run(true), ..occasion })?;
    judge(&gates, event, obeyed, response).await;
    Ok(())
}

/// The user's folders are read only for what the policy lets users do.
pub(crate) async fn apply(
    policy: &Policy,
    dirs: &Dirs,
    occasion: Occasion<'_>,
    response: &mut Response,
    entry: &mut Entry,
) -> Result<()> {
    let (event, obeyed) = (occasion.event, occasion.obeyed);
    let workspace = occasion.place.workspace().to_owned();
    let is_paused = || {
        pause::left(dirs).is_some()
            || pause::partial(dirs, || workspace.clone()).iter().any(|it| it.extension.is_none())
    };
    if policy.lets_users(Way::Pause) && is_paused() {
        return Ok(());
    }
    let (gates, before) = (gates(policy, dirs, occasion)?, response.clone());
    entry.policy =
        Some(fingerprint(&[entry.policy.as_deref().unwrap_or(env!("CARGO_PKG_VERSION")), &policy.origin.text]));
    entry.workspace.get_or_insert_with(|| workspace.to_string_lossy().into());
    let objects = judge(&gates, event, obeyed, response).await;
    let is_judged = matches!(event.kind, EventKind::Prompt(_) | EventKind::BeforeTool(_));
    let in_shadow = response.reports[before.reports.len()..].iter().any(|it| it.rule.is_some());
    if let Some(request) = event.kind.request().filter(|_| is_judged && (objects || in_shadow)) {
        entry.subject = Some(summary(&gates, request));
    }
    let subject = Subject(&workspace, &event.kind);
    let is_shadow =
        || policy.lets_users(Way::Shadow) && Config::load(dirs).is_ok_and(|it| it.mode == Some(Mode::Shadow));
    let is_allowed =
        || subject.allowances(dirs).iter().any(|it| it.extension == NAME && (it.always || it.remove(dirs)));
    if objects && (is_shadow() || (is_judged && policy.lets_users(Way::Allow) && is_allowed())) {
        let mut reports = std::mem::take(&mut response.reports);
        reports[before.reports.len()..].iter_mut().for_each(|report| report.shadow = true);
        *response = before;
        response.reports = reports;
    } else if objects && is_judged && policy.lets_users(Way::Allow) && response.action == Action::Deny {
        entry.id = subject.denied(dirs, NAME, None, entry.subject.clone().unwrap_or_default()).ok();
        let allow = entry.id.iter().map(|id| dirs.advice(&format!("allow {id}")));
        response
            .notices
            .extend(allow.map(|it| format!("Hookwell: to let this past {NAME} once, run {it} in another terminal.")));
    }
    Ok(())
}

fn gates(policy: &Policy, dirs: &Dirs, Occasion { place, host, .. }: Occasion<'_>) -> Result<Gates> {
    // Git is asked for the facts, and no snapshot of the user's.
    let undo = Undo { dirs: Policy::dirs()?, config: Default::default(), is_dry: true, asks: false };
    let mut host = undo.serve(host).exec(Executor::default().hiding(dirs.all()));
    // `HOME` is the user's to set.
    #[cfg(unix)]
    if let Ok(Some(user)) = nix::unistd::User::from_uid(nix::unistd::getuid()) {
        host = host.user_home(user.dir);
    }
    let no_project = Default::default();
    let protected = crate::protected::files(dirs, &no_project, Folders::find(), Some(place.workspace()));
    let host = protected.fold(host, HostBuilder::protect).build();
    let own = policy.lets_users(Way::Disable).then(|| Config::load(dirs).ok()).flatten().unwrap_or_default();
    let paused =
        if policy.lets_users(Way::Pause) { pause::partial(dirs, || place.workspace().into()) } else { Vec::new() };
    policy.fill(&host, |name| {
        own.extensions.get(name).is_some_and(|it| it.enabled == Some(false))
            || paused.iter().any(|it| it.extension.as_deref() == Some(name))
    })?;
    Ok(host.gates(place).recording())
}

/// Judges the call or the output as it now is, and tells whether that changed the response.
async fn judge(gates: &Gates, event: &AgentEvent, obeyed: Capabilities, response: &mut Response) -> bool {
    let verdict = match &event.kind {
        _ if matches!(response.action, Action::Deny | Action::Abort) => return false,
        EventKind::Prompt(prompt) => gates.check_prompt(prompt).await,
        EventKind::BeforeTool(request) | EventKind::Permission(request, _) => {
            let mut request = request.clone();
            request.input = response.input.clone().unwrap_or(request.input);
            gates.before_tool(&mut request).await
        }
        _ => Verdict::Pass,
    };
    let mut has_rewritten = false;
    if let EventKind::AfterTool(request, result) = &event.kind {
        let mut output = result.output.clone();
        output.parts = response.output.clone().unwrap_or(output.parts);
        let change = gates.rewrite_output(request, &mut output).await;
        has_rewritten = change != OutputChange::Kept;
        if has_rewritten {
            (response.output, response.native_output) = (Some(output.parts), None);
        }
        if let OutputChange::Withheld(objection) = change {
            response.withhold_output(objection);
        }
    }
    response.reports.extend(gates.take_recorded().0);
    let objects = verdict != Verdict::Pass || has_rewritten;
    if let Verdict::Ask(mut objection) | Verdict::Deny(mut objection) = verdict.clone() {
        objection.reason += &format!(" {WHOSE}");
        match (&event.kind, verdict) {
            // The user is asked, about the call as it was.
            (EventKind::Permission(..), _) => {
                response.input = None;
                response.object(Action::Pass, String::new(), objection);
            }
            (EventKind::Prompt(_), _) => response.hold_prompt(objection),
            (_, Verdict::Ask(_)) => response.object(Action::Ask, objection.to_string(), objection),
            _ => response.refuse_call(Action::Deny, objection),
        }
    }
    obeyed.fit(&event.kind, response);
    objects
}
