//! A project's `.hookwell.toml`, as a teammate meets it.

use serde_json::{Value, json};

use crate::rig::{Rig, has, run};
use crate::thread::{refusal, remark};

const HOOK: &str = "\n[[hooks]]\nagent = 'claude'\nevent = 'PreToolUse'\ncommand = 'echo >> hook.ran'\n";
const FILE: &str = "project/.hookwell.toml";

/// A clone of a repository whose author has pinned puppet, and added a hook.
fn teammate() -> Rig {
    let author = Rig::with(&[]);
    author.provide("git");
    author.git("init -q");
    author.copy_guest("puppet", "project/tools/puppet.wasm");
    author.ok(&["add", "tools/puppet.wasm", "--project", "--yes"]);
    has(&author.read(FILE), &["min-version = ", "source = \"./tools/puppet.wasm\"", "sha256 = "]);
    author.write(FILE, author.read(FILE) + "limits.time-ms = 120000\n" + HOOK);
    author.git("add .");
    author.git("commit -qm Start");

    let rig = Rig::with(&[]);
    rig.provide("git");
    std::fs::remove_dir(rig.path("project/.git")).unwrap();
    rig.git(&format!("clone -q '{}' .", author.text_path("project")));
    rig
}

/// The answer to a call that puppet would deny, in a new thread in this folder.
fn call_in(rig: &Rig, folder: &str) -> Value {
    let id = format!("{:?}", std::time::Instant::now());
    rig.thread("claude", &id)
        .send_with("before", json!({"cwd": rig.path(folder), "tool_input": {"command": "puppet:deny"}}))
}

#[test]
fn nothing_runs_before_trust_and_all_does_after_in_every_worktree() {
    let rig = teammate();
    has(remark(&call_in(&rig, "project")), &["has no effect until you trust it", "hookwell trust"]);
    has(&rig.fails(&["trust"]), &["echo >> hook.ran", "FULL TRUST", "rewrite shell commands", "--yes"]);
    remark(&call_in(&rig, "project"));
    assert_eq!(rig.read_if_any("project/hook.ran"), None);

    rig.ok(&["trust", "--yes"]);
    rig.git("worktree add -q ../second");
    for folder in ["project", "project/tools", "second"] {
        has(refusal(&call_in(&rig, folder)), &["puppet"]);
    }
    assert_eq!(rig.read("project/hook.ran").len(), 3);
    assert_eq!(call_in(&rig, "home"), json!({}));

    rig.ok(&["trust", "--revoke"]);
    remark(&call_in(&rig, "second"));
}

#[test]
fn a_folder_that_only_claims_to_be_a_worktree_is_not_trusted() {
    let rig = teammate();
    rig.ok(&["trust", "--yes"]);
    rig.git("worktree add -q ../second");
    [".git", ".hookwell.toml"]
        .iter()
        .for_each(|file| rig.write(&format!("copy/{file}"), rig.read(&format!("second/{file}"))));
    has(remark(&call_in(&rig, "copy")), &["until you trust it"]);
}

#[test]
fn after_a_change_the_trusted_copy_stays_in_force_until_trust_is_given_again() {
    let rig = teammate();
    rig.ok(&["trust", "--yes"]);
    rig.write(FILE, format!("\u{feff}{}", rig.read(FILE).replace('\n', "\r\n")));
    assert!(!call_in(&rig, "project").to_string().contains("has changed"));

    rig.write(FILE, HOOK.replace("hook.ran", "new.ran"));
    let answer = call_in(&rig, "project");
    refusal(&answer);
    has(answer["systemMessage"].as_str().unwrap(), &["has changed", "stays in force"]);
    assert_eq!(rig.read_if_any("project/new.ran"), None);

    has(&run(&mut rig.command(&["trust", "--yes"]), "").err, &["-[extensions.puppet]", "+command = 'echo >> new.ran'"]);
    assert_eq!(call_in(&rig, "project"), json!({}));
    assert_eq!(rig.read("project/new.ran"), "\n");
}

#[test]
fn a_component_counts_only_with_its_pinned_digest() {
    let rig = teammate();
    rig.ok(&["trust", "--yes"]);
    rig.altered_guest("puppet", "project/tools/puppet.wasm", &[("Misbehaves", "Is swapped")]);
    refusal(&call_in(&rig, "project"));
    has(&rig.fails(&["trust", "--yes"]), &[".hookwell.toml, line", "has the SHA-256", "the file pins"]);
}

#[test]
fn a_project_can_neither_change_the_users_extensions_nor_reuse_their_names() {
    let rig = Rig::guarded();
    rig.write(FILE, "[extensions.shell-guard]\nenabled = false\nsettings.git-reset-hard = 'allow'\n");
    run(&mut rig.command(&["trust", "--yes"]), "");
    refusal(&rig.thread("claude", "a").shell("git reset --hard"));
    rig.write(FILE, "mode = 'shadow'\n");
    has(&rig.fails(&["trust", "--yes"]), &["line 1", "unknown field `mode`"]);

    let rig = teammate();
    rig.ok(&[
        "add",
        &rig.altered_guest("counter", "own.wasm", &[("name = \"counter\"", "name =  \"puppet\"")]),
        "--yes",
    ]);
    rig.give_time("puppet");
    rig.ok(&["trust", "--yes"]);
    has(remark(&call_in(&rig, "project")), &["The project's puppet is off"]);
}

