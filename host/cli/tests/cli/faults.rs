//! Kills at any moment, and a full disk. Nothing that was acknowledged is lost, and no file is left half written.

use std::time::{Duration, Instant};

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::Value;

use crate::adoption::{settings_file, with_a_hook};
use crate::rig::{Rig, has};

const KILLS: usize = 500;

/// Runs a command, and kills it after this long unless it has ended. Tells whether it was acknowledged.
fn outlasts(rig: &Rig, words: &[&str], input: &str, time: Option<Duration>) -> bool {
    let mut child = rig.command(words).spawn().unwrap();
    std::io::Write::write_all(&mut child.stdin.take().unwrap(), input.as_bytes()).unwrap();
    if let Some(time) = time {
        std::thread::sleep(time);
        child.kill().unwrap();
    }
    let ran = crate::rig::finish(child);
    assert!(ran.code.is_none_or(|code| code == 0), "{words:?} failed after an earlier kill: {ran:?}");
    ran.code.is_some()
}

#[test]
fn five_hundred_kills_during_hooks_installs_and_edits_lose_nothing() {
    let (rig, original) = with_a_hook("codex");
    rig.add("counter");
    let (puppet, event) =
        (rig.copy_guest("puppet", "puppet.wasm"), rig.thread("claude", "a").event("before").to_string());
    let commands: [&[&str]; 8] = [
        &["hook", "claude"],
        &["add", &puppet, "--yes"],
        &["config", "set", "keep-threads-days", "7"],
        &["setup", "codex"],
        &["hooks", "import", "codex", "--yes"],
        &["hooks", "restore", "codex"],
        &["setup", "codex", "--remove"],
        &["config", "set", "keep-threads-days", "8"],
    ];
    let timed = |words| {
        let started = Instant::now();
        assert!(outlasts(&rig, words, &event, None));
        started.elapsed()
    };
    // The second round no longer compiles.
    let [_, mut usual] = [(); 2].map(|()| commands.map(timed));
    let mut random = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let (mut killed, mut counted, mut tried) = (0, 2, 2);
    for index in (0..commands.len()).cycle() {
        let words = commands[index];
        if index == 1 && rig.read("hw/data/installed.json").contains("puppet") {
            rig.ok(&["remove", "puppet"]);
        }
        let done =
            outlasts(&rig, words, &event, Some(usual[index].mul_f64(f64::from(random.next_u32() % 120) / 100.0)));
        // So that kills keep falling all over a command, whatever the load on the machine.
        usual[index] = usual[index].mul_f64(if done { 0.9 } else { 1.03 });
        killed += usize::from(!done);

        let (config, settings) = (rig.read("hw/config.toml"), rig.read(&settings_file("codex")));
        let [installed, _] =
            [rig.read("hw/data/installed.json"), settings.clone()].map(|text| text.parse::<Value>().unwrap());
        let (parsed, _): (toml::Table, toml::Table) =
            (config.parse().unwrap(), rig.read_if_any("home/.codex/config.toml").unwrap_or_default().parse().unwrap());
        assert!((config + &settings).contains("by json"), "the user's hook is lost after {words:?}");
        match (index, done) {
            (0, _) => (counted, tried) = (counted + usize::from(done), tried + 1),
            (1, true) => assert_eq!(installed["extensions"][1]["name"], "puppet"),
            (2 | 7, true) => assert_eq!(parsed["keep-threads-days"].to_string(), words[3]),
            (3, true) => has(&settings, &["added by hookwell setup"]),
            (4 | 5, true) => assert_eq!(settings.contains("by json"), index == 5),
            (6, true) => assert!(!settings.contains("hookwell"), "{settings}"),
            _ => {}
        }
        if killed == KILLS {
            break;
        }
    }
    let count: usize = rig.ok(&["run", "counter", "get", "--thread", "a"]).parse().unwrap();
    assert!((counted..=tried).contains(&count), "{count} is not in {counted}..={tried}");
    assert!(rig.ok(&["log", "--all", "--json", "--agent", "claude"]).lines().count() >= counted);
    rig.ok(&["setup", "codex"]);
    rig.ok(&["setup", "codex", "--remove"]);
    assert_eq!(rig.read(&settings_file("codex")).matches("by json").count(), original.matches("by json").count());
}

#[test]
#[cfg(target_os = "linux")]
fn on_a_full_disk_guards_work_edits_fail_whole_and_all_goes_on_afterwards() {
    let rig = Rig::guarded();
    rig.provide("cat cp diff mount rm unshare");
    rig.add("secrets");
    rig.write("home/.claude/settings.json", "{\"model\": \"mine\"}");
    rig.write("disk/.keep", "");
    let thread = rig.thread("claude", "a");
    rig.write("pass.json", thread.event("before").to_string());
    rig.write("deny.json", thread.event("before").to_string().replace("\"ls\"", "\"git reset --hard\""));
    rig.copy_guest("counter", "counter.wasm");
    // A real file system, in a mount namespace of the script's own.
    rig.script(
        "full.sh",
        "set -e; cd ..; mount -t tmpfs -o size=1m none disk; cp -a hw home disk
         export HOME=$PWD/disk/home HOOKWELL_HOME=$PWD/disk/hw
         cat /dev/zero > disk/filler || true
         hookwell hook claude < pass.json; hookwell hook claude < deny.json || [ $? = 2 ]
         for words in 'add counter.wasm --yes' 'config set mode shadow' 'setup claude' 'remove secrets' pause doctor; do
             hookwell $words 2>&1 && echo \"acknowledged $words\"
         done
         for file in hw/config.toml hw/data/installed.json home/.claude/settings.json; do diff $file disk/$file; done
         rm disk/filler; echo afterwards
         hookwell setup claude; hookwell hook claude < deny.json || [ $? = 2 ]; hookwell doctor; hookwell log",
    );
    let printed = crate::rig::run(&mut rig.shell("unshare --map-root-user --mount ../full.sh"), "").ok();
    let (full, afterwards) = printed.split_once("afterwards").unwrap();
    let [pass, deny] = [0, 1].map(|line| full.lines().nth(line).unwrap().parse().unwrap());
    has(crate::thread::remark(&pass), &["No space left"]);
    has(crate::thread::refusal(&deny), &["discards uncommitted work"]);
    assert!(!full.contains("acknowledged") && full.matches("No space left").count() >= 7, "{full}");
    has(afterwards, &["0 problems", "shell-guard: `git reset --hard`"]);
}
