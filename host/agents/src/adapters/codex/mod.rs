//! Codex.

mod health;
mod history;
mod hooks;
mod spec;
mod trust;

use hookwell_host::{Action, EventKind, EventType, Response, Source};
use serde_json::json;

use self::spec::SPEC;
use crate::adapter::{
    Adapter, Answer, Decoded, Folders, Refusal, SettingsFile, Spec, Wiring, claude_style, replacement,
};
use crate::json::Fields;

pub(super) struct Codex;

impl Adapter for Codex {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    /// A shell's exit code is only in the transcript, and a failed patch or MCP call fires no event.
    fn decode(&self, event_type: EventType, fields: Fields<'_>) -> Result<Decoded, String> {
        let failed = || fields.object("tool_response").and_then(|response| response.get("isError")) == Some(true);
        let mut decoded = claude_style::decode(event_type, &fields, || (fields.raw("tool_response"), !failed()))?;
        let Decoded { event, transcript, .. } = &mut decoded;
        // `exec` reports `bypassPermissions` even in a read-only sandbox, and plan mode is only in the transcript.
        event.config.mode = None;
        if let EventKind::BeforeTool(request) | EventKind::AfterTool(request, _) = &mut event.kind
            && request.id.starts_with("exec-")
        {
            request.source = Source::Code;
        }
        if let (EventKind::AfterTool(request, result), Some(transcript)) = (&mut event.kind, transcript)
            && request.name == "Bash"
        {
            result.output.success &= history::exit_code(transcript, &request.id).is_none_or(|code| code == 0);
        }
        Ok(decoded)
    }

    fn encode(&self, response: &Response, answer: &mut Answer<'_>) {
        claude_style::encode(response, answer);
        match (answer.event_type, response.action) {
            (EventType::BeforeTool, action) => {
                answer.decide_call(response);
                // Codex takes a rewrite only with `allow`, which here skips no approval.
                if action != Action::Deny && response.input.is_some() {
                    answer.specific("permissionDecision", "allow");
                }
            }
            (EventType::Permission, Action::Allow) => answer.specific("decision", json!({"behavior": "allow"})),
            (EventType::Permission, Action::Deny) => {
                answer.specific("decision", json!({"behavior": "deny", "message": response.reason}));
            }
            (EventType::AfterTool, _) => replacement(response).iter().for_each(|text| answer.block(text)),
            (EventType::Stop, Action::Continue) => answer.block(&response.reason),
            _ => {}
        }
        // After exit code 2 it reads only standard error. Only the user reads why a prompt was held back.
        match (&mut answer.printed.refusal, answer.event_type) {
            (Some(reason), EventType::Prompt) => reason.extend(response.notices.iter().map(|it| format!("\n{it}"))),
            (Some(reason), _) => {
                reason.extend(answer.context.iter().map(|context| format!("\n\n{context}")));
                answer.printed.unshown.clone_from(&response.notices);
            }
            (None, _) => {}
        }
    }

    fn settings(&self, folders: &Folders, wiring: &Wiring) -> Vec<SettingsFile> {
        let file = folders.hook_file(&SPEC, wiring.project.as_deref());
        let allowance = wiring.allow_tools.then(|| ("default_tools_approval_mode", "approve".into()));
        let config =
            SettingsFile::new(file.with_file_name("config.toml"), vec![wiring.server("mcp_servers", allowance)]);
        vec![SettingsFile::new(file, wiring.hooks(&SPEC, Refusal::Exit(""), claude_style::handler)), config]
    }
}
