//! The rules, played as stories. `tests/tests/bundled` plays the component in a host.

use hookwell_guest::json;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::arguments::{Request, parse};
use crate::goal::{Goal, Status, Thread, WrapUp};
use crate::{prompts, tools};

/// Plays one step. `LAST/TOTAL` is a checkpoint, and `idle` starts the turn that the goal wants, if any.
fn play(thread: &mut Thread, step: &str) {
    if let Some((last, total)) = step.split_once('/') {
        return thread.checkpoint(last.parse().unwrap(), total.parse().unwrap());
    }
    if step == "set" {
        thread.goal = Some(Goal::new("Ship it".into(), Some(100)));
    }
    let Some(goal) = &mut thread.goal else { return };
    match step {
        "set" => {}
        "idle" if prompts::next_turn(goal).is_none() => {}
        "idle" => ["confirm", "start"].iter().for_each(|step| play(thread, step)),
        "confirm" => goal.turn_confirmed(),
        "start" => goal.own_turn_started(),
        "user" => goal.user_turn_started(),
        "stop" | "interrupt" => goal.turn_ended(step == "interrupt"),
        "work" | "fail" => goal.tool_ran(step == "work"),
        "pause" => drop(goal.pause()),
        "resume" => drop(goal.resume(None)),
        "raise" => drop(goal.resume(Some(1_000))),
        "block" => drop(goal.block("No key.")),
        "complete" => drop(goal.complete("Done.")),
        _ => panic!("no step `{step}`"),
    }
}

#[test]
fn stories_end_as_told() {
    // The story, and then the status, the tokens, and whether the goal wants a turn.
    for (story, expected) in [
        ("10/10 set 20/30", ("active", 20, true)),
        ("set 20/500", ("active", 20, true)),
        ("0/0 set 10/40 10/40 10/20", ("active", 40, true)),
        ("0/0 set 10/10 pause 50/60 resume 5/65", ("active", 15, true)),
        ("0/0 set complete 50/50", ("complete", 0, false)),
        ("0/0 set 99/99", ("active", 99, true)),
        ("0/0 set 100/100", ("out of budget", 100, true)),
        ("0/0 set 100/100 idle 5/105 stop 5/110", ("out of budget", 105, false)),
        ("0/0 set 100/100 confirm user stop", ("out of budget", 100, true)),
        ("0/0 set confirm 100/100 start stop", ("out of budget", 100, true)),
        ("0/0 set 100/100 idle interrupt", ("out of budget", 100, false)),
        ("0/0 set 100/100 idle complete stop", ("complete", 100, false)),
        ("0/0 set 100/100 pause resume", ("paused", 100, false)),
        ("0/0 set 100/100 idle stop raise", ("active", 100, true)),
        ("set user stop idle stop idle stop", ("active", 0, true)),
        ("set idle stop idle fail stop idle stop", ("blocked", 0, false)),
        ("set idle stop idle stop idle work stop idle stop idle stop", ("active", 0, true)),
        ("set idle stop idle stop user stop idle stop", ("active", 0, true)),
        ("set idle stop idle stop idle interrupt", ("active", 0, true)),
        ("set idle stop idle stop idle stop user work stop", ("blocked", 0, false)),
        ("set idle stop idle stop idle stop resume idle stop", ("active", 0, true)),
        ("set pause block", ("paused", 0, false)),
        ("set complete pause", ("complete", 0, false)),
        ("set complete resume", ("active", 0, true)),
    ] {
        let mut thread = Thread::default();
        story.split(' ').for_each(|step| play(&mut thread, step));
        let goal = thread.goal.unwrap();
        assert_eq!((goal.status.word(), goal.tokens, prompts::next_turn(&goal).is_some()), expected, "{story}");
    }
}

