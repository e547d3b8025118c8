//! On a file system that ignores case, another spelling gets past nothing. `scripts/test` runs these as root.

use std::fs;

use serde_json::json;

use crate::desk::{Desk, has};
use crate::exfat::{Exfat, settle};

/// As [`Desk::new`], with the home folder on exFAT. The disk is dropped first.
fn on_exfat(setup: &str) -> (Desk, Exfat) {
    let desk = Desk::bare();
    let (home, git) = (desk.root.join("home"), fs::read(desk.root.join("home/.gitconfig")).unwrap());
    fs::remove_dir_all(&home).and_then(|()| fs::create_dir(&home)).unwrap();
    let disk = Exfat::mount(&desk.root.join("image"), &home);
    fs::create_dir(&desk.cwd).unwrap();
    fs::write(home.join(".gitconfig"), git).unwrap();
    desk.sh(&format!("set -e; git init -q; test -d .GIT; git commit -q --allow-empty -m start\n{setup}"));
    (desk, disk)
}

/// Each line is a decision, and a command or a file tool with its path. None is run.
#[track_caller]
fn decides(desk: &Desk, cases: &str) {
    let wrong = cases.lines().filter_map(|case| {
        let (expected, call) = case.trim().split_once(' ')?;
        let answer = match call.split_once(' ') {
            Some((tool @ ("Read" | "Write"), path)) => {
                desk.send(&desk.call_event(tool, json!({"file_path": desk.cwd.join(path), "content": "x"})))
            }
            _ => desk.ask(call),
        };
        (answer.decision != expected).then(|| format!("{case}: {answer:?}"))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

/// As [`Desk::agent`].
#[track_caller]
fn act(desk: &Desk, command: &str) {
    decides(desk, &format!("pass {command}"));
    settle();
    desk.sh(command);
    settle();
}

const LISTS: &str = r#"
    [extensions.path-guard.settings]
    secret-paths = ["vault", "*.seed"]
    read-only-paths = ["*.lock", "db/migrations/**"]
    [extensions.shell-guard.settings]
    protect-paths = ["**/raw", "données"]
    [[rules]]
    write = "gen/**"
    deny = "It is generated."
"#;
const FILES: &str =
    "mkdir -p Vault web/Raw données src ~/.aws ~/.ssh; touch Vault/a web/Raw/a données/a src/a ~/.ssh/work
    echo API_KEY=k8Jd0qLw93Zx7Vb2Nm5R | tee .env .envrc > ~/.aws/credentials";

#[test]
#[ignore = "it mounts a file system, which needs root"]
fn guards_and_rules_know_each_spelling() {
    let (desk, _disk) = on_exfat(FILES);
    desk.configure(LISTS);
    let cases = "deny Cat .ENV
        deny cat .ENVRC
        deny Read ../.AWS/Credentials
        deny cat ~/.SSH/WORK
        deny Write .Claude/Settings.json
        deny Write ../APP/.HOOKWELL.toml
        deny echo > ~/.CODEX/Hooks.json
        deny RM -rf .GIT
        deny rm -rf .git/OBJECTS
        deny rm -rf ../APP
        deny rm -rf ../APP/*
        deny GIT push --force
        deny cat vault/A
        deny Read new.SEED
        deny Write Cargo.LOCK
        deny touch DB/Migrations/1.sql
        deny rm -rf WEB
        deny rm -rf */RAW
        deny rm -rf DONNÉES
        deny Write GEN/a.rs
        pass rm -rf ../APP/SRC
        pass Write SRC/New.rs";
    decides(&desk, cases);
}

#[test]
#[ignore = "it mounts a file system, which needs root"]
fn a_thread_that_starts_under_another_spelling_has_the_same_workspace() {
    let (mut desk, _disk) = on_exfat("mkdir src");
    desk.cwd.set_file_name("APP");
    decides(&desk, "pass rm -rf ~/app/src\ndeny rm -rf ~/app/.git\ndeny Write ../app/.hookwell.toml");
}

#[test]
fn where_case_counts_another_spelling_is_another_file() {
    let desk = Desk::new(FILES);
    desk.configure(LISTS);
    let cases = "pass cat Vault/a library/cookies/a.rs
        pass Write Cargo.LOCK
        pass rm -rf web
        pass Write GEN/a.rs
        deny Write gen/a.rs
        deny rm -rf ../APP/src";
    decides(&desk, cases);
}

#[test]
#[ignore = "it mounts a file system, which needs root"]
fn grants_and_revocations_hold_in_each_spelling() {
    let (desk, _disk) = on_exfat("mkdir -p Data/Private; echo open > Data/a; echo kept > Data/Private/a");
    desk.configure(
        "[extensions.reacher]\nrevoke = ['read:data/private/**', 'write:data/out/kept/**']\nlimits.time-ms = 120000",
    );
    let added = desk.hookwell(&["add", hookwell_tests::guest("reacher").to_str().unwrap(), "--yes"]);
    assert_eq!(added.code, Some(0), "{added:?}");
    let does = |words: &str| desk.hookwell(&format!("run reacher do {words}").split(' ').collect::<Vec<_>>());
    has(&does("read data/a").out, &["open"]);
    assert_eq!(does("write data/out/a new").code, Some(0));
    for words in ["read data/private/a", "read DATA/PRIVATE/a", "write data/out/KEPT/a x", "write data/out/.GIT/a x"] {
        has(&does(words).err, &["not-granted"]);
    }
    assert_eq!(does("list **").out.trim(), "Data/Private Data/a Data/out Data/out/a");
}

#[test]
#[ignore = "it mounts a file system, which needs root"]
fn unsaved_work_is_found_however_git_and_the_disk_spell_it() {
    let (desk, _disk) = on_exfat(
        "mkdir src; echo a > src/a; echo b > b; git add .; git commit -qm a; mv b B; echo mine | tee -a B ~/outside >> src/a",
    );
    desk.prompt();
    decides(&desk, "deny git checkout -- b\ndeny cd SRC && git restore a\ndeny git -C ../APP reset --hard");
    let before = desk.picture();
    act(&desk, "echo new > b; rm SRC/A; echo > ~/OUTSIDE");
    desk.undo(&["--turn"]);
    desk.is_as(&before);
}

#[test]
#[ignore = "it mounts a file system, which needs root"]
fn undo_puts_back_names_and_what_they_held() {
    for command in [
        "mv notes Notes",
        "mv drafts other && mv other DRAFTS",
        "mv changed Changed",
        "git mv clean Clean",
        "rm notes; echo other > NOTES",
        "rm -r DATA",
    ] {
        let (desk, _disk) = on_exfat(
            "echo data > .gitignore; echo a | tee clean > changed; git add .; git commit -qm a
            mkdir drafts data; echo mine | tee notes drafts/a data/a >> changed",
        );
        let before = desk.picture();
        act(&desk, command);
        let after = desk.picture();
        assert_ne!(after, before, "{command}");
        let undone = desk.undo(&[]);
        assert_eq!(desk.picture(), before, "{command}: {undone}");
        settle();
        // The second undoes the first.
        let undone = desk.undo(&[]);
        assert_eq!(desk.picture(), after, "{command}: {undone}");
    }
}

#[test]
#[ignore = "it mounts a file system, which needs root"]
fn a_secret_is_redacted_whatever_its_file_is_called() {
    let (desk, _disk) = on_exfat("mkdir -p a/b/c/d; echo API_KEY=k8Jd0qLw93Zx7Vb2Nm5R > a/b/c/d/.ENV");
    let shown = desk.shown("Bash", json!({"command": "./find.sh"}), "a/b/c/d/.ENV: found k8Jd0qLw93Zx7Vb2Nm5R");
    assert!(shown.contains("found") && !shown.contains("k8Jd0q"), "{shown}");
}
