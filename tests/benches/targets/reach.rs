//! A granted command or file read, beside the same done natively.

use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use hookwell_agents::Executor;
use hookwell_host::Place;

use crate::measure::{Row, Times, interleaved};
use crate::rig;

const SLACK: Duration = Duration::from_micros(100);

pub(crate) fn run() -> Vec<Row> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let host = runtime.block_on(rig::host(rig::builder().exec(Executor::default()), &["reacher"]));
    let workspace = tempfile::tempdir().unwrap();
    let (place, file) = (Arc::new(Place::new(workspace.path())), workspace.path().join("data/a.txt"));
    std::fs::create_dir(file.parent().unwrap()).unwrap();
    std::fs::write(&file, "x".repeat(16 << 10)).unwrap();
    let does = |line: &str| {
        let words: Vec<_> = line.split(' ').map(String::from).collect();
        assert!(runtime.block_on(host.gates(place.clone()).run_command("reacher", "do", &words)).unwrap().success);
    };
    let [nothing, exec, read, spawn, native_read] = interleaved(
        2_000,
        [
            &mut || does("nothing"),
            &mut || does("exec true"),
            &mut || does("size data/a.txt"),
            &mut || assert!(Command::new("true").output().unwrap().status.success()),
            &mut || assert_eq!(std::fs::read(&file).unwrap().len(), 16 << 10),
        ],
    );
    let row = |work: &str, granted: &Times, native: &Times| {
        let added = granted.median().saturating_sub(nothing.median());
        Row::new(work, format!("{added:.2?}; natively {native}"))
            .target("≤ 1.5 × + 0.1 ms", added <= native.median().mul_f64(1.5) + SLACK)
    };
    vec![row("A granted `exec` of `true`", &exec, &spawn), row("A granted read of 16 KiB", &read, &native_read)]
}
