//! Plays an agent: makes its events, and refuses an answer that it would not obey.

use std::cell::RefCell;

use serde_json::{Value, json};

use crate::rig::{Ran, Rig, run};

pub(crate) struct Thread<'a> {
    rig: &'a Rig,
    pub agent: &'a str,
    id: &'a str,
    turn: RefCell<String>,
}

impl Rig {
    pub(crate) fn thread<'a>(&'a self, agent: &'a str, id: &'a str) -> Thread<'a> {
        Thread { rig: self, agent, id, turn: RefCell::new("t1".into()) }
    }

    pub(crate) fn hook(&self, agent: &str, event: impl AsRef<[u8]>) -> Ran {
        run(&mut self.command(&["hook", agent]), event)
    }

    #[track_caller]
    pub(crate) fn answer(&self, agent: &str, event: &Value) -> Value {
        obeyed(agent, event, self.hook(agent, event.to_string()))
    }
}

impl Thread<'_> {
    /// An event from words such as `before call=c2 turn=t2`. A turn's id stays for later events.
    pub(crate) fn event(&self, words: &str) -> Value {
        let mut words = words.split(' ');
        let gemini = self.agent == "gemini";
        let pick = |others, own| if gemini { own } else { others };
        let call = json!({"tool_name": pick("Bash", "run_shell_command"), "tool_input": {"command": "ls"}});
        let kind = words.next().unwrap();
        let (name, fields) = match kind {
            "start" => ("SessionStart", json!({"source": "startup"})),
            "resume" | "compact" => ("SessionStart", json!({"source": kind})),
            "prompt" => (pick("UserPromptSubmit", "BeforeAgent"), json!({"prompt": "Go."})),
            "before" => (pick("PreToolUse", "BeforeTool"), call),
            "permission" => ("PermissionRequest", call),
            "after" => (pick("PostToolUse", "AfterTool"), with(call, json!({"tool_response": self.response("out")}))),
            "failed" => ("PostToolUseFailure", with(call, json!({"error": "Exit code 1"}))),
            "stop" => (pick("Stop", "AfterAgent"), json!({"stop_hook_active": false})),
            "error" => ("StopFailure", json!({})),
            "interrupt" => ("Interrupt", json!({})),
            "end" => ("SessionEnd", json!({})),
            other => (other, json!({})),
        };
        let common = json!({
            "session_id": self.id,
            "transcript_path": self.rig.path(&format!("{}.jsonl", self.id)),
            "cwd": self.rig.path("project"),
            "hook_event_name": name,
        });
        let mut event = with(common, fields);
        let mut call_id = "c1";
        for (key, value) in words.map(|word| word.split_once('=').unwrap()) {
            match key {
                "turn" => *self.turn.borrow_mut() = value.into(),
                "call" => call_id = value,
                "subagent" => event["agent_id"] = value.into(),
                "mode" => event["permission_mode"] = value.into(),
                _ => event[key] = value.into(),
            }
        }
        if call_id != "c1" {
            event["tool_input"]["command"] = format!("ls {call_id}").into();
        }
        if !gemini && matches!(kind, "before" | "after" | "failed") {
            event["tool_use_id"] = call_id.into();
        }
        if !gemini && name != "SessionStart" {
            event[if self.agent == "claude" { "prompt_id" } else { "turn_id" }] = self.turn.borrow().as_str().into();
        }
        event
    }

    /// A shell's output in the agent's own shape.
    pub(crate) fn response(&self, text: &str) -> Value {
        match self.agent {
            "claude" => json!({"stdout": text, "stderr": "", "interrupted": false, "isImage": false}),
            "codex" => json!(text),
            _ => json!({"llmContent": text, "returnDisplay": text}),
        }
    }

    #[track_caller]
    pub(crate) fn send(&self, words: &str) -> Value {
        self.send_with(words, json!({}))
    }

    #[track_caller]
    pub(crate) fn send_with(&self, words: &str, fields: Value) -> Value {
        self.rig.answer(self.agent, &with(self.event(words), fields))
    }

    /// Sends events that are listed with commas, and returns the last answer.
    #[track_caller]
    pub(crate) fn play(&self, events: &str) -> Value {
        events.split(", ").map(|words| self.send(words)).fold(Value::Null, |_, answer| answer)
    }

    #[track_caller]
    pub(crate) fn shell(&self, command: &str) -> Value {
        self.send_with("before", json!({"tool_input": {"command": command}}))
    }

    #[track_caller]
    pub(crate) fn output(&self, text: &str) -> Value {
        self.send_with("after", json!({"tool_response": self.response(text)}))
    }

    #[track_caller]
    pub(crate) fn prompt(&self, text: &str) -> Value {
        self.send_with("prompt", json!({"prompt": text}))
    }
}

