//! What a hook is sent, for an embedder that is not the hook's agent.

use hookwell_host::hooks::Occasion;
use hookwell_host::{EventName, EventType, Place};
use serde_json::{Value, json};

use crate::Agent;
use crate::adapter::claude_style::MODES;

/// The agent's name for an occasion, if it has such an event.
pub(super) fn event_name(agent: Agent, occasion: Occasion<'_>) -> Option<&'static str> {
    let event_type = match occasion {
        Occasion::ThreadStart | Occasion::ThreadResume | Occasion::Compacted => EventType::SessionStart,
        Occasion::Prompt(_) => EventType::Prompt,
        Occasion::BeforeTool(_) => EventType::BeforeTool,
        Occasion::Permission(_) => EventType::Permission,
        Occasion::AfterTool(..) => EventType::AfterTool,
        Occasion::Stop { .. } => EventType::Stop,
        Occasion::Abort(reason) => EventType::Abort(reason),
        Occasion::Event(event) => EventType::Notice(event.name),
        Occasion::ThreadStop => EventType::SessionEnd,
        _ => return None,
    };
    let mut names = agent.spec().events.iter().filter(|(_, it)| *it == event_type).map(|(name, _)| *name);
    // An agent with an event of its own for a tool that failed lists it last.
    if matches!(occasion, Occasion::AfterTool(_, output) if !output.success) { names.next_back() } else { names.next() }
}

/// The event as the agent would send it, but for `tool_input`.
pub(super) fn payload(agent: Agent, name: &str, place: &Place, occasion: Occasion<'_>) -> Value {
    let mut payload = match occasion {
        Occasion::ThreadStart => json!({"source": "startup"}),
        Occasion::ThreadResume => json!({"source": "resume"}),
        Occasion::Compacted => json!({"source": "compact"}),
        Occasion::Prompt(prompt) => json!({"prompt": prompt.text}),
        Occasion::BeforeTool(request) | Occasion::Permission(request) | Occasion::AfterTool(request, _) => {
            json!({"tool_name": request.name, "tool_use_id": request.id})
        }
        Occasion::Stop { last_message, in_a_row } => {
            json!({"last_assistant_message": last_message, "stop_hook_active": in_a_row > 0})
        }
        Occasion::Event(event) => {
            let (detail, text) = match event.name {
                EventName::BeforeCompaction | EventName::Compaction => ("trigger", "compact_summary"),
                EventName::Notification => ("notification_type", "message"),
                _ => ("agent_type", "last_assistant_message"),
            };
            json!({detail: event.detail, text: event.text})
        }
        Occasion::ThreadStop => json!({"reason": "other"}),
        _ => json!({}),
    };
    payload["hook_event_name"] = name.into();
    payload["session_id"] = json!(place.thread_id);
    payload["transcript_path"] = Value::Null;
    payload["cwd"] = place.workspace().to_string_lossy().into();
    payload["permission_mode"] =
        MODES.iter().find(|it| Some(it.1) == place.config.mode).map_or("default", |it| it.0).into();
    for (key, value) in [("model", &place.config.model), ("agent_id", &place.subagent_id)] {
        value.iter().for_each(|value| payload[key] = json!(value));
    }
    (agent.spec().hooks.own_fields)(&mut payload, place, occasion);
    payload
}
