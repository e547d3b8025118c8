//! Guests that fail, and Hookwell's own files when they are broken.

use std::fs;

use serde_json::json;

use crate::rig::{AGENTS, Rig, has};
use crate::thread::{refusal, remark};

#[test]
fn a_failing_guard_denies_and_says_how_to_go_on() {
    let rig = Rig::with(&["puppet"]);
    rig.set("extensions.puppet.limits.memory-mib", 32);
    rig.set("extensions.puppet.limits.state-mib", 1);
    for (index, (word, time, cause)) in [
        ("trap", None, &["crashed"][..]),
        ("rewrite-trap", None, &["crashed"]),
        ("recurse", None, &["crashed"]),
        ("error", None, &["puppet gave up"]),
        ("hoard", None, &["1 MiB"]),
        ("memory", None, &["32 MiB", "`memory-mib`"]),
        ("huge", None, &["4 MiB", "`result-mib`"]),
        ("spin", Some(150), &["150 ms", "`time-ms`"]),
        ("sleep", Some(150), &["150 ms", "`time-ms`"]),
        ("flood", Some(150), &["150 ms"]),
        ("log-flood", Some(150), &["150 ms"]),
        ("show-flood", Some(150), &["150 ms"]),
    ]
    .into_iter()
    .enumerate()
    {
        rig.give_time("puppet");
        time.inspect(|&time| rig.set("extensions.puppet.limits.time-ms", time));
        let (thread, command) = (rig.thread(AGENTS[index % 3], "a"), format!("puppet:{word}"));
        let answer = thread.shell(&command);
        for text in [refusal(&answer), answer["systemMessage"].as_str().unwrap()] {
            has(text, &[&["puppet"], cause].concat());
            assert!(text.len() < 10_000, "{word}: {}", text.len());
        }
        rig.follow(refusal(&answer), "disable");
        assert_eq!(thread.shell(&command), json!({}));
        rig.ok(&["enable", "puppet"]);
    }
    rig.give_time("puppet");
    assert_eq!(rig.thread("claude", "a").shell("ls"), json!({}));
}

#[test]
fn a_raised_limit_holds() {
    let rig = Rig::with(&["puppet"]);
    rig.set("extensions.puppet.limits.result-mib", 6);
    has(refusal(&rig.thread("claude", "a").shell("puppet:huge")), &["xxx […] xxx"]);
}

#[test]
fn an_unfinished_guard_denies_when_the_gates_time_is_up() {
    let rig = Rig::with(&["puppet"]);
    rig.set("gate-time-ms", 200);
    let answer = rig.thread("codex", "a").shell("puppet:sleep");
    has(refusal(&answer), &["puppet", "the gate's time ran out", "`gate-time-ms`", "`hookwell disable puppet"]);
}

#[test]
fn a_guard_that_may_fail_passes_and_is_shown_once() {
    let rig = Rig::with(&["puppet"]);
    rig.set("extensions.puppet.on-failure", "pass");
    let thread = rig.thread("codex", "a");
    has(remark(&thread.shell("puppet:trap")), &["puppet", "crashed"]);
    assert_eq!(thread.shell("puppet:trap"), json!({}));
    assert_eq!(thread.output("puppet:output-trap"), json!({}));
    has(refusal(&thread.shell("puppet:deny")), &["puppet:deny"]);
    assert_eq!(rig.log()[1]["calls"][1]["failure"], "crash");
}

#[test]
fn any_other_failure_is_shown_once_in_each_session() {
    let rig = Rig::with(&["probe"]);
    rig.probe("trap-in", "turn-start");
    let thread = rig.thread("claude", "a");
    has(remark(&thread.play("start, prompt")), &["probe", "`turn-lifecycle`", "crashed", "`hookwell disable probe"]);
    assert_eq!(thread.play("stop, prompt turn=t2"), json!({}));
    rig.probe("trap-in", "thread-stop");
    thread.send("end");
    rig.probe("trap-in", "turn-start");
    has(remark(&thread.play("resume, prompt turn=t3")), &["crashed"]);
}

/// Every guarded moment is refused with these words, and no other is. Returns a denial.
#[track_caller]
fn check_locked_out(rig: &Rig, words: &[&str]) -> String {
    for agent in AGENTS {
        let thread = rig.thread(agent, "a");
        ["prompt", "before"].iter().for_each(|kind| has(refusal(&thread.send(kind)), words));
        ["start", "stop", "end"].iter().for_each(|kind| has(remark(&thread.send(kind)), words));
    }
    refusal(&rig.thread("codex", "a").send("before")).into()
}

#[test]
fn a_broken_config_denies_with_its_line() {
    let rig = Rig::fresh();
    for (config, line, cause) in [
        (&b"version = 1\norder = [\n"[..], 2, "array"),
        (b"\n\nversion = 2", 3, "version 1, not 2"),
        (b"# caf\xe9", 1, "UTF-8"),
        (b"\ngate_time_ms = 5", 2, "gate-time-ms"),
        (b"gate-time-ms = 0", 1, "nonzero"),
        (b"\norder = ['shell-gard']", 2, "shell-guard"),
        (b"\n[extensions.shell-gard]\non-failure = 'pass'", 2, "shell-guard"),
        (b"[extensions.shell-guard]\non-failure = 'allow'", 2, "pass"),
        (b"[extensions.shell-guard.limits]\ntime-ms = '5s'", 2, "5s"),
        (b"[extensions.shell-guard.settings]\n\ngit-discard = 'never'", 3, "git-discard"),
        (b"[extensions.shell-guard.settings]\ngit-discrd = 'ask'", 2, "git-discrd"),
    ] {
        rig.write("hw/config.toml", config);
        let words = [&format!("config.toml, line {line}:"), cause];
        has(refusal(&rig.thread("gemini", "a").send("before")), &words);
        has(&rig.fails(&["try", "ls"]), &words);
        has(&rig.fails(&["list"]), &words);
        assert_eq!(fs::read(rig.path("hw/config.toml")).unwrap(), config);
    }
    check_locked_out(&rig, &["config.toml, line 2:"]);
}

