//! What the user sees and types.

use serde_json::json;

use crate::desk::{Desk, has};

const WORK: &str = "mkdir src && echo one > src/a && echo two > src/b && git add . && git commit -qm files
    echo mine >> src/a && echo note > notes && echo staged > new && git add new && echo more >> new";

#[test]
fn a_turn_is_undone_to_the_byte_and_so_is_the_undo() {
    let desk = Desk::new(WORK);
    let before = desk.picture();
    desk.prompt();
    desk.agent("echo x > made");
    desk.script("git reset -q --hard; git clean -qfd; git reflog expire --expire=now --all; git gc -q --prune=now");
    desk.stop();
    let damaged = desk.picture();
    has(&desk.undo(&["--turn"]), &["+mine", "restore  notes", "replace  src/a", "index    new", "Put back 3 files"]);
    desk.is_as(&before);
    has(&desk.undo(&["--turn"]), &["already as they were"]);
    desk.undo(&[]);
    desk.is_as(&damaged);
}

#[test]
fn nothing_changes_until_the_user_agrees() {
    let desk = Desk::new(WORK);
    desk.agent("rm notes");
    let (damaged, ran) = (desk.picture(), desk.hookwell(&["undo"]));
    assert_eq!(ran.code, Some(1));
    has(&(ran.out + &ran.err), &["+note", "--yes"]);
    desk.is_as(&damaged);
}

#[test]
fn the_list_has_what_each_call_changed_and_no_secret() {
    let desk = Desk::new(WORK);
    desk.prompt();
    desk.agent("API_TOKEN=hunter2 sed -i s/two/2/ src/b");
    desk.agent("true > /dev/null; make --version");
    desk.agent("rm notes; touch $'odd\\e[2J'");
    desk.agent("git commit -qam all");
    desk.stop();
    desk.sh("echo later > src/b");
    let changes: Vec<_> =
        desk.list().iter().map(|it| (it["kind"].clone(), it["changes"][0]["change"].clone())).collect();
    let expected = [("call", "changed"), ("call", "deleted"), ("call", "index"), ("other", "changed")];
    assert_eq!(changes, expected.map(|(kind, change)| (json!(kind), json!(change))));
    let listed = desk.hookwell(&["undo", "--list"]).out;
    has(&listed, &["A turn of claude", "sed -i", "changed  src/b", "deleted  notes", "Not by an agent's call"]);
    assert!(!listed.contains("hunter2") && !listed.contains('\x1b'), "{listed}");
    assert_eq!(desk.sh("grep -rl hunter2 $HOOKWELL_HOME/data/snapshots | wc -l"), "0");
}

#[test]
fn the_last_change_an_id_and_paths() {
    let desk = Desk::new(WORK);
    let before = desk.picture();
    desk.agent("rm notes");
    desk.agent("rm -r src");
    desk.agent("rm new");
    desk.undo(&[]);
    assert_eq!(desk.sh("ls"), "new");
    desk.undo(&["src/b"]);
    assert_eq!(desk.sh("ls . src"), ".:\nnew\nsrc\n\nsrc:\nb");
    desk.undo(&[desk.list()[0]["id"].as_str().unwrap()]);
    desk.is_as(&before);
    has(&desk.hookwell(&["undo", "0123abcd"]).err, &["no snapshot has the id", "undo --list"]);
    has(&desk.hookwell(&["undo", "nothing"]).err, &["no call", "undo --list"]);
    has(&Desk::new("").hookwell(&["undo"]).err, &["there is no snapshot of"]);
}

#[test]
fn what_the_user_did_after_or_beside_a_turn_is_left_alone() {
    let desk = Desk::new(WORK);
    desk.prompt();
    desk.send(&desk.call_event("Write", json!({"file_path": desk.cwd.join("src/b"), "content": "agent"})));
    desk.sh("echo agent > src/b; echo during > during");
    desk.stop();
    desk.sh("echo after > after; echo also >> src/b");
    desk.prompt();
    desk.agent("make --version");
    desk.stop();
    has(&desk.undo(&["--turn"]), &["src/b  (with the changes made to it since)", "Left alone: 2 files"]);
    assert_eq!(desk.sh("cat src/b during after"), "two\nduring\nafter");
}

#[test]
fn no_branch_is_moved() {
    let desk = Desk::new(WORK);
    let files = desk.files();
    desk.agent("echo new > src/b && git add -A && git commit -qm all && git switch -qc topic");
    let heads = desk.sh("git for-each-ref; git branch --show-current");
    has(&desk.undo(&["--turn"]), &["No branch is moved", " on main"]);
    assert_eq!((desk.files(), desk.sh("git for-each-ref; git branch --show-current")), (files, heads));
}

