//! Events out of order, repeated, at once and for unknown threads.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

use crate::lifecycle::scopes;
use crate::rig::{AGENTS, Rig, finish};
use crate::thread::but_for_its_id;

/// Every scope starts and ends once, and in between lie the scopes within it. A call may end without a start.
#[track_caller]
fn check_scopes(trace: &[Value]) {
    let mut is_open = BTreeMap::new();
    for call in trace {
        let key = |sort: &str, id: &Value| format!("{} {sort} {id}", call["thread"]);
        let (session, turn) = (key("session", &call["session"]), key("turn", &call["turn"]));
        let (scope, starts, within) = match call["gate"].as_str().unwrap() {
            "thread-start" | "thread-resume" => (session, true, None),
            "thread-stop" => (session, false, None),
            "turn-start" => (turn, true, Some(session)),
            "turn-stop" | "turn-abort" => (turn, false, Some(session)),
            "tool-start" => (key("call", &call["run"]["id"]), true, Some(session)),
            "tool-finish" => (key("call", &call["run"]["id"]), false, Some(session)),
            _ => continue,
        };
        assert!(within.is_none_or(|outer| is_open.get(&outer) == Some(&true)), "outside its session: {call}");
        let fits = match is_open.insert(scope, starts) {
            None => starts || call["gate"] == "tool-finish",
            Some(was_open) => was_open && !starts,
        };
        assert!(fits, "out of place: {call}\nin: {}", scopes(trace));
    }
    assert!(!is_open.is_empty() && is_open.values().all(|open| !open), "{is_open:?}");
}

fn event() -> impl Strategy<Value = (usize, String)> {
    let kinds = "start resume compact prompt prompt before before before permission after after failed stop stop \
                 error interrupt SubagentStop end";
    let thread = prop_oneof![4 => Just(0), 1 => Just(1)];
    let subagent = prop_oneof![6 => Just(""), 1 => Just(" subagent=s")];
    (thread, select(kinds.split(' ').collect::<Vec<_>>()), 1..4, 1..4, subagent)
        .prop_map(|(thread, kind, turn, call, sub)| (thread, format!("{kind} turn=t{turn} call=c{call}{sub}")))
}

proptest! {
    #![proptest_config(Config {
        cases: 12,
        max_shrink_iters: 20,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn every_scope_starts_and_ends_once_and_other_threads_are_untouched(
        agent in select(&AGENTS[..]),
        events in prop::collection::vec(event(), 20..30),
        claim in select(&["abstain", "deny", "abort"][..]),
        idle_turns in 0..2,
    ) {
        let rig = Rig::with(&["probe"]);
        rig.probe("claim", claim);
        rig.probe("idle-prompt", "Go on.");
        rig.probe("idle-turns", idle_turns);
        let bystander = rig.thread(agent, "bystander");
        bystander.play("prompt, before");
        let state = |verb| ["turn", "session", "thread"].map(|scope| rig.ok(&["run", "--thread", "bystander", "probe", verb, scope, "n"]));
        state("add");
        let mut trace = rig.trace();

        let threads = [rig.thread(agent, "a"), rig.thread(agent, "b")];
        for (thread, words) in events.iter().filter(|(_, words)| agent != "gemini" || !words.starts_with("perm")) {
            let answer = but_for_its_id(threads[*thread].send(words));
            prop_assert!(!answer.to_string().contains("Hookwell:"), "{}", answer);
        }
        for thread in &threads {
            thread.send("end");
        }
        let disorder = rig.trace();
        prop_assert!(disorder.iter().all(|call| call["thread"] != "bystander"));
        prop_assert_eq!(state("get"), ["1"; 3]);
        bystander.send("end");
        trace.extend(disorder.into_iter().chain(rig.trace()));
        check_scopes(&trace);
    }
}

#[test]
fn calls_at_once_share_one_session_and_one_turn() {
    let rig = Rig::with(&["probe"]);
    let thread = rig.thread("gemini", "a");
    for kind in ["before", "after"] {
        let spawn = |call| {
            let hook = rig.command(&["hook", "gemini"]).spawn().unwrap();
            serde_json::to_writer(hook.stdin.as_ref().unwrap(), &thread.event(&format!("{kind} call=n{call}")))
                .unwrap();
            hook
        };
        let mut hooks: Vec<_> = (0..8).map(spawn).collect();
        hooks.iter_mut().for_each(|hook| hook.stdin = None);
        hooks.into_iter().for_each(|hook| assert_eq!(finish(hook).ok(), "{}"));
    }
    let seen = scopes(&rig.trace());
    let counts =
        ["thread-start", "turn-start", "tool-start", "tool-finish:completed"].map(|it| seen.matches(it).count());
    assert_eq!(counts, [1, 1, 8, 8], "{seen}");
}
