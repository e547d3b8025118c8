//! A home folder as the first release stored it opens whole, with a component that was built for that release.

use std::path::Path;

use serde_json::json;
use sha2::{Digest, Sha256};

use crate::rig::{Rig, has};
use crate::thread::refusal;

/// The fixture's project, which need not exist: the trusted copy of its file stays in force.
const PROJECT: &str = "/hookwell-released/project";

/// Copies the fixture. No built component is kept in git, so its digest is filled in here.
fn unpack(from: &Path, to: &str, rig: &Rig, sha256: &str) {
    for entry in from.read_dir().unwrap().flatten() {
        let to = format!("{to}/{}", entry.file_name().display());
        if entry.path().is_dir() {
            unpack(&entry.path(), &to, rig, sha256);
            continue;
        }
        let text = std::fs::read_to_string(entry.path()).unwrap().replace("{{sha256}}", sha256);
        match to.strip_suffix(".sql") {
            Some(database) => rusqlite::Connection::open(rig.path(database)).unwrap().execute_batch(&text).unwrap(),
            None => rig.write(&to, text.replace("{{root}}", rig.text_path("").trim_end_matches('/'))),
        }
    }
}

#[test]
fn the_first_home_folder_opens_whole() {
    let (rig, component) = (Rig::fresh(), std::fs::read(hookwell_tests::guest("released-wit")).unwrap());
    let sha256 = format!("{:x}", Sha256::digest(&component));
    rig.write(&format!("hw/data/components/{sha256}.wasm"), component);
    unpack(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/released/1.0/machine"), ".", &rig, &sha256);
    let shell = |command: &str| {
        rig.hooked("claude", "before session_id=kept", json!({"cwd": PROJECT, "tool_input": {"command": command}}))
    };

    assert_eq!(rig.json(&["log", "--stats", "--json"])["decisions"], json!({"command": 1, "deny": 1, "pass": 1}));
    assert_eq!(rig.json(&["threads", "--json"])["threads"][0]["workspace"], PROJECT);
    has(refusal(&shell("recall")), &["name=\"released-wit\">remembered<"]);
    has(refusal(&shell("git branch -D old")), &["shell-guard"]);
    has(refusal(&shell("for-the-user")), &["by the user's hook"]);
    has(refusal(&shell("for-the-project")), &["by the project's hook"]);
    assert!(!shell("git reset --hard").to_string().contains("deny"), "the allowance is lost");
    has(&rig.ok(&["secret", "remove", "released-wit", "token"]), &["Deleted"]);
    assert_eq!(rig.ok(&["config", "get", "path-guard.enabled"]), "false");

    rig.ok(&["setup", "claude", "--remove"]);
    let settings: serde_json::Value = rig.read("home/.claude/settings.json").parse().unwrap();
    assert_eq!((settings["hooks"].as_object().unwrap().len(), &settings["permissions"]), (1, &json!({})));
    has(&settings.to_string(), &["for-the-user"]);
}
