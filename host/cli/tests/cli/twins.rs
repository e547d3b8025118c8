//! Hookwell in both the user's settings and the project's.

use std::io::Write;

use serde_json::{Value, json};

use crate::rig::{AGENTS, Rig, finish, has, run};
use crate::thread::{refusal, with};

fn wired_twice(agent: &str) -> Rig {
    let rig = Rig::with(&["puppet"]);
    rig.ok(&["setup", agent]);
    rig.ok(&["setup", agent, "--project"]);
    rig
}

fn denied_call(rig: &Rig, agent: &str) -> String {
    with(rig.thread(agent, "a").event("before"), json!({"tool_input": {"command": "puppet:deny"}})).to_string()
}

fn answer(rig: &Rig, agent: &str, by_project: bool, event: &str) -> Value {
    run(rig.command(&["hook", agent]).args(by_project.then_some("--project")), event).answer()
}

#[test]
fn either_hook_judges_alone_and_the_second_repeats_the_answer_once() {
    for agent in AGENTS {
        let rig = wired_twice(agent);
        let event = denied_call(&rig, agent);
        for (by_project, judged) in [(true, 1), (false, 1), (false, 2), (false, 3), (true, 3), (true, 4)] {
            has(refusal(&answer(&rig, agent, by_project, &event)), &["puppet:deny"]);
            assert_eq!(rig.log().len(), judged, "{agent}");
        }
        let left = || hookwell_host::files::paths_in(&rig.path("hw/data/twins")).count();
        let before = left();
        answer(&rig, agent, false, &event);
        assert_eq!(before - left(), 1, "an answer is kept only until the other hook has had it");
    }
}

#[test]
fn two_that_start_together_judge_once() {
    let rig = wired_twice("gemini");
    let event = denied_call(&rig, "gemini");
    let mut children =
        [None, Some("--project")].map(|flag| rig.command(&["hook", "gemini"]).args(flag).spawn().unwrap());
    children.iter_mut().for_each(|child| child.stdin.take().unwrap().write_all(event.as_bytes()).unwrap());
    children.into_iter().for_each(|child| has(refusal(&finish(child).answer()), &["puppet:deny"]));
    assert_eq!(rig.log().len(), 1);
}

#[test]
fn an_allowance_for_one_call_covers_both_hooks_and_no_retry() {
    let rig = wired_twice("gemini");
    let event = denied_call(&rig, "gemini");
    let both = || [true, false].map(|by_project| answer(&rig, "gemini", by_project, &event) == json!({}));
    assert_eq!(both(), [false; 2]);
    rig.ok(&["allow", rig.log()[0]["id"].as_str().unwrap()]);
    assert_eq!([both(), both()], [[true; 2], [false; 2]]);
}

#[test]
fn a_pass_under_another_config_is_not_repeated() {
    let rig = wired_twice("claude");
    let event = denied_call(&rig, "claude");
    rig.write("other/config.toml", "mode = \"shadow\"");
    let mut other = rig.command(&["--dirs"]);
    other.args(["other", "hw/data", "hw/cache"].map(|folder| rig.path(folder))).env_remove("HOOKWELL_HOME");
    assert_eq!(run(other.args(["hook", "claude", "--project"]), &event).answer(), json!({}));
    has(refusal(&answer(&rig, "claude", false, &event)), &["puppet:deny"]);
}

#[test]
fn context_is_given_once() {
    let rig = wired_twice("claude");
    rig.add("probe");
    rig.probe("context", "Notes.");
    let event = rig.thread("claude", "a").event("start").to_string();
    has(&answer(&rig, "claude", true, &event).to_string(), &["Notes."]);
    assert_eq!(answer(&rig, "claude", false, &event), json!({}));
}

#[test]
fn trust_offers_the_users_own_setup_where_a_projects_is_not_enough() {
    let rig = Rig::with(&[]);
    has(&rig.ok(&["setup", "claude", "--project"]), &["only when it starts at the root"]);
    rig.write("project/.hookwell.toml", "");
    has(&rig.ok(&["trust", "--yes"]), &["hookwell setup claude"]);
    assert_eq!(rig.read_if_any("home/.claude/settings.json"), None);
    rig.write("home/.claude/settings.json", "{}");
    rig.ok(&["trust", "--yes"]);
    has(&rig.read("home/.claude/settings.json"), &["hook claude"]);
}
