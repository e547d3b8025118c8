//! `log` and `threads`.

use std::io::{BufRead, BufReader};

use serde_json::{Value, json};

use crate::rig::{Rig, has, run};

const LOG: &str = "hw/data/decisions.jsonl";

fn busy() -> Rig {
    let rig = Rig::with(&["shell-guard", "puppet"]);
    rig.provide("bash");
    rig.native("codex", "PostToolUse", "echo late >&2; exit 1", "name = 'my-linter'");
    rig.thread("claude", "first").shell("git reset --hard");
    rig.thread("claude", "first").shell("puppet:old");
    rig.thread("codex", "second").play("before, after");
    rig.thread("gemini", "third")
        .send_with("before", json!({"cwd": rig.path("home"), "tool_input": {"command": "puppet:deny"}}));
    rig
}

fn entries(rig: &Rig, options: &str) -> Vec<Value> {
    let arguments: Vec<_> = ["log", "--json"].into_iter().chain(options.split_whitespace()).collect();
    rig.ok(&arguments).lines().map(|line| line.parse().unwrap()).collect()
}

#[test]
fn the_log_says_who_decided_what_and_is_filtered() {
    let rig = busy();
    has(
        &rig.ok(&["log"]),
        &[
            "deny      PreToolUse Bash",
            "    shell-guard: `git reset --hard` discards",
            "puppet: rewrite in ",
            "my-linter",
            "exited with 1",
        ],
    );
    has(&rig.ok(&["log", "-v"]), &["shell-guard: pass in "]);
    assert_eq!(entries(&rig, ""), rig.log());
    for (options, threads) in [
        ("--decision deny,rewrite", "first first third"),
        ("--agent codex", "second second"),
        ("--extension puppet --decision deny", "third"),
        ("--extension linter", "second"),
        ("--thread fi -n 1", "first"),
        ("--tool run_shell_command --since 2d", "third"),
        ("--here --decision deny", "first"),
        ("--since 0s", ""),
    ] {
        let found: Vec<_> = entries(&rig, options).iter().map(|it| it["thread"].as_str().unwrap().to_owned()).collect();
        assert_eq!(found.join(" "), threads, "{options}");
    }
}

#[test]
fn stats_count_and_draw() {
    let rig = busy();
    let stats = rig.json(&["log", "--stats", "--json"]);
    assert_eq!((&stats["events"], &stats["decisions"]), (&json!(5), &json!({"deny": 2, "pass": 2, "rewrite": 1})));
    let guard = stats["called"].as_array().unwrap().iter().find(|it| it["name"] == "shell-guard").unwrap();
    assert_eq!((&guard["calls"], &guard["answers"]), (&json!(4), &json!({"deny": 1, "pass": 3})));
    assert!(guard["median_micros"].as_u64() <= guard["p99_micros"].as_u64());
    has(&rig.ok(&["log", "--stats"]), &["5 events: 2 deny, 2 pass, 1 rewrite", "█", "1 deny, 3 pass"]);
}

#[test]
fn damaged_lines_cost_no_entry_and_no_text_controls_the_terminal() {
    let rig = Rig::with(&["puppet"]);
    has(&run(&mut rig.command(&["log"]), "").err, &["no such event"]);
    rig.write("hw/data/decisions.1.jsonl", b"\xff\n");
    rig.write(LOG, "{\"version\":1,\"time\":\"2026");
    let thread = rig.thread("claude", "\x1b[2J\u{9b}");
    thread.send_with("before model=\u{202e}", json!({"tool_input": {"command": "puppet:deny \x1b[2J"}}));
    for line in ["log", "log --json", "log --stats", "threads", "threads --json"] {
        let ran = run(&mut rig.command(&line.split(' ').collect::<Vec<_>>()), "");
        assert_eq!(ran.err.contains("skipped 2 damaged lines"), line.starts_with("log"), "{line}: {}", ran.err);
        let shown = ran.ok();
        assert!(shown.contains(if line == "log --stats" { "1 deny" } else { "2J" }), "{line}: {shown}");
        assert!(!shown.contains(['\x1b', '\u{9b}', '\u{202e}']), "{line}: {shown:?}");
    }
}

#[test]
fn follow_shows_each_event_once_also_when_the_log_is_moved() {
    let rig = Rig::with(&["puppet"]);
    let send = |thread| drop(rig.thread("claude", thread).send("before"));
    send("a");
    let mut child = rig.command(&["log", "--follow", "--json"]).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut next = || lines.next().unwrap().unwrap().parse::<Value>().unwrap()["thread"].take();
    assert_eq!(next(), "a");
    send("b");
    std::fs::rename(rig.path(LOG), rig.path("hw/data/decisions.1.jsonl")).unwrap();
    send("c");
    assert_eq!([next(), next()], ["b", "c"]);
    child.kill().and_then(|()| child.wait()).unwrap();
}

#[test]
fn threads_lists_the_latest_first() {
    let rig = Rig::with(&[]);
    rig.thread("codex", "old").play("start model=gpt, end");
    let old = std::fs::File::open(&rig.files("hw/data/threads", "json")[0]).unwrap();
    old.set_modified(std::time::SystemTime::now() - std::time::Duration::from_hours(3)).unwrap();
    rig.thread("claude", "new").send_with("start", json!({"cwd": rig.path("home")}));
    let listed = rig.json(&["threads", "--json"])["threads"].take();
    let row = |index: usize| ["id", "agent", "open", "model"].map(|key| listed[index][key].clone());
    assert_eq!(json!([row(0), row(1)]), json!([["new", "claude", true, null], ["old", "codex", false, "gpt"]]));
    let here = rig.ok(&["threads", "--here"]);
    has(&here, &["old", "ended", "3 hours ago"]);
    assert_eq!(here.lines().count(), 1);
}
