//! Gemini CLI.

mod extension;
mod health;
mod history;
mod hooks;
mod paths;
mod spec;

use hookwell_host::text::cut_middle;
use hookwell_host::{Action, EventKind, EventType, McpTool, Response, ToolKind, Toolset};
use serde_json::{Value, json};

use self::spec::SPEC;
use crate::adapter::{
    Adapter, Answer, Decoded, Folders, Refusal, SERVER, SettingsFile, Spec, Wiring, claude_style, latest, parse_if,
    replacement,
};
use crate::json::Fields;

pub(super) struct Gemini;

/// Gemini CLI's default limit on the output of a shell command or an MCP tool.
const MAX_OUTPUT: usize = 40_000;
const CUT: &str = "The output is too large, so its middle is left out.";

impl Adapter for Gemini {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    fn decode(&self, event_type: EventType, fields: Fields<'_>) -> Result<Decoded, String> {
        let fields = fields.renamed(&[("prompt_response", "last_assistant_message")]);
        // The model gets `llmContent`, or the error's message. `returnDisplay` is for the user.
        let response = fields.object("tool_response").unwrap_or_default();
        let (content, error) = (response.raw("llmContent").or(fields.raw("tool_response")), response.object("error"));
        let mut decoded = claude_style::decode(event_type, &fields, || (content, error.is_none()))?;
        if let EventKind::BeforeTool(request) | EventKind::AfterTool(request, _) = &mut decoded.event.kind {
            // Its name for the tool does not show where the server's ends.
            let mcp = fields.object("mcp_context");
            request.mcp = mcp.and_then(|mcp| Some(McpTool::new(&mcp.text("server_name")?, &mcp.text("tool_name")?)));
        }
        match (&mut decoded.event.kind, &decoded.transcript) {
            (EventKind::AfterTool(request, result), _) => {
                let parts = &mut result.output.parts;
                parts.extend(error.and_then(|error| error.text("message")).filter(|message| !parts.contains(message)));
                // A shell's failure is only text, in the last lines.
                let mut footer = parts.iter().flat_map(|part| part.lines().rev().take(4));
                result.output.success &=
                    !(request.name == SPEC.tools.first() && footer.any(|it| it.starts_with("Exit Code: ")));
            }
            // A stop carries all that the model has said since the user's prompt, in earlier turns too.
            (EventKind::Stop(Some(said)), Some(transcript)) => {
                let answer = |line: &[u8]| {
                    let entry = parse_if::<Value>(line, "\"gemini\"").filter(|entry| entry["type"] == "gemini")?;
                    entry["content"].as_str().map(String::from)
                };
                let last =
                    latest(transcript, answer).filter(|it| !it.is_empty() && said.trim_end().ends_with(it.trim_end()));
                last.into_iter().for_each(|last| *said = last);
            }
            _ => {}
        }
        Ok(decoded)
    }

    fn encode(&self, response: &Response, answer: &mut Answer<'_>) {
        claude_style::encode(response, answer);
        match (answer.event_type, response.action) {
            (EventType::BeforeTool, Action::Deny) => {
                answer.block(&response.reason);
                answer.set("decision", "deny");
            }
            (EventType::BeforeTool, action) => {
                if action == Action::Ask {
                    answer.set("decision", "ask");
                    // Its question shows this, and not the reason.
                    let shown = [std::slice::from_ref(&response.reason), &response.notices].concat();
                    answer.set("systemMessage", shown.join("\n"));
                }
                response.input.iter().for_each(|input| answer.specific("tool_input", input));
            }
            (EventType::AfterTool, _) => {
                let Some(mut text) = replacement(response) else { return };
                // After a block, Gemini CLI neither cuts the output nor adds the context.
                if text.len() > MAX_OUTPUT && matches!(SPEC.tools.kind(answer.tool), ToolKind::Shell | ToolKind::Mcp) {
                    text = format!("{CUT}\n{}", cut_middle(&text, MAX_OUTPUT));
                }
                text.extend(answer.context.iter().map(|context| format!("\n\n{context}")));
                answer.specific.clear();
                answer.block(&text);
            }
            (EventType::Stop, Action::Continue) => answer.block(&response.reason),
            _ => {}
        }
    }

    fn settings(&self, folders: &Folders, wiring: &Wiring) -> Vec<SettingsFile> {
        let refusal = Refusal::Exit(if wiring.project.is_none() { " and its extension hookwell" } else { "" });
        let handler = |command, timeout: u64, _| json!({"type": "command", "command": command, "name": SERVER, "timeout": timeout * 1000});
        let mut entries = wiring.hooks(&SPEC, refusal, handler);
        let extension = wiring.project.is_none().then(|| extension::files(folders, entries.clone()));
        entries.push(wiring.server("mcpServers", wiring.allow_tools.then(|| ("trust", true.into()))));
        let mut settings = SettingsFile::new(folders.hook_file(&SPEC, wiring.project.as_deref()), entries);
        settings.disabled = Some("/hooksConfig/disabled");
        [settings].into_iter().chain(extension.into_iter().flatten()).collect()
    }
}
