//! Kimi Code. It obeys an answer only at a prompt, before a tool and at a stop.

mod history;

use std::path::Path;
use std::time::Duration;

use hookwell_host::{
    AbortReason, Action, Capabilities, Contributor, EventKind, EventName, EventType, Response, ToolKind,
};
use serde_json::{Value, json};

use crate::adapter::{
    Adapter, Ailment, Answer, Checkup, Decoded, Entry, Folders, Layout, Probe, Redaction, Refusal, SettingsFile, Spec,
    Stage, ToolSpec, Tools, Wiring, claude_style, mentions, our_handlers,
};
use crate::json::{Fields, items, settings, text_of};

pub(super) struct Kimi;

const FAILED_TOOL: &str = "PostToolUseFailure";
const NOTE: &str = "Kimi Code lets no hook change a tool's output. A call that would plainly show a secret is denied, but \
                    any other output reaches the model as it is.";

static SPEC: Spec = Spec {
    events: &[
        ("SessionStart", EventType::SessionStart),
        ("UserPromptSubmit", EventType::Prompt),
        ("PreToolUse", EventType::BeforeTool),
        ("PostToolUse", EventType::AfterTool),
        (FAILED_TOOL, EventType::AfterTool),
        ("Stop", EventType::Stop),
        ("Interrupt", EventType::Abort(AbortReason::Interrupted)),
        ("StopFailure", EventType::Abort(AbortReason::Error)),
        ("PreCompact", EventType::Notice(EventName::BeforeCompaction)),
        ("PostCompact", EventType::Notice(EventName::Compaction)),
        ("Notification", EventType::Notice(EventName::Notification)),
        ("SubagentStart", EventType::Notice(EventName::SubagentStart)),
        ("SubagentStop", EventType::Notice(EventName::SubagentStop)),
        ("SessionEnd", EventType::SessionEnd),
    ],
    tools: Tools::new(TOOLS),
    capabilities: Capabilities { continuations: 1, ..Capabilities::DENIAL },
    lacking: &[Contributor::Approval, Contributor::TurnItem],
    tested_with: &["2.1.0"],
    redaction: Redaction::Little("No"),
    lines_of_read: ["line_offset", "n_lines"],
    limits: &[
        ("Prompts", "Yes, but it sends the prompt with the next one"),
        ("Context", "At a prompt"),
        ("Goes on", "Once for each prompt"),
    ],
    longest_timeout: Duration::from_secs(600),
    shows_notices_at: EventType::Prompt,
    silence: "",
    has_project_hooks: false,
    notes: &[(false, NOTE)],
    hook_files: [&["config.toml"], &[".kimi-code/config.toml"]],
    transcripts: Some(history::TRANSCRIPTS),
    ..Spec::of("kimi", "Kimi Code")
};

const TOOLS: &[ToolSpec] = &[
    ToolSpec::shell_in("Bash", "command", "cwd"),
    ToolSpec::read("Read ReadMediaFile", "path"),
    ToolSpec::write("Write", "path", "content"),
    ToolSpec::edit("Edit", "path", "old_string", "new_string"),
    ToolSpec::search("Grep Glob", "path", "glob"),
    ToolSpec::plain("FetchURL WebSearch", ToolKind::Fetch),
];

impl Adapter for Kimi {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    fn decode(&self, event_type: EventType, fields: Fields<'_>) -> Result<Decoded, String> {
        let fields =
            fields.renamed(&[("tool_call_id", "tool_use_id"), ("agent_name", "agent_type"), ("response", "message")]);
        let failure = fields.object("error").and_then(|it| it.raw("message"));
        let read_as = if event_type == EventType::Prompt { EventType::Other } else { event_type };
        let mut decoded =
            claude_style::decode(read_as, &fields, || (failure.or(fields.raw("tool_output")), failure.is_none()))?;
        let event = &mut decoded.event;
        // Only some events have it, so it would start a turn of its own.
        event.turn_id = None;
        match &mut event.kind {
            _ if event_type == EventType::Prompt => {
                let parts: Value = fields.get("prompt").ok_or("`prompt` is missing")?;
                event.kind =
                    EventKind::Prompt(mentions::prompt(text_of(&parts), &event.cwd.clone().unwrap_or_default()));
            }
            EventKind::AfterTool(_, result) => result.replaceable = false,
            // Its answer is not read, and the thread's context comes with the first prompt if that starts the session.
            EventKind::SessionStart(_) => event.kind = EventKind::Other,
            _ => {}
        }
        decoded.transcript =
            Folders::find().zip(event.thread_id.as_ref()).and_then(|(it, id)| history::find(&it.of(&SPEC), id));
        Ok(decoded)
    }

