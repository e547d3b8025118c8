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
