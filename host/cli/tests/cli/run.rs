//! `hookwell run`, from a terminal and as a prompt.

use serde_json::{Value, json};

use crate::lifecycle::scopes;
use crate::rig::{AGENTS, Rig, has, run};
use crate::thread::{continuation, refusal};

#[test]
fn the_thread_is_found_by_flag_variable_or_folder() {
    let rig = Rig::with(&["probe"]);
    ["project/sub/keep", "other/keep"].iter().for_each(|file| rig.write(file, ""));
    rig.thread("claude", "ended").play("start, end");
    rig.thread("claude", "here").send("start");
    rig.thread("codex", "above").send_with("start", json!({"cwd": rig.path("home")}));
    rig.write("home/nested/keep", "");
    rig.thread("gemini", "nested").send_with("start", json!({"cwd": rig.path("home/nested")}));
    for (options, variable, folder, expected) in [
        ("", ("OTHER", ""), "project/sub", json!(["claude", "here"])),
        ("", ("CODEX_THREAD_ID", ""), "project", json!(["claude", "here"])),
        ("", ("OTHER", ""), "home/nested", json!(["gemini", "nested"])),
        ("", ("OTHER", ""), "other", json!(["hookwell", null])),
        ("", ("CODEX_THREAD_ID", "above"), "project", json!(["codex", "above"])),
        ("", ("CLAUDE_CODE_SESSION_ID", "ended"), "project", json!(["claude", "ended"])),
        // Codex sends no event before the first prompt.
        ("", ("CODEX_THREAD_ID", "unseen"), "project", json!(["codex", "unseen"])),
        ("--thread nested", ("CODEX_THREAD_ID", "above"), "project", json!(["gemini", "nested"])),
        ("--thread=ab", ("OTHER", ""), "project", json!(["codex", "above"])),
    ] {
        let mut command = rig.command(&["run", "probe", "place"]);
        command.args(options.split_whitespace()).envs([variable]).current_dir(rig.path(folder));
        let place: Value = run(&mut command, "").ok().parse().unwrap();
        assert_eq!(json!([place["agent"], place["thread"]]), expected, "{options} {variable:?} {folder}");
    }
    has(&rig.fails(&["run", "probe", "place", "--thread", "nobody"]), &["nobody"]);
}

#[test]
fn of_several_threads_none_is_guessed() {
    let rig = Rig::with(&["counter"]);
    rig.thread("claude", "one").send("before");
    rig.thread("codex", "two").send("before");
    has(&rig.fails(&["run", "counter", "get"]), &["--thread", "one (claude)", "two (codex)"]);
}

#[test]
fn a_wrong_command_says_what_there_is() {
    let rig = Rig::with(&["counter", "puppet"]);
    has(&rig.ok(&["run", "counter"]), &["get", "Prints the thread's count"]);
    has(&rig.fails(&["run", "counter", "put"]), &["no command \"put\"", "get"]);
    has(&rig.fails(&["run", "puppet", "x"]), &["puppet has no commands"]);
    has(&rig.fails(&["run", "goal", "status"]), &["hookwell add goal"]);
    rig.ok(&["disable", "counter"]);
    rig.follow(&rig.fails(&["run", "counter"]), "enable");
    has(&rig.ok(&["run", "counter"]), &["get"]);
}

#[test]
fn a_prompt_is_run_for_its_thread_and_kept_from_the_model() {
    let rig = Rig::with(&["probe"]);
    for agent in AGENTS {
        let (own, other) = (rig.thread(agent, "a"), rig.thread(agent, "b"));
        assert_eq!(refusal(&own.prompt("hookwell run probe set thread k \"it's  so\"")), "\"it's  so\"");
        assert_eq!(refusal(&other.prompt("hookwell run probe get thread k")), "null");
        has(refusal(&own.prompt("hookwell run")), &["Usage"]);
        has(refusal(&own.prompt("hookwell run nothing")), &["probe"]);
        assert_eq!(scopes(&rig.trace()), "thread-start thread-start");
        assert!(rig.log().iter().all(|entry| entry["decision"] == "command"));
    }
}

#[test]
fn a_goal_can_be_set_for_the_next_thread() {
    let rig = Rig::with(&["goal"]);
    rig.ok(&["run", "goal", "set", "--next", "Tidy up"]);
    has(continuation(&rig.thread("codex", "a").play("start, prompt, stop")), &["Tidy up"]);
    assert_eq!(rig.thread("codex", "b").play("start, prompt, stop"), json!({}));
}
