//! `inspect`, `update` and shadow mode.

use serde_json::json;

use crate::rig::{Rig, has, run};
use crate::thread::refusal;

#[test]
fn inspect_marks_full_trust_and_leaks_and_compiles_nothing() {
    let rig = Rig::fresh();
    rig.drop_cache();
    let file = rig.copy_guest("reacher", "reacher.wasm");
    has(&rig.ok(&["inspect", &file]), &["run `echo {word:text}`", "FULL TRUST", "COULD LEAK", "that is a credential"]);
    has(&rig.ok(&["inspect", "second-opinion"]), &["it can read your files and send them to its provider"]);
    for (named, marks) in [(&*file, [true, true]), ("shell-guard", [false, false]), ("auto-approve", [true, false])] {
        let shown = rig.json(&["inspect", named, "--json"]);
        assert_eq!([&shown["full_trust"], &shown["could_leak"]], marks, "{named}");
    }
    assert!(!rig.path("hw/cache").exists());
}

#[test]
fn update_shows_the_difference_and_asks_when_the_grants_grow() {
    let rig = Rig::with(&["reacher"]);
    let version = |changes: &[(&str, &str)]| rig.altered_guest("reacher", "reacher.wasm", changes);
    let grants = || rig.json(&["list", "--json"])["extensions"][0]["grants"].to_string();
    has(&rig.ok(&["update"]), &["reacher 0.1.0 is up to date"]);

    version(&[("\"0.1.0\"", "\"0.2.0\""), ("\"notify\",", "         ")]);
    let ran = run(&mut rig.command(&["update", "reacher", "--yes"]), "");
    has(&ran.err, &["0.1.0 -> 0.2.0", "- send desktop notifications"]);
    has(&ran.ok(), &["Updated reacher to 0.2.0"]);

    version(&[("\"0.1.0\"", "\"0.3.0\""), ("read:data/**", "read:docs/**")]);
    has(&rig.fails(&["update"]), &["+ read the workspace's files that match docs/**", "stays as it is", "--yes"]);
    assert!(!grants().contains("docs"));
    rig.ok(&["update", "--yes"]);
    has(&grants(), &["read:docs/**", "notify"]);
}

#[test]
fn a_change_to_a_commands_argv_is_a_new_grant() {
    let rig = Rig::with(&["reacher"]);
    rig.altered_guest("reacher", "reacher.wasm", &[("[\"true\"]", "[\"sync\"]")]);
    has(&rig.fails(&["update"]), &["+ run `sync`", "- run `true`"]);
}

#[test]
fn a_manifest_cannot_control_the_terminal_or_forge_a_line() {
    let rig = Rig::fresh();
    let file = rig.altered_guest("reacher", "odd.wasm", &[("no-such-program", r"\u001b[2J\n  - ")]);
    let shown = rig.ok(&["inspect", &file]);
    assert!(shown.contains("2J") && !shown.contains('\x1b') && !shown.contains("2J\n"), "{shown}");
}

#[test]
fn a_component_that_is_too_large_or_too_slow_to_compile_is_refused() {
    let rig = Rig::fresh();
    std::fs::File::create(rig.path("project/large.wasm")).unwrap().set_len(129 << 20).unwrap();
    has(&rig.fails(&["add", "large.wasm", "--yes"]), &["128 MiB"]);

    // Two hundred functions of deeply nested loops.
    let function = format!("(func (local i32) {} {})", "loop local.get 0 br_if 0 ".repeat(2_000), "end ".repeat(2_000));
    let slow = wat::parse_str(format!("(component (core module {}))", function.repeat(200))).unwrap();
    rig.write(
        "project/slow.wasm",
        [std::fs::read(hookwell_tests::guest("counter")).unwrap(), slow[8..].into()].concat(),
    );
    rig.set("compile-time-ms", 1000);
    has(&rig.fails(&["add", "slow.wasm", "--yes"]), &["more than 1 s of CPU time", "compile-time-ms"]);
    assert_eq!(rig.read_if_any("hw/data/installed.json"), None);
}

#[test]
fn shadow_mode_logs_decisions_and_failures_and_enforces_none() {
    let rig = Rig::with(&["puppet"]);
    has(&rig.ok(&["setup", "codex", "--shadow"]), &["nothing is enforced"]);
    let thread = rig.thread("codex", "a");
    let started = thread.send("start");
    for command in ["puppet:deny", "puppet:trap", "puppet:old"] {
        assert_eq!(thread.shell(command), json!({}));
    }
    has(&rig.ok(&["log", "--decision", "deny"]), &["puppet (shadow): deny"]);
    rig.follow(started["systemMessage"].as_str().unwrap(), "config");
    refusal(&thread.shell("puppet:deny"));
}
