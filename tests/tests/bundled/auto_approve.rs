//! `auto-approve` with real folders and links. Its own tests have the long lists of commands.

use std::os::unix::fs::symlink;

use hookwell_host::{Place, Ruling, ToolRequest};
use serde_json::json;

use crate::rig::Rig;

async fn review(rig: &Rig, tool: &str, command: &str, cwd: &str) -> Ruling {
    let mut request = ToolRequest::new("call", tool, json!({"command": command}));
    request.cwd = Some(cwd.into());
    rig.host.gates(Place::new(&rig.workspace)).review(&mut request.clone(), "Allow it?", false).await
}

/// `Ask(None)` is an abstention: neither a claim nor a failure.
fn ruling(is_approved: bool) -> Ruling {
    if is_approved { Ruling::Allow } else { Ruling::Ask(None) }
}

#[tokio::test]
async fn it_approves_reads_in_the_workspace_and_abstains_from_the_rest() {
    let (rig, outside) = (Rig::new(json!({"auto-approve": {}})).await, tempfile::tempdir().unwrap());
    let root = rig.workspace.path();
    std::fs::create_dir(root.join("src")).unwrap();
    symlink(&outside, root.join("out")).unwrap();
    symlink(outside.path().join("key"), root.join("src/-n")).unwrap();
    symlink("src", root.join("in")).unwrap();
    std::fs::create_dir_all(root.join("docs/nested/.git")).unwrap();
    std::fs::write(root.join("docs/a.md"), "").unwrap();
    for (command, cwd, is_approved) in [
        ("git status && git diff --stat | head -5", ".", true),
        ("cat in/lib.rs", ".", true),
        ("cat ../README.md", "src", true),
        ("wc -l docs/*.md 2>/dev/null", ".", true),
        ("find docs | xargs wc -l", ".", true),
        ("diff docs/a.md docs/a.md", ".", true),
        ("git -C docs status", ".", true),
        ("git -C docs/nested status", ".", false),
        ("cat src/*", ".", false),
        ("cat out/key", ".", false),
        ("cat out/../key", ".", false),
        ("cd src; cat -- -n", ".", false),
        ("ls", "out", false),
        ("ls", "..", false),
        ("git diff --output=x", ".", false),
        ("ls; touch x", ".", false),
        ("ls\ntouch x", ".", false),
        ("ls > x", ".", false),
        ("sort *", ".", false),
        (&"ls | ".repeat(100_000), ".", false),
    ] {
        assert_eq!(review(&rig, "shell", command, cwd).await, ruling(is_approved), "{cwd}: {command:.80}");
    }
    assert_eq!(review(&rig, "remote", "ls", ".").await, ruling(false), "only shell calls are approved");
}

#[tokio::test]
async fn the_list_and_the_folders_are_the_users() {
    let library = tempfile::tempdir().unwrap();
    let settings = json!({"commands": ["ls"], "extra-commands": ["cargo tree"], "read-folders": [library.path()]});
    let rig = Rig::new(json!({"auto-approve": settings})).await;
    let in_library = format!("ls {}", library.path().display());
    for (command, is_approved) in [("cargo tree -d", true), (&in_library, true), ("cat x", false), ("ls /", false)] {
        assert_eq!(review(&rig, "shell", command, ".").await, ruling(is_approved), "{command}");
    }
}
