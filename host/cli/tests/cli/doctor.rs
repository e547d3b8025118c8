//! `hookwell doctor`.

use serde_json::{Value, json};

use crate::rig::{HOOKWELL, Rig, has, run};

const SETTINGS: &str = "home/.claude/settings.json";

/// What is not well, each as "status: message fix".
#[track_caller]
fn ailments(rig: &Rig) -> String {
    let ran = run(&mut rig.command(&["doctor", "--json"]), "");
    let report: Value = ran.out.parse().unwrap();
    assert_eq!(ran.code == Some(0), report["ok"] == true);
    let unwell = report["findings"].as_array().unwrap().iter().filter(|finding| finding["status"] != "ok");
    let text =
        |finding: &Value| ["status", "message", "fix"].map(|key| finding[key].as_str().unwrap()).join(": ") + "\n";
    unwell.map(text).collect()
}

fn healthy() -> Rig {
    let rig = Rig::with(&["puppet"]);
    rig.ok(&["setup", "claude"]);
    has(&ailments(&rig), &["warning: No event has arrived yet"]);
    rig.thread("claude", "a").send("start");
    assert_eq!(ailments(&rig), "");
    rig
}

#[test]
fn an_agent_that_is_not_wired_is_found_and_the_fix_works() {
    let rig = Rig::with(&["puppet"]);
    rig.write(SETTINGS, "{}");
    let found = ailments(&rig);
    has(&found, &["warning: Claude Code is not set up", "problem: No agent is set up"]);
    rig.follow(&found, "setup");
    rig.thread("claude", "a").send("start");
    has(&rig.ok(&["doctor"]), &["the hook answers", "last event arrived just now", "0 problems, 0 warnings"]);
}

