//! The cases in `shown.txt` are model-labelled. They are text for the guard, and are never run.

use hookwell_guest::{Decision, json};

use super::{host, settings};
use crate::guard::{Action, judge};

fn decide(line: &str, variables: &[&str], changes: hookwell_guest::Value) -> Decision {
    let mut host = host(json!({}));
    host.variables = variables.iter().map(|name| (*name).into()).collect();
    judge(&Action::Shell(line, "/project"), &host, &settings(changes))
}

#[test]
fn what_plainly_prints_a_secret_is_denied() {
    let cases =
        include_str!("shown.txt").lines().filter(|line| !line.starts_with('#')).filter_map(|it| it.split_once(' '));
    let is_wrong = |(expected, line): &(&str, &str)| {
        let decision = decide(&line.replace('⏎', "\n"), &["DATABASE_URL", "MAIL_TOKEN"], json!({}));
        (decision == Decision::Pass) != (*expected == "pass")
    };
    let wrong: Vec<_> = cases.filter(is_wrong).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn an_environment_with_no_secret_may_be_listed() {
    assert_eq!(decide("env | sort; printenv | grep -i TOKEN", &[], json!({})), Decision::Pass);
}

#[test]
fn the_reason_says_what_to_do_instead_and_the_rule_can_be_changed() {
    for (line, instead) in
        [("echo $A_TOKEN", "[ -n \"$A_TOKEN\" ]"), ("env", "cut -d= -f1"), ("gh auth token", "$(gh auth token")]
    {
        let decision = decide(line, &["A_TOKEN"], json!({"print-secret": "ask"}));
        assert!(matches!(&decision, Decision::Ask(reason) if reason.contains(instead)), "{decision:?}");
        assert_eq!(decide(line, &["A_TOKEN"], json!({"print-secret": "pass"})), Decision::Pass);
    }
}
