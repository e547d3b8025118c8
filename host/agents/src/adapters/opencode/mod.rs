//! opencode, in its versions 1 and 2. One plugin serves both.

use std::path::{Path, PathBuf};

use hookwell_host::{Access, Capabilities, Effects, EventType, File, Response, ToolKind};
use serde_json::{Value, json};

use crate::adapter::{
    Adapter, Ailment, Answer, Checkup, Decoded, Entry, Folders, Probe, SERVER, SettingsFile, Spec, Stage, ToolSpec,
    Tools, Wiring, plugin, with_lookalikes,
};
use crate::json::{Fields, items, settings};

pub(super) struct Opencode;

static SPEC: Spec = Spec {
    events: plugin::EVENTS,
    tools: Tools { mcp_affixes: ("", "_"), ..Tools::new(TOOLS) },
    capabilities: Capabilities { rewrite: true, context_before_tool: true, ..Capabilities::DENIAL },
    tested_with: &["1.19.5", "2.2.5"],
    limits: &[("Approves", "In version 2"), ("Goes on", "Yes, but not in version 1's `run`")],
    thread_variable: Some("OPENCODE_SESSION_ID"),
    shell_variables: &["OPENCODE"],
    finds_project_above: true,
    notes: &[(false, "opencode 2 shows no message from a plugin. If it fails to send a prompt, see `hookwell log`.")],
    hook_files: [
        &["plugins/hookwell.js", "opencode.json", "opencode.jsonc"],
        &[
            ".opencode/plugins/hookwell.js",
            "opencode.json",
            "opencode.jsonc",
            ".opencode/opencode.json",
            ".opencode/opencode.jsonc",
        ],
    ],
    ..Spec::of("opencode", "opencode")
};

/// Version 1 says `filePath`, and version 2 `path`.
const TOOLS: &[ToolSpec] = &[
    ToolSpec::shell_in("bash shell", "command", "workdir"),
    ToolSpec::custom("read", ToolKind::Read, |at, input| {
        let mut paths = ["filePath", "path"].iter().filter_map(|key| input.text(key)).peekable();
        paths.peek().ok_or("`path` is missing or not a string")?;
        Ok(Effects::files(paths.flat_map(|path| with_lookalikes(at, &path))))
    }),
    ToolSpec::write("write", "path|filePath", "content"),
    ToolSpec::edit("edit", "path|filePath", "oldString", "newString"),
    ToolSpec::patch("apply_patch patch", "patchText"),
    ToolSpec::search("grep glob", "path", "include"),
    ToolSpec::plain("webfetch websearch", ToolKind::Fetch),
    // A subagent's `command` is a slash command, and each call of a script comes by itself.
    ToolSpec::plain("task subagent execute plan_enter plan_exit", ToolKind::Other),
    ToolSpec::custom("opencode_worktree_remove", ToolKind::Write, |_, input| {
        Ok(Effects::files([File::new(input.required("directory")?, Access::Delete)]))
    }),
    // Its conditions are commands, which later run with no hook.
    ToolSpec::custom("opencode_schedule_create", ToolKind::Shell, |_, input| {
        let lines: Vec<_> = ["if", "until"].iter().filter_map(|key| input.object(key)?.text("run")).collect();
        let each = lines.iter().map(|line| format!("sh -c {}\n", hookwell_host::text::quote(line)));
        Ok(if lines.is_empty() { Effects::default() } else { Effects::shell("", each.collect::<String>()) })
    }),
];

impl Adapter for Opencode {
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
        let usual = wiring.either("opencode.json", folders.of(&SPEC).join("opencode.json"));
        let is_usual = settings(&usual)["mcp"][SERVER].is_object();
        let config = Some(usual.with_extension("jsonc")).filter(|it| it.exists() && !is_usual).unwrap_or(usual);
        let command: Vec<_> = wiring.launcher.iter().map(String::as_str).chain(["mcp"]).collect();
        let fields = [("type".into(), json!("local")), ("command".into(), json!(command))].into_iter().collect();
        let server = SettingsFile::new(config, vec![Entry::Table(["mcp", SERVER], fields)]);
        vec![plugin::file(&SPEC, folders, wiring, include_str!("plugin.js")), server]
    }
}

impl Checkup for Opencode {
    /// Another plugin or a tool runs in the same process, and could change a call after it was judged.
    fn switch_files(&self, folders: &Folders) -> Vec<PathBuf> {
        let tops = [folders.of(&SPEC), ".opencode".into()];
        tops.iter().flat_map(|top| ["plugins", "plugin", "tools", "tool"].map(|it| top.join(it))).collect()
    }

    fn obstacles(&self, folders: &Folders, _: &Path, folder: &Path) -> Vec<Ailment> {
        let is_ours = |entry: &Value| entry.as_str().is_some_and(|it| it == "-*" || it.starts_with("-hookwell"));
        let files = folders.hook_files_in(&SPEC, folder).into_iter();
        let off = files.filter(|path| items(&settings(path)["plugins"]).iter().any(is_ours));
        let off = off.map(|path| {
            Ailment::new(format!("{} turns Hookwell's plugin off", path.display()), "Take that out of `plugins`.")
        });
        off.chain(Ailment::switched_off_by(&["OPENCODE_PURE"])).collect()
    }

    fn probe(&self, _: &Folders, stage: &Stage<'_>) -> Result<Probe, String> {
        let options = json!({"baseURL": format!("{}/v1", stage.url), "apiKey": "none"});
        let provider =
            json!({"none": {"npm": "@ai-sdk/openai-compatible", "models": {"none": {}}, "options": options}});
        let config =
            json!({"model": "none/none", "autoupdate": false, "enabled_providers": ["none"], "provider": provider});
        stage.write(".config/opencode/opencode.json", config)?;
        stage.copy_hooks(".config/opencode/plugins/hookwell.js")?;
        // With these two, version 1 does not try to install its package for plugins.
        stage.write(".config/opencode/node_modules/.keep", "")?;
        stage.write(
            ".config/opencode/package-lock.json",
            json!({"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}),
        )?;
        let off =
            ["OPENCODE_DISABLE_MODELS_FETCH", "OPENCODE_DISABLE_DEFAULT_PLUGINS", "OPENCODE_DISABLE_LSP_DOWNLOAD"];
        // Version 2 would use its service, which has the user's provider.
        let script =
            r#"case $("$0" --version </dev/null) in 1.*) exec "$0" run;; *) exec "$0" run --standalone;; esac"#;
        stage.apart(&SPEC, script, &off.map(|name| (name, "1")))
    }
}
