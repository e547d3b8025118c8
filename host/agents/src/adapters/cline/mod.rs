//! Cline's command-line agent. Its plugin sends each of a call's commands as an event of its own.

mod history;

use std::path::{Path, PathBuf};

use hookwell_host::{Capabilities, Contributor, Effects, EventKind, EventType, File, Response, ToolKind, ToolRequest};
use serde_json::{Value, json};

use crate::adapter::{
    Adapter, Ailment, Answer, Checkup, Decoded, Folders, Probe, SettingsFile, Spec, Stage, ToolSpec, Tools, Wiring,
    plugin, variable, with_lookalikes,
};
use crate::json::{Fields, items, settings};

pub(super) struct Cline;

static SPEC: Spec = Spec {
    events: plugin::EVENTS,
    tools: Tools { mcp_affixes: ("", "__"), ..Tools::new(TOOLS) },
    capabilities: Capabilities { rewrite: true, context_before_tool: true, ..Capabilities::DENIAL },
    lacking: &[Contributor::Approval, Contributor::TurnItem],
    tested_with: &["3.0.76"],
    limits: &[("Goes on", "Yes, but not headless with `--act`")],
    shell_variables: &["CLINE_CONNECTOR_CLI_LAUNCH"],
    finds_project_above: true,
    notes: &[(false, "Cline waits only 3 s for a plugin, so a call whose guards take more than 2 s is denied.")],
    hook_files: [&["plugins/hookwell.js"], &[".cline/plugins/hookwell.js"]],
    transcripts: Some(history::TRANSCRIPTS),
    ..Spec::of("cline", "Cline")
};

const TOOLS: &[ToolSpec] = &[
    ToolSpec::shell("run_commands", "command"),
    ToolSpec::custom("read_files", ToolKind::Read, |at, input| {
        let mut paths = Vec::new();
        input.iter().for_each(|(key, json)| paths_in(key, &json.parse().unwrap_or_default(), &mut paths));
        paths.first().ok_or("it names no file")?;
        Ok(Effects::files(paths.iter().flat_map(|path| with_lookalikes(at, path))))
    }),
    ToolSpec::custom("editor", ToolKind::Write, |_, input| {
        let (path, text) = (input.required("path")?, input.required("new_text")?);
        let old = input.text("old_text").or(input.raw("insert_line").map(|_| String::new()));
        Ok(Effects::files([old.map_or_else(|| File::write(&path, &text), |old| File::edit(&path, old, &text))]))
    }),
    ToolSpec::patch("apply_patch", "input"),
    ToolSpec::search("search_codebase", "", ""),
    ToolSpec::plain("fetch_web_content", ToolKind::Fetch),
];

/// Cline takes its files under many names, alone or in lists, as strings or in objects.
fn paths_in(key: &str, value: &Value, found: &mut Vec<String>) {
    match value {
        _ if !matches!(key, "files" | "paths" | "file_paths" | "path" | "file_path" | "filePath") => {}
        Value::String(path) => found.push(path.clone()),
        Value::Object(fields) => fields.iter().for_each(|(key, value)| paths_in(key, value, found)),
        list => items(list).iter().for_each(|item| paths_in(key, item, found)),
    }
}

/// The argument that an input which is no object stands for.
fn bare_argument(tool: &str) -> Option<&'static str> {
    [("read_files", "files"), ("apply_patch", "input"), ("search_codebase", "queries")]
        .iter()
        .find(|it| it.0 == tool)
        .map(|it| it.1)
}

fn as_object(request: &mut ToolRequest) {
    if let Some(key) = bare_argument(&request.name).filter(|_| Fields::parse(request.input.as_str()).is_err()) {
        request.input = json!({key: request.input}).into();
    }
}

fn own_settings(folders: &Folders, name: &str) -> PathBuf {
    variable("CLINE_DATA_DIR").map_or_else(|| folders.of(&SPEC).join("data"), Into::into).join("settings").join(name)
}

impl Adapter for Cline {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    fn decode(&self, event_type: EventType, fields: Fields<'_>) -> Result<Decoded, String> {
        let mut decoded = plugin::decode(event_type, &fields)?;
        if let EventKind::BeforeTool(request) | EventKind::AfterTool(request, _) = &mut decoded.event.kind {
            as_object(request);
        }
        Ok(decoded)
    }

    fn encode(&self, response: &Response, answer: &mut Answer<'_>) {
        plugin::encode(response, answer);
    }

    /// A project cannot have MCP servers.
    fn settings(&self, folders: &Folders, wiring: &Wiring) -> Vec<SettingsFile> {
        let servers =
            SettingsFile::new(own_settings(folders, "cline_mcp_settings.json"), vec![wiring.server("mcpServers", [])]);
        let plugin = plugin::file(&SPEC, folders, wiring, include_str!("plugin.js"));
        [plugin].into_iter().chain(wiring.project.is_none().then_some(servers)).collect()
    }
}

impl Checkup for Cline {
    fn switch_files(&self, folders: &Folders) -> Vec<PathBuf> {
        vec![folders.of(&SPEC).join("plugins"), ".cline/plugins".into(), own_settings(folders, "global-settings.json")]
    }

    fn obstacles(&self, folders: &Folders, file: &Path, _: &Path) -> Vec<Ailment> {
        let (global, manifest) = (own_settings(folders, "global-settings.json"), file.with_file_name("plugin.json"));
        let is_off = items(&settings(&global)["disabledPlugins"]).iter().any(|it| it.to_string().contains("hookwell"));
        let off = is_off.then(|| {
            Ailment::new(
                format!("{} turns Hookwell's plugin off", global.display()),
                "Take it out of `disabledPlugins`.",
            )
        });
        let hidden = || {
            Ailment::new(
                format!("{} hides the plugins beside it", manifest.display()),
                "Give its plugin a folder of its own.",
            )
        };
        off.into_iter().chain(manifest.exists().then(hidden)).collect()
    }

    fn probe(&self, _: &Folders, stage: &Stage<'_>) -> Result<Probe, String> {
        let name = "openai-compatible";
        let provider =
            json!({"provider": name, "apiKey": "none", "model": "none", "baseUrl": format!("{}/v1", stage.url)});
        let provider = json!({"settings": provider, "updatedAt": "2026-01-01T00:00:00.000Z", "tokenSource": "manual"});
        stage.write(
            ".cline/data/settings/providers.json",
            json!({"version": 1, "lastUsedProvider": name, "providers": {name: provider}}),
        )?;
        stage.write(
            ".cline/data/settings/global-settings.json",
            json!({"telemetryOptOut": true, "autoUpdateEnabled": false}),
        )?;
        stage.copy_hooks(".cline/plugins/hookwell.js")?;
        stage.apart(
            &SPEC,
            r#"exec "$0" --act"#,
            &[("CLINE_SESSION_BACKEND_MODE", "local"), ("CLINE_NO_AUTO_UPDATE", "1")],
        )
    }
}
