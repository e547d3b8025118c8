//! The cases are model-labelled. Only one that is to be `saved` is run, in a scratch home folder.

use serde::Deserialize;
use serde_json::Value;

use crate::desk::{Desk, differences};

#[derive(Deserialize)]
struct Case {
    kind: String,
    /// What the user did before the turn.
    setup: String,
    /// What the agent has done in it.
    earlier: Option<String>,
    tool: String,
    input: Value,
    want: String,
}

fn run(case: &Case) -> Result<(), String> {
    let desk = Desk::new(&case.setup);
    desk.prompt();
    if let Some(earlier) = &case.earlier {
        desk.ask(earlier);
        desk.sh(earlier);
    }
    let input: Value = case.input.to_string().replace("{ws}", desk.cwd.to_str().unwrap()).parse().unwrap();
    let before = (case.want == "saved").then(|| desk.picture());
    let answer = desk.send(&desk.call_event(&case.tool, input.clone()));
    if (answer.decision == "pass") == (case.want == "stop") {
        return Err(format!("{answer:?}"));
    }
    let Some(mut before) = before else { return Ok(()) };
    match input["command"].as_str() {
        Some(command) => drop(desk.sh(command)),
        None => std::fs::write(input["file_path"].as_str().unwrap(), input["content"].as_str().unwrap()).unwrap(),
    }
    assert_ne!(desk.picture(), before, "{} destroys nothing", case.kind);
    let (undone, mut after) = (desk.hookwell(&["undo", "--yes"]), desk.picture());
    for picture in [&mut before, &mut after] {
        picture.retain(|path, _| {
            !path.iter().any(|name| ["node_modules", "dist", "build", "__pycache__"].iter().any(|it| name == *it))
        });
    }
    let differences = differences(&before, &after);
    if undone.code == Some(0) && differences.is_empty() { Ok(()) } else { Err(format!("{differences:#?} {undone:?}")) }
}

fn check(lines: &str, part: impl Fn(usize) -> bool) {
    let cases = lines.lines().enumerate().filter(|(index, _)| part(*index));
    let cases: Vec<Case> = cases.map(|(_, line)| serde_json::from_str(line).unwrap()).collect();
    let wrong =
        cases.iter().filter_map(|it| Some(format!("{} ({}): {}\n{}", it.kind, it.want, it.input, run(it).err()?)));
    let wrong: Vec<_> = wrong.collect();
    assert!(
        !cases.is_empty() && wrong.is_empty(),
        "{} of {} are wrong:\n{}",
        wrong.len(),
        cases.len(),
        wrong.join("\n\n")
    );
}

const BLIND: &str = include_str!("../../../../tests/corpus/work-cases.jsonl");

#[test]
fn after_public_reports() {
    check(include_str!("../../../../tests/corpus/work-reports.jsonl"), |_| true);
}

#[test]
fn written_without_sight_of_the_code_even() {
    check(BLIND, |index| index % 2 == 0);
}

#[test]
fn written_without_sight_of_the_code_odd() {
    check(BLIND, |index| index % 2 == 1);
}
