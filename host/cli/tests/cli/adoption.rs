//! `hooks import` and `hooks restore`.

use serde_json::{Value, json};

use crate::native::{DENY, before};
use crate::rig::{AGENTS, Rig, has};
use crate::thread::refusal;

pub(crate) fn settings_file(agent: &str) -> String {
    format!("home/.{agent}/{}.json", if agent == "codex" { "hooks" } else { "settings" })
}

pub(crate) fn group(command: &str, more: Value) -> Value {
    json!({"hooks": [crate::thread::with(json!({"type": "command", "command": command}), more)]})
}

/// A machine whose agent has one hook that denies, and its settings' text.
pub(crate) fn with_a_hook(agent: &str) -> (Rig, String) {
    let rig = Rig::for_hooks();
    let text = format!("{:#}\n", json!({"hooks": {before(agent): [group(DENY, json!({"timeout": 30}))]}}));
    rig.write(&settings_file(agent), &text);
    (rig, text)
}

#[test]
fn a_hook_moves_after_consent_and_comes_back_to_the_byte() {
    for agent in AGENTS {
        let ((rig, original), file) = (with_a_hook(agent), settings_file(agent));
        has(&rig.fails(&["hooks", "import", agent]), &["--yes"]);
        assert_eq!(rig.read(&file), original);

        rig.ok(&["setup", agent]);
        let wired = rig.read(&file);
        let told = rig.ok(&["hooks", "import", agent, "--yes"]);
        has(&told, &["These move", "by json", "Moved 1 hook"]);
        assert!(!rig.read(&file).contains("by json"));
        let backup = told.split(' ').find(|word| word.contains("/backups/")).unwrap().trim_end_matches(',');
        assert_eq!(std::fs::read_to_string(backup).unwrap(), wired);
        // Each agent's own unit holds.
        has(
            &rig.read("hw/config.toml"),
            &[if agent == "gemini" { "timeout-ms = 30\n" } else { "timeout-ms = 30000\n" }],
        );
        has(&rig.ok(&["hooks", "import", agent, "--yes"]), &["nothing to import"]);

        has(&rig.ok(&["hooks", "restore", agent]), &["Put 1 hook back"]);
        assert_eq!(rig.read(&file), wired);
        assert_eq!(rig.hooked(agent, "before", json!({})), json!({}));
    }
}

#[test]
fn import_wires_the_agent_and_setup_remove_undoes_both() {
    for agent in ["claude", "codex"] {
        let (rig, original) = with_a_hook(agent);
        rig.ok(&["hooks", "import", agent, "--yes"]);
        assert_eq!(refusal(&rig.hooked(agent, "before", json!({}))), "by json");
        rig.ok(&["setup", agent, "--remove"]);
        assert_eq!(rig.read(&settings_file(agent)), original);
    }
}

#[test]
fn what_would_mean_something_else_stays_and_is_listed() {
    let rig = Rig::for_hooks();
    let mut lookahead = group("lookahead", json!({}));
    lookahead["matcher"] = "^(?!Read)".into();
    let hooks = json!({
        "PreToolUse": [
            group("moves", json!({})),
            group("conditional", json!({"if": "Bash(git *)"})),
            group("slow", json!({"timeout": 5000})),
            lookahead,
            {"hooks": [{"type": "prompt", "prompt": "Judge"}]},
        ],
        "PreCompact": [group("unwired-event", json!({}))],
    });
    rig.write("home/.claude/settings.json", json!({"hooks": hooks}).to_string());
    rig.write(
        "project/.claude/settings.local.json",
        json!({"hooks": {"Stop": [group("local", json!({}))]}}).to_string(),
    );
    let told = rig.ok(&["hooks", "import", "claude", "--yes"]);
    let stays = ["conditional", "slow", "lookahead", "prompt", "unwired-event"];
    has(told.split("These stay").nth(1).unwrap(), &[&stays[..], &["settings.local.json", "Moved 1 hook"]].concat());
    has(&rig.read("home/.claude/settings.json"), &stays);
}

#[test]
fn hookwells_own_entry_keeps_its_place_in_codex() {
    let (rig, _) = with_a_hook("codex");
    let groups = || rig.read("home/.codex/hooks.json").parse::<Value>().unwrap()["hooks"]["PreToolUse"].take();
    rig.ok(&["setup", "codex"]);
    let ours = groups()[1].take();
    rig.ok(&["hooks", "import", "codex", "--yes"]);
    assert_eq!(groups(), json!([{"hooks": []}, ours]));
}

#[test]
fn a_hook_comes_back_as_it_was_edited_into_settings_that_changed_meanwhile() {
    let (rig, _) = with_a_hook("claude");
    rig.ok(&["hooks", "import", "claude", "--yes"]);
    rig.write("hw/config.toml", rig.read("hw/config.toml").replace("30000", "7000"));
    let file = settings_file("claude");
    rig.write(&file, rig.read(&file).replacen('{', r#"{"model": "new","#, 1));
    rig.ok(&["setup", "claude", "--remove"]);
    let expected = json!({"model": "new", "hooks": {"PreToolUse": [group(DENY, json!({"timeout": 7}))]}});
    assert_eq!(rig.read(&file).parse::<Value>().unwrap(), expected);
}

#[test]
fn a_projects_hooks_move_into_its_file_with_no_personal_path() {
    let rig = Rig::for_hooks();
    let original = json!({"hooks": {"PreToolUse": [group(DENY, json!({}))]}});
    rig.write("project/.claude/settings.json", original.to_string());
    rig.ok(&["hooks", "import", "claude", "--project", "--yes"]);
    for file in ["project/.hookwell.toml", "project/.claude/settings.json"] {
        assert!(!rig.read(file).contains(&rig.text_path("")), "{file}");
    }
    assert_eq!(refusal(&rig.hooked("claude", "before", json!({}))), "by json");
    rig.ok(&["setup", "claude", "--project", "--remove"]);
    assert_eq!(rig.read("project/.claude/settings.json").parse::<Value>().unwrap(), original);
}

#[test]
fn settings_that_the_agent_cannot_read_are_left_alone() {
    let rig = Rig::for_hooks();
    rig.write("home/.claude/settings.json", "{\n\"hooks\": {\"Stop\": [}");
    has(&rig.fails(&["hooks", "import", "claude", "--yes"]), &["settings.json, line 2"]);
    assert_eq!(rig.read_if_any("hw/config.toml"), None);
}

#[test]
fn a_key_that_the_agent_has_no_field_for_is_named_and_kept_in_a_backup() {
    let (rig, _) = with_a_hook("claude");
    rig.ok(&["hooks", "import", "claude", "--yes"]);
    rig.write("hw/config.toml", rig.read("hw/config.toml") + "env.LEVEL = 'strict'\n");
    has(&crate::rig::run(&mut rig.command(&["hooks", "restore", "claude"]), "").err, &["loses `env`"]);
    has(&std::fs::read_to_string(&rig.files("hw/data/backups", "toml")[0]).unwrap(), &["env.LEVEL"]);
}
