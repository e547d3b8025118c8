//! State, in the user's SQLite file.

use std::fs::{self, File};
use std::io::Write;
use std::time::Duration;

use rusqlite::Connection;
use serde_json::json;

use crate::rig::{Rig, finish, has};
use crate::thread::{refusal, remark};

const SCOPES: [&str; 5] = ["turn", "session", "thread", "project", "user"];
const STORE: &str = "hw/data/state.db";

#[test]
fn state_lasts_as_long_as_its_scope() {
    let rig = Rig::with(&["probe"]);
    let kept = |id| {
        let is_kept = |scope: &&str| rig.ok(&["run", "--thread", id, "probe", "get", scope, "key"]) == "1";
        SCOPES.into_iter().filter(is_kept).collect::<Vec<_>>()
    };
    let thread = rig.thread("claude", "a");
    thread.play("start, prompt");
    SCOPES.iter().for_each(|scope| assert_eq!(rig.ok(&["run", "probe", "add", scope, "key"]), "1"));
    thread.send("compact");
    assert_eq!(kept("a"), SCOPES);
    thread.play("stop, prompt turn=t2");
    assert_eq!(kept("a"), SCOPES[1..]);
    thread.play("end, resume, prompt turn=t3");
    assert_eq!(kept("a"), SCOPES[2..]);
    rig.thread("claude", "b").send("prompt");
    assert_eq!(kept("b"), SCOPES[3..]);
    rig.thread("claude", "c").send_with("prompt", json!({"cwd": rig.path("home")}));
    assert_eq!(kept("c"), SCOPES[4..]);
    let rows = Connection::open(rig.path(STORE)).unwrap().query_row(
        "SELECT count(*) FROM entries WHERE scope IN ('turn', 'session')",
        [],
        |row| row.get(0),
    );
    assert_eq!(rows, Ok(0));
}

#[test]
fn state_is_shown_and_cleared_for_one_extension_alone() {
    let rig = Rig::with(&["probe", "counter"]);
    assert_eq!(rig.ok(&["state", "probe", "--clear"]), "probe has no state.");
    assert!(!rig.path(STORE).exists());
    rig.thread("claude", "a").send("before");
    let key = "two\nlines \u{1b}[2J";
    rig.ok(&["run", "probe", "add", "user", key]);

    assert_eq!(rig.ok(&["state", "counter"]), "thread [\"claude\",\"a\"]\n  count = 1");
    let shown = rig.ok(&["state", "probe"]);
    assert!(shown.contains("\n  two\\nlines ") && !shown.contains('\u{1b}'), "{shown}");
    let entry = json!({"scope": "user", "id": "", "key": key, "text": "1"});
    assert!(rig.json(&["state", "probe", "--json"])["entries"].as_array().unwrap().contains(&entry));
    has(&rig.fails(&["state", "prob"]), &["no extension \"prob\"", "probe"]);

    has(&rig.fails(&["state", "counter", "--clear"]), &["--yes"]);
    assert_eq!(rig.ok(&["state", "counter", "--clear", "--yes"]), "Deleted 1 value of counter.");
    assert_eq!(rig.ok(&["run", "counter", "get"]), "0");
    assert_eq!(rig.ok(&["run", "probe", "get", "user", key]), "1");
    let counted = "SELECT count(*) FROM owners WHERE owner LIKE 'counter@%' AND total > 0";
    assert_eq!(Connection::open(rig.path(STORE)).unwrap().query_row(counted, [], |row| row.get(0)), Ok(0));
}

#[test]
fn old_threads_expire() {
    let rig = Rig::with(&["counter"]);
    rig.set("keep-threads-days", 30);
    let age = |days: u32| {
        let span = Duration::from_hours(24) * days;
        for entry in fs::read_dir(rig.path("hw/data/threads")).unwrap() {
            let file = File::open(entry.unwrap().path()).unwrap();
            file.set_modified(file.metadata().unwrap().modified().unwrap() - span).unwrap();
        }
        let micros = i64::try_from(span.as_micros()).unwrap();
        Connection::open(rig.path(STORE)).unwrap().execute("UPDATE scopes SET used = used - ?", [micros]).unwrap();
    };
    for id in ["old", "recent"] {
        rig.thread("claude", id).play("start, before, end");
        age(20);
    }
    rig.thread("claude", "new").send("start");
    assert_eq!(rig.files("hw/data/threads", "json").len(), 2);
    for (id, count) in [("old", "0"), ("recent", "1")] {
        rig.thread("claude", id).send("resume");
        assert_eq!(rig.ok(&["run", "counter", "get", "--thread", id]), count);
    }
}

/// The store's fault denies by default and passes by choice, and a stop is never blocked.
#[track_caller]
fn check_unusable(rig: &Rig, cause: &str) {
    let before = fs::read(rig.path(STORE)).unwrap();
    let thread = rig.thread("codex", "a");
    has(refusal(&thread.send("before")), &["counter", "state.db", cause, "`hookwell disable counter"]);
    rig.set("extensions.counter.on-failure", "pass");
    has(remark(&thread.send("before")), &["counter", "state.db", cause]);
    remark(&thread.send("stop"));
    assert!(fs::read(rig.path(STORE)).unwrap() == before, "the store was changed");
}

#[test]
fn a_damaged_store_is_never_overwritten() {
    let rig = Rig::with(&["counter"]);
    rig.write(STORE, "Not a database. ".repeat(500));
    check_unusable(&rig, "move it away");
    has(&rig.fails(&["run", "counter", "get"]), &["state.db", "not a database"]);
}

#[test]
fn a_newer_store_is_never_overwritten() {
    let rig = Rig::with(&["counter"]);
    rig.thread("codex", "a").send("before");
    Connection::open(rig.path(STORE)).unwrap().pragma_update(None, "user_version", 99).unwrap();
    check_unusable(&rig, "newer");
}

#[test]
fn a_locked_store_is_named_and_works_again_afterwards() {
    let rig = Rig::with(&["counter"]);
    let thread = rig.thread("codex", "a");
    thread.send("before");
    let holder = Connection::open(rig.path(STORE)).unwrap();
    holder.execute_batch("BEGIN IMMEDIATE").unwrap();
    has(refusal(&thread.send("before")), &["counter", "state.db", "locked"]);
    drop(holder);
    assert_eq!(thread.send("before"), json!({}));
    assert_eq!(rig.ok(&["run", "counter", "get"]), "2");
}

#[test]
fn sixty_processes_that_each_add_one_leave_sixty() {
    for round in 0..20 {
        let rig = Rig::with(&["counter"]);
        assert!(!rig.path(STORE).exists());
        let thread = rig.thread("claude", "a");
        let mut hooks: Vec<_> = (0..60).map(|_| rig.command(&["hook", "claude"]).spawn().unwrap()).collect();
        for (call, hook) in hooks.iter().enumerate() {
            write!(hook.stdin.as_ref().unwrap(), "{}", thread.event(&format!("before call=n{call}"))).unwrap();
        }
        // Each waits for the end of its input.
        hooks.iter_mut().for_each(|hook| hook.stdin = None);
        hooks.into_iter().for_each(|hook| assert_eq!(finish(hook).ok(), "{}", "round {round}"));
        assert_eq!((rig.ok(&["run", "counter", "get"]).as_str(), rig.log().len()), ("60", 61), "round {round}");
    }
}
