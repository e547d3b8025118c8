//! What supervising a reviewer costs, and what cancelling one leaves. A script stands in for the CLI, since a real one
//! varies by more than is to be measured.

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use hookwell_runners::{Input, Kind, Options, Request, ReviewVerdict, Runner, Status};
use nix::sys::signal::kill;
use nix::unistd::Pid;

use crate::measure::{Row, Times, interleaved};

const MOST_ADDED: Duration = Duration::from_millis(20);
const CANCELLED_RUNS: usize = 50;
const ANSWERS: &str = r#"cat >/dev/null; printf %s '{"type": "result", "result": "[P2] A name\nI could not run it."}'"#;
/// It has a daemon too, and none of the three minds SIGTERM.
const RESISTS: &str = "trap '' TERM; sleep 600 & child=$!; setsid sleep 600 & echo $$ $child $! >>pids; wait";

pub(crate) fn run() -> Vec<Row> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    let (program, runner) = install(folder, ANSWERS);
    fs::write(folder.join("config.toml"), format!("review.runners.claude-cli.program = {program:?}")).unwrap();

    let mut rows = Vec::new();
    for (size, bytes) in [("4 KiB", 4 << 10), ("1 MiB", 1 << 20)] {
        let prompt = "x".repeat(bytes);
        fs::write(folder.join("prompt"), &prompt).unwrap();
        let request = Request::new(Input::Prompt(prompt.clone()), folder);
        let mut command = Command::new(crate::machine::packaged());
        command.args(["review", "--runner", "claude-cli", "--prompt", "prompt", "--json", "--fail-on-findings"]);
        command.arg("--home").arg(folder).current_dir(folder);
        let [bare, library, whole] = interleaved(
            200,
            [
                &mut || bare(&program, &prompt),
                &mut || assert_eq!(runtime.block_on(runner.run(&request)).verdict, Some(ReviewVerdict::Clean)),
                &mut || assert!(command.output().unwrap().status.success()),
            ],
        );
        rows.push(Row::new(format!("A bare run of a stand-in CLI, with a prompt of {size}"), &bare));
        rows.push(added("The same through `Runner::run`", &library, &bare));
        rows.push(added("The same through `hookwell review`", &whole, &bare));
    }
    let (took, left) = runtime.block_on(cancel(folder));
    let work = format!("Processes left by cancelling {CANCELLED_RUNS} reviewers that ignore SIGTERM");
    rows.push(Row::new(work, format!("{left}, after {took:.2?}")).target(0, left == 0));
    rows
}

fn added(work: &str, times: &Times, bare: &Times) -> Row {
    let added = times.median().saturating_sub(bare.median());
    Row::new(work, format!("{times}: adds {added:.2?}")).target(format!("adds < {MOST_ADDED:?}"), added < MOST_ADDED)
}

fn install(folder: &Path, script: &str) -> (PathBuf, Runner) {
    let program = folder.join("claude");
    fs::write(&program, format!("#!/bin/sh\n[ \"$1\" = --version ] && exec echo 9.0.0\n{script}\n")).unwrap();
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    let mut options = Options::default();
    (options.program, options.cache) = (Some(program.clone()), Some(folder.join("versions")));
    (program, Runner::new(Kind::ClaudeCli, options))
}

fn bare(program: &Path, prompt: &str) {
    let mut child = Command::new(program).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(prompt.as_bytes()).unwrap();
    assert!(child.wait_with_output().unwrap().status.success());
}

/// How long the runs took to return, and how many of their processes were then alive.
async fn cancel(folder: &Path) -> (Duration, usize) {
    let (_, runner) = install(folder, RESISTS);
    let request = Request::new(Input::Prompt("Review this.".into()), folder);
    let pids = || -> Vec<i32> {
        let noted = fs::read_to_string(folder.join("pids")).unwrap_or_default();
        noted.split_whitespace().map(|pid| pid.parse().unwrap()).collect()
    };
    let (records, cancelled) = tokio::join!(join_all((0..CANCELLED_RUNS).map(|_| runner.run(&request))), async {
        let started = Instant::now();
        while pids().len() < 3 * CANCELLED_RUNS {
            assert!(started.elapsed() < Duration::from_secs(60), "the reviewers did not start");
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        request.cancel.cancel();
        Instant::now()
    });
    assert!(records.iter().all(|record| record.status == Status::Cancelled));
    // An orphan that is dead waits for the system to reap it.
    let is_zombie = |pid| fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| stat.contains(") Z "));
    let is_alive = |pid: &i32| !is_zombie(*pid) && kill(Pid::from_raw(*pid), None).is_ok();
    (cancelled.elapsed(), pids().into_iter().filter(is_alive).count())
}
