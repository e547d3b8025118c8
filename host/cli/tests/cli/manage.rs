//! `add`, `remove`, `enable`, `disable` and `list`.

use serde_json::{Value, json};

use crate::rig::{Rig, has};
use crate::thread::{refusal, remark};

/// The installed extensions, with a `-` before one that is off.
fn listed(rig: &Rig) -> String {
    let name =
        |row: &Value| format!("{}{}", if row["enabled"] == true { "" } else { "-" }, row["name"].as_str().unwrap());
    rig.json(&["list", "--json"])["extensions"].as_array().unwrap().iter().map(name).collect::<Vec<_>>().join(" ")
}

/// Counter's component, with some of its bytes replaced by as many others.
fn altered_counter(old: &str, new: &str) -> Vec<u8> {
    let mut bytes = std::fs::read(hookwell_tests::guest("counter")).unwrap();
    let at = bytes.windows(old.len()).position(|window| window == old.as_bytes()).unwrap();
    bytes[at..at + old.len()].copy_from_slice(new.as_bytes());
    bytes
}

#[test]
fn with_no_config_three_guards_are_on_and_listing_writes_nothing() {
    let rig = Rig::fresh();
    let list = rig.json(&["list", "--json"]);
    let first = &list["extensions"][0];
    assert_eq!(listed(&rig), "shell-guard path-guard secrets");
    assert_eq!([&first["source"], &first["contributors"]], [&json!("bundled"), &json!(["guard"])]);
    assert_eq!(first["grants"], json!(["see:tool-input", "see:file-status", "deny"]));
    let available: Vec<_> = list["available"].as_array().unwrap().iter().map(|row| &row["name"]).collect();
    assert_eq!(available, ["goal", "budget", "auto-approve", "format", "project-context", "notify", "second-opinion"]);
    has(&rig.ok(&["list"]), &["shell-guard", " on ", "hookwell add NAME", "goal"]);
    assert!(!rig.path("hw/data").exists());
}

#[test]
fn consent_needs_a_terminal_or_the_flag() {
    let rig = Rig::guarded();
    let file = rig.copy_guest("puppet", "puppet.wasm");
    has(&rig.fails(&["add", &file]), &["puppet 0.1.0", "rewrite shell commands", "FULL TRUST", "--yes"]);
    has(&rig.fails(&["add", "auto-approve"]), &["approve shell commands", "--yes"]);
    assert_eq!(listed(&rig), "shell-guard path-guard secrets");
    // One that is on by default can still be added.
    rig.add("secrets");
    rig.add("puppet");
    assert_eq!(listed(&rig), "shell-guard path-guard secrets puppet");

    // What runs is the copy that the user consented to.
    rig.write("puppet.wasm", "");
    has(refusal(&rig.thread("claude", "a").shell("puppet:deny")), &["puppet:deny"]);
}

#[test]
fn what_is_no_extension_is_refused_with_the_cause() {
    let rig = Rig::with(&[]);
    let whole = std::fs::read(hookwell_tests::guest("counter")).unwrap();
    for (content, cause) in [
        (&b""[..], "not a WebAssembly component"),
        (b"<html>", "not a WebAssembly component"),
        (b"\0asm\x01\0\0\0", "not a WebAssembly component"),
        (b"\0asm\x0d\0\x01\0", "exports no contributor"),
        (&whole[..whole.len() / 2], "not a WebAssembly component"),
    ] {
        rig.write("project/x.wasm", content);
        has(&rig.fails(&["add", "x.wasm", "--yes"]), &["cannot add x.wasm", cause]);
    }
    has(&rig.fails(&["add", "secret", "--yes"]), &["no such file", "secrets"]);
    has(&rig.fails(&["add", ".", "--yes"]), &["a folder"]);
    assert_eq!(listed(&rig), "");
}

#[test]
fn a_namesake_takes_neither_the_place_nor_the_state() {
    let rig = Rig::with(&["counter"]);
    rig.thread("claude", "a").send("before");
    let other = rig.copy_guest("counter", "other.wasm");
    let complaint = rig.fails(&["add", &other, "--yes"]);
    has(&complaint, &["another source", "counter.wasm"]);
    rig.follow(&complaint, "remove");
    rig.give_time("counter");
    rig.ok(&["add", &other, "--yes"]);
    assert_eq!(rig.ok(&["run", "counter", "get"]), "0");

    rig.ok(&["remove", "counter"]);
    assert_eq!(rig.files("hw/data/components", "wasm").len(), 0);
    rig.add("counter");
    assert_eq!(rig.ok(&["run", "counter", "get"]), "1");
}

