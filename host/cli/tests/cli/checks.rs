//! `[[checks]]`, with real commands and real snapshots.

use serde_json::{Value, json};

use crate::rig::{Rig, has};
use crate::thread::{Thread, continuation};

fn repository(checks: &str) -> Rig {
    let rig = Rig::with(&[]);
    rig.provide("sh cat sleep");
    rig.write("project/src/a.py", "a");
    rig.write("project/.gitignore", ".env");
    rig.commit();
    rig.write("hw/config.toml", checks);
    rig
}

/// A shell call that writes a file in a way that its line does not show. Returns the answer after it.
fn script_writes(rig: &Rig, thread: &Thread, file: &str, text: &str) -> Value {
    thread.shell("./generate");
    rig.write(&format!("project/{file}"), text);
    thread.output("")
}

#[test]
fn a_check_sends_the_model_back_three_times_and_only_for_its_files() {
    let rig = repository("[[checks]]\nwhen = 'stop'\nchanged = 'src/**'\nrun = 'cat .env; test -e fixed'");
    rig.write("project/.env", "DB_PASSWORD=swordfish-at-noon\n");
    let thread = rig.thread("claude", "a");
    thread.play("start, prompt");
    script_writes(&rig, &thread, "notes.md", "a");
    assert_eq!(thread.send("stop"), json!({}));

    thread.send("prompt turn=t2");
    script_writes(&rig, &thread, "src/a.py", "b");
    for _ in 0..3 {
        let answer = thread.send("stop");
        has(continuation(&answer), &["test -e fixed` failed:\nDB_PASSWORD=[redacted"]);
    }
    has(&thread.send("stop").to_string(), &["not sent back again"]);

    thread.send("prompt turn=t3");
    script_writes(&rig, &thread, "src/a.py", "c");
    continuation(&thread.send("stop"));
    script_writes(&rig, &thread, "fixed", "");
    assert_eq!(thread.send("stop"), json!({}));
}

#[test]
fn a_check_after_edits_gets_each_change_once_whichever_tool_made_it() {
    let rig = repository("[[checks]]\nwhen = 'edit'\nchanged = '*.py'\nrun = 'cat {files}; false'");
    let thread = rig.thread("claude", "a");
    thread.play("start, prompt");
    let told =
        |answer: Value| answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().to_owned();
    has(&told(script_writes(&rig, &thread, "src/$(b) c.py", "by a script")), &["failed:\nby a script"]);
    assert_eq!(told(script_writes(&rig, &thread, "notes.md", "a")), "");

    let edit = |text: &str| {
        let call =
            json!({"tool_name": "Write", "tool_input": {"file_path": rig.path("project/src/a.py"), "content": text}});
        thread.send_with("before", call.clone());
        rig.write("project/src/a.py", text);
        thread.send_with("after", call)
    };
    has(&told(edit("by a tool")), &["failed:\nby a tool"]);
    has(&edit("a third time").to_string(), &["a third time", "3 times in a row"]);
    assert_eq!(told(edit("no more")), "");
    thread.play("stop, prompt turn=t2");
    has(&told(edit("in the next turn")), &["in the next turn"]);
}

#[test]
fn the_model_hears_of_a_timeout_and_only_the_user_of_a_missing_program() {
    let checks = "[[checks]]\nwhen = 'stop'\nrun = 'echo so far; sleep 600'\ntimeout-ms = 2000\n\
                  [[checks]]\nwhen = 'stop'\nrun = ['no-such-program']";
    let rig = repository(checks);
    let thread = rig.thread("claude", "a");
    thread.play("start, prompt");
    script_writes(&rig, &thread, "a", "a");
    let answer = thread.send("stop");
    has(continuation(&answer), &["was stopped after 2000 ms:\nso far"]);
    assert!(!continuation(&answer).contains("no-such-program"));
    has(&answer["systemMessage"].to_string(), &["`no-such-program` cannot run"]);
}

#[test]
fn a_projects_check_runs_only_once_it_is_trusted_and_never_in_shadow_mode() {
    let rig = repository("");
    rig.write("project/.hookwell.toml", "[[checks]]\nwhen = 'stop'\nrun = 'echo >> ../runs'");
    let runs_after_a_turn = |id: &str| {
        let thread = rig.thread("claude", id);
        thread.play("start, prompt");
        script_writes(&rig, &thread, "src/a.py", id);
        thread.send("stop");
        rig.read_if_any("runs").unwrap_or_default().len()
    };
    assert_eq!(runs_after_a_turn("untrusted"), 0);
    has(&rig.fails(&["trust"]), &["Its checks run outside the sandbox, with all your rights.  [FULL TRUST]"]);
    rig.ok(&["trust", "--yes"]);
    assert_eq!(runs_after_a_turn("trusted"), 1);
    for (off, on) in [("pause", "resume"), ("disable checks", "enable checks")] {
        rig.ok(&off.split(' ').collect::<Vec<_>>());
        assert_eq!(runs_after_a_turn(&off[..5]), 1);
        rig.ok(&on.split(' ').collect::<Vec<_>>());
    }
    rig.ok(&["config", "set", "mode", "shadow"]);
    assert_eq!(runs_after_a_turn("shadow"), 1);
}
