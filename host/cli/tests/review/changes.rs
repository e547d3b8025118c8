use std::os::unix::fs::symlink;

use crate::rig::{Ran, Rig, has};

const REVIEW: &str = "review --json --runner claude-cli";

fn repository() -> Rig {
    let rig = Rig::new();
    rig.install_claude("No findings.", "claude-x");
    rig.git("init");
    rig
}

fn commit(rig: &Rig, files: &[&str]) {
    files.iter().for_each(|name| rig.write(&format!("project/{name}"), format!("old {name}\n")));
    rig.git("add .");
    rig.git("commit -m Start");
}

#[test]
fn staged_unstaged_deleted_and_new_files_are_sent_from_any_folder_and_the_index_is_left_alone() {
    let rig = repository();
    commit(&rig, &["staged", "src/unstaged", "deleted", "same"]);
    rig.write("project/staged", "one\n");
    rig.git("add staged");
    std::fs::remove_file(rig.path("project/deleted")).unwrap();
    for (name, text) in [("src/unstaged", "two\n"), ("né w", "three"), ("same", "old same\n"), (".gitignore", "built")]
    {
        rig.write(&format!("project/{name}"), text);
    }
    rig.write("project/built", "ignored");
    rig.write(".gitconfig", "[color]\nui = always\n[diff]\nexternal = false\nnoprefix = true");
    let index = || std::fs::read(rig.path("project/.git/index")).unwrap();
    let before = index();
    Ran::from(rig.hookwell(REVIEW).current_dir(rig.path("project/src")).output().unwrap()).ends("0 completed - clean");
    let sent = rig.read("stdin");
    for part in
        ["\n+one\n", "+++ b/src/unstaged\n", "\n+two\n", "\n-old deleted\n", "+++ b/né w\n@@ -0,0 +1,1 @@\n+three\n"]
    {
        has(&sent, part);
    }
    assert!(!sent.contains("ignored") && !sent.contains("a/same") && index() == before, "{sent}");
}

#[test]
fn secrets_links_and_bulk_are_named_and_not_sent() {
    let rig = repository();
    commit(&rig, &[".env"]);
    for name in [
        "project/.env",
        "project/app/.env.local",
        "project/tls.pem",
        "project/.npmrc",
        "project/a/PROD.env",
        "project/.aws/config",
        "project/.dev.vars",
        "project/service-account.json",
        "outside",
    ] {
        rig.write(name, "private");
    }
    symlink("../outside", rig.path("project/link")).unwrap();
    rig.write("project/image", "private\0");
    rig.write("project/dump", "private".repeat(100_000));
    rig.run(REVIEW).ends("0 completed - clean");
    let sent = rig.read("stdin");
    [".env", "app/.env.local", "tls.pem", ".npmrc", "a/PROD.env", ".aws/config", "link", "image", "dump"]
        .iter()
        .for_each(|name| has(&sent, &format!("{name:?} ")));
    assert!(!sent.contains("private"), "{sent}");
}

#[test]
fn a_repository_with_no_commit_is_reviewed_whole() {
    let rig = repository();
    rig.write("project/first", "one\n");
    rig.git("add first");
    rig.run(REVIEW).ends("0 completed - clean");
    has(&rig.read("stdin"), "\n+one\n");
}

#[test]
fn with_no_changes_no_repository_or_too_much_nobody_is_asked() {
    has(&Rig::new().run(REVIEW).ends("2 failed no_repository unavailable"), "not a git repository");
    let rig = repository();
    commit(&rig, &["same"]);
    rig.write("project/same", "old same\n");
    rig.run(REVIEW).ends("2 unavailable no_changes unavailable");
    rig.write("project/same", format!("{}\n", "x".repeat(1023)).repeat(9000));
    rig.run(REVIEW).ends("2 failed prompt_too_large unavailable");
    assert_eq!(rig.read("checks"), "");
}
