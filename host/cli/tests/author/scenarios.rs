//! `hookwell test`: that a scenario can fail, and what it then says.

use crate::rig::{Rig, checkout, exits, has};

/// Runs each scenario against the conformance guest. Each must fail, and say these things.
#[track_caller]
fn each_fails(cases: &[(&str, &[&str])]) {
    let rig = Rig::conformance("c");
    let names: Vec<_> = (0..cases.len()).map(|index| format!("{index}/s.toml")).collect();
    names.iter().zip(cases).for_each(|(name, (text, _))| rig.write(name, text));
    let printed = rig.fails(&["test"].into_iter().chain(names.iter().map(String::as_str)).collect::<Vec<_>>());
    has(&printed, &[&format!("0 scenarios passed, {} failed", cases.len())]);
    printed.split("FAIL  ").skip(1).zip(cases).for_each(|(report, (_, parts))| has(report, parts));
}

#[test]
fn a_failure_has_its_line_a_diff_and_the_log() {
    let rig = Rig::conformance("c");
    let steps =
        "[[step]]\nitem.text = 'a'\n\n[[step]]\nitem.text = 'edit b'\nexpect.text = 'c'\n\n[[step]]\nitem.text = 'd'";
    rig.write("s.toml", steps);
    let printed = rig.fails(&["test", "tests/offers.toml", "s.toml"]);
    let expected = r#"ok    tests/offers.toml (4 steps)
FAIL  s.toml
      s.toml, line 6: text differs (- expected, + actual):
      - "c"
      + "b"
      The extension's log:
      | info: turn-item|-|message|edit b

1 scenario passed, 1 failed
"#;
    assert!(printed.ends_with(expected), "{printed}");
}

#[test]
fn every_sort_of_expectation_can_fail() {
    each_fails(&[
        (
            "[[step]]\nprompt.text = 'x'\nexpect.state.turn.started = 1",
            &["line 3: state.turn.started differs", "+ true"],
        ),
        ("[[step]]\nprompt.text = 'x'\nexpect.state.turn = {}", &["state.turn differs", "\"started\": true"]),
        ("[[step]]\nprompt.text = 'deny x'\nexpect.reason.contains = 'y'", &["reason does not contain \"y\""]),
        ("[[step]]\nprompt.text = 'x'\nexpect.messages = ['y']", &["messages differs"]),
        ("files.a = 'x'\n[[step]]\nthread-stop = {}\nexpect.files.a = 'y'", &["files.a differs"]),
        ("[[step]]\nprompt.text = 'x'\nexpect.failure.contains = 'y'", &["failure differs", "+ (nothing)"]),
        // A crash denies, and is no decision.
        (
            "[[step]]\nbefore-tool.command = 'crash x'\nexpect.decision = 'deny'",
            &["line 1: `guard` failed: it crashed"],
        ),
        ("[[step]]\ntool.name = 'none'", &["no extension offers `conformance_none`"]),
        ("[[step]]\nitem.text = \"edit \\u001b[2J\"\nexpect.text.lacks = '2J'", &["| \u{fffd}[2J"]),
    ]);
}

#[test]
fn an_import_with_no_canned_answer_fails_by_name_though_the_guest_goes_on() {
    let call = |arguments: &str, rest: &str| {
        format!("[[step]]\ncommand = {{ name = 'do', arguments = [{arguments}] }}\n{rest}")
    };
    let get = "'http', 'GET', 'https://example.com/a', ''";
    each_fails(&[
        (&call(get, ""), &["line 1: no canned answer for `http`", "https://example.com/a"]),
        (&call("'exec', 'check', '.', '', 'm'", ""), &["no canned answer for `exec`", "--mode=m"]),
        (&call("'notify', 'bell', 'a', 'b'", ""), &["no canned answer for `notify`"]),
        (&call("'review'", ""), &["no canned answer for `runner`"]),
        (&call(get, "http = [{ request.method = 'PUT' }]"), &["no canned answer", "request.method differs"]),
        (&call(get, "http = [{}, {}]"), &["no call used 1 of the canned answers for `http`"]),
        (&call("'read', 'other'", "expect.success = true"), &["An import refused", "read:other"]),
    ]);
}