#[test]
fn arguments_are_read_or_refused() {
    let set = |text: &str, budget, next| Ok(Request::Set { goal: Goal::new(text.into(), budget), next });
    for (line, expected) in [
        ("set|fix|the tests", set("fix the tests", None, false)),
        ("set|--next|fix|--budget|200k|it", set("fix it", Some(200_000), true)),
        ("set|fix|--budget=2M", set("fix", Some(2_000_000), false)),
        ("set|--|add|--next", set("add --next", None, false)),
        ("set|--verbose is broken", set("--verbose is broken", None, false)),
        ("resume|--budget|5", Ok(Request::Resume { budget: Some(5) })),
        ("clear|--next", Ok(Request::Clear { next: true })),
        ("set| ", Err("needs an objective")),
        ("set|fix|--budgte|5", Err("no option `--budgte`")),
        ("set|fix|--budget", Err("number of tokens")),
        ("set|fix|--budget|0", Err("number of tokens")),
        ("set|fix|--budget|-5", Err("number of tokens")),
        ("set|fix|--budget|99999999999999999m", Err("number of tokens")),
        (&format!("set|{}", "a\n".repeat(2_000)), Err("Put it in a file")),
        ("pause|--next", Err("does not take")),
        ("clear|all", Err("does not take")),
    ] {
        let words: Vec<_> = line.split('|').map(String::from).collect();
        match (parse(&words[0], &words[1..]), expected) {
            (Err(mistake), Err(expected)) => assert!(mistake.contains(expected), "{line}: {mistake}"),
            (request, expected) => assert_eq!(request, expected.map_err(String::from), "{line}"),
        }
    }
}

#[test]
fn own_tools_are_known_by_each_agents_name() {
    assert!(["goal_block", "mcp__hookwell__goal_status", "mcp_hookwell_goal_complete"].into_iter().all(tools::is_own));
    assert!(!["Bash", "goal_kick", "mcp__other__goal_status"].into_iter().any(tools::is_own));
}

const STEPS_WITHOUT_THE_USER: &[&str] =
    &["idle", "confirm", "stop", "interrupt", "work", "fail", "block", "complete", "60/60", "60/120"];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn checkpoints_count_the_same_in_any_order(totals in prop::collection::vec(0..99_u64, 1..20)) {
        let mut thread = Thread::default();
        ["0/0", "set"].iter().for_each(|step| play(&mut thread, step));
        totals.iter().for_each(|&total| thread.checkpoint(1, total));
        prop_assert_eq!(Some(thread.goal.unwrap().tokens), totals.into_iter().max());
    }

    #[test]
    fn only_the_user_revives_a_goal(steps in prop::collection::vec(select(STEPS_WITHOUT_THE_USER), 0..30)) {
        let mut thread = Thread::default();
        play(&mut thread, "set");
        let mut turns_when_stopped = None;
        for step in steps {
            play(&mut thread, step);
            let goal = thread.goal.as_ref().unwrap();
            if goal.status != Status::Active {
                let wrap_up = u64::from(goal.status == Status::OutOfBudget(WrapUp::Due));
                prop_assert!(goal.turns <= *turns_when_stopped.get_or_insert(goal.turns + wrap_up));
            }
            prop_assert_eq!(goal.status == Status::Active, turns_when_stopped.is_none());
        }
    }

    #[test]
    fn no_line_of_an_objective_leaves_the_quote(objective in "(§|\n|\r|\u{2028}|> | ){0,20}") {
        let prompt = prompts::next_turn(&Goal::new(objective, None)).unwrap();
        for line in prompt.split(['\n', '\r', '\u{2028}']) {
            prop_assert!(!line.contains('§') || line.starts_with("> "));
        }
    }
}

#[test]
fn a_goal_as_the_first_release_stored_it_is_read_whole() {
    let spent = ["Due", "Confirmed", "Running", "Done"].map(|stage| json!({"OutOfBudget": stage}));
    for status in
        [json!("Active"), json!("Paused"), json!({"Blocked": "b"}), json!({"Complete": "c"})].into_iter().chain(spent)
    {
        let goal = json!({
            "objective": "o", "budget": 9, "status": status, "tokens": 1, "tool_calls": 2, "turns": 3,
            "stalled_turns": 1, "in_own_turn": true, "halted": true,
        });
        let stored = json!({"total": 7, "goal": goal});
        assert_eq!(json!(serde_json::from_value::<Thread>(stored.clone()).unwrap()), stored);
    }
}
