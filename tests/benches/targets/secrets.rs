//! The hook after a call, which looks for the user's secrets.

use std::fs;

use serde_json::json;

use crate::machine::{EVERYDAY, Machine, PYTHON, answer, feed};
use crate::measure::{Row, interleaved};

/// A project with so many made-up secrets in `.env`, and so many folders.
fn project(secrets: u64, folders: usize) -> Machine {
    let machine = Machine::new();
    let line = |index: u64| format!("SERVICE_{index}_KEY={}\n", value(index));
    fs::write(machine.path("project/.env"), (0..secrets).map(line).collect::<String>() + "PORT=3000\n").unwrap();
    for index in 0..folders {
        let folder = machine.path(&format!("project/part{}/module{index}", index % 5));
        fs::create_dir_all(&folder).unwrap();
        (0..5).for_each(|file| fs::write(folder.join(format!("{file}.rs")), "").unwrap());
    }
    machine
}

fn value(index: u64) -> String {
    format!("{:032x}", u128::from(index + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835))
}

/// The event after a command with this much output, which ends in `last`.
fn done(machine: &Machine, kib: usize, last: &str) -> String {
    let line =
        "src/cart.rs:12:    let token = items.iter().map(|item| item.price(\"EUR\")).sum(); // see https://a.b\n";
    let mut event: serde_json::Value =
        machine.event("PostToolUse", "Bash", json!({"command": EVERYDAY})).parse().unwrap();
    event["tool_response"] =
        json!({"stdout": line.repeat((kib << 10) / line.len()) + last, "stderr": "", "interrupted": false});
    event.to_string()
}

pub(crate) fn run() -> Vec<Row> {
    let [usual, wide, many] = [(10, 25), (10, 1_000), (1_000, 25)].map(|(secrets, folders)| project(secrets, folders));
    let [in_usual, in_wide] = [&usual, &wide].map(|machine| done(machine, 4, ""));
    let [python, after, widely] = interleaved(
        500,
        [&mut || answer(&PYTHON, &in_usual), &mut || usual.hook(&in_usual), &mut || wide.hook(&in_wide)],
    );
    let redact = |event: &str| {
        let printed = String::from_utf8(feed(&many.argv(&["hook", "claude"]), event, &[]).stdout).unwrap();
        assert!(printed.contains("[redacted-by-hookwell:secret]") && !printed.contains(&value(999)));
    };
    let events = [100, 1_000].map(|kib| done(&many, kib, &value(999)));
    let [small, large] = interleaved(60, [&mut || redact(&events[0]), &mut || redact(&events[1])]);
    vec![
        Row::ratio("The hook after a call with 4 KiB of output", &after, &python, "Python", 0.25),
        Row::new("The same in a project of 1,000 folders", format!("{widely}: {:.2} × Python", widely.over(&python))),
        Row::ratio("Redacting 1,000 KiB, with 1,000 known secrets", &large, &small, "100 KiB", 10.0),
    ]
}
