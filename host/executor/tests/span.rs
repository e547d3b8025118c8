//! What a run tells `tracing`.
#![cfg(unix)]

mod common;

use common::{Scratch, sh, start};
use hookwell_executor::Labels;
use tracing_subscriber::fmt::format::FmtSpan;

#[tokio::test]
async fn the_span_has_the_labels_the_timeout_and_the_outcome() {
    let scratch = Scratch::new();
    let file = std::sync::Arc::new(std::fs::File::create(scratch.0.path().join("log")).unwrap());
    tracing_subscriber::fmt().with_writer(file).with_ansi(false).with_span_events(FmtSpan::CLOSE).init();
    let [event, handler_type, mode, scope, source] = ["Stop", "command", "sync", "turn", "user"].map(String::from);
    let mut labels = Labels::new(event, handler_type);
    (labels.mode, labels.scope, labels.source, labels.order) = (mode, scope, source, 3);
    sh("true secret").labels(labels).run().await;
    drop(start(sh("sleep 600")));

    let log = scratch.line("log");
    let [completed, dropped] = log.lines().collect::<Vec<_>>()[..] else { panic!("{log}") };
    let fields = r#"event="Stop" handler_type="command" mode="sync" scope="turn" source="user" order=3"#;
    assert!(completed.contains(&format!(r#"{fields} timeout_ms=600000 outcome="completed""#)), "{log}");
    assert!(dropped.contains(r#"outcome="cancelled""#) && !log.contains("secret"), "{log}");
}