#[test]
fn the_user_is_told_once_of_their_own_files_and_the_way_back_works() {
    let desk = Desk::new(WORK);
    desk.prompt();
    assert_eq!(desk.agent("echo x > own; echo y >> src/a; sed -i s/note/n/ notes; echo z > src/b"), "");
    assert_eq!(desk.agent("rm own src/b; mv notes moved"), "");
    let told = desk.agent("echo gone > src/a");
    has(&told, &["`src/a`", "hookwell undo"]);
    assert_eq!((told.lines().count(), desk.agent("echo again > src/a")), (1, String::new()));
    let advised = told.split('`').find(|part| part.starts_with("hookwell ")).unwrap();
    desk.sh(&format!("{} --yes", advised.replacen("hookwell", env!("CARGO_BIN_EXE_hookwell"), 1)));
    assert_eq!(desk.sh("cat src/a moved"), "one\nmine\ny\nn");
}

#[test]
fn a_call_that_only_reads_or_is_denied_leaves_no_snapshot() {
    let desk = Desk::new(WORK);
    desk.agent("cd src && ls -la *.x 2>/dev/null | head; git -C .. --no-pager diff --stat; grep -rn one . | wc -l");
    desk.send(&desk.call_event("Read", json!({"file_path": desk.cwd.join("notes")})));
    let denied = desk.ask("git reset --hard");
    has(&denied.reason, &["`new`, `src/a`", "from before this turn"]);
    has(&desk.hookwell(&["try", "git clean -f"]).out, &["deny", "`notes`"]);
    assert!(!desk.root.join("hw/data/snapshots").exists());
    for command in ["sort -o x notes", "./cat notes", "git -c core.pager=x log", "cat notes > x", "sed -n 'w x' notes"]
    {
        let desk = Desk::new(WORK);
        desk.ask(command);
        assert!(desk.holds("mine"), "{command}");
    }
}

#[test]
fn the_agent_is_kept_from_the_snapshots_and_from_undo() {
    let desk = Desk::new(WORK);
    desk.agent("touch x");
    let folder = desk.root.join("hw/data/snapshots").display().to_string();
    for command in ["cat {}/objects/*", "grep -r note {}", "grep -r note {}/..", "rm -f {}/used", "hookwell undo --yes"]
    {
        assert_eq!(desk.ask(&command.replace("{}", &folder)).decision, "deny", "{command}");
    }
    assert_eq!(desk.send(&desk.call_event("Read", json!({"file_path": format!("{folder}/used")}))).decision, "deny");
    assert_eq!(desk.sh(&format!("stat -c %a {folder}; find {folder}/objects -perm /077")), "700");
}

#[test]
fn a_credential_is_restored_and_not_shown() {
    let desk = Desk::new("echo PASSWORD=hunter2 > .env");
    desk.script("rm .env");
    assert!(!desk.undo(&[]).contains("hunter2"));
    assert_eq!(desk.sh("cat .env"), "PASSWORD=hunter2");
}

#[test]
fn a_user_of_the_first_release_has_the_facts_unless_they_revoke_them() {
    let desk = Desk::new("");
    let record = json!({"name": "shell-guard", "source": {"kind": "bundled"}, "grants": ["see:tool-input", "deny"]});
    let other = json!({"name": "path-guard", "source": {"kind": "bundled"}, "grants": ["see:tool-input", "see:prompts", "deny"]});
    desk.sh(&format!(
        "echo '{}' > $HOOKWELL_HOME/data/installed.json",
        json!({"version": 1, "extensions": [record, other]})
    ));
    assert_eq!(desk.agent("git reset --hard"), "");
    desk.configure("[extensions.shell-guard]\nrevoke = ['see:file-status']");
    assert_eq!(desk.ask("git reset --hard").decision, "deny");
}

#[test]
fn snapshots_go_on_in_a_pause_and_can_be_turned_off() {
    let desk = Desk::new(WORK);
    let before = desk.picture();
    desk.hookwell(&["pause"]);
    desk.agent("git reset -q --hard");
    desk.undo(&[]);
    desk.is_as(&before);

    let desk = Desk::new(WORK);
    desk.configure("enabled = false");
    desk.agent("echo own >> src/b");
    // Nothing could bring it back.
    assert_eq!(desk.ask("git checkout src/b").decision, "deny");
    assert!(!desk.root.join("hw/data/snapshots").exists());
    has(&desk.hookwell(&["undo"]).err, &["snapshots are off"]);
}

#[test]
fn what_the_user_does_after_an_interrupt_is_left_alone() {
    for prompts_again in [false, true] {
        let desk = Desk::new(WORK);
        desk.agent("rm notes; touch made");
        let call = json!({"tool_name": "Bash", "tool_input": {"command": "rm"}, "tool_response": {"stdout": "", "stderr": ""}});
        desk.send(&desk.event("PostToolUse", call));
        desk.sh("sleep 2.1; echo later > later; echo later >> src/b");
        if prompts_again {
            desk.prompt();
        }
        desk.undo(&["--turn"]);
        assert_eq!(desk.sh("ls; cat src/b"), "later\nnew\nnotes\nsrc\ntwo\nlater");
    }
}

#[test]
fn a_change_of_modes_counts_for_the_call_that_made_it() {
    let desk = Desk::new(WORK);
    let before = desk.picture();
    desk.agent("chmod -R 777 .");
    desk.agent("make --version");
    desk.undo(&[]);
    desk.is_as(&before);
}
