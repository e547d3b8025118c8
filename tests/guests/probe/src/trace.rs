//! The record of calls.

use std::time::Duration;

use hookwell_guest::call::Place;
use hookwell_guest::state::Scope;
use hookwell_guest::*;

/// Logs a call as one JSON object, and appends that to the user-scope list `trace`.
pub(crate) fn record(gate: &str, given: Value) -> Result<()> {
    let place = call::place();
    let mut entry = json!({
        "gate": gate,
        "session": place.session_id,
        "thread": place.thread_id,
        "turn": place.turn_id,
        "subagent": place.subagent_id,
    });
    for (name, value) in given.as_object().into_iter().flatten() {
        entry[name] = value.clone();
    }
    log::info(&entry.to_string());
    match Scope::User.update("trace", |trace: &mut Vec<Value>| trace.push(entry.clone())) {
        Err(error) if error.code() != "read-only" => return Err(error),
        _ => {}
    }

    let names_gate = |setting| settings::get::<Option<String>>(setting).map(|name| name.as_deref() == Some(gate));
    assert!(!names_gate("trap-in")?, "probe trapped in {gate}");
    while names_gate("sleep-in")? {
        std::thread::sleep(Duration::from_secs(3600));
    }
    Ok(())
}

pub(crate) fn lines() -> Result<String> {
    let trace: Vec<Value> = Scope::User.get("trace")?.unwrap_or_default();
    Ok(trace.iter().map(Value::to_string).collect::<Vec<_>>().join("\n"))
}

/// All that a guest can learn from a value.
pub(crate) trait Describe {
    fn describe(&self) -> Value;
}

impl<T: Describe> Describe for Option<T> {
    fn describe(&self) -> Value {
        self.as_ref().map(T::describe).into()
    }
}

impl<T: Describe> Describe for Vec<T> {
    fn describe(&self) -> Value {
        self.iter().map(T::describe).collect()
    }
}

impl Describe for ToolCall {
    fn describe(&self) -> Value {
        let mut call = json!({
            "id": self.id,
            "name": self.name,
            "kind": self.kind.as_str(),
            "command": self.command(),
            "files": self.files.describe(),
            "cwd": self.cwd,
            "input": self.input::<Value>().unwrap_or_else(|_| self.raw_input().into()),
        });
        if self.mcp_server.is_some() {
            call["mcp"] = json!([self.mcp_server, self.mcp_tool]);
        }
        call
    }
}

impl Describe for File {
    fn describe(&self) -> Value {
        json!({
            "path": self.path,
            "named_path": self.named_path,
            "access": self.access.as_str(),
            "text": self.text,
            "old_text": self.old_text,
        })
    }
}

impl Describe for ToolOutput {
    fn describe(&self) -> Value {
        json!({"parts": self.parts, "success": self.success})
    }
}

impl Describe for ThreadConfig {
    fn describe(&self) -> Value {
        json!({"model": self.model, "mode": self.mode.as_ref().map(Mode::as_str)})
    }
}

impl Describe for ToolRun {
    fn describe(&self) -> Value {
        json!({"id": self.id, "name": self.name, "kind": self.kind.as_str(), "source": self.source.as_str()})
    }
}

impl Describe for Outcome {
    fn describe(&self) -> Value {
        let status = match self {
            Self::Completed { .. } => "completed",
            Self::Blocked => "blocked",
            Self::Failed { .. } => "failed",
            Self::Aborted => "aborted",
            _ => "other",
        };
        let success = *self == Self::Completed { success: true };
        json!({"status": status, "success": success, "handler_ran": self.handler_ran()})
    }
}

impl Describe for Tokens {
    fn describe(&self) -> Value {
        let Self { input, cached_input, output, reasoning, .. } = self;
        json!({"input": input, "cached_input": cached_input, "output": output, "reasoning": reasoning})
    }
}

impl Describe for Item {
    fn describe(&self) -> Value {
        json!({"id": self.id, "kind": self.kind.as_str(), "text": self.text})
    }
}

impl Describe for Place {
    fn describe(&self) -> Value {
        json!({
            "extension": self.extension,
            "agent": self.agent,
            "model": self.model,
            "mode": self.mode.as_ref().map(Mode::as_str),
            "session": self.session_id,
            "thread": self.thread_id,
            "turn": self.turn_id,
            "subagent": self.subagent_id,
            "workspace": self.workspace,
            "home": self.home,
            "temp": self.temp,
            "protected": self.protected,
        })
    }
}
