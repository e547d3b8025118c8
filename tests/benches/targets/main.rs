//! Measures Hookwell against its speed and memory targets, and fails if one is missed.
//!
//! Run it with `scripts/bench`. Arguments pick sections by name.
#![expect(clippy::print_stdout, clippy::print_stderr, reason = "a benchmark prints its figures")]

mod clients;
mod confined;
mod embedded;
mod executor;
mod growth;
mod languages;
mod limits;
mod load;
mod machine;
mod measure;
mod peers;
mod process;
mod reach;
mod rig;
mod rules;
mod runners;
mod scripts;
mod secrets;
mod snapshots;
mod threads;

use std::process::ExitCode;

use measure::Row;

type Section = (&'static str, fn() -> Vec<Row>);

const SECTIONS: [Section; 18] = [
    ("process", process::run),
    ("secrets", secrets::run),
    ("snapshots", snapshots::run),
    ("peers", peers::run),
    ("languages", languages::run),
    ("scripts", scripts::run),
    ("rules", rules::run),
    ("growth", growth::run),
    ("embedded", embedded::run),
    ("clients", clients::run),
    ("plugin", clients::plugin::run),
    ("threads", threads::run),
    ("load", load::run),
    ("limits", limits::run),
    ("reach", reach::run),
    ("executor", executor::run),
    ("confined", confined::run),
    ("runners", runners::run),
];

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    // Peak memory never falls, so each figure for it comes from a process of its own.
    match arguments.split_first().map(|(first, rest)| (first.as_str(), rest)) {
        Some((process::PEAK, command)) => return process::print_peak(command),
        Some((threads::PEAK, _)) => return threads::print_peak(),
        Some((executor::ALONE, figure)) => return executor::print_alone(figure),
        Some((confined::ALONE, _)) => return confined::print_alone(),
        _ => {}
    }
    if let Some(unknown) = arguments.iter().find(|argument| SECTIONS.iter().all(|(name, _)| name != argument)) {
        eprintln!("there is no section {unknown:?}; there are: {}", SECTIONS.map(|(name, _)| name).join(", "));
        return ExitCode::FAILURE;
    }
    println!("| Work | Measured | Target | Met |\n|---|---|---|---|");
    let picked = SECTIONS.iter().filter(|(name, _)| arguments.is_empty() || arguments.iter().any(|it| it == name));
    let rows = picked.flat_map(|(_, run)| run()).inspect(|row| println!("{row}"));
    if rows.filter(Row::missed).count() == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
