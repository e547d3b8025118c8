use std::time::{Duration, SystemTime};

use hookwell_guest::runner::Finding;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use crate::prompts;
use crate::thread::Thread;

fn at(second: u64) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(second)
}

fn finding(severity: &str, text: &str) -> Finding {
    let fields = json!({"severity": severity, "title": text, "file": "a.rs", "line": 3, "detail": text});
    serde_json::from_value(fields).unwrap()
}

#[test]
fn a_review_is_due_once_after_a_tool_and_covers_an_interrupted_turn() {
    let mut thread = Thread::default();
    thread.other_turn_started(at(1), true);
    assert_eq!(thread.take_due(1), None);
    thread.other_turn_started(at(2), true);
    thread.tool_may_write();
    thread.other_turn_started(at(3), true);
    assert_eq!([thread.take_due(1), thread.take_due(1)], [Some(at(2)), None]);
}

#[test]
fn findings_start_no_more_turns_than_the_rounds() {
    for rounds in 1..4 {
        let mut thread = Thread::default();
        for _ in 0..2 {
            thread.other_turn_started(at(0), true);
            let turns = (0..10).take_while(|_| {
                thread.tool_may_write();
                thread.take_due(rounds).inspect(|_| thread.own_turn_started(at(0))).is_some()
            });
            assert_eq!(turns.count(), rounds as usize);
        }
    }
}

#[test]
fn findings_wait_out_another_extensions_turn_but_not_the_users() {
    let mut thread = Thread::default();
    thread.reviewed(Some("Fix it".into()));
    thread.other_turn_started(at(0), false);
    assert!(thread.waiting.is_some());
    thread.other_turn_started(at(0), true);
    assert_eq!(thread.waiting, None);
}

#[test]
fn trouble_is_told_once_until_it_changes_or_a_review_works() {
    let mut thread = Thread::default();
    assert_eq!(["no_key", "no_key", "timeout"].map(|code| thread.is_new_trouble(code)), [true, false, true]);
    thread.reviewed(None);
    assert!(thread.is_new_trouble("timeout"));
}

#[test]
fn the_user_hears_of_every_finding_and_the_model_of_those_that_block() {
    let findings = [finding("P1", "Off by one"), finding("P3", "Typo")];
    let report = "o3 reviewed the changes: 1 blocking finding.\n[P1] a.rs:3: Off by one\n[P3] a.rs:3: Typo";
    assert_eq!(prompts::report("o3", &findings), report);
    let prompt = prompts::next_turn(&findings).unwrap();
    assert!(prompt.contains("> [P1] a.rs:3: Off by one") && !prompt.contains("Typo"));
    assert_eq!(prompts::next_turn(&findings[1..]), None);
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(64) })]

    #[test]
    fn a_reviewers_words_stay_quoted_and_within_the_limit(text in "[Z語\n\r\u{85}\u{2028}]{0,2000}", count in 1..30usize) {
        let prompt = prompts::next_turn(&vec![finding("P0", &text); count]).unwrap();
        let mut lines = prompt.split(['\n', '\r', '\u{85}', '\u{2028}']);
        prop_assert!(lines.all(|line| line.starts_with("> ") || !line.contains(['Z', '語'])));
        prop_assert!(prompt.len() < 16_000);
    }
}
