//! The manual's example guard is the one that the tests build and run.

use hookwell_host::{Place, ToolRequest, Verdict};
use serde_json::json;

use crate::rig::Rig;

async fn denies(rig: &Rig, command: &str) -> bool {
    let mut request = ToolRequest::new("call", "shell", json!({"command": command}));
    matches!(rig.host.gates(Place::new(rig.workspace.path())).before_tool(&mut request).await, Verdict::Deny(_))
}

#[tokio::test]
async fn the_example_guard_is_short_and_real() {
    let source = include_str!("../../guests/readme-guard/src/lib.rs");
    assert!(source.lines().count() <= 15);
    assert!(include_str!("../../../docs/guides/authoring.md").contains(source));

    let rig = Rig::new(json!({"readme-guard": {}})).await;
    assert!(denies(&rig, "make && bash -c 'npm --silent publish'").await);
    assert!(!denies(&rig, "echo 'npm publish'").await);
    assert_eq!(rig.shown(), [""; 0]);
}

/// The host reads the line, so a stack that overflowed would end the whole process.
#[tokio::test]
async fn no_depth_of_nesting_gets_past_it() {
    let rig = Rig::new(json!({"readme-guard": {}})).await;
    for (open, close) in [
        ("echo $(", ")"),
        ("( ", " )"),
        ("{ ", "; }"),
        ("if true; then ", "; fi"),
        ("true && ", ""),
        ("true | ", ""),
        ("eval ", ""),
        ("sudo ", ""),
        ("echo \"${a:-$(", ")}\""),
    ] {
        for depth in (0..13).flat_map(|power| [2 << power, 3 << power]) {
            let line = [&open.repeat(depth), "npm publish", &close.repeat(depth)].concat();
            assert!(denies(&rig, &line).await, "{depth} times {open:?}");
        }
    }
}
