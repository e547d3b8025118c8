//! What every command does with a wrong guess, a missing file or a closed pipe.

use crate::adoption::with_a_hook;
use crate::rig::{Rig, finish, has, run};

#[test]
fn a_likely_slip_gets_its_tip() {
    let rig = Rig::fresh();
    for (line, tip) in [
        ("try git reset --hard", "in quotes"),
        ("install secrets", "`hookwell add`"),
        ("status", "`hookwell doctor`"),
        ("uninstall secrets", "`hookwell remove`"),
    ] {
        let ran = run(&mut rig.command(&line.split(' ').collect::<Vec<_>>()), "");
        assert_eq!(ran.code, Some(2));
        has(&ran.err, &[tip]);
    }
}

#[test]
fn a_component_that_is_missing_or_stale_is_named_with_the_next_step() {
    let rig = Rig::with(&[]);
    has(&rig.fails(&["add", "gone/x.wasm"]), &["there is no file gone/x.wasm"]);
    has(&rig.fails(&["add", "."]), &["it is a folder", "hookwell build"]);
    rig.write("project/hookwell.toml", "name = 'puppet'\nversion = '1.0.0'\ndescription = 'd'\n");
    has(&rig.fails(&["add", "dist/puppet.wasm"]), &["run `hookwell build`"]);

    let built = rig.copy_guest("puppet", "project/dist/puppet.wasm");
    rig.give_time("puppet");
    assert!(!run(&mut rig.command(&["add", &built, "--yes"]), "").err.contains("is newer"));
    std::fs::File::open(&built).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    has(&run(&mut rig.command(&["update", "puppet"]), "").err, &["hookwell.toml is newer", "`hookwell build`"]);

    let copy = &rig.files("hw/data/components", "wasm")[0];
    std::fs::remove_file(copy).unwrap();
    rig.ok(&["update", "puppet"]);
    assert!(copy.exists());
}

#[test]
fn a_reader_that_has_left_changes_neither_the_work_nor_the_exit_code() {
    let (rig, _) = with_a_hook("claude");
    let unread = |words| {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        finish(rig.command(words).stdout(writer).spawn().unwrap()).code
    };
    assert_eq!(unread(&["doctor"]), Some(1));
    assert_eq!(unread(&["hooks", "import", "claude", "--yes"]), Some(0));
    has(&rig.read("hw/config.toml"), &["by json"]);
    rig.thread("claude", "a").shell("ls");
    assert_eq!(unread(&["log", "--follow"]), Some(0));
}

#[test]
fn with_its_output_closed_a_command_prints_into_none_of_its_files() {
    let rig = Rig::guarded();
    let program = rig.command(&[]).get_program().to_str().unwrap().to_owned();
    run(&mut rig.shell(&format!("'{program}' --home '{}' disable shell-guard <&- >&- 2>&-", rig.text_path("hw"))), "")
        .ok();
    assert_eq!(rig.read("hw/data/edit.lock"), "");
    has(&rig.read("hw/config.toml"), &["enabled = false"]);
}
