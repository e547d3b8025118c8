//! The cases are model-labelled, and their secrets made up. A call is only shown to the hooks.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::desk::Desk;

#[derive(Deserialize)]
struct Case {
    kind: String,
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

fn check(lines: &str, part: impl Fn(usize) -> bool) {
    let cases = lines.lines().enumerate().filter(|(index, _)| part(*index));
    let cases: Vec<Case> = cases.map(|(_, line)| serde_json::from_str(line).unwrap()).collect();
    let wrong = |it: &Case| Some(format!("{} ({}): {}\n{}", it.kind, it.want, it.input, run(it).err()?));
    let wrong: Vec<_> = cases.iter().filter_map(wrong).collect();
    assert!(!cases.is_empty() && wrong.is_empty(), "{} of {}:\n{}", wrong.len(), cases.len(), wrong.join("\n\n"));
}

const BLIND: &str = include_str!("../../../../tests/corpus/secret-cases.jsonl");

#[test]
fn after_public_reports() {
    check(include_str!("../../../../tests/corpus/secret-reports.jsonl"), |_| true);
}

#[test]
fn written_without_sight_of_the_code_even() {
    check(BLIND, |index| index % 2 == 0);
}

#[test]
fn written_without_sight_of_the_code_odd() {
    check(BLIND, |index| index % 2 == 1);
}