#[test]
fn a_replacement_keeps_the_state_and_a_bad_one_leaves_the_old() {
    let rig = Rig::with(&["counter"]);
    let (thread, file) = (rig.thread("claude", "a"), rig.text_path("counter.wasm"));
    let installed = rig.read("hw/data/installed.json");
    for bad in
        [b"junk".to_vec(), altered_counter("\"deny\"", "\"dney\""), altered_counter("guard@1.2.0", "guard@9.0.0")]
    {
        rig.write("counter.wasm", bad);
        has(&rig.fails(&["add", &file, "--yes"]), &["cannot add"]);
        assert_eq!((rig.read("hw/data/installed.json"), thread.send("before")), (installed.clone(), json!({})));
    }
    rig.write("counter.wasm", altered_counter("version = \"0.1.0\"", "version = \"0.2.0\""));
    assert_eq!(rig.ok(&["add", &file, "--yes"]), "Added counter 0.2.0.");
    assert_eq!((rig.ok(&["run", "counter", "get"]).as_str(), rig.files("hw/data/components", "wasm").len()), ("3", 1));
}

#[test]
fn an_extension_that_needs_a_gate_which_the_agent_lacks_is_reported() {
    let rig = Rig::with(&["auto-approve"]);
    let thread = rig.thread("gemini", "a");
    has(remark(&thread.send("start")), &["auto-approve", "`approval`"]);
    assert_eq!(thread.send("before"), json!({}));
}

#[test]
fn the_configs_comments_and_layout_survive() {
    let rig = Rig::fresh();
    let config = "# Mine.\r\norder = ['path-guard', 'shell-guard'] # why\r\n\r\n\
                  [extensions.shell-guard] # loud\r\nenabled   = true # for now\r\n\
                  settings.git-stash = 'ask'\r\n# The end.";
    rig.write("hw/config.toml", config);
    assert_eq!(rig.ok(&["disable", "shell-guard"]), "shell-guard is off.");
    assert_eq!(rig.read("hw/config.toml"), config.replace("true", "false"));
    assert_eq!(listed(&rig), "path-guard -shell-guard secrets");
    rig.ok(&["enable", "shell-guard"]);
    rig.ok(&["enable", "path-guard"]);
    assert_eq!(rig.read("hw/config.toml"), config);

    assert_eq!(rig.ok(&["remove", "shell-guard"]), "Removed shell-guard and its settings.");
    has(&rig.read("hw/config.toml"), &["# Mine.\r\n", "['path-guard'] # why\r\n", "# The end."]);
    assert_eq!(listed(&rig), "path-guard secrets");
}

#[test]
fn an_extension_with_wrong_settings_can_be_turned_off_in_any_style() {
    let rig = Rig::fresh();
    for config in [
        "[extensions.shell-guard.settings]\nwrong = 1\n",
        "extensions.shell-guard.settings.wrong = 1",
        "extensions = { shell-guard = { settings = { wrong = 1 } } }",
        "\u{feff}[extensions]\nshell-guard = { settings.wrong = 1 }\n",
    ] {
        rig.write("hw/config.toml", config);
        has(&rig.fails(&["list"]), &["wrong"]);
        rig.ok(&["disable", "shell-guard"]);
        assert_eq!(listed(&rig), "-shell-guard path-guard secrets", "{config}");
    }
}

#[test]
fn an_unknown_name_or_a_broken_config_changes_nothing() {
    let rig = Rig::fresh();
    for verb in ["remove", "enable", "disable"] {
        has(&rig.fails(&[verb, "shell"]), &["shell-guard, path-guard"]);
        has(&rig.fails(&[verb, "goal"]), &["hookwell add goal"]);
    }
    assert!(!rig.path("hw/config.toml").exists());
    rig.write("hw/config.toml", "\n[broken");
    for verb in ["remove", "enable", "disable"] {
        has(&rig.fails(&[verb, "shell-guard"]), &["config.toml, line 2"]);
    }
    assert!(rig.read("hw/config.toml") == "\n[broken" && !rig.path("hw/data/installed.json").exists());
}
