//! Factory's Droid. Its events are like Claude Code's, and its calls have no ids.

mod history;

use std::path::{Path, PathBuf};

use hookwell_host::{
    Action, Capabilities, Contributor, Effects, EventKind, EventName, EventType, Mode, Response, Tokens, ToolKind,
};
use serde_json::json;

use crate::adapter::{
    Adapter, Ailment, Answer, Checkup, Decoded, Entry, Folders, Layout, Probe, Redaction, Refusal, SettingsFile, Spec,
    Stage, ToolSpec, Tools, Used, Wiring, claude_style, patch, replacement, sum,
};
use crate::json::{Fields, settings};

pub(super) struct Droid;

const MANAGED: &str = if cfg!(target_os = "macos") { "/Library/Application Support/Factory" } else { "/etc/factory" };
const WITHHELD: &str =
    "Hookwell ended this turn to keep a tool's output from the model, as Droid lets no hook change it.";

static SPEC: Spec = Spec {
    events: &[
        ("SessionStart", EventType::SessionStart),
        ("UserPromptSubmit", EventType::Prompt),
        ("PreToolUse", EventType::BeforeTool),
        ("PostToolUse", EventType::AfterTool),
        ("Stop", EventType::Stop),
        ("PreCompact", EventType::Notice(EventName::BeforeCompaction)),
        ("Notification", EventType::Notice(EventName::Notification)),
        ("SubagentStop", EventType::Notice(EventName::SubagentStop)),
        ("SessionEnd", EventType::SessionEnd),
    ],
    tools: Tools { mcp_affixes: ("", "___"), ..Tools::new(TOOLS) },
    capabilities: Capabilities { rewrite: true, ..Capabilities::DENIAL },
    lacking: &[Contributor::Approval, Contributor::TurnItem],
    tested_with: &["0.215.0"],
    redaction: Redaction::Little("Ends the turn instead, unless the call failed"),
    limits: &[("Prompts", "Yes, but not in `droid exec`")],
    workspace_variable: Some("FACTORY_PROJECT_DIR"),
    finds_project_above: true,
    notes: &[(false, "Droid's terminal UI runs hooks only in a folder that you have told it to trust.")],
    hook_files: [
        &["settings.json", "hooks.json", "hooks/hooks.json"],
        &[".factory/settings.json", ".factory/hooks.json", ".factory/hooks/hooks.json"],
    ],
    transcripts: Some(history::TRANSCRIPTS),
    ..Spec::of("droid", "Droid")
};

const TOOLS: &[ToolSpec] = &[
    ToolSpec::shell("Execute", "command"),
    ToolSpec::read("Read", "file_path"),
    ToolSpec::write("Create", "file_path", "content"),
    ToolSpec::edit("Edit", "file_path", "old_str", "new_str"),
    ToolSpec::custom("ApplyPatch", ToolKind::Write, |_, input| {
        let text = input.required("input")?;
        // The patch may be inside JSON once more.
        let files = patch::files(&Fields::parse(&text).ok().and_then(|it| it.text("input")).unwrap_or(text.clone()));
        files.first().ok_or("the patch names no file")?;
        Ok(Effects::files(files))
    }),
    ToolSpec::search("Grep Glob LS", "path|folder|directory_path", "glob_pattern"),
    ToolSpec::plain("FetchUrl WebSearch", ToolKind::Fetch),
    // Each call of its script comes by itself.
    ToolSpec::plain("Script", ToolKind::Other),
];

/// The files beside `settings.json`. In the first, a list for an event hides the list there.
fn rivals(settings_file: &Path) -> impl Iterator<Item = SettingsFile> + use<> {
    let paths = ["hooks.json", "hooks/hooks.json"].map(|it| settings_file.with_file_name(it));
    let file = |path| SettingsFile { layout: Layout::Bare, ..SettingsFile::new(path, Vec::new()) };
    paths.into_iter().filter(|it| it.exists()).map(file)
}

impl Adapter for Droid {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    fn decode(&self, event_type: EventType, fields: Fields<'_>) -> Result<Decoded, String> {
        let mut decoded = claude_style::decode(event_type, &fields, || (fields.raw("tool_response"), true))?;
        if fields.text("permission_mode").is_some_and(|mode| mode == "spec") {
            decoded.event.config.mode = Some(Mode::Plan);
        }
        if let Some(transcript) =
            decoded.transcript.as_ref().filter(|_| !matches!(decoded.event.kind, EventKind::Other))
        {
            let used = &settings(&transcript.with_extension("settings.json"))["tokenUsage"];
            let keys = [
                "inputTokens cacheReadTokens cacheCreationTokens",
                "cacheReadTokens",
                "outputTokens",
                "thinkingTokens",
            ];
            let [input, cached, output, reasoning] = keys.map(|keys| sum(used, keys));
            decoded.used = Some(Used::InAll(Tokens::new(input, cached, output, reasoning)));
        }
        Ok(decoded)
    }

