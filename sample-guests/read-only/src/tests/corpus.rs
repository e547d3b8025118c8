//! Lines in the style of real agents, model-labelled. Run with `--nocapture` to see those that are left to the user.

use serde::Deserialize;

use super::{check_in, host_at};

#[derive(Deserialize)]
pub(super) struct Case {
    approve: bool,
    pub(super) command: String,
}

pub(super) fn cases() -> impl Iterator<Item = Case> {
    let lines = include_str!("../../../../tests/corpus/read-only-commands.jsonl").lines();
    lines.map(|line| serde_json::from_str(line).unwrap())
}

#[test]
fn nine_in_ten_reads_are_approved_and_nothing_else() {
    let host = host_at("/work", "/home/dev", "");
    let (mut reads, mut approved) = (0, 0);
    for Case { approve, command } in cases() {
        let result = check_in("/work/app", &command, &host);
        assert!(approve || result.is_err(), "{command}");
        reads += usize::from(approve);
        approved += usize::from(result.is_ok());
        if let (true, Err(doubt)) = (approve, result) {
            println!("{doubt:?}: {command}");
        }
    }
    println!("{approved} of {reads}");
    assert!(approved * 10 >= reads * 9);
}
