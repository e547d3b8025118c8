//! The cases are model-labelled, and their secrets made up. A call is only shown to the hooks.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::cases::check_each;
use crate::desk::Desk;

#[derive(Deserialize)]
struct Case {
    setup: String,
    #[serde(default)]
    env: BTreeMap<String, String>,
    tool: String,
    input: Value,
    want: String,
    /// What the call would print, or a harmless script that prints it.
    output: Option<String>,
    output_of: Option<String>,
    secret: Option<String>,
}

fn run(case: &Case) -> Result<(), String> {
    let mut desk = Desk::new(&case.setup);
    desk.variables = case.env.clone();
    desk.prompt();
    let input = case.input.to_string().replace("{ws}", desk.cwd.to_str().unwrap());
    let input: Value = input.replace("{home}", desk.root.join("home").to_str().unwrap()).parse().unwrap();
    let answer = desk.send(&desk.call_event(&case.tool, input.clone()));
    let Some(secret) = case.secret.as_ref().filter(|_| case.want == "unseen") else {
        return if (answer.decision == "pass") == (case.want == "pass") { Ok(()) } else { Err(format!("{answer:?}")) };
    };
    let output = case.output.clone().unwrap_or_else(|| desk.sh(case.output_of.as_ref().unwrap()));
    assert!(output.contains(secret) && !answer.reason.contains(secret), "{output}");
    let seen = if answer.decision == "pass" { desk.shown(&case.tool, input, &output) } else { answer.reason };
    let kept = desk.sh("cat ../../hw/data/decisions.jsonl ../../hw/data/threads/* 2>/dev/null || :");
    if seen.contains(secret) || kept.contains(json!(secret).to_string().trim_matches('"')) { Err(seen) } else { Ok(()) }
}

const BLIND: &str = include_str!("../../../../tests/corpus/secret-cases.jsonl");

#[test]
fn after_public_reports() {
    check_each(include_str!("../../../../tests/corpus/secret-reports.jsonl"), |_| true, run);
}

#[test]
fn written_without_sight_of_the_code_even() {
    check_each(BLIND, |index| index % 2 == 0, run);
}

#[test]
fn written_without_sight_of_the_code_odd() {
    check_each(BLIND, |index| index % 2 == 1, run);
}
