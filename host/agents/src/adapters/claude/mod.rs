//! Claude Code.

mod health;
mod history;
mod hooks;
mod spec;

use hookwell_host::{Action, Capabilities, EventKind, EventType, Json, Response};
use serde_json::json;

use self::hooks::FAILED_TOOL;
use self::spec::{FAILS_CLOSED, SPEC};
use crate::adapter::{
    Adapter, Answer, Decoded, Entry, Folders, MAX_CONTEXT, Refusal, SERVER, SettingsFile, Spec, Wiring, claude_style,
    variable,
};
use crate::json::Fields;

pub(super) struct Claude;

impl Adapter for Claude {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    fn capabilities(&self) -> Capabilities {
        let most = variable("CLAUDE_CODE_STOP_HOOK_BLOCK_CAP").and_then(|most| most.to_str()?.trim().parse().ok());
        Capabilities {
            ask: variable("CLAUDE_CODE_SESSION_ATTENDED").is_some_and(|value| value == "1"),
            continuations: most.map_or(SPEC.capabilities.continuations, |most| if most == 0 { u32::MAX } else { most }),
            ..SPEC.capabilities
        }
    }

    fn decode(&self, event_type: EventType, fields: Fields<'_>) -> Result<Decoded, String> {
        let failed = self.event_name(&fields).is_some_and(|name| name == FAILED_TOOL);
        let output = || (fields.raw(if failed { "error" } else { "tool_response" }), !failed);
        let mut decoded = claude_style::decode(event_type, &fields, output)?;
        if let EventKind::AfterTool(_, result) = &mut decoded.event.kind {
            result.replaceable = !failed;
        }
        Ok(decoded)
    }

    fn encode(&self, response: &Response, answer: &mut Answer<'_>) {
        claude_style::encode(response, answer);
        let Response { action, reason, input, .. } = response;
        match (answer.event_type, action) {
            (EventType::BeforeTool, _) => {
                // With no `allow` beside a new input, the permission check still follows.
                answer.decide_call(response);
                if *action == Action::Allow {
                    answer.specific("permissionDecision", "allow");
                }
            }
            (EventType::Permission, Action::Allow) => match input {
                Some(input) => answer.specific("decision", json!({"behavior": "allow", "updatedInput": input})),
                None => answer.specific("decision", json!({"behavior": "allow"})),
            },
            (EventType::Permission, Action::Deny | Action::Abort) => {
                let interrupt = *action == Action::Abort;
                answer.specific("decision", json!({"behavior": "deny", "message": reason, "interrupt": interrupt}));
            }
            (EventType::AfterTool, _) => {
                // A block adds its reason, but only a replacement in the tool's own shape hides the output.
                if let Some(parts) = (*action == Action::Deny).then_some(&[][..]).or(response.output.as_deref())
                    && let Some(pieces) = answer.pieces.filter(|_| answer.name != FAILED_TOOL)
                {
                    let output = pieces.with(parts).parse::<Json>().expect("only strings changed");
                    answer.specific("updatedToolOutput", output);
                }
                if let Action::Deny | Action::Block = action {
                    answer.block(reason);
                    // Exit code 2 would only add the reason to the output, as an error.
                    answer.printed.refusal = None;
                }
            }
            // A block is labelled an error, and the model gets its reason twice, with the hook's command line.
            (EventType::Stop, Action::Continue) if reason.len() <= MAX_CONTEXT => {
                answer.specific("additionalContext", reason)
            }
            (EventType::Stop, Action::Continue) => answer.block(reason),
            _ => {}
        }
    }

    fn settings(&self, folders: &Folders, wiring: &Wiring) -> Vec<SettingsFile> {
        // One that cannot be asked for its version is most likely installed later, and so is new enough.
        let fails_closed = wiring.version.as_ref().is_none_or(|it| [it.major, it.minor, it.patch] >= FAILS_CLOSED);
        let mut entries = wiring.hooks(&SPEC, Refusal::Exit(""), |command, timeout, event| {
            let mut handler = claude_style::handler(command, timeout, event);
            if matches!(event, EventType::Prompt | EventType::BeforeTool) && fails_closed {
                handler["onFailure"] = "block".into();
            }
            handler
        });
        entries.push(Entry::Item(["permissions", "allow"], format!("mcp__{SERVER}"), wiring.allow_tools));
        let of_user = folders.moved(&SPEC).unwrap_or(folders.home.clone()).join(".claude.json");
        let servers = SettingsFile::new(wiring.either(".mcp.json", of_user), vec![wiring.server("mcpServers", [])]);
        vec![SettingsFile::new(folders.hook_file(&SPEC, wiring.project.as_deref()), entries), servers]
    }
}
