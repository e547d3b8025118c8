//! Kills, a full disk, and two agents at once.

use std::io::{BufRead, BufReader};
use std::process::Child;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::desk::{Desk, Picture, add, differences, finish};
use crate::rounds;

const WORK: &str = "mkdir src && for n in $(seq 20); do echo $n > src/$n; done && git add . && git commit -qm a";
const EDIT: &str =
    "for n in $(seq 10); do head -c 40000 /dev/urandom > src/$n; echo $RANDOM > new-$n; done; git add new-1 src/1";
const DAMAGE: &str = "git reset -q --hard; git clean -qfd; rm src/20; echo junk > junk";

/// How long a process takes when it is left alone.
fn time(child: impl FnOnce() -> Child) -> Duration {
    let started = Instant::now();
    finish(child());
    started.elapsed()
}

/// Tells whether the process was still running.
fn kill_after(mut child: Child, time: Duration) -> bool {
    std::thread::sleep(time);
    child.kill().unwrap();
    finish(child).code.is_none()
}

#[test]
fn a_kill_during_a_snapshot_or_a_restore_loses_nothing() {
    let (desk, mut kills) = (Desk::new(WORK), [0, 0]);
    let hook = || desk.start(&["hook", "claude"], &desk.call_event("Bash", json!({"command": "./tidy.sh"})));
    let undo = || desk.start(&["undo", "--turn", "--yes"], "");
    desk.sh(EDIT);
    desk.ask("true");
    let mut times = [time(hook), (desk.sh(DAMAGE), time(undo)).1];
    let wanted = rounds(8, 100);
    for round in (0u32..).take_while(|round| *round < 10 * wanted) {
        if kills.iter().all(|kills| *kills >= wanted) {
            return;
        }
        // The golden ratio spreads the moments evenly.
        let share = (f64::from(round) * 0.618_034).fract();
        desk.sh(EDIT);
        desk.prompt();
        let before = desk.picture();
        kills[0] += u32::from(kill_after(hook(), times[0].mul_f64(share)));
        desk.is_as(&before);
        times[0] = times[0].max(time(hook)).min(times[0] * 2);
        desk.sh(DAMAGE);
        let damaged = desk.files();
        kills[1] += u32::from(kill_after(undo(), times[1].mul_f64(share)));
        // Each file is whole, in one of its two states.
        for (path, now) in desk.files().iter().filter(|(path, _)| !path.to_string_lossy().contains(".hookwell-")) {
            assert!([&before, &damaged].iter().any(|it| it.get(path) == Some(now)), "round {round}: {path:?}");
        }
        desk.undo(&["--turn"]);
        desk.is_as(&before);
        desk.stop();
        // The history would make each round slower than the last.
        if round % 10 == 9 {
            desk.sh("rm $HOOKWELL_HOME/data/snapshots/turns/*");
        }
    }
    panic!("only {kills:?} kills hit a running process");
}

