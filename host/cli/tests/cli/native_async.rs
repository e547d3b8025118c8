//! Async hooks, which outlive the `hook` process.

use serde_json::{Value, json};

use crate::native::{DENY, context};
use crate::rig::{Rig, eventually, has};

const WAIT: &str = "until [ -e go ]; do sleep 0.1; done";

/// Waits for so many async hooks to end, and returns their entries in the log.
fn finished(rig: &Rig, count: usize) -> Vec<Value> {
    eventually(|| {
        let log = rig.read_if_any("hw/data/decisions.jsonl")?;
        let entries: Vec<Value> =
            log.lines().filter_map(|line| line.parse().ok()).filter(|it: &Value| it["decision"] == "async").collect();
        (entries.len() >= count).then_some(entries)
    })
}

/// Sends an event until its answer has something.
fn next_news(rig: &Rig, words: &str) -> Value {
    eventually(|| Some(rig.hooked("claude", words, json!({}))).filter(|answer| *answer != json!({})))
}

#[test]
fn its_context_arrives_once_at_a_later_gate_of_its_own_thread() {
    let rig = Rig::for_hooks();
    rig.native("claude", "SessionStart", &format!("{WAIT}; echo late news"), "async = true\ntimeout-ms = 60000");
    assert_eq!(rig.hooked("claude", "start", json!({})), json!({}));
    rig.write("project/go", "");
    finished(&rig, 1);
    assert_eq!(rig.thread("claude", "other").send("after"), json!({}));
    // A stop takes no context, so it waits.
    assert_eq!(rig.hooked("claude", "stop", json!({})), json!({}));
    has(context(&next_news(&rig, "after")), &["late news"]);
    assert_eq!(rig.hooked("claude", "after", json!({})), json!({}));
}

#[test]
fn it_can_never_block_and_its_failure_or_timeout_is_told() {
    for (command, told) in
        [(DENY, "has no effect"), ("echo no >&2; exit 2", "exited with 2"), ("sleep 600", "timed out")]
    {
        let rig = Rig::for_hooks();
        rig.native("claude", "UserPromptSubmit", command, "async = true\ntimeout-ms = 3000");
        let at_once = rig.hooked("claude", "prompt", json!({}));
        let news = if at_once == json!({}) { next_news(&rig, "before") } else { at_once };
        has(crate::thread::remark(&news), &[told]);
    }
}

#[test]
fn work_at_the_end_of_a_session_is_not_lost() {
    let rig = Rig::for_hooks();
    rig.native("claude", "Stop", &format!("{WAIT}; touch done"), "async = true\ntimeout-ms = 60000");
    rig.thread("claude", "a").play("start, prompt, stop, end");
    rig.write("project/go", "");
    assert_eq!(finished(&rig, 1)[0]["hooks"][0]["answer"], "pass");
    assert!(rig.path("project/done").exists());
}

#[test]
fn eight_run_at_once_and_one_past_the_queue_is_reported() {
    let rig = Rig::for_hooks();
    for index in 0..73 {
        rig.native(
            "claude",
            "SessionStart",
            &format!("touch {index}.ran; {WAIT}"),
            "async = true\ntimeout-ms = 120000",
        );
    }
    rig.hooked("claude", "start", json!({}));
    has(&finished(&rig, 1)[0].to_string(), &["was not run", "8 async hooks are running and 64 are waiting"]);
    eventually(|| (rig.files("project", "ran").len() >= 8).then_some(()));
    assert_eq!(rig.files("project", "ran").len(), 8);
    rig.write("project/go", "");
    finished(&rig, 73);
    assert_eq!(rig.files("project", "ran").len(), 72);
}

#[test]
fn one_whose_supervisor_is_killed_is_reported() {
    let rig = Rig::for_hooks();
    rig.native("claude", "SessionStart", "kill -9 $PPID", "async = true");
    let at_once = rig.hooked("claude", "start", json!({}));
    let news = if at_once == json!({}) { next_news(&rig, "before") } else { at_once };
    has(crate::thread::remark(&news), &["was ended with its supervisor"]);
}
