//! `hookwell uninstall` and `completions`.

use crate::adoption::{settings_file, with_a_hook};
use crate::rig::{AGENTS, Rig, has, run};

#[test]
fn every_agent_and_project_is_unwired_and_data_goes_only_with_consent() {
    let (rig, original) = with_a_hook("claude");
    for agent in AGENTS {
        rig.ok(&["setup", agent, "--yes"]);
    }
    rig.ok(&["hooks", "import", "claude", "--yes"]);
    rig.write("elsewhere/.gemini/settings.json", "{}");
    ["elsewhere/.git", "elsewhere/src/main.c"].iter().for_each(|file| rig.write(file, ""));
    run(rig.command(&["setup", "gemini", "--project"]).current_dir(rig.path("elsewhere/src")), "").ok();
    has(&rig.read("elsewhere/.gemini/settings.json"), &["hookwell"]);
    ["counter", "puppet"].iter().for_each(|name| rig.add(name));
    rig.thread("claude", "a").shell("puppet:deny");
    rig.ok(&["pause"]);

    has(&rig.ok(&["uninstall"]), &["Put 1 hook back", "files stay", "uninstall --yes"]);
    assert_eq!(
        (rig.read(&settings_file("claude")), rig.read("elsewhere/.gemini/settings.json")),
        (original, "{}".into())
    );
    for file in [".claude.json", ".codex/hooks.json", ".codex/config.toml", ".gemini/settings.json"] {
        assert_eq!(rig.read_if_any(&format!("home/{file}")), None, "{file}");
    }
    assert!(rig.path("hw/data/state.db").exists());

    rig.drop_cache();
    rig.write("hw/cache/compiled/a.cwasm", "");
    rig.ok(&["uninstall", "--yes"]);
    assert!(!rig.path("hw").exists());
}

#[test]
fn what_is_the_users_own_is_never_deleted() {
    let rig = Rig::for_hooks();
    rig.drop_cache();
    rig.native("claude", "Stop", "mine", "");
    has(&rig.fails(&["uninstall", "--yes"]), &["hooks that no agent has got back", "nothing was deleted"]);
    rig.write("hw/config.toml", "");
    rig.write("hw/data/thesis.txt", "mine");
    rig.ok(&["uninstall", "--yes"]);
    assert_eq!((rig.read("hw/data/thesis.txt"), rig.read_if_any("hw/data/installed.json")), ("mine".into(), None));
}

#[test]
fn one_broken_file_keeps_no_other_agent_wired_and_keeps_the_data() {
    let rig = Rig::with(&[]);
    rig.drop_cache();
    for agent in AGENTS {
        rig.ok(&["setup", agent]);
    }
    rig.write(&settings_file("claude"), "{,");
    has(&rig.fails(&["uninstall", "--yes"]), &["settings.json, line 1", "nothing was deleted"]);
    assert!(!rig.path(&settings_file("gemini")).exists() && rig.path("hw/data/installed.json").exists());
}

#[test]
fn profiles_are_unwired_whatever_their_variables_are_now() {
    let rig = Rig::with(&[]);
    rig.drop_cache();
    for (agent, variable) in AGENTS.into_iter().zip(["CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"]) {
        rig.ok(&["setup", agent]);
        run(rig.command(&["setup", agent]).env(variable, rig.path("profiles").join(agent)), "").ok();
    }
    has(&run(rig.command(&["uninstall", "--yes"]).env("CODEX_HOME", rig.path("third")), "").ok(), &["Deleted"]);
    rig.provide("find");
    assert_eq!(run(&mut rig.shell("find ../profiles ../home -type f -o -name extensions"), "").ok(), "");
}

#[test]
fn a_teams_committed_files_stay_and_are_named() {
    let rig = Rig::with(&[]);
    rig.drop_cache();
    for agent in AGENTS {
        rig.ok(&["setup", agent, "--project"]);
    }
    rig.commit();
    has(
        &rig.ok(&["uninstall", "--yes"]),
        &["git tracks them", ".claude/settings.json", ".codex/config.toml", "Deleted"],
    );
    assert_eq!(run(&mut rig.shell("git status --porcelain"), "").ok(), "");
}

#[test]
fn a_config_in_a_repository_of_dotfiles_stays() {
    let rig = Rig::fresh();
    rig.write("dotfiles/hookwell/config.toml", "mode = 'enforce'\n");
    std::fs::create_dir(rig.path("home/.config")).unwrap();
    std::os::unix::fs::symlink(rig.path("dotfiles/hookwell"), rig.path("home/.config/hookwell")).unwrap();
    let printed = run(&mut rig.shell("hookwell uninstall --yes"), "").ok();
    assert_eq!(rig.read("dotfiles/hookwell/config.toml"), "mode = 'enforce'\n");
    has(&printed, &["dotfiles/hookwell/config.toml stays"]);
}

#[test]
fn a_folder_that_hookwell_never_used_loses_nothing() {
    let rig = Rig::fresh();
    rig.write("project/data/projects/notes.txt", "mine");
    for _ in 0..2 {
        has(&rig.ok(&["uninstall", "--yes", "--home", "."]), &["has kept nothing"]);
    }
    assert_eq!(rig.read("project/data/projects/notes.txt"), "mine");
    assert_eq!(rig.path("project/data").read_dir().unwrap().count(), 1);
}

#[test]
fn bash_completes_with_the_script() {
    let rig = Rig::fresh();
    rig.provide("bash");
    rig.write("project/script", rig.ok(&["completions", "bash"]));
    let complete =
        "source ./script; COMP_WORDS=(hookwell rep); COMP_CWORD=1; _hookwell hookwell rep hookwell; echo $COMPREPLY";
    assert_eq!(run(&mut rig.shell(&format!("bash -c '{complete}'")), "").ok(), "replay");
    ["zsh", "fish"].iter().for_each(|shell| has(&rig.ok(&["completions", shell]), &["doctor"]));
}
