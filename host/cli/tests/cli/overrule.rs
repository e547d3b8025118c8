//! `allow`, `pause` and `resume`.

use serde_json::{Value, json};

use crate::native::DENY;
use crate::rig::{AGENTS, Rig, has, run};
use crate::thread::{refusal, remark};

const RESET: &str = "git reset --hard";

/// The id that a denial shows the user, and not the model.
#[track_caller]
pub(crate) fn id_of(answer: &Value) -> String {
    let id = &answer["systemMessage"].as_str().unwrap().split_once("hookwell allow ").unwrap().1[..6];
    assert!(!refusal(answer).contains(id));
    id.into()
}

#[test]
fn an_allowance_is_for_that_exact_call_in_that_project_once() {
    for agent in AGENTS {
        let rig = Rig::guarded();
        let thread = rig.thread(agent, "a");
        let id = id_of(&thread.shell(RESET));
        has(&rig.ok(&["log"]), &[&format!("id {id}")]);
        has(&rig.ok(&["allow", &id]), &["once", RESET, "shell-guard"]);
        refusal(&thread.shell("git reset --hard HEAD~"));
        refusal(
            &rig.thread(agent, "b")
                .send_with("before", json!({"cwd": rig.path("home"), "tool_input": {"command": RESET}})),
        );
        assert_eq!(
            thread.send_with("before", json!({"tool_input": {"description": "Anew", "command": RESET}})),
            json!({})
        );
        refusal(&thread.shell(RESET));
        has(&rig.fails(&["allow", &id]), &["no denial has the id", "it was used"]);
    }
}

#[test]
fn an_unknown_id_is_refused() {
    for id in ["abcdef", "../installed", "", "\x1b[2J"] {
        let complaint = Rig::fresh().fails(&["allow", id]);
        assert!(complaint.contains("no denial has the id") && !complaint.contains('\x1b'), "{complaint}");
    }
}

#[test]
fn it_passes_only_the_extension_that_denied_and_is_kept_while_another_denies() {
    let rig = Rig::with(&["shell-guard", "puppet"]);
    let (thread, command) = (rig.thread("codex", "a"), "git reset --hard # puppet:deny");
    rig.ok(&["allow", &id_of(&thread.shell(command))]);
    let second = thread.shell(command);
    has(refusal(&second), &["name=\"puppet\""]);
    rig.ok(&["allow", &id_of(&second)]);
    assert_eq!(thread.shell(command), json!({}));
    has(refusal(&thread.shell(command)), &["shell-guard"]);
}

#[test]
fn of_calls_at_once_only_one_gets_through() {
    let rig = Rig::guarded();
    let thread = rig.thread("codex", "a");
    rig.ok(&["allow", &id_of(&thread.shell(RESET))]);
    let event = crate::thread::with(thread.event("before"), json!({"tool_input": {"command": RESET}}));
    let mut children: Vec<_> = (0..8).map(|_| rig.command(&["hook", "codex"]).spawn().unwrap()).collect();
    children.iter_mut().for_each(|child| serde_json::to_writer(child.stdin.take().unwrap(), &event).unwrap());
    assert_eq!(
        children.into_iter().map(|child| crate::rig::finish(child).printed()).filter(|out| out == "{}").count(),
        1
    );
}

#[test]
fn always_lasts_until_it_is_undone() {
    let rig = Rig::guarded();
    let thread = rig.thread("codex", "a");
    let id = id_of(&thread.shell(RESET));
    rig.ok(&["allow", &id, "--always"]);
    (0..2).for_each(|_| assert_eq!(thread.shell(RESET), json!({})));
    let listed = &rig.json(&["allow", "--list", "--json"])["allowances"][0];
    assert_eq!([&listed["id"], &listed["always"], &listed["summary"]], [&json!(id), &json!(true), &json!(RESET)]);
    rig.ok(&["allow", &id, "--undo"]);
    refusal(&thread.shell(RESET));
    has(&rig.ok(&["allow", "--list"]), &["Nothing is allowed"]);
}

#[test]
fn a_prompt_can_be_allowed_too() {
    let rig = Rig::guarded();
    let thread = rig.thread("claude", "a");
    rig.ok(&["allow", &id_of(&thread.prompt("See @.env"))]);
    assert_eq!(thread.prompt("See @.env"), json!({}));
    refusal(&thread.prompt("See @.env"));
}

#[test]
fn a_denied_approval_that_is_allowed_goes_to_the_user_once() {
    let rig = Rig::with(&["probe"]);
    rig.probe("claim", "deny");
    let thread = rig.thread("claude", "a");
    let ruling = || thread.play("before, permission");
    rig.follow(ruling()["systemMessage"].as_str().unwrap(), "allow");
    assert_eq!(ruling(), json!({}));
    assert_eq!(ruling()["hookSpecificOutput"]["decision"]["behavior"], "deny");
}

#[test]
fn a_pause_is_visible_bounded_and_ended_by_resume() {
    let rig = Rig::guarded();
    rig.native("claude", "PreToolUse", DENY, "");
    let thread = rig.thread("claude", "a");
    for wrong in ["25h", "10", "0s", "soon"] {
        assert_eq!(run(&mut rig.command(&["pause", wrong]), "").code, Some(2), "{wrong}");
    }
    rig.ok(&["pause", "10m"]);
    let paused = thread.shell(RESET);
    has(remark(&paused), &["paused for 10 more min"]);
    has(&rig.ok(&["log"]), &["pause", "shell-guard (shadow): deny"]);
    rig.follow(remark(&paused), "resume");
    refusal(&thread.shell(RESET));
    for until in [1, i64::MAX] {
        rig.write("hw/data/pause.json", json!({"version": 1, "until": until}).to_string());
        refusal(&thread.shell(RESET));
    }
    rig.ok(&["pause"]);
    rig.write("hw/config.toml", "broken");
    has(remark(&thread.shell(RESET)), &["config.toml, line 1"]);
}

#[test]
fn the_agent_can_do_neither_for_itself() {
    let rig = Rig::guarded();
    let thread = rig.thread("claude", "a");
    let allow = format!("allow {}", id_of(&thread.shell(RESET)));
    for line in [&allow, "pause", "uninstall --yes", "config set mode shadow", "config unset shell-guard.mode"] {
        has(refusal(&thread.shell(&format!("cd / && env hookwell {line}"))), &["path-guard"]);
    }
    for line in [&allow, "pause"] {
        // As from a script, which no guard can see into.
        for variable in ["CLAUDECODE", "CODEX_THREAD_ID", "GEMINI_CLI"] {
            let mut command = rig.command(&line.split(' ').collect::<Vec<_>>());
            has(&run(command.env(variable, "1"), "").failed(), &["only the user may"]);
        }
    }
    refusal(&thread.shell(RESET));
}

#[test]
fn an_allowance_that_waits_can_become_one_for_always() {
    let rig = Rig::guarded();
    let thread = rig.thread("claude", "a");
    let id = id_of(&thread.shell(RESET));
    rig.ok(&["allow", &id]);
    rig.ok(&["allow", &id, "--always"]);
    assert_eq!([thread.shell(RESET), thread.shell(RESET)], [json!({}), json!({})]);
}

#[test]
fn shadow_mode_starts_only_with_a_setup_that_succeeds() {
    let rig = Rig::guarded();
    rig.write("home/.claude/settings.json", "{,");
    rig.fails(&["setup", "claude", "--shadow"]);
    refusal(&rig.thread("gemini", "a").shell(RESET));
    has(&rig.ok(&["setup", "codex", "--shadow"]), &["nothing is enforced, in any agent"]);
}
