//! A check before the agent stops, with the files that the turn really changed.

use serde_json::{Value, json};

use crate::desk::{Desk, finish, has};

/// The user has an unsaved edit, and a test that passes once `fixed` exists.
fn desk() -> Desk {
    let desk =
        Desk::new("echo 'test -e fixed' > test.sh; touch old; git add -A; git commit -qm test; echo mine > notes");
    assert_eq!(desk.hookwell(&["add", "--yes", hookwell_tests::guest("checker").to_str().unwrap()]).code, Some(0));
    desk.prompt();
    desk
}

/// What the model is sent back with, if anything, and what the user is told.
fn stop(desk: &Desk) -> (String, String) {
    let event = desk.event("Stop", json!({"stop_hook_active": false}));
    let answer: Value = finish(desk.start(&["hook", "claude"], &event)).out.parse().unwrap();
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    (
        text(&answer["reason"]) + &text(&answer["hookSpecificOutput"]["additionalContext"]),
        text(&answer["systemMessage"]),
    )
}

#[test]
fn the_model_is_sent_back_with_its_own_changes_until_the_test_passes() {
    let desk = desk();
    assert_eq!(stop(&desk).0, "", "nothing has changed");
    desk.prompt();
    desk.script("echo a > new; rm old; touch gone");
    desk.agent("rm gone && git add new && git commit -qm new");
    assert_eq!(
        stop(&desk).0,
        "<extension name=\"checker\">The tests fail after 0 retries: write new, delete old.</extension>"
    );
    has(&stop(&desk).0, &["after 1 retries: write new, delete old."]);
    desk.agent("touch fixed");
    assert_eq!(stop(&desk), Default::default());

    desk.sh("rm fixed");
    desk.prompt();
    assert_eq!(stop(&desk).0, "", "what has passed is not checked again");
}

#[test]
fn the_retries_end_and_start_anew_with_the_next_prompt() {
    let desk = desk();
    for _ in 0..2 {
        desk.agent("date +%N > new");
        (0..3).for_each(|retries| has(&stop(&desk).0, &[&format!("after {retries} retries")]));
        let (sent_back, told) = stop(&desk);
        assert_eq!(sent_back, "");
        has(&told, &["checker", "still fails"]);
        desk.prompt();
    }
}

#[test]
fn each_check_gets_its_say_and_one_that_fails_to_run_blocks_nothing() {
    let desk = desk();
    for (name, program) in [("second0", "\"sh\""), ("broken0", "\"s9\"")] {
        let file = desk.root.join(format!("{name}.wasm"));
        let name = format!("name = \"{name}\"");
        let changes = [("name = \"checker\"", name.as_str()), ("\"sh\"", program)];
        std::fs::write(&file, hookwell_tests::altered_guest("checker", &changes)).unwrap();
        assert_eq!(desk.hookwell(&["add", "--yes", file.to_str().unwrap()]).code, Some(0));
    }
    desk.agent("touch new");
    let (sent_back, told) = stop(&desk);
    has(&sent_back, &["name=\"checker\">The tests fail", "name=\"second0\">The tests fail"]);
    assert!(!sent_back.contains("broken0") && told.contains("broken0 failed"), "{told}");
}

#[test]
fn without_snapshots_all_unsaved_work_counts() {
    let desk = desk();
    desk.configure("enabled = false");
    desk.agent("touch new");
    has(&stop(&desk).0, &["write new, write notes."]);
}