/// Mounts a small disk over a folder, for the desk's commands. It lasts as long as the process.
fn small_disk(desk: &mut Desk, folder: &str) -> Child {
    let script = format!("mkdir -p {folder} && mount -t tmpfs -o size=3m none {folder} && echo ready && read end");
    let mut holder = desk.program("unshare").args(["-rm", "sh", "-c", &script]).spawn().unwrap();
    let mut line = String::new();
    BufReader::new(holder.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    assert_eq!(line, "ready\n", "this test needs user namespaces");
    let enter = format!("nsenter -t {} -U -m --preserve-credentials env -C", holder.id());
    desk.prefix = enter.split(' ').map(String::from).chain([desk.cwd.display().to_string()]).collect();
    holder
}

/// Leaves so many KiB free.
fn fill(desk: &Desk, folder: &str, free: u32) {
    desk.sh(&format!("cat /dev/zero > {folder}/filler 2>/dev/null; truncate -s -{free}K {folder}/filler"));
}

#[test]
fn with_the_stores_disk_full_a_call_is_saved_or_asked_about_and_an_undo_loses_nothing() {
    let (mut desk, folder) = (Desk::new(WORK), "$HOOKWELL_HOME/data/snapshots");
    let holder = small_disk(&mut desk, folder);
    let mut decisions = std::collections::BTreeSet::new();
    for free in [0, 4, 8, 20, 60, 200, 440, 460, 480, 1000] {
        desk.sh(&format!("rm -rf {folder}/*; {EDIT}"));
        desk.prompt();
        fill(&desk, folder, free);
        let (before, answer) = (desk.picture(), desk.ask("rm -r src new-*"));
        decisions.insert(answer.decision.clone());
        if answer.decision == "pass" {
            desk.sh("rm -r src new-*; head -c 50000 /dev/urandom > new-1");
            fill(&desk, folder, free / 16);
            let content = desk.sh("sha256sum < new-1 | cut -c-64");
            desk.hookwell(&["undo", "--turn", "--yes"]);
            desk.sh(&format!(
                "sha256sum < new-1 | grep -q {content} || test -e {folder}/objects/{content}; rm {folder}/filler"
            ));
            desk.undo(&["--turn"]);
            desk.is_as(&before);
        }
    }
    assert_eq!(Vec::from_iter(decisions), ["ask", "pass"]);
    finish(holder);
}

#[test]
fn with_the_projects_disk_full_an_undo_cuts_no_file_short_and_can_be_repeated() {
    let mut desk = Desk::bare();
    let holder = small_disk(&mut desk, "$HOME");
    let files = || {
        let mut picture = Picture::new();
        add(format!("/proc/{}/root{}", holder.id(), desk.cwd.display()).as_ref(), "".as_ref(), &mut picture);
        picture
    };
    let enter = desk.prefix[..desk.prefix.len() - 2].iter().cloned();
    let mut make = std::process::Command::new("env");
    assert!(make.args(enter).arg("mkdir").arg(&desk.cwd).status().unwrap().success());
    desk.sh(&format!("git init -q && git config user.name a && git config user.email a@example.com && {WORK}"));
    for free in [0, 50, 300] {
        desk.sh(EDIT);
        desk.prompt();
        let (before, status) = (files(), desk.sh("git status --short"));
        desk.script(DAMAGE);
        let damaged = files();
        fill(&desk, "$HOME", free);
        let ran = desk.hookwell(&["undo", "--turn", "--yes"]);
        assert!(ran.code == Some(1) && ran.err.contains("No space left"), "{ran:?}");
        for (path, now) in files() {
            assert!([&before, &damaged].iter().any(|it| it.get(&path) == Some(&now)), "{path:?}");
        }
        desk.sh("rm ~/filler");
        desk.undo(&["--turn"]);
        assert_eq!((differences(&before, &files()), desk.sh("git status --short")), (vec![], status));
    }
    finish(holder);
}

#[test]
fn two_agents_in_one_tree_lose_nothing() {
    let desk = Desk::new("for n in $(seq 12); do head -c 60000 /dev/urandom > work-$n; done");
    // So small that one agent's trim meets the other's snapshot.
    desk.configure("max-size-mib = 5");
    let before = desk.picture();
    for round in 1..=6 {
        let start = |(thread, file)| {
            desk.thread.set(thread);
            desk.start(&["hook", "claude"], &desk.call_event("Bash", json!({"command": format!("rm work-{file}")})))
        };
        for ran in [("first", round), ("second", round + 6)].map(start).map(finish) {
            assert!(ran.out.contains("Hookwell saved"), "{ran:?}");
        }
        desk.sh(&format!("rm work-{round} work-{}; head -c 600000 /dev/urandom > churn", round + 6));
    }
    desk.undo(&[desk.sh("cat $HOOKWELL_HOME/data/snapshots/turns/* | grep -o '\"id\":\"[^,]*,\"micros\":[0-9]*' | sort -t: -k3 | head -1 | cut -d'\"' -f4").as_str()]);
    desk.is_as(&before);
}

#[test]
fn one_agents_turn_is_undone_and_the_others_edits_stay() {
    let desk = Desk::new("echo mine > notes");
    let write = |name: &str| {
        desk.thread.set("second");
        desk.send(&desk.call_event("Write", json!({"file_path": desk.cwd.join(name), "content": "theirs"})));
        desk.sh(&format!("echo theirs > {name}"));
        desk.thread.set("first");
    };
    desk.agent("touch a");
    write("x");
    desk.ask("./tidy.sh");
    write("y");
    desk.sh("rm notes");
    desk.agent("touch b");
    desk.undo(&["--turn"]);
    assert_eq!(desk.sh("ls"), "notes\nx\ny");
}