pub(crate) fn with(mut object: Value, fields: Value) -> Value {
    object.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    object
}

/// The reason of an answer that denies or blocks.
#[track_caller]
pub(crate) fn refusal(answer: &Value) -> &str {
    let specific = &answer["hookSpecificOutput"];
    let reason = match (answer["decision"].as_str(), specific["permissionDecision"].as_str()) {
        (Some("block" | "deny"), _) => answer["reason"].as_str(),
        (_, Some("deny")) => specific["permissionDecisionReason"].as_str(),
        _ => None,
    };
    reason.unwrap_or_else(|| panic!("it is no refusal: {answer}"))
}

/// The prompt with which a stop's answer keeps the agent going.
#[track_caller]
pub(crate) fn continuation(answer: &Value) -> &str {
    answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_else(|| refusal(answer))
}

/// What an answer that decides nothing tells the user.
#[track_caller]
pub(crate) fn remark(answer: &Value) -> &str {
    assert!(answer.as_object().unwrap().keys().all(|key| key == "systemMessage"), "it decides something: {answer}");
    answer["systemMessage"].as_str().unwrap_or_default()
}

/// The answer, if it has only what this agent takes at this event.
#[track_caller]
pub(crate) fn obeyed(agent: &str, event: &Value, ran: Ran) -> Value {
    let name = event["hook_event_name"].as_str().unwrap();
    let answer = ran.answer();
    let refuses = answer["decision"].as_str().is_some_and(|it| it != "ask")
        || answer["hookSpecificOutput"]["permissionDecision"] == "deny";
    let is_guarded = matches!(name, "UserPromptSubmit" | "BeforeAgent" | "PreToolUse" | "BeforeTool")
        || (matches!(name, "PostToolUse" | "AfterTool") && agent != "claude" && answer["continue"].is_null());
    assert_eq!(ran.code, Some(if refuses && is_guarded { 2 } else { 0 }), "{ran:?}");
    let (decisions, specific): (&[&str], &[&str]) = match (agent, name) {
        ("gemini", "BeforeTool") => (&["deny", "ask"], &["tool_input"]),
        (_, "PreToolUse") => {
            (&[], &["permissionDecision", "permissionDecisionReason", "updatedInput", "additionalContext"])
        }
        (_, "PermissionRequest") => (&[], &["decision"]),
        ("claude", "PostToolUse") => (&["block"], &["additionalContext", "updatedToolOutput"]),
        (_, "PostToolUse" | "PostToolUseFailure" | "AfterTool") => (&["block"], &["additionalContext"]),
        (_, "UserPromptSubmit" | "BeforeAgent") => (&["block"], &["additionalContext"]),
        (_, "SessionStart") => (&[], &["additionalContext"]),
        ("claude", "Stop") => (&["block"], &["additionalContext"]),
        (_, "Stop" | "AfterAgent") => (&["block"], &[]),
        _ => (&[], &[]),
    };
    for (key, value) in answer.as_object().unwrap() {
        let taken = match key.as_str() {
            "decision" => decisions.iter().any(|it| value == it) && (value == "ask" || answer["reason"].is_string()),
            "reason" | "systemMessage" => value.as_str().is_some_and(|text| !text.trim().is_empty()),
            "hookSpecificOutput" => {
                let known = |key: &str| key == "hookEventName" || specific.contains(&key);
                value["hookEventName"] == name
                    && value.as_object().unwrap().iter().all(|(key, value)| known(key) && !value.is_null())
                    && !(agent == "codex" && value["permissionDecision"] == "ask")
                    && !(agent == "claude" && value["permissionDecision"] == "allow")
            }
            _ => false,
        };
        assert!(taken, "{agent} refuses this `{key}` at {name}: {answer}");
    }
    answer
}

/// The answer without the line that offers `hookwell allow`, whose id differs each time.
pub(crate) fn but_for_its_id(mut answer: Value) -> Value {
    let is_offer = |text: &str| text.starts_with("Hookwell: to let this past ") && !text.contains('\n');
    answer
        .as_object_mut()
        .unwrap()
        .retain(|key, value| key != "systemMessage" || !value.as_str().is_some_and(is_offer));
    answer
}
