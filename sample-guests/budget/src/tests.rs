//! The meter's rules. `tests/tests/bundled` plays the component in a host.

use hookwell_guest::json;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::commands::tokens;
use crate::meter::{Counts, Meter, Stage};
use crate::settings::{Count, Settings};

fn limits(warn_limit: Option<u64>, hard_limit: u64) -> Settings {
    Settings { hard_limit, warn_limit, count: Count::Uncached, allow_tools: vec!["Read".into(), "notes_add".into()] }
}

fn counts(total: u64) -> Counts {
    Counts { uncached: total, all: total, output: total }
}

#[test]
fn the_stage_follows_the_limits() {
    for (warn_limit, hard_limit, used, expected) in [
        (None, 100, 79, Stage::Within),
        (None, 100, 80, Stage::Low),
        (None, 100, 99, Stage::Low),
        (None, 100, 100, Stage::Spent),
        (Some(10), 100, 10, Stage::Low),
        (Some(0), 100, 99, Stage::Within),
        (Some(500), 100, 100, Stage::Spent),
        (Some(10), 0, u64::MAX, Stage::Low),
        (None, 0, u64::MAX, Stage::Within),
    ] {
        let mut meter = Meter::default();
        meter.record(counts(used));
        assert_eq!(meter.read(&limits(warn_limit, hard_limit)).stage(), expected, "{warn_limit:?} {hard_limit} {used}");
    }
}

#[test]
fn a_limit_that_was_raised_is_warned_of_again() {
    let mut meter = Meter::default();
    let news = [(90, 100), (95, 100), (95, 200), (170, 200)].map(|(total, limit)| {
        meter.record(counts(total));
        meter.news_for_model(&limits(None, limit)).is_some()
    });
    assert_eq!(news, [true, false, false, true]);
}

#[test]
fn only_goal_and_listed_tools_run_past_the_limit() {
    let allows = |tool| limits(None, 1).allows(tool);
    assert!(["goal_block", "mcp_hookwell_goal_status", "mcp__hookwell__notes_add", "Read"].into_iter().all(allows));
    assert!(!["Bash", "goal_kick", "mcp__other__goal_status", "ReadAll"].into_iter().any(allows));
}

#[test]
fn amounts_are_read_or_refused() {
    assert_eq!(["7", "200k", "2M"].map(tokens), [7, 200_000, 2_000_000].map(Some));
    assert_eq!(["", "0", "-1", "k", "1.5m", "99999999999999999m"].map(tokens), [None; 6]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn each_stage_is_told_once_in_any_order_of_checkpoints(totals in prop::collection::vec(0..120_u64, 1..20)) {
        let (mut meter, settings, mut told) = (Meter::default(), limits(None, 100), Vec::new());
        for &total in &totals {
            meter.record(counts(total));
            told.extend(meter.news_for_model(&settings).map(|reading| reading.stage()));
        }
        let reading = meter.read(&settings);
        prop_assert_eq!(Some(reading.used), totals.into_iter().max());
        prop_assert!(told.is_sorted_by(|earlier, later| earlier < later));
        prop_assert_eq!(told.pop().unwrap_or_default(), reading.stage());
    }

    #[test]
    fn an_extension_gives_all_its_tokens(used in 0..1_000_u64, more in 1..1_000_u64) {
        let (mut meter, settings) = (Meter::default(), limits(None, 100));
        meter.record(counts(used));
        meter.extend(more, &settings);
        prop_assert_eq!(meter.read(&settings).hard_limit, Some(used.max(100) + more));
    }
}

#[test]
fn a_meter_as_the_first_release_stored_it_is_read_whole() {
    let counts = |count: u64| json!({"uncached": count, "all": count + 1, "output": count + 2});
    let stored =
        json!({"total": counts(90), "start": counts(10), "added": 5, "model_knows": "Low", "user_knows": "Spent"});
    let meter: Meter = serde_json::from_value(stored.clone()).unwrap();
    assert_eq!((meter.read(&limits(None, 100)).used, json!(meter)), (80, stored));
}
