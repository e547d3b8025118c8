//! Hooks keep working when Hookwell is upgraded.

use std::fs;

use serde_json::{Value, json};

use crate::rig::{HOOKWELL, Rig, has, run};
use crate::thread::remark;

#[test]
fn the_hooks_outlast_a_folder_that_is_named_after_its_version() {
    for has_shim in [false, true] {
        let rig = Rig::with(&["puppet"]);
        fs::remove_file(rig.path("bin/hookwell")).unwrap();
        let install = |folder: &str| {
            let program = rig.path(folder).join("hookwell");
            fs::create_dir_all(rig.path(folder)).and_then(|()| fs::hard_link(*HOOKWELL, &program)).unwrap();
            if has_shim {
                rig.script("bin/hookwell", &format!("exec '{}' \"$@\"", program.display()));
            }
            format!("'{}' setup codex --home ../hw", program.display())
        };
        let [old, new] =
            if has_shim { ["store/old", "store/new"] } else { ["my tools/0.1.0/bin", "my tools/0.2.0/bin"] };
        run(&mut rig.shell(&install(old)), "").ok();
        let wired = rig.read("home/.codex/hooks.json");
        let setup_again = install(new);
        fs::remove_dir_all(rig.path(old)).unwrap();

        let command = wired.parse::<Value>().unwrap()["hooks"]["PreToolUse"][0]["hooks"][0]["command"].take();
        let event = rig.thread("codex", "a").event("before").to_string();
        assert_eq!(run(&mut rig.shell(command.as_str().unwrap()), event).answer(), json!({}));
        // Codex's trust goes with the text.
        run(&mut rig.shell(&setup_again), "").ok();
        assert_eq!(rig.read("home/.codex/hooks.json"), wired);

        // A session that is open outlasts `uninstall` too.
        has(&rig.ok(&["uninstall", "--yes"]), &["launcher.sh"]);
        let event = rig.thread("codex", "a").event("before").to_string();
        assert_eq!(run(&mut rig.shell(command.as_str().unwrap()), event).answer(), json!({}));
    }
}

#[test]
fn a_user_whose_gemini_cli_lacks_the_extension_is_told_once() {
    let rig = Rig::with(&[]);
    rig.ok(&["setup", "gemini"]);
    assert_eq!(rig.thread("gemini", "a").send("start"), json!({}));
    fs::remove_dir_all(rig.path("home/.gemini/extensions")).unwrap();
    let answer = rig.thread("gemini", "b").send("start");
    assert_eq!(rig.thread("gemini", "c").send("start"), json!({}));
    rig.follow(remark(&answer), "setup");
    has(&rig.read("home/.gemini/extensions/hookwell/hooks/hooks.json"), &["hook gemini"]);
}

#[test]
fn half_of_a_surrogate_pair_in_an_agents_file_is_kept() {
    let (rig, text) = (Rig::with(&[]), r#"{"a":"\ud83d"}"#);
    let files = ["home/.claude.json", "home/.claude/settings.json"];
    files.iter().for_each(|file| rig.write(file, text));
    rig.ok(&["setup", "claude"]);
    has(&rig.ok(&["doctor"]), &["the hook answers"]);
    rig.ok(&["setup", "claude", "--remove"]);
    assert_eq!(files.map(|file| rig.read(file)), [text; 2]);
}
