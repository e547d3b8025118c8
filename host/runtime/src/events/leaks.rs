//! Where an agent lets no hook change an output: tells the user of a secret in it.

use hookwell_agents::HookEvent;
use hookwell_host::{EventKind, Gates, OutputChange, Place, Response};

use crate::configured::ConfiguredHost;

pub(super) const SECRETS: &str = "secrets";
const ROTATE: &str = "If it is a real one, rotate it.";

/// What to say of an output whose change the agent ignores.
pub(super) fn of_ignored(response: &Response) -> String {
    match response.reports.iter().any(|it| it.extension == SECRETS && it.answer == "ignored") {
        true => format!("this output holds a secret. {ROTATE}"),
        false => "this output should have been changed or withheld.".into(),
    }
}

/// At a stop, looks through the turn's outputs for which the agent called no hook.
pub(super) async fn unhooked(host: &ConfiguredHost, hook: &HookEvent, place: &Place) -> Option<String> {
    let gates = matches!(hook.event.kind, EventKind::Stop(_)).then(|| only_secrets(host, place))??;
    let outputs = hook.agent.unhooked_outputs(hook.transcript.as_ref()?);
    for (request, mut output) in outputs {
        if gates.rewrite_output(&request, &mut output).await == OutputChange::Rewritten {
            let agent = hook.agent.spec().title;
            return Some(format!(
                "a secret reached the model in this turn. {ROTATE} {agent} calls no hook for a failed MCP \
                 call, or for a command that is still running."
            ));
        }
    }
    None
}

/// `None` unless `secrets` is enforced.
pub(super) fn only_secrets(host: &ConfiguredHost, place: &Place) -> Option<Gates> {
    let others = || host.enabled().map(|it| it.name.as_str()).filter(|name| *name != SECRETS).collect::<Vec<_>>();
    (host.is_enabled(SECRETS) && !host.is_in_shadow(SECRETS)).then(|| host.host.gates(place.clone()).without(&others()))
}
