//! Size, age and time, and what happens where no snapshot can hold a file.

use crate::desk::{Desk, has};

const KIB: &str =
    "find $HOOKWELL_HOME/data/snapshots/objects -type f -printf '%k\n' | awk '{ sum += $1 } END { print sum + 0 }'";

#[test]
fn destroying_what_is_too_large_is_asked_about_and_can_be_allowed() {
    let desk = Desk::new("head -c 2000000 /dev/urandom > big; echo small > small");
    desk.configure("max-size-mib = 4");
    has(&desk.agent("touch a"), &["snapshots do not hold `big`", "undo.max-size-mib"]);
    assert_eq!(desk.agent("touch b; echo x >> big"), "");
    for command in ["rm big", "cp small big", "find . -name 'b?g' -delete"] {
        let answer = desk.ask(command);
        assert_eq!(answer.decision, "ask", "{command}");
        has(&answer.reason, &["`big`", "no snapshot holds"]);
    }
    has(&desk.hookwell(&["try", "rm big"]).out, &["ask: Undo: This call"]);
    desk.agent("head -c 2000000 /dev/urandom > own");
    assert_eq!(desk.ask("git clean -f own").decision, "ask");

    // Codex cannot ask.
    let event = serde_json::json!({"session_id": "s", "turn_id": "t", "cwd": desk.cwd, "hook_event_name": "PreToolUse", "model": "m",
        "permission_mode": "default", "transcript_path": null, "tool_name": "Bash", "tool_input": {"command": "rm big"}, "tool_use_id": "c"});
    let codex = || crate::desk::finish(desk.start(&["hook", "codex"], &event.to_string()));
    let denied = codex().out;
    let id = denied.split("hookwell allow ").nth(1).unwrap_or_else(|| panic!("{denied}"));
    assert_eq!(desk.hookwell(&["allow", &id[..6]]).code, Some(0));
    assert!(!codex().out.contains("deny"));
}

#[test]
fn an_undo_overwrites_nothing_that_it_cannot_save() {
    let desk = Desk::new("echo mine > a; echo mine > b");
    desk.configure("max-size-mib = 4");
    desk.script("head -c 2000000 /dev/zero | tee a > new; rm b");
    let ran = desk.hookwell(&["undo", "--yes"]);
    has(&ran.err, &["cannot put back a: what is there now could not be saved", "cannot put back new"]);
    assert_eq!((ran.code, &*desk.sh("cat a new | wc -c; cat b")), (Some(1), "4000000\nmine"));
}

#[test]
fn without_a_store_only_a_call_that_destroys_is_asked_about() {
    let desk = Desk::new(
        "echo a > clean && git add . && git commit -qm a; echo mine > notes; touch $HOOKWELL_HOME/data/snapshots",
    );
    has(&desk.agent("touch a"), &["no snapshot could be taken"]);
    assert_eq!(desk.agent("rm clean; rm -f none"), "");
    assert_eq!(desk.ask("rm notes").decision, "ask");
}

#[test]
fn a_git_that_hangs_holds_up_no_call_and_what_is_named_is_still_saved() {
    let desk = Desk::new("echo mine > notes");
    desk.configure("time-ms = 4000");
    desk.sh("mkdir ../../bin && printf '#!/bin/sh\\nexec sleep 600' > ../../bin/git && chmod +x ../../bin/git");
    has(&desk.agent("rm notes"), &["git takes too long", "Hookwell saved"]);
    desk.sh("rm ../../bin/git");
    desk.undo(&[]);
    assert_eq!(desk.sh("cat notes"), "mine");
}

#[test]
fn the_store_stays_within_its_size_and_keeps_each_workspaces_latest_turn() {
    let mut desk = Desk::new("head -c 300000 /dev/urandom > work; git init -q ../busy");
    desk.configure("max-size-mib = 4");
    let (app, work) = (desk.cwd.clone(), desk.sh("sha256sum work"));
    desk.prompt();
    desk.agent("rm work");
    desk.stop();
    (desk.cwd, _) = (app.with_file_name("busy"), desk.thread.replace("second"));
    let mut first = String::new();
    for call in 0..24 {
        // Some short turns, and then a long one.
        if call < 12 && call % 2 == 0 {
            desk.prompt();
            first = desk.sh("cat data 2>/dev/null | sha256sum");
        }
        desk.script("head -c 500000 /dev/urandom > data");
        assert!(desk.sh(KIB).parse::<u32>().unwrap() <= 4096, "call {call}");
    }
    desk.undo(&["--turn"]);
    assert_eq!(desk.sh("cat data | sha256sum"), first);
    desk.cwd = app;
    desk.undo(&["--turn"]);
    assert_eq!(desk.sh("sha256sum work"), work);
}

#[test]
fn content_is_stored_once_and_goes_with_age() {
    let desk = Desk::new("head -c 1000000 /dev/urandom > a; cp a b; echo old-text > old");
    desk.prompt();
    desk.agent("rm old; cp a c");
    desk.stop();
    assert!(desk.sh(KIB).parse::<u32>().unwrap() < 1100);
    let age = |days: u64| {
        let shift = format!("s/\"micros\":\\K(\\d+)/$1-{}/e", days * 86_400_000_000);
        desk.sh(&format!(
            "cd $HOOKWELL_HOME/data/snapshots; perl -pi -e '{shift}' turns/*; touch -d '2 days ago' trimmed"
        ));
        desk.prompt();
        desk.agent("touch a");
        desk.stop();
        desk.holds("old-text")
    };
    assert_eq!([age(13), age(2)], [true, false]);
}

#[test]
fn a_damaged_copy_or_a_newer_format_is_refused() {
    let desk = Desk::new("echo mine > a");
    desk.script("echo junk > a");
    desk.sh("cd $HOOKWELL_HOME/data/snapshots; sed -i s/mine/mien/ objects/*");
    has(&desk.hookwell(&["undo", "--yes"]).err, &["cannot put back a", "is damaged"]);
    desk.sh("cd $HOOKWELL_HOME/data/snapshots; sed -i 's/\"version\":1/\"version\":2/' turns/*");
    has(&desk.hookwell(&["undo", "--yes"]).err, &["newer Hookwell"]);
    assert_eq!(desk.sh("cat a"), "junk");
}

#[test]
fn a_file_that_only_a_later_snapshot_has_room_for_has_not_changed() {
    let desk = Desk::new("head -c 2000000 /dev/urandom > big; echo mine > a; sleep 0.1");
    desk.configure("max-size-mib = 4");
    desk.agent("rm a");
    desk.agent("make --version");
    desk.configure("");
    desk.undo(&[]);
    assert_eq!(desk.sh("cat a"), "mine");
}
