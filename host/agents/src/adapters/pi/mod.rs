//! pi, whose plugins are called extensions.

mod history;

use std::path::{Path, PathBuf};

use hookwell_host::{Capabilities, Contributor, Effects, EventType, File, Json, Response, ToolKind};
use serde_json::json;

use crate::adapter::guess::local;
use crate::adapter::{
    Adapter, Answer, Checkup, Decoded, Folders, Probe, SettingsFile, Spec, Stage, ToolSpec, Tools, Wiring, plugin,
    with_lookalikes,
};
use crate::json::Fields;

pub(super) struct Pi;

static SPEC: Spec = Spec {
    events: plugin::EVENTS,
    tools: Tools { clean: |_, path| local(path), ..Tools::new(TOOLS) },
    capabilities: Capabilities { ask: true, rewrite: true, context_before_tool: true, ..Capabilities::DENIAL },
    lacking: &[Contributor::Approval, Contributor::TurnItem],
    tested_with: &["1.11.0"],
    limits: &[("Asks", "If you are there")],
    thread_variable: Some("PI_SESSION_ID"),
    shell_variables: &["PI_CODING_AGENT"],
    notes: &[(true, "pi loads a project's plugin only in a folder that you have told it to trust.")],
    hook_files: [&["extensions/hookwell.js", "settings.json"], &[".pi/extensions/hookwell.js", ".pi/settings.json"]],
    transcripts: Some(history::TRANSCRIPTS),
    ..Spec::of("pi", "pi")
};

const TOOLS: &[ToolSpec] = &[
    ToolSpec::shell("bash powershell", "command"),
    ToolSpec::custom("read", ToolKind::Read, |at, input| {
        Ok(Effects::files(with_lookalikes(at, &local(&input.required("path")?))))
    }),
    ToolSpec::write("write", "path", "content"),
    ToolSpec::custom("edit", ToolKind::Write, edits),
    ToolSpec::custom("grep find ls", ToolKind::Search, |_, input| {
        Ok(crate::adapter::search(input.texts("path").iter().map(|it| local(it)).collect(), input.texts("glob")))
    }),
    // Each call of its script comes by itself.
    ToolSpec::plain("codemode", ToolKind::Other),
];

fn edits(_: &Path, input: &Fields<'_>) -> Result<Effects, String> {
    let (path, edits) =
        (local(&input.required("path")?), input.get::<Vec<Json>>("edits").ok_or("`edits` is missing or not a list")?);
    let file = |edit: &Json| {
        let edit = Fields::parse(edit.as_str())?;
        Ok(File::edit(&path, edit.text("oldText").unwrap_or_default(), edit.required("newText")?))
    };
    edits.iter().map(file).collect::<Result<Vec<_>, _>>().map(Effects::files)
}

impl Adapter for Pi {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    fn decode(&self, event_type: EventType, fields: Fields<'_>) -> Result<Decoded, String> {
        plugin::decode(event_type, &fields)
    }

    fn encode(&self, response: &Response, answer: &mut Answer<'_>) {
        plugin::encode(response, answer);
    }

    fn settings(&self, folders: &Folders, wiring: &Wiring) -> Vec<SettingsFile> {
        let server = wiring.server("mcpServers", [("exposure", json!("direct"))]);
        let servers =
            SettingsFile::new(wiring.either(".pi/mcp.json", folders.of(&SPEC).join("mcp.json")), vec![server]);
        vec![plugin::file(&SPEC, folders, wiring, include_str!("plugin.js")), servers]
    }
}

impl Checkup for Pi {
    /// Another plugin runs in the same process, and could change a call after it was judged.
    fn switch_files(&self, folders: &Folders) -> Vec<PathBuf> {
        vec![folders.of(&SPEC).join("extensions"), ".pi/extensions".into()]
    }

    fn probe(&self, folders: &Folders, stage: &Stage<'_>) -> Result<Probe, String> {
        let provider = json!({"baseUrl": format!("{}/v1", stage.url), "api": "openai-completions", "apiKey": "none", "models": [{"id": "none"}]});
        stage.write(".pi/agent/models.json", json!({"providers": {"none": provider}}))?;
        stage.copy_hooks(".pi/agent/extensions/hookwell.js")?;
        // Only the entries that turn a plugin off.
        let own = crate::json::settings(&folders.of(&SPEC).join("settings.json"));
        let off = crate::json::items(&own["extensions"])
            .iter()
            .filter(|it| it.as_str().is_some_and(|it| it.starts_with(['-', '!'])));
        stage.write(".pi/agent/settings.json", json!({"extensions": off.collect::<Vec<_>>()}))?;
        stage.apart(&SPEC, r#"exec "$0" -p --no-session --provider none --model none"#, &[("PI_OFFLINE", "1")])
    }
}