#[test]
fn a_wrong_setting_withholds_an_output_only_if_its_extension_would_have_seen_it() {
    let rig = Rig::with(&["shell-guard", "secrets"]);
    let thread = rig.thread("codex", "a");
    rig.set("extensions.shell-guard.settings.git-discard", "never");
    has(refusal(&thread.shell("ls")), &["git-discard"]);
    assert_eq!(thread.output("README.md"), json!({}));
    rig.set("extensions.secrets.settings.write-key", "never");
    has(refusal(&thread.output("README.md")), &["cannot check its output", "write-key"]);
}

#[test]
fn a_denial_for_hookwells_own_fault_names_a_way_out() {
    let rig = Rig::guarded();
    rig.ok(&["setup", "codex"]);
    rig.obstruct("hw/data");
    let denial = check_locked_out(&rig, &["hw/data", "Not a directory"]);
    assert!(!denial.contains("move that file"), "{denial}");
    rig.follow(&denial, "setup");
    assert_eq!(rig.read_if_any("home/.codex/hooks.json"), None);
}

#[test]
fn settings_for_an_extension_that_is_not_installed_say_how_to_add_it() {
    let rig = Rig::with(&[]);
    rig.give_time("goal");
    rig.follow(&check_locked_out(&rig, &["`goal` is not installed"]), "add");
    assert_eq!(rig.thread("claude", "a").send("before"), json!({}));
}

#[test]
fn a_broken_list_of_extensions_denies_and_is_left_alone() {
    let rig = Rig::fresh();
    for (text, advice) in
        [("", "move that file away"), ("{\"version\": 1}", "move that file away"), ("{\"version\": 2}", "upgrade")]
    {
        rig.write("hw/data/installed.json", text);
        check_locked_out(&rig, &["installed.json", advice]);
        has(&rig.fails(&["add", "secrets", "--yes"]), &["installed.json", advice]);
        assert_eq!(rig.read("hw/data/installed.json"), text);
    }
}

#[test]
fn a_missing_or_changed_component_denies_until_it_is_added_again() {
    let rig = Rig::with(&["counter"]);
    let (stored, thread) = (rig.files("hw/data/components", "wasm").remove(0), rig.thread("claude", "a"));
    rig.drop_cache();
    fs::remove_file(&stored).unwrap();
    has(refusal(&thread.send("before")), &["counter", "cannot read"]);
    fs::copy(hookwell_tests::guest("puppet"), &stored).unwrap();
    let answer = thread.send("before");
    has(refusal(&answer), &["counter", "has changed since it was added"]);
    assert_eq!(thread.send("stop"), json!({}));

    fs::remove_dir_all(rig.path("hw/cache")).unwrap();
    rig.share_cache("hw/cache");
    rig.follow(refusal(&answer), "add");
    assert_eq!(fs::read(stored).unwrap(), fs::read(rig.path("counter.wasm")).unwrap());
    assert_eq!(thread.send("before"), json!({}));
}

#[test]
fn a_damaged_cache_heals_and_an_unwritable_one_is_done_without() {
    let rig = Rig::with(&["counter"]);
    let thread = rig.thread("claude", "a");
    rig.drop_cache();
    thread.send("before");
    let entry = rig.files("hw/cache/compiled", "cwasm").remove(0);
    let sound = fs::read(&entry).unwrap();
    let mut damaged = sound.clone();
    damaged[sound.len() / 4..sound.len() / 2].fill(0xcc);
    fs::write(&entry, &damaged).unwrap();
    thread.send("before");
    assert!(fs::read(&entry).unwrap() == sound);

    rig.obstruct("hw/cache");
    assert_eq!(thread.send("before"), json!({}));
    fs::remove_file(rig.path("hw/cache")).unwrap();
    rig.share_cache("hw/cache");
    assert_eq!(rig.ok(&["run", "counter", "get"]), "3");
}

#[test]
fn guards_work_where_nothing_can_be_recorded() {
    let rig = Rig::with(&["shell-guard", "probe"]);
    rig.probe("idle-prompt", "Go on.");
    rig.probe("claim", "allow");
    rig.obstruct("hw/data/threads");
    fs::create_dir(rig.path("hw/data/decisions.jsonl")).unwrap();
    let thread = rig.thread("claude", "a");
    has(refusal(&thread.shell("git reset --hard")), &["shell-guard"]);
    // Nothing would count continuations, or remember a guard's question.
    for kind in ["start", "prompt", "before", "permission", "stop"] {
        has(remark(&thread.send(kind)), &["hw/data/threads"]);
    }
    assert_eq!(rig.traced("thread-start").len(), 0, "a scope started that nothing would end");
}

#[test]
fn a_damaged_thread_record_is_set_aside_and_a_newer_one_is_left_alone() {
    let rig = Rig::with(&["counter"]);
    let thread = rig.thread("claude", "a");
    thread.send("before");
    let record = rig.files("hw/data/threads", "json").remove(0);
    fs::write(&record, "").unwrap();
    assert_eq!(thread.send("before"), json!({}));
    assert_eq!(rig.ok(&["run", "counter", "get"]), "2");
    fs::write(&record, "{\"version\": 99}").unwrap();
    has(remark(&thread.send("before")), &["newer Hookwell"]);
    assert_eq!(fs::read_to_string(record).unwrap(), "{\"version\": 99}");
}