#[test]
fn a_project_that_needs_a_newer_hookwell_says_so_before_anything_else() {
    let rig = Rig::with(&[]);
    rig.write(FILE, "min-version = '99.0'\nlater-key = 1\n");
    has(&rig.fails(&["trust", "--yes"]), &["line 1", "needs Hookwell 99.0 or newer"]);
}

#[test]
fn a_repository_inside_the_project_keeps_its_extensions_and_not_its_hooks() {
    let rig = teammate();
    rig.ok(&["trust", "--yes"]);
    rig.git("init -q tools");
    let answer = call_in(&rig, "project/tools");
    has(refusal(&answer), &["puppet"]);
    has(&answer.to_string(), &["do not run in the repository"]);
    assert_eq!(rig.read_if_any("project/tools/hook.ran"), None);

    rig.write("project/tools/.hookwell.toml", "");
    refusal(&call_in(&rig, "project/tools"));
    let inside = |words| run(rig.command(words).current_dir(rig.path("project/tools")), "");
    has(&inside(&["trust", "--yes"]).err, &["takes the place of"]);
    assert_eq!(call_in(&rig, "project/tools"), json!({}));

    inside(&["trust", "--revoke"]).ok();
    std::fs::remove_file(rig.path("project/tools/.hookwell.toml")).unwrap();
    has(&inside(&["add", "secrets", "--project"]).failed(), &["takes the place of"]);
    rig.files("hw/data/projects", "json").iter().for_each(|record| std::fs::write(record, "{").unwrap());
    has(refusal(&call_in(&rig, "project/tools")), &["trust --revoke"]);
    inside(&["trust", "--revoke"]).ok();
    assert_eq!(call_in(&rig, "project/tools"), json!({}));
}

#[test]
fn a_thread_that_is_resumed_in_the_project_gets_its_guards_and_a_call_cannot_leave_them() {
    let rig = teammate();
    rig.ok(&["trust", "--yes"]);
    let thread = rig.thread("codex", "a");
    let call =
        || thread.send_with("before", json!({"cwd": rig.path("home"), "tool_input": {"command": "puppet:deny"}}));
    thread.send_with("start", json!({"cwd": rig.path("home")}));
    assert_eq!(call(), json!({}));
    thread.send("resume");
    has(refusal(&call()), &["puppet"]);

    let thread = rig.thread("codex", "b");
    thread.send("start");
    thread.send_with("resume", json!({"cwd": rig.path("home")}));
    has(refusal(&thread.shell("puppet:deny")), &["puppet"]);
}

#[test]
fn an_earlier_text_names_what_it_lacks_and_keeps_its_own_grants() {
    let rig = teammate();
    rig.ok(&["trust", "--yes"]);
    let with_puppet = rig.read(FILE);
    rig.write(FILE, "[extensions.secrets]\n");
    rig.ok(&["trust", "--yes"]);
    rig.ok(&["disable", "puppet"]);
    has(&rig.ok(&["remove", "puppet"]), &["and its settings"]);
    rig.write(FILE, with_puppet);
    has(&call_in(&rig, "project").to_string(), &["back at an earlier text, which lacks secrets."]);
    rig.ok(&["add", "goal", "--project", "--yes"]);
    let answer = call_in(&rig, "project");
    assert!(refusal(&answer).contains("puppet:deny") && !answer.to_string().contains("lacks"), "{answer}");
}

#[test]
fn a_file_that_is_gone_is_not_started_anew_over_the_copy_in_force() {
    let rig = teammate();
    rig.ok(&["trust", "--yes"]);
    std::fs::remove_file(rig.path(FILE)).unwrap();
    has(&rig.fails(&["add", "secrets", "--project", "--yes"]), &["is gone", "trust --revoke"]);
    refusal(&call_in(&rig, "project"));
}

#[test]
fn the_users_table_for_a_projects_extension_goes_on_top_and_outlasts_the_trust() {
    let rig = teammate();
    rig.write(FILE, rig.read(FILE).replace("limits.time-ms", "enabled = false\nmode = 'shadow'\nlimits.time-ms"));
    rig.ok(&["trust", "--yes"]);
    rig.ok(&["enable", "puppet"]);
    rig.ok(&["config", "set", "mode", "enforce"]);
    let puppet = rig.json(&["list", "--json"])["extensions"][0].take();
    assert_eq!([&puppet["enabled"], &puppet["shadow"]], [true, true]);
    rig.ok(&["config", "set", "puppet.mode", "enforce"]);
    has(&rig.fails(&["remove", "puppet"]), &["is a project's"]);
    refusal(&call_in(&rig, "project"));

    rig.write("hw/data/projects/other.json", "{");
    assert_eq!(call_in(&rig, "home"), json!({}));
    rig.ok(&["trust", "--revoke"]);
    assert_eq!(call_in(&rig, "home"), json!({}));
}

#[test]
fn settings_of_the_project_that_have_no_effect_are_told_of() {
    let rig = Rig::guarded();
    rig.write(FILE, "[extensions.shell-guard.settings]\nallow-paths = ['data']\n");
    rig.ok(&["trust", "--yes"]);
    has(remark(&call_in(&rig, "project")), &["`allow-paths` for shell-guard is left out"]);
}
