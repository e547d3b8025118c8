//! What ten times as much costs: of an event, of extensions, of history, and of a transcript.

use std::fs;
use std::time::Duration;

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use serde_json::json;

use crate::machine::{EVERYDAY, Machine};
use crate::measure::{Row, Times, interleaved};
use crate::process::peak_of;

/// More than this between two runs of the same work is not noise.
const FLAT: f64 = 1.1;
const CALLS: usize = 2_000;

pub(crate) fn run() -> Vec<Row> {
    [events(), extensions(), history(), replay()].into_iter().flatten().collect()
}

fn tenfold(work: &str, base: &str, rounds: usize, mut run: impl FnMut(bool) + Copy) -> Row {
    let mut again = run;
    let [small, large] = interleaved(rounds, [&mut || run(false), &mut || again(true)]);
    Row::ratio(work, &large, &small, base, 10.0)
}

fn events() -> Vec<Row> {
    let machine = Machine::new();
    let line = "    let total = items.iter().map(|item| item.price(\"EUR\")).sum();\n";
    let sources = [100, 1000].map(|kib| line.repeat((kib << 10) / line.len()));
    let writes =
        sources.each_ref().map(|it| machine.event("PreToolUse", "Write", json!({"file_path": "a.rs", "content": it})));
    let commands = sources.each_ref().map(|source| machine.shell(&format!("cat > a.rs <<'EOF'\n{source}EOF")));
    vec![
        tenfold("A file write of 1,000 KiB", "100 KiB", 60, |large| machine.hook(&writes[usize::from(large)])),
        tenfold("A shell command of 1,000 KiB", "100 KiB", 60, |large| machine.hook(&commands[usize::from(large)])),
    ]
}

fn extensions() -> Vec<Row> {
    let machines = [2, 20].map(Machine::with_copies);
    let event = machines[0].shell(EVERYDAY);
    vec![tenfold("Twenty guards", "two", 100, |large| machines[usize::from(large)].hook(&event))]
}

/// A machine with so many threads stored, as many lines in its log, and as many responses in its transcript.
fn aged(count: usize) -> Machine {
    let machine = Machine::new();
    machine.run(&["add", "budget", "--yes"]);
    let response =
        |index| json!({"message": {"id": format!("m{index}"), "usage": {"output_tokens": 1}}}).to_string() + "\n";
    fs::write(machine.path("transcript.jsonl"), (0..count).map(response).collect::<String>()).unwrap();
    machine.hook(&machine.shell(EVERYDAY));
    let (threads, log) = (machine.path("home/data/threads"), machine.path("home/data/decisions.jsonl"));
    let record = threads.read_dir().unwrap().flatten().find(|it| it.path().extension().is_some_and(|it| it == "json"));
    let record = fs::read(record.unwrap().path()).unwrap();
    (0..count).for_each(|index| fs::write(threads.join(format!("{index:032}.json")), &record).unwrap());
    fs::write(&log, fs::read(&log).unwrap().repeat(count)).unwrap();
    machine
}

fn history() -> Vec<Row> {
    let machines = [1_000, 10_000].map(aged);
    let command = |words: &'static [&str]| {
        let machines = &machines;
        move |large: bool| drop(machines[usize::from(large)].run(words))
    };
    let mut rows = vec![
        tenfold("`threads` with 10,000 stored", "1,000", 20, command(&["threads"])),
        tenfold("`log --stats` with 10,000 lines", "1,000", 20, command(&["log", "--stats"])),
    ];
    let new = aged(1);
    let [early, late] = [&new, &machines[1]].map(|machine| machine.shell(EVERYDAY));
    let [early, late] = interleaved(300, [&mut || new.hook(&early), &mut || machines[1].hook(&late)]);
    rows.push(Row::ratio("A hook with 10,000 threads, log lines and responses", &late, &early, "one", FLAT));
    rows
}

fn replay() -> Vec<Row> {
    let machine = Machine::new();
    let files = [CALLS, CALLS * 10].map(|count| {
        let call = |index: usize| {
            let id = format!("toolu_{index}");
            let (name, input) = match index % 4 {
                0 => ("Read", json!({"file_path": "src/lib.rs"})),
                1 => ("Edit", json!({"file_path": "src/lib.rs", "old_string": "a".repeat(200), "new_string": "b".repeat(200)})),
                _ => ("Bash", json!({"command": EVERYDAY})),
            };
            let blocks = [
                ("assistant", json!({"type": "tool_use", "id": id, "name": name, "input": input})),
                ("user", json!({"type": "tool_result", "tool_use_id": id, "content": "A line of output.\n".repeat(100)})),
            ];
            let line = |(sort, block)| json!({"type": sort, "sessionId": "s", "cwd": machine.path("project"), "message": {"content": [block]}});
            blocks.map(|block| line(block).to_string() + "\n").concat()
        };
        let file = machine.path(&format!("{count}.jsonl"));
        fs::write(&file, (0..count).map(call).collect::<String>()).unwrap();
        file.into_os_string().into_string().unwrap()
    });
    let cpu = || {
        let usage = getrusage(UsageWho::RUSAGE_CHILDREN).unwrap();
        Duration::from_micros((usage.user_time() + usage.system_time()).num_microseconds() as u64)
    };
    let replay = |file: &String| {
        let (before, report) = (cpu(), machine.run(&["replay", file]));
        assert!(report.contains("000 calls") && report.contains(" 0 denied"), "{report}");
        cpu() - before
    };
    replay(&files[0]);
    let rounds: Vec<_> = (0..3).map(|_| files.each_ref().map(replay)).collect();
    let [small, large] = [0, 1].map(|index| Times::of(rounds.iter().map(|round| round[index])));
    let rate = (CALLS * 10) as f64 / large.median().as_secs_f64();
    let [least, most] = files.each_ref().map(|file| peak_of(&machine.argv(&["replay", file]), "") as f64 / 1024.0);
    vec![
        Row::new("`replay`, default guards", format!("{rate:.0} calls a second of CPU"))
            .target("≥ 2,000", rate >= 2_000.0),
        Row::ratio("`replay` of 20,000 calls, CPU time", &large, &small, "2,000", 10.0),
        Row::new("Its peak memory", format!("{most:.1} MiB: {:.2} × 2,000", most / least))
            .target(format!("≤ {FLAT} ×"), most / least <= FLAT),
    ]
}
