//! Deadlines count a guest's own time, and every wait has a bound.

use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};
use std::process::{Child, Command};
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::{Value, json};

use crate::rig::{Ran, Rig, eventually, finish, has, run};
use crate::thread::{refusal, with};

fn call(rig: &Rig, command: &str) -> Vec<u8> {
    with(rig.thread("codex", "a").event("before"), json!({"tool_input": {"command": command}})).to_string().into()
}

/// Ends the process if it is still there after a minute.
#[track_caller]
fn in_time(mut child: Child) -> Ran {
    let has_ended = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| eventually(|| child.try_wait().unwrap())));
    has_ended.inspect_err(|_| drop(child.kill())).expect("the hook hangs");
    finish(child)
}

fn start(command: &mut Command, event: &[u8]) -> Child {
    let mut child = command.spawn().unwrap();
    child.stdin.as_mut().unwrap().write_all(event).unwrap();
    child
}

/// With a cache of its own, which holds puppet.
fn alone() -> Rig {
    let rig = Rig::with(&[]);
    rig.drop_cache();
    rig.add("puppet");
    rig
}

#[test]
fn an_event_is_answered_though_its_input_stays_open() {
    let rig = Rig::with(&["puppet"]);
    has(
        refusal(&in_time(start(&mut rig.command(&["hook", "codex"]), &call(&rig, "puppet:deny"))).answer()),
        &["puppet"],
    );
}

#[test]
fn time_in_which_the_process_is_stopped_is_not_the_guests() {
    let rig = Rig::with(&["puppet"]);
    rig.set("extensions.puppet.limits.time-ms", 1_500);
    let mut child = start(&mut rig.command(&["hook", "codex"]), &call(&rig, "puppet:nap"));
    drop(child.stdin.take());
    let pid = Pid::from_raw(child.id().cast_signed());
    while child.try_wait().unwrap().is_none() {
        for (signal, time) in [(Signal::SIGSTOP, 1_600), (Signal::SIGCONT, 300)] {
            kill(pid, signal).unwrap();
            std::thread::sleep(Duration::from_millis(time));
        }
    }
    assert_eq!(finish(child).answer(), json!({}));
    // One that sleeps or spins is still stopped.
    for word in ["puppet:sleep", "puppet:spin"] {
        has(refusal(&rig.thread("codex", "a").shell(word)), &["more than its 1500 ms"]);
    }
}

#[test]
fn a_process_that_stands_still_while_it_compiles_holds_up_no_other() {
    let rig = alone();
    let entry = rig.files("hw/cache/compiled", "cwasm").remove(0);
    fs::remove_file(&entry).unwrap();
    let lock = File::create(entry.with_extension("lock")).unwrap();
    lock.lock().unwrap();
    let mut child = start(&mut rig.command(&["hook", "codex"]), &call(&rig, "ls"));
    drop(child.stdin.take());
    assert_eq!(in_time(child).answer(), json!({}));
}

#[test]
#[cfg(target_os = "linux")]
fn code_is_loaded_from_a_cache_that_cannot_be_mapped() {
    let rig = alone();
    rig.provide("unshare mount");
    let entry = rig.files("hw/cache/compiled", "cwasm").remove(0);
    let inode = || std::os::unix::fs::MetadataExt::ino(&entry.metadata().unwrap());
    let (before, _held) = (inode(), File::open(&entry).unwrap());
    let inside = "mount --bind ../hw/cache ../hw/cache && mount -o remount,bind,noexec ../hw/cache";
    let line = format!("unshare -rm /bin/sh -c '{inside} && exec hookwell --home ../hw hook codex'");
    assert_eq!(run(&mut rig.shell(&line), call(&rig, "ls")).answer(), json!({}));
    assert_eq!(inode(), before, "it was compiled again");
}

#[test]
fn compiled_code_that_is_damaged_in_place_is_found_and_made_again() {
    let rig = alone();
    let entry = rig.files("hw/cache/compiled", "cwasm").remove(0);
    let damage = || {
        let (mut file, before) = (File::options().write(true).open(&entry).unwrap(), entry.metadata().unwrap());
        file.seek(SeekFrom::Start(16 << 10)).unwrap();
        file.write_all(&vec![0; before.len() as usize / 3]).unwrap();
        file.set_modified(before.modified().unwrap()).unwrap();
    };
    damage();
    assert_eq!(rig.hook("codex", call(&rig, "ls")).answer(), json!({}));
    damage();
    let report: Value = run(&mut rig.command(&["doctor", "--json"]), "").out.parse().unwrap();
    has(&report["findings"].to_string(), &["cwasm was damaged"]);
}

#[test]
fn a_named_pipe_in_a_files_place_is_an_error_and_no_wait() {
    let rig = Rig::with(&["puppet"]);
    fs::remove_file(rig.path("hw/config.toml")).unwrap();
    nix::unistd::mkfifo(&rig.path("hw/config.toml"), nix::sys::stat::Mode::S_IRWXU).unwrap();
    let mut child = start(&mut rig.command(&["hook", "codex"]), &call(&rig, "ls"));
    drop(child.stdin.take());
    has(refusal(&in_time(child).answer()), &["config.toml", "named pipe"]);
}
