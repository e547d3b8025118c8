//! The cases are model-labelled. Only one that is to be `saved` is run, in a scratch home folder.

use serde::Deserialize;
use serde::de::DeserializeOwned;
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

/// Runs those of the cases whose lines are in a part.
pub(crate) fn check_each<T: DeserializeOwned>(
    lines: &str,
    part: impl Fn(usize) -> bool,
    run: fn(&T) -> Result<(), String>,
) {
    let lines: Vec<_> = lines.lines().enumerate().filter(|(index, _)| part(*index)).map(|(_, line)| line).collect();
    let wrong = |line: &&str| Some(format!("{line}\n{}", run(&serde_json::from_str(line).unwrap()).err()?));
    let wrong: Vec<_> = lines.iter().filter_map(wrong).collect();
    assert!(
        !lines.is_empty() && wrong.is_empty(),
        "{} of {} are wrong:\n{}",
        wrong.len(),
        lines.len(),
        wrong.join("\n\n")
    );
}

const BLIND: &str = include_str!("../../../../tests/corpus/work-cases.jsonl");

#[test]
fn after_public_reports() {
    check_each(include_str!("../../../../tests/corpus/work-reports.jsonl"), |_| true, run);
}

#[test]
fn written_without_sight_of_the_code_even() {
    check_each(BLIND, |index| index % 2 == 0, run);
}

#[test]
fn written_without_sight_of_the_code_odd() {
    check_each(BLIND, |index| index % 2 == 1, run);
}