#[test]
fn whatever_keeps_the_agent_from_calling_is_a_problem() {
    let rig = healthy();
    let wired = rig.read(SETTINGS);
    for (text, cause) in [
        (
            wired.replace("\"PreToolUse\"", "\"PreCompact\""),
            "problem: Claude Code has no hook of Hookwell's at PreToolUse",
        ),
        (wired.replacen('{', "{ // why", 1), "settings.json, line 1"),
        (wired.replace("bin/hookwell", "bin/moved"), "does not answer"),
        (wired.replace("/hw hook", "/other hook"), "and not this one"),
    ] {
        rig.write(SETTINGS, text);
        has(&ailments(&rig), &[cause]);
    }
    rig.write(SETTINGS, wired);
    rig.write("project/.claude/settings.local.json", r#"{"disableAllHooks": true}"#);
    has(&ailments(&rig), &["problem", "settings.local.json, line 1: disableAllHooks is true"]);
}

#[test]
fn codex_without_trust_and_gemini_with_the_hook_disabled_are_problems() {
    let rig = healthy();
    for agent in ["codex", "gemini"] {
        rig.ok(&["setup", agent]);
    }
    let gemini = "home/.gemini/settings.json";
    rig.write(gemini, rig.read(gemini).replacen('{', r#"{"hooksConfig": {"disabled": ["hookwell"]},"#, 1));
    has(
        &ailments(&rig),
        &["problem: Codex does not trust", "Hooks need review", "\"hookwell\" in hooksConfig.disabled"],
    );
}

#[test]
fn a_projects_own_command_is_never_run() {
    let rig = Rig::with(&["puppet"]);
    rig.ok(&["setup", "claude", "--project"]);
    has(&rig.ok(&["doctor"]), &["the hook answers"]);
    let file = "project/.claude/settings.json";
    rig.write(file, rig.read(file).replace("if command -v", "echo > ran; if command -v"));
    has(&ailments(&rig), &["was not tried"]);
    assert_eq!(rig.read_if_any("project/ran"), None);
}

#[test]
fn an_agent_that_works_on_without_calling_is_noticed() {
    let rig = healthy();
    for file in [rig.path(SETTINGS), rig.files("hw/data/threads", "json").remove(0)] {
        let earlier = std::time::SystemTime::now() - std::time::Duration::from_hours(50);
        std::fs::File::open(file).unwrap().set_modified(earlier).unwrap();
    }
    rig.write("home/.claude/projects/p/a.jsonl", "");
    has(&ailments(&rig), &["arrived 2 days ago, though it was at work just now"]);
}

#[test]
fn hookwells_own_files_are_checked() {
    let rig = healthy();
    std::fs::write(&rig.files("hw/data/components", "wasm")[0], "changed").unwrap();
    let found = ailments(&rig);
    has(&found, &["problem: puppet", "has changed since it was added"]);
    rig.follow(&found, "add");
    rig.set("mode", "shadow");
    rig.ok(&["pause"]);
    let found = ailments(&rig);
    ["config", "resume"].iter().for_each(|verb| rig.follow(&found, verb));
    assert_eq!(ailments(&rig), "");

    rig.write("project/.hookwell.toml", "");
    has(&ailments(&rig), &["warning", "until you trust it"]);
    rig.write("hw/config.toml", "broken");
    rig.write("hw/data/state.db", "no database".repeat(100));
    rig.write("hw/data/projects/a.json", json!({"version": 1}).to_string());
    rig.drop_cache();
    rig.obstruct("hw/cache");
    has(&ailments(&rig), &["config.toml, line 1", "state.db away", "projects/a.json", "compiled again at every event"]);
}

#[test]
fn an_upgrade_needs_no_setup_and_denies_nothing_while_code_is_compiled() {
    let rig = Rig::fresh();
    let install = |version: &str| {
        std::fs::create_dir(rig.path(version)).unwrap();
        std::fs::hard_link(*HOOKWELL, rig.path(version).join("hookwell")).unwrap();
        std::fs::remove_file(rig.path("bin/hookwell")).unwrap();
        std::os::unix::fs::symlink(rig.path(version).join("hookwell"), rig.path("bin/hookwell")).unwrap();
        run(&mut rig.shell(&format!("hookwell setup codex --home '{}'", rig.text_path("hw"))), "").ok();
        rig.read("home/.codex/hooks.json")
    };
    let wired = install("old");
    std::fs::remove_dir_all(rig.path("old")).unwrap();
    // Codex's trust goes with the text.
    assert_eq!(install("new"), wired);

    rig.drop_cache();
    let command = wired.parse::<Value>().unwrap()["hooks"]["PreToolUse"][0]["hooks"][0]["command"].take();
    let event = rig.thread("codex", "a").event("before");
    let mut children: Vec<_> = (0..3).map(|_| rig.shell(command.as_str().unwrap()).spawn().unwrap()).collect();
    children.iter_mut().for_each(|child| serde_json::to_writer(child.stdin.take().unwrap(), &event).unwrap());
    children.into_iter().for_each(|child| assert_eq!(crate::rig::finish(child).ok(), "{}"));
    assert_eq!(rig.files("hw/cache/compiled", "cwasm").len(), 3);
}

#[test]
fn a_condition_on_hookwells_hook_is_a_problem() {
    let rig = healthy();
    let wired: Value = rig.read(SETTINGS).parse().unwrap();
    for (place, key, value) in
        [("", "matcher", json!("Write")), ("/hooks/0", "async", json!(true)), ("/hooks/0", "if", json!("Bash(git *)"))]
    {
        let mut settings = wired.clone();
        settings.pointer_mut(&format!("/hooks/PreToolUse/0{place}")).unwrap()[key] = value;
        rig.write(SETTINGS, settings.to_string());
        has(&ailments(&rig), &["problem: Claude Code does not always run Hookwell's hook", "at PreToolUse"]);
    }
}

#[test]
fn an_extension_with_no_runner_or_with_a_gate_that_one_agent_lacks_is_found() {
    let rig = healthy();
    rig.give_time("second-opinion");
    has(&rig.ok(&["add", "second-opinion", "--yes"]), &["no runner to ask", "hookwell runners"]);
    has(&ailments(&rig), &["warning: second-opinion has no runner"]);
    rig.ok(&["config", "set", "review.runner", "api"]);
    assert_eq!(ailments(&rig), "");

    rig.ok(&["setup", "gemini"]);
    let probe = std::fs::read(hookwell_tests::guest("probe")).unwrap();
    let manifest = "name = 'needy'\nversion = '1.0.0'\ndescription = 'd'\nneeds = ['approval']\n";
    let grants = json!(hookwell_host::Component::from_bytes(probe).unwrap().manifest().grants);
    rig.write("project/hookwell.toml", format!("{manifest}grants = {grants}"));
    rig.give_time("needy");
    rig.ok(&["pack", hookwell_tests::guest("probe").to_str().unwrap()]);
    rig.ok(&["add", "dist/needy.wasm", "--yes"]);
    has(&ailments(&rig), &["problem: cannot use the extension needy", "Gemini CLI's calls are denied"]);
}
