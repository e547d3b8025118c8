//! What a snapshot adds to a call, compared with `git status` on the same tree.

use std::cell::Cell;
use std::path::Path;
use std::time::{Duration, Instant};

use crate::machine::{EVERYDAY, Machine, feed};
use crate::measure::{Row, Times, interleaved};
use crate::process::peak_of;

const WRITES: &str = "cargo test --workspace 2>&1 | tail -n 20 && git status --short";
const PER_FOLDER: usize = 10;
const CHANGED: usize = 10;

pub(crate) fn run() -> Vec<Row> {
    let (mut rows, mut added) = (Vec::new(), Vec::new());
    for (files, rounds, name) in [(2_000, 300, "2,000"), (20_000, 100, "20,000"), (200_000, 20, "200,000")] {
        let machine = repository(files);
        let (reads, writes, version) = (machine.shell(EVERYDAY), machine.shell(WRITES), Cell::new(0));
        let edit = || {
            (0..CHANGED)
                .for_each(|index| write(&machine.path("project"), index * 97, version.replace(version.get() + 1) + 1))
        };
        edit();
        machine.hook(&reads);
        let started = Instant::now();
        machine.hook(&writes);
        let first = started.elapsed();
        let copies = machine.path("home/data/snapshots/objects").read_dir().unwrap().count();
        // The ten files have new content in each round, so each snapshot copies them all.
        let [_, status, reading, writing] = interleaved(
            rounds,
            [&mut || edit(), &mut || git(&machine, "status"), &mut || machine.hook(&reads), &mut || {
                machine.hook(&writes)
            }],
        );
        added.push(writing.median().saturating_sub(reading.median()));
        rows.push(Row::new(format!("`git status`, {name} files"), &status));
        rows.push(match added[..] {
            [_, before, now] => ratio("What a snapshot adds there", now, before, "at 20,000", 10.0),
            [.., now] => ratio("What a snapshot adds there", now, status.median(), "`git status`", 1.25),
            [] => unreachable!(),
        });
        let measured = format!("{first:.2?}, with {} files copied", copies - 1);
        rows.push(
            Row::new("The whole hook at the first snapshot", measured).target("only the ten", copies - 1 == CHANGED),
        );
    }
    let [small, large] = [2, 200].map(|mib| {
        let machine = repository(100);
        machine.hook(&machine.shell(EVERYDAY));
        std::fs::File::create(machine.path("project/data")).unwrap().set_len(mib << 20).unwrap();
        let peak = peak_of(&machine.argv(&["hook", "claude"]), &machine.shell(WRITES));
        let mut copies = machine.path("home/data/snapshots/objects").read_dir().unwrap().flatten();
        assert!(copies.any(|it| it.metadata().unwrap().len() == mib << 20), "{mib} MiB were not saved");
        peak as f64 / 1024.0
    });
    let measured = format!("{large:.1} MiB: {:.2} × 2 MiB", large / small);
    rows.push(
        Row::new("Peak memory of a hook that saves a file of 200 MiB", measured)
            .target("≤ 1.1 ×", large <= 1.1 * small),
    );
    rows
}

fn ratio(work: &str, time: Duration, base: Duration, base_name: &str, most: f64) -> Row {
    let ratio = Times::of([time]).over(&Times::of([base]));
    Row::new(work, format!("{time:.2?}: {ratio:.2} × {base_name}")).target(format!("≤ {most} ×"), ratio <= most)
}

fn git(machine: &Machine, line: &str) {
    let project = machine.path("project");
    let start = [
        "git",
        "-C",
        project.to_str().unwrap(),
        "-c",
        "user.name=a",
        "-c",
        "user.email=a@example.com",
        "-c",
        "gc.auto=0",
    ];
    feed(
        &start.into_iter().chain(line.split(' ')).collect::<Vec<_>>(),
        "",
        &[("PATH", "/usr/local/bin:/usr/bin:/bin")],
    );
}

/// About 2 KiB. The committed files are alike, so that making them takes git little time.
fn write(project: &Path, index: usize, version: usize) {
    let folder = project.join(format!("src/{}/{}", index / PER_FOLDER / 100, index / PER_FOLDER % 100));
    std::fs::create_dir_all(&folder).unwrap();
    let content =
        "let value = compute(input);\n".repeat(70) + &"// An edit\n".repeat(version.min(1)) + &version.to_string();
    std::fs::write(folder.join(format!("file-{index}.rs")), content).unwrap();
}

fn repository(files: usize) -> Machine {
    let machine = Machine::new();
    (0..files).for_each(|index| write(&machine.path("project"), index, 0));
    // Git reads each file again that is as young as its index.
    std::thread::sleep(Duration::from_millis(1100));
    ["init -q", "add .", "commit -qm start"].iter().for_each(|line| git(&machine, line));
    nix::unistd::sync();
    machine
}
