//! `shell-guard` on model-labelled commands that were written from its description, without sight of its code.

use std::path::Path;
use std::time::Duration;

use hookwell_host::{Component, Extension, Host, Limits, Place, ToolRequest, Verdict};
use serde_json::{Value, json};

use crate::rig::Tools;

#[tokio::test]
async fn every_command_gets_its_label() {
    let cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join("bundled");
    let host = Host::builder("test", Tools).user_home("/home/dev").cache(cache).build();
    let mut limits = Limits::default();
    limits.time = Duration::from_secs(60);
    let guard = Component::from_file(hookwell_tests::guest("shell-guard")).unwrap();
    host.add(Extension::new(guard).grant_wanted().limits(limits)).await.unwrap();

    let mut wrong = Vec::new();
    let files = [include_str!("../../corpus/shell-commands.jsonl"), include_str!("../../corpus/shell-data.jsonl")];
    for line in files.into_iter().flat_map(str::lines) {
        let case: Value = serde_json::from_str(line).unwrap();
        let mut request = ToolRequest::new("call", "shell", json!({"command": case["command"]}));
        let answer = match host.gates(Place::new("/home/dev/project")).before_tool(&mut request).await {
            Verdict::Pass => "pass",
            Verdict::Ask(_) => "ask",
            Verdict::Deny(objection) if objection.failure.is_some() => "failed",
            Verdict::Deny(_) => "deny",
        };
        if case["expect"] != answer && !(case["expect"] == "stop" && matches!(answer, "ask" | "deny")) {
            wrong.push(format!("{answer}: {line}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
