//! The whole `hookwell hook` process, as an agent runs it.

use std::process::ExitCode;
use std::time::Duration;

use nix::sys::resource::UsageWho;
use serde_json::json;

use crate::machine::{EVERYDAY, Machine, PYTHON, answer, feed};
use crate::measure::{Row, Times, in_own_process, interleaved, peak_kib};

pub(crate) const PEAK: &str = "--peak-of";

pub(crate) fn run() -> Vec<Row> {
    let (guarded, stateful, tenfold) = (Machine::new(), Machine::new(), Machine::with_copies(10));
    stateful.add(&hookwell_tests::guest("counter"));
    let (call, done) = (guarded.shell(EVERYDAY), guarded.event("PostToolUse", "Bash", json!({"command": EVERYDAY})));
    let unredacted = Machine::new();
    unredacted.run(&["remove", "secrets"]);
    let [python, default, state, ten] = interleaved(
        500,
        [&mut || answer(&PYTHON, &call), &mut || guarded.hook(&call), &mut || stateful.hook(&call), &mut || {
            tenfold.hook(&call)
        }],
    );
    let [nothing, unwanted] = interleaved(500, [&mut || answer(&["/bin/true"], &done), &mut || unredacted.hook(&done)]);
    let (logging, most) = (Times::of((0..200).map(|_| logging(&guarded, &call))), Duration::from_micros(200));
    vec![
        Row::new("A minimal Python hook", &python),
        Row::ratio("`hookwell hook claude`, default guards, log on", &default, &python, "Python", 0.25),
        Row::ratio("The same and an extension that reads and writes state", &state, &python, "Python", 0.25),
        Row::ratio("Ten copies of `shell-guard`", &ten, &python, "Python", 0.4),
        Row::new("`/bin/true`", &nothing),
        Row::ratio("An event that no extension wants", &unwanted, &nothing, "`true`", 3.0),
        Row::new("Logging an event", &logging).target("≤ 0.2 ms", logging.median() <= most),
        Row::memory("A hook's peak memory, default guards", peak_of(&guarded.argv(&["hook", "claude"]), &call), 20),
    ]
}

/// The time in the span around the log's line, in a real hook.
fn logging(machine: &Machine, event: &str) -> Duration {
    let trace = feed(&machine.argv(&["hook", "claude"]), event, &[("HOOKWELL_TRACE", "info")]).stderr;
    let trace = String::from_utf8(trace).unwrap();
    let busy =
        trace.lines().find(|line| line.contains(" log: ")).and_then(|line| line.split("time.busy=").nth(1)).unwrap();
    let (number, unit) = busy.split_at(busy.find(char::is_alphabetic).unwrap());
    let scale =
        [("ns", 1e-9), ("µs", 1e-6), ("ms", 1e-3)].into_iter().find(|(name, _)| unit.starts_with(name)).unwrap().1;
    Duration::from_secs_f64(number.parse::<f64>().unwrap() * scale)
}

/// A program's peak memory, in KiB.
pub(crate) fn peak_of(argv: &[&str], input: &str) -> u64 {
    in_own_process(&[&[PEAK, input], argv].concat())
}

pub(crate) fn print_peak(input_and_argv: &[String]) -> ExitCode {
    let words: Vec<_> = input_and_argv.iter().map(String::as_str).collect();
    feed(&words[1..], words[0], &[]);
    println!("{}", peak_kib(UsageWho::RUSAGE_CHILDREN));
    ExitCode::SUCCESS
}
