//! What a guest can learn and reach.

use std::fs;
use std::io::{self, Read, Seek};
use std::net::TcpListener;
use std::os::unix::fs::symlink;
use std::sync::Arc;

use hookwell_host::*;
use serde_json::{Value, json};
use tracing_subscriber::fmt::format::FmtSpan;

use crate::support::*;

async fn attempt(rig: &Rig, action: &str, target: &str) -> Result<Reply, RunError> {
    rig.gates().run_command("outsider", "try", &[action.into(), target.into()]).await
}

fn imports_wasi(name: &str) -> bool {
    component(name).bytes().unwrap().windows(5).any(|bytes| bytes == b"wasi:")
}

#[test]
fn the_guards_that_most_hooks_load_import_no_wasi() {
    for name in ["shell-guard", "path-guard", "secrets", "budget", "auto-approve"] {
        assert!(!imports_wasi(name), "{name}");
    }
    assert!(imports_wasi("outsider"));
}

#[tokio::test]
async fn a_panic_is_in_the_log_even_without_wasi() {
    assert!(!imports_wasi("panicker"));
    let rig = Rig::of([guest("panicker")]).await;
    for message in ["out of cheese".into(), "käse".repeat(500)] {
        assert_has(failure(rig.judge(&message).await), "it panicked or aborted");
        let log = rig.last_report().log;
        assert_has(&log, "panicked at");
        assert_has(&log, &message);
    }
}

#[tokio::test]
async fn neither_wasi_nor_an_ungranted_import_reaches_out() {
    let rig = Rig::of([guest("outsider")]).await;
    let file = rig.root().join("file");
    fs::write(&file, "kept").unwrap();
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let address = server.local_addr().unwrap();
    let (root, path) = (rig.root().display().to_string(), file.display().to_string());

    for (action, target, expected) in [
        ("read", &*path, "os error"),
        ("write", &path, "os error"),
        ("list", &root, "os error"),
        ("connect", &address.to_string(), "Permission denied"),
        ("listen", "127.0.0.1:0", "Permission denied"),
        ("udp", "127.0.0.1:0", "Permission denied"),
        ("look-up", &format!("localhost:{}", address.port()), "failed to lookup"),
        ("workspace-read", "file", "not-granted: this extension lacks the grant `read:file`"),
        ("workspace-list", "*", "not-granted: this extension lacks the grant `read:*`"),
        ("workspace-write", "file", "not-granted: this extension lacks the grant `write:file`"),
        ("exec", "", "not-granted: this extension lacks the grant `exec:true`"),
        ("http", &address.to_string(), "not-granted: this extension lacks the grant `http:127.0.0.1:"),
        ("notify", "", "not-granted: this extension lacks the grant `notify`"),
        ("runner", "", "not-granted: this extension lacks the grant `runner:NAME`"),
    ] {
        let reply = attempt(&rig, action, target).await.unwrap();
        assert!(!reply.success && reply.text.contains(expected), "{action}: {reply:?}");
    }
    assert_eq!(fs::read_to_string(&file).unwrap(), "kept");
    assert_eq!(server.accept().unwrap_err().kind(), io::ErrorKind::WouldBlock);
}

#[tokio::test]
async fn wasi_has_clocks_and_randomness_and_nothing_of_the_process() {
    let rig = Rig::of([guest("outsider")]).await;
    let text = async |action| attempt(&rig, action, "").await.unwrap().text;
    assert_eq!([text("environment").await, text("arguments").await, text("input").await], ["0", "0", "\"\""]);
    assert!(text("clock").await.parse::<u64>().unwrap() > 0);
    assert_ne!(text("random").await, text("random").await);
    assert_has(attempt(&rig, "exit", "").await.unwrap_err(), "it crashed");
}