    fn encode(&self, response: &Response, answer: &mut Answer<'_>) {
        let mut unshown = response.notices.clone();
        match (answer.event_type, response.action) {
            (EventType::Prompt, Action::Deny) => {
                let reason = [vec![response.reason.clone()], std::mem::take(&mut unshown)].concat().join("\n");
                let reason = answer.refuse(&reason);
                answer.set("continue", false);
                answer.set("stopReason", reason);
            }
            (EventType::BeforeTool, _) => answer.decide_call(response),
            // The model is then told only that the call was interrupted.
            (EventType::AfterTool, _) if replacement(response).is_some() => {
                answer.set("continue", false);
                answer.set("stopReason", WITHHELD);
                unshown.push(WITHHELD.into());
            }
            (EventType::Stop, Action::Continue) => answer.block(&response.reason),
            _ => {}
        }
        answer.context.take().into_iter().for_each(|context| answer.specific("additionalContext", context));
        if matches!(answer.event_type, EventType::AfterTool | EventType::Stop) && !unshown.is_empty() {
            answer.set("systemMessage", std::mem::take(&mut unshown).join("\n"));
        }
        answer.printed.unshown = unshown;
    }

    fn settings(&self, folders: &Folders, wiring: &Wiring) -> Vec<SettingsFile> {
        let refusal = Refusal::Print(|event, reason| match event {
            EventType::BeforeTool => {
                json!({"hookSpecificOutput": {"permissionDecision": "deny", "permissionDecisionReason": reason}})
            }
            _ => json!({"continue": false, "stopReason": reason}),
        });
        let own = SettingsFile::new(
            folders.hook_file(&SPEC, wiring.project.as_deref()),
            wiring.hooks(&SPEC, refusal, claude_style::handler),
        );
        let servers = SettingsFile::new(
            own.path.with_file_name("mcp.json"),
            vec![wiring.server("mcpServers", [("type", json!("stdio"))])],
        );
        // An event that is added there would hide the user's own hooks in `settings.json`.
        let mut rivals = rivals(&own.path);
        let rival = rivals.next().map(|file| {
            let has = settings(&file.path);
            let is_hidden = |entry: &&Entry| matches!(entry, Entry::Hook(event, _) if has[event].is_array());
            SettingsFile { entries: own.entries.iter().filter(is_hidden).cloned().collect(), ..file }
        });
        [own, servers].into_iter().chain(rival).chain(rivals).collect()
    }
}

impl Checkup for Droid {
    fn switch_files(&self, _: &Folders) -> Vec<PathBuf> {
        vec![MANAGED.into()]
    }

    fn obstacles(&self, folders: &Folders, file: &Path, folder: &Path) -> Vec<Ailment> {
        let (files, managed) = (folders.hook_files_in(&SPEC, folder), Path::new(MANAGED).join("settings.json"));
        let mut found =
            ["/hooks/hooksDisabled", "/hooksDisabled"].map(|it| Ailment::switched_off(files.clone(), it)).concat();
        found.extend(
            (settings(&managed)["allowManagedHooksOnly"] == true)
                .then(|| Ailment::managed(&managed, "allowManagedHooksOnly")),
        );
        if let Some(rival) = rivals(file).next() {
            let has = settings(&rival.path);
            let hidden = SPEC
                .events
                .iter()
                .map(|it| it.0)
                .filter(|it| has[it].is_array() && rival.handlers(&has, it).1.is_empty());
            let hidden = hidden.collect::<Vec<_>>().join(", ");
            let cause = format!("{} hides Hookwell's hook at {hidden}", rival.path.display());
            found.extend((!hidden.is_empty()).then_some(Ailment { cause, fix: None, is_guess: false }));
        }
        found
    }

    /// Only this mode has a hook for the prompt, which is lost if it comes before the session is ready.
    fn probe(&self, _: &Folders, stage: &Stage<'_>) -> Result<Probe, String> {
        let model = json!({"model": "none", "displayName": "none", "provider": "generic-chat-completion-api", "baseUrl": format!("{}/v1", stage.url), "apiKey": "none"});
        stage.write(
            ".factory/settings.json",
            json!({"hooks": stage.our_hooks(), "cloudSessionSync": false, "customModels": [model]}),
        )?;
        let request = |id: &str, method: &str, params| {
            json!({"jsonrpc": "2.0", "factoryApiVersion": "1.0.0", "type": "request", "id": id, "method": method, "params": params}).to_string()
        };
        let start = request(
            "start",
            "droid.initialize_session",
            json!({"machineId": "none", "cwd": stage.work, "modelId": "custom:none-0"}),
        );
        let prompt = request("prompt", "droid.add_user_message", json!({"text": "%s"}));
        let script = r#"text=$(cat); mkfifo ../requests
            "$0" exec --input-format stream-jsonrpc --output-format stream-jsonrpc <../requests | {
                printf '%s\n' "$START"
                while read -r line; do case $line in
                    *'"id":"start"'*) printf "$PROMPT\n" "$text";;
                    *'"type":"error"'*) break;;
                esac; done
            } >../requests"#;
        stage.apart(
            &SPEC,
            script,
            &[("START", &start), ("PROMPT", &prompt), ("FACTORY_DROID_AUTO_UPDATE_ENABLED", "false")],
        )
    }
}
