//! Tells the user when the agent waits or has finished. The manual is `docs/extensions/notify.md`.

use std::time::SystemTime;

use hookwell_guest::http::Request;
use hookwell_guest::notify::{self, Channel};
use hookwell_guest::state::Scope;
use hookwell_guest::{
    AbortReason, Approval, ApprovalRequest, Claim, Error, Event, EventName, Events, Result, TurnLifecycle, TurnStart,
    TurnStop, call, json, settings,
};
use serde::Deserialize;

const STARTED: &str = "started";

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Settings {
    channel: String,
    webhook: Option<String>,
    min_seconds: u64,
}

struct Notify;

/// Says nothing of what the agent works on but the workspace's name.
fn tell(event: &str, what: &str) -> Result<()> {
    let (place, Settings { channel, webhook, .. }) = (call::place(), settings::all()?);
    let project = place.workspace.rsplit('/').next().unwrap_or_default();
    let text = format!("{} {what} in {project}.", place.agent);
    let ring = || notify::send(Channel::Bell, project, &text);
    let shown = match channel.as_str() {
        "none" => Ok(()),
        "bell" => ring(),
        _ => notify::send(Channel::Desktop, project, &text).or_else(|error| ring().map_err(|_| error)),
    };
    if let Some(url) = webhook.filter(|url| !url.is_empty()) {
        // Slack reads `text`, and Discord `content`. Both read markup, which a folder's name must not become.
        let chat = text.replace(['<', '>', '@', '[', ']'], "_");
        let body = json!({"text": chat, "content": chat, "event": event, "agent": place.agent, "project": project});
        let response = Request::post(url).json(&body)?.send()?;
        if !response.success() {
            return Err(Error::msg(format!("the webhook answered with {}", response.status)));
        }
    }
    // Whoever got six messages in a minute has been told.
    shown.or_else(|error| if error.code() == "limit" { Ok(()) } else { Err(error) })
}

impl TurnLifecycle for Notify {
    fn turn_start(_: &TurnStart) -> Result<()> {
        Scope::Turn.set(STARTED, &SystemTime::now())
    }

    fn turn_stop(_: &TurnStop) -> Result<()> {
        let took = Scope::Turn.get::<SystemTime>(STARTED)?.and_then(|started| started.elapsed().ok());
        let least = settings::all::<Settings>()?.min_seconds;
        if took.is_none_or(|took| took.as_secs() >= least) { tell("finished", "has finished") } else { Ok(()) }
    }

    fn turn_abort(reason: &AbortReason) -> Result<()> {
        if *reason == AbortReason::Error { tell("failed", "has stopped with an error") } else { Ok(()) }
    }
}

impl Events for Notify {
    fn event(event: &Event) -> Result<()> {
        let waits = event.name == EventName::Notification && event.detail.as_deref() != Some("auth_success");
        if waits { tell("waiting", "is waiting for you") } else { Ok(()) }
    }
}

impl Approval for Notify {
    fn review(_: &ApprovalRequest) -> Result<Claim> {
        let traits = call::agent_fact(Some(&call::place().agent), "traits");
        // A failure here would overrule another extension's approval.
        if traits.split(' ').any(|it| it == "waits-silently")
            && let Err(error) = tell("waiting", "is waiting for you")
        {
            call::show(&error.to_string());
        }
        Ok(Claim::Abstain)
    }
}

hookwell_guest::export!(Notify: TurnLifecycle, Events, Approval);