#[tokio::test]
async fn imports_check_their_arguments() {
    let rig = Rig::of([guest("outsider").limits(limits(|limits| limits.state = 1 << 20))]).await;
    for (action, target, expected) in [
        ("state-scope", "galaxy", "invalid: unknown scope \"galaxy\""),
        ("state-key", "1025", "invalid: a key has at most 1024 bytes"),
        ("state-value", "1048576", "limit: an extension may hold 1 MiB of state"),
        ("state-value", "5000000", "it sent more than 4 MiB"),
        ("resolve", &"a".repeat(5_000), "(invalid): a path has at most 4096 bytes"),
        ("resolve-many", "a", "(limit): one call may resolve 10000 paths"),
    ] {
        assert_has(
            attempt(&rig, action, target).await.map_or_else(|error| error.to_string(), |reply| reply.text),
            expected,
        );
    }
}

#[tokio::test]
async fn a_guest_is_told_where_it_is() {
    let rig = Rig::with(|host| host.user_home("/nowhere/home").protect("settings.json"));
    let root = rig.root();
    symlink("real.json", root.join("settings.json")).unwrap();
    rig.add(guest("probe")).await;
    rig.add(guest("outsider")).await;
    let mut place = rig.place();
    (place.config, place.subagent_id) = (ThreadConfig::new("model", Mode::Plan), Some("helper".into()));
    let mut told: Value = rig.host.gates(place).run_command("probe", "place", &[]).await.unwrap().text.parse().unwrap();
    assert!(!told["temp"].take().as_array().unwrap().is_empty());
    let expected = json!({
        "extension": "probe", "agent": "tester", "model": "model", "mode": "plan",
        "session": "session", "thread": "thread", "turn": "turn", "subagent": "helper",
        "workspace": root, "home": "/nowhere/home", "temp": null,
        "protected": [root.join("settings.json"), root.join("real.json")],
    });
    assert_eq!(told, expected);
    let resolved = attempt(&rig, "resolve", "new/../settings.json").await.unwrap().text;
    assert_eq!(resolved, root.join("real.json").display().to_string());
}

#[tokio::test]
async fn every_call_has_a_fresh_instance() {
    for pooling in [false, true] {
        let rig = Rig::with(|host| host.pooling(pooling));
        rig.add(guest("puppet")).await;
        for _ in 0..3 {
            assert_eq!(denial(rig.judge("puppet:calls").await).reason, "1");
        }
    }
}

#[tokio::test]
async fn a_report_has_the_answer_the_log_and_the_messages() {
    let rig = Rig::of([guest("puppet")]).await;
    assert!(matches!(rig.judge("puppet:show puppet:ask").await, Verdict::Ask(_)));
    let report = rig.last_report();
    assert_eq!((report.contributor, report.function, report.answer), (Contributor::Guard, "check", "ask"));
    assert_eq!((report.tool.as_deref(), report.reason.as_deref()), (Some("shell"), Some("puppet asks")));
    assert_eq!(report.messages, ["shown by puppet"]);

    denial(rig.judge("puppet:trap").await);
    assert_has(rig.last_report().log, "puppet trapped");
}

/// In a child, since a subscriber that other tests do not share may miss spans.
#[tokio::test]
async fn each_call_has_a_span_without_payloads() {
    if child::argument().is_none() {
        return child::run("");
    }
    let rig = Rig::of([guest("puppet")]).await;
    let mut file = Arc::new(tempfile::tempfile().unwrap());
    tracing_subscriber::fmt().with_span_events(FmtSpan::CLOSE).with_writer(file.clone()).init();
    denial(rig.judge("puppet:trap").await);
    let mut spans = String::new();
    file.rewind().and_then(|()| file.read_to_string(&mut spans)).unwrap();
    let span = |rest| format!(r#"extension{{name="puppet" contributor={rest}"#);
    assert_has(&spans, &span(r#""rewriter" function="rewrite" thread="thread" answer="keep""#));
    assert_has(&spans, &span(r#""guard" function="check" thread="thread" answer="failed" failure="crash""#));
    assert!(!spans.contains("puppet:trap"));
}