#[test]
fn a_mistake_in_a_scenario_is_named_with_its_line() {
    let big = "texts.a = { repeat = 'x', times = 16_000_000 }\n[[step]]\nitem.text = '".to_owned()
        + &"{{a}}".repeat(99)
        + "'";
    each_fails(&[
        ("", &["s.toml, line 1: start each step with `[[step]]`"]),
        ("\n[step]\nidle = {}", &["line 2: start each step"]),
        ("[[step]]\nidle = {", &["line 2"]),
        ("\nsetings.word = 'x'\n[[step]]\nidle = {}", &["line 2: unknown field `setings`", "`settings`"]),
        ("\nsettings.wort = 'x'\n[[step]]\nidle = {}", &["line 2: setting `wort`"]),
        ("[[step]]\nconfig.settings.count = 'x'", &["line 2: setting `count`"]),
        ("[[step]]\nbefor-tool.command = 'x'", &["line 2: unknown variant `befor-tool`", "`before-tool`"]),
        ("[[step]]\nbefore-tool.comand = 'x'", &["line 2: unknown field `comand`"]),
        ("[[step]]\nidle.turns = 1", &["line 2", "turns"]),
        ("[[step]]\nidle = {}\nexpcet.confirmed = true", &["line 1", "`idle` and `expcet`"]),
        ("[[step]]\nprompt.text = 'x'\nexpect.reson = false", &["line 3: nothing of this step is called `reson`"]),
        ("[[step]]\nidle = {}\nhttp = [{ response.staus = 1 }]", &["line 3: unknown field `staus`"]),
        ("\nfiles.'../out' = 'x'\n[[step]]\nidle = {}", &["line 2: a file's path starts in the workspace"]),
        ("version = 2\nnewer = true", &["line 1: this Hookwell reads version 1, not 2"]),
        ("\ntexts.a = { repeat = 'xx', times = 9223372036854775807 }", &["line 2: a text has at most 16 MiB"]),
        (&big, &["line 3: a text has at most"]),
    ]);
}

#[test]
fn a_project_with_no_scenario_does_not_pass() {
    let rig = Rig::new("c", "guard");
    rig.remove("tests/guard.toml");
    has(&rig.fails(&["test"]), &["there is no scenario in tests/*.toml"]);
    has(&rig.fails(&["test", "none.toml"]), &["cannot read none.toml"]);
}

#[test]
fn a_failure_says_so_if_nothing_was_called() {
    let rig = Rig::new("c", "guard");
    has(&rig.fails_with("test", "hookwell.toml", "[\"shell\"]", "[\"write\"]"), &["No contributor was called"]);
}

#[test]
fn a_failure_that_nobody_reads_still_fails() {
    let rig = Rig::new("c", "guard");
    let (_, unread) = std::io::pipe().unwrap();
    exits(1, rig.command(&["test", "none.toml"]).stdout(unread));
}

#[test]
fn state_lasts_as_long_as_its_scope_and_no_longer_than_its_scenario() {
    let rig = Rig::conformance("c");
    let steps = "state = { thread.a = 1, session.a = 1, project.a = 1 }
        step = [
            { command = { name = 'do', arguments = ['count', 'user', 'n'] }, expect.text = '1' },
            { thread-stop = {}, expect.state = { thread.a = 1, session = {} } },
            { thread-resume = {}, expect.state.thread.a = 1 },
            { thread-stop = {} },
            { thread-start = {}, expect.state = { thread = {}, project.a = 1 } },
        ]";
    rig.write("s.toml", steps);
    has(&rig.ok(&["test", "s.toml", "s.toml"]), &["2 scenarios passed"]);
}

#[test]
fn the_manuals_scenarios_pass() {
    let rig = Rig::conformance("c");
    let page = std::fs::read_to_string(checkout("docs/reference/scenarios.md")).unwrap();
    let blocks: Vec<_> = page.split("```toml\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    assert!(!blocks.is_empty());
    for block in blocks {
        rig.write("s.toml", block);
        rig.ok(&["test", "s.toml"]);
    }
}
