//! What `doctor` finds from the files alone. `tests/agents` has the same with the real agents.

use serde_json::{Value, json};

use crate::rig::{Rig, has, run};

fn wired(agent: &str) -> Rig {
    let rig = Rig::with(&["puppet"]);
    rig.ok(&["setup", agent]);
    rig.thread(agent, "a").send("start");
    rig
}

/// What a `doctor` that fails has printed.
#[track_caller]
fn problems(rig: &Rig, variables: &[(&str, &str)]) -> String {
    let ran = run(rig.command(&["doctor"]).envs(variables.iter().copied()), "");
    assert_eq!(ran.code, Some(1), "{ran:?}");
    ran.out
}

fn change(rig: &Rig, file: &str, more: Value) {
    rig.write(file, crate::thread::with(rig.read(file).parse().unwrap(), more).to_string());
}

#[test]
fn a_mistyped_setting_or_a_switch_of_claude_codes_is_named() {
    for (more, cause) in [
        (json!({"cleanupPeriodDays": "30"}), "`cleanupPeriodDays` in"),
        (json!({"statusLine": "line.sh"}), "should be an object"),
        (json!({"env": {"CLAUDE_CODE_SIMPLE": "1"}}), "has CLAUDE_CODE_SIMPLE in `env`"),
    ] {
        let rig = wired("claude");
        change(&rig, "home/.claude/settings.json", more);
        has(&problems(&rig, &[]), &[cause]);
    }
}

#[test]
fn gemini_clis_sandbox_system_settings_and_folder_trust_are_named() {
    let rig = wired("gemini");
    has(&problems(&rig, &[("GEMINI_SANDBOX", "docker")]), &["container sandbox"]);
    has(&run(rig.command(&["setup", "gemini"]).env("GEMINI_SANDBOX", "docker"), "").err, &["container sandbox"]);
    for file in ["home/.env", "home/.gemini/.env", "project/.env"] {
        rig.write(file, "A=it's\nexport GEMINI_SANDBOX=\"docker\"\r\n");
        has(&problems(&rig, &[]), &["container sandbox", file]);
        rig.write(file, "# GEMINI_SANDBOX=docker\n");
    }
    rig.write("system.json", r#"{"hooksConfig": {"enabled": false}}"#);
    has(
        &problems(&rig, &[("GEMINI_CLI_SYSTEM_SETTINGS_PATH", &rig.text_path("system.json"))]),
        &["managed settings", "system.json"],
    );

    rig.write("home/.gemini/trustedFolders.json", json!({rig.text_path("project"): "DO_NOT_TRUST"}).to_string());
    rig.ok(&["doctor"]);
    let disabled = json!({"hookwell": {"overrides": [format!("!{}/*", rig.text_path("project"))]}});
    rig.write("home/.gemini/extensions/extension-enablement.json", disabled.to_string());
    has(&problems(&rig, &[]), &["does not trust the folder", "gemini extensions enable hookwell"]);
}

#[test]
fn a_projects_hook_that_finds_no_hookwell_gets_a_fix_that_works() {
    let rig = Rig::with(&[]);
    rig.ok(&["setup", "claude", "--project"]);
    std::fs::remove_file(rig.path("bin/hookwell")).unwrap();
    has(&problems(&rig, &[]), &["looks for `hookwell` on your PATH"]);
}

#[test]
fn a_read_only_file_gets_a_fix_that_works() {
    let (rig, file) = (wired("claude"), "home/.claude/settings.json");
    rig.write(file, "{}");
    std::fs::set_permissions(rig.path(file), std::os::unix::fs::PermissionsExt::from_mode(0o444)).unwrap();
    has(&problems(&rig, &[]), &["is read-only", "chmod u+w"]);
}

#[test]
fn another_users_files_get_a_fix_that_works() {
    let rig = wired("claude");
    // To any other user than root, these are root's.
    std::os::unix::fs::symlink("/etc/passwd", rig.path("hw/data/pause.json")).unwrap();
    if nix::unistd::geteuid().is_root() {
        std::os::unix::fs::chown(rig.path("hw/data/installed.json"), Some(1), None).unwrap();
    }
    has(&problems(&rig, &[]), &["belongs to another user", "sudo chown -R"]);
}

#[test]
fn a_deleted_folder_and_an_agent_that_only_teammates_have_are_no_problems() {
    let rig = Rig::with(&["puppet"]);
    for agent in ["claude", "codex"] {
        rig.ok(&["setup", agent, "--project"]);
    }
    rig.ok(&["setup", "claude"]);
    has(&rig.ok(&["doctor"]), &["Codex is not in use"]);
    rig.provide("mkdir rmdir");
    let line = format!("mkdir gone && cd gone && rmdir ../gone && hookwell doctor --home '{}'", rig.text_path("hw"));
    has(&run(&mut rig.shell(&line), "").ok(), &["current folder cannot be found", "the hook answers"]);
}

#[test]
fn a_timeout_that_its_gate_ends_before_is_named() {
    let rig = wired("claude");
    let hook = "\n[[hooks]]\nagent = 'claude'\nevent = 'Stop'\ncommand = 'make'\ntimeout-ms = 900_000\n";
    rig.write("hw/config.toml", rig.read("hw/config.toml") + hook);
    has(&rig.ok(&["doctor"]), &["`timeout-ms` of the hook `make`", "600000 ms"]);
}
