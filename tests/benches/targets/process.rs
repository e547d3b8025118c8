//! The whole `hookwell hook` process, as an agent runs it.

use std::process::ExitCode;
use std::time::{Duration, Instant};

use nix::sys::resource::UsageWho;
use serde_json::json;

use crate::machine::{EVERYDAY, Machine, PYTHON, answer, feed};
use crate::measure::{Row, Times, in_own_process, interleaved, peak_kib};

pub(crate) const PEAK: &str = "--peak-of";
/// Programs that take a long build of their own, each with the variable that names it.
const OTHERS: [(&str, &str); 2] = [
    ("HOOKWELL_FIRST_RELEASE", "Hookwell 0.1.0, with its two guards"),
    ("HOOKWELL_FROM_SOURCE", "A build from source, default guards"),
];

pub(crate) fn run() -> Vec<Row> {
    let (guarded, stateful, tenfold) = (Machine::new(), Machine::new(), Machine::with_copies(10));
    stateful.add(&hookwell_tests::guest("counter"));
    let call = guarded.shell(EVERYDAY);
    let notice = guarded.event("Notification", "", json!(null)).replace(r#""tool_name":"""#, r#""message":"Waiting""#);
    let others = OTHERS.map(|(variable, _)| std::env::var_os(variable).map(|it| Machine::of(it.as_ref())));
    let other = |index: usize| others[index].iter().for_each(|machine| machine.hook(&call));
    let [nothing, python, default, unwanted, state, ten, first_release, from_source] = interleaved(
        500,
        [
            &mut || answer(&["/bin/true"], &call),
            &mut || answer(&PYTHON, &call),
            &mut || guarded.hook(&call),
            &mut || guarded.hook(&notice),
            &mut || stateful.hook(&call),
            &mut || tenfold.hook(&call),
            &mut || other(0),
            &mut || other(1),
        ],
    );
    let first = Times::of((0..20).map(|_| {
        let (machine, started) = (Machine::new(), Instant::now());
        machine.hook(&call);
        started.elapsed()
    }));
    let (logging, most) = (Times::of((0..200).map(|_| logging(&guarded, &call))), Duration::from_micros(200));
    let unless_given = |index: usize, row| match others[index] {
        Some(_) => row,
        None => Row::new(OTHERS[index].1, format!("not measured; name the program in {}", OTHERS[index].0)),
    };
    vec![
        Row::new("`/bin/true`", &nothing),
        Row::new("A minimal Python hook", &python),
        Row::ratio("`hookwell hook claude`, default guards, log on", &default, &nothing, "`true`", 4.0),
        Row::ratio("The same", &default, &python, "Python", 0.25),
        unless_given(0, Row::new(OTHERS[0].1, &first_release).target("no faster", default.over(&first_release) <= 1.0)),
        unless_given(1, Row::new(OTHERS[1].1, &from_source)),
        Row::ratio("The default guards and an extension that reads and writes state", &state, &python, "Python", 0.25),
        Row::ratio("Ten copies of `shell-guard`", &ten, &default, "the default guards", 1.5),
        Row::ratio("The same", &ten, &python, "Python", 0.4),
        Row::ratio("An event that no extension wants", &unwanted, &nothing, "`true`", 2.0),
        Row::new("The first hook after an install", &first).target("≤ 100 ms", first.p99().as_millis() <= 100),
        Row::new("Logging an event", &logging).target("≤ 0.2 ms", logging.median() <= most),
        Row::memory("A hook's peak memory, default guards", peak_of(&guarded.argv(&["hook", "claude"]), &call), 8),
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