    /// The user sees only what goes with a prompt, and the model gets that too. So no notice of a denial is shown: it
    /// has the id that lets the call through.
    fn encode(&self, response: &Response, answer: &mut Answer<'_>) {
        let notices = if response.action == Action::Deny { &[][..] } else { &response.notices };
        match (answer.event_type, response.action) {
            (EventType::Prompt | EventType::BeforeTool, Action::Deny) | (EventType::Stop, Action::Continue) => {
                let reason = answer.refuse(&response.reason);
                answer.specific("permissionDecision", "deny");
                answer.specific("permissionDecisionReason", reason);
            }
            (EventType::Prompt, _) => {
                let lines: Vec<_> = answer.context.take().into_iter().chain(notices.iter().cloned()).collect();
                if !lines.is_empty() {
                    answer.set("message", lines.join("\n"));
                }
                return;
            }
            _ => {}
        }
        answer.printed.unshown = notices.into();
    }

    fn settings(&self, folders: &Folders, wiring: &Wiring) -> Vec<SettingsFile> {
        let mut hooks = wiring.hooks(
            &SPEC,
            Refusal::Exit(""),
            |command, timeout, _| json!({"event": "", "command": command, "timeout": timeout}),
        );
        for hook in &mut hooks {
            if let Entry::Hook(event, handler) = hook {
                handler["event"] = (*event).into();
            }
        }
        let hooks = SettingsFile::new(folders.hook_file(&SPEC, wiring.project.as_deref()), hooks);
        let servers = SettingsFile::new(hooks.path.with_file_name("mcp.json"), vec![wiring.server("mcpServers", [])]);
        vec![SettingsFile { layout: Layout::Listed, ..hooks }, servers]
    }
}

impl Checkup for Kimi {
    fn obstacles(&self, _: &Folders, file: &Path, _: &Path) -> Vec<Ailment> {
        let is_wrong = |(key, value): &(&String, &Value)| match key.as_str() {
            "timeout" => !value.as_u64().is_some_and(|it| (1..=SPEC.longest_timeout.as_secs()).contains(&it)),
            key => !matches!(key, "event" | "matcher" | "command"),
        };
        let ailment = |(key, _): (&String, _)| {
            let cause =
                format!("A hook in {} has a `{key}` that Kimi Code refuses, so it runs no hook at all", file.display());
            Ailment::new(cause, "Keep only `event`, `matcher`, `command`, and a `timeout` of at most 600.")
        };
        items(&settings(file)["hooks"])
            .iter()
            .filter_map(Value::as_object)
            .flatten()
            .filter(is_wrong)
            .map(ailment)
            .collect()
    }

    fn probe(&self, _: &Folders, stage: &Stage<'_>) -> Result<Probe, String> {
        let config = json!({
            "default_model": "none",
            "telemetry": false,
            "providers": {"none": {"type": "openai", "base_url": format!("{}/v1", stage.url), "api_key": "none"}},
            "models": {"none": {"provider": "none", "model": "none", "max_context_size": 200_000}},
            "hooks": our_handlers(&settings(&stage.health.file)["hooks"]).map(|it| it.2).collect::<Vec<_>>(),
        });
        stage.write(".kimi-code/config.toml", toml::to_string(&config).map_err(|error| error.to_string())?)?;
        stage.apart(&SPEC, r#"exec "$0" -p "$(cat)""#, &[("KIMI_CODE_NO_AUTO_UPDATE", "1")])
    }
}
