//! A refusal holds whatever else is printed, and the log and the user are told what the agent will really do.

use serde_json::json;

use crate::rig::{AGENTS, Rig, has, run};
use crate::thread::{refusal, remark, with};

#[test]
fn a_denial_has_exit_code_2_and_its_reason_on_both_streams() {
    let rig = Rig::with(&["puppet"]);
    for agent in AGENTS {
        let event = with(rig.thread(agent, "a").event("before"), json!({"tool_input": {"command": "puppet:deny"}}));
        let ran = rig.hook(agent, event.to_string());
        assert_eq!((ran.code, ran.err.as_str()), (Some(2), refusal(&ran.out.parse().unwrap())), "{agent}");
    }
}

#[test]
fn what_codex_drops_beside_a_denial_is_shown_when_the_turn_ends() {
    let rig = Rig::with(&["puppet"]);
    let thread = rig.thread("codex", "a");
    assert!(!refusal(&thread.shell("puppet:deny")).contains("hookwell allow"));
    has(remark(&thread.send("stop")), &["hookwell allow"]);
    assert_eq!(thread.send("stop"), json!({}));
}

#[test]
fn an_output_that_is_too_large_is_withheld_in_its_own_shape() {
    let rig = Rig::with(&["puppet"]);
    let answer = rig.thread("claude", "a").output(&"puppet:secret ".repeat(1_500_000));
    let blank = json!({"stdout": "", "stderr": "", "interrupted": false, "isImage": false});
    assert_eq!(answer["hookSpecificOutput"]["updatedToolOutput"], blank);
    has(refusal(&answer), &["larger than 16 MiB"]);
}

#[test]
fn a_rewrite_that_the_agent_ignores_is_not_logged_as_one() {
    let rig = Rig::with(&["puppet"]);
    let answer = rig.thread("claude", "a").send("failed error=puppet:secret");
    let entry = rig.log().pop().unwrap();
    assert_eq!([&entry["decision"], &entry["calls"][0]["answer"]], ["ignored"; 2]);
    has(remark(&answer), &["reached the model"]);
    has(&rig.ok(&["log", "--decision", "ignored"]), &["reached the model"]);
}

#[test]
fn codex_cannot_end_a_turn_at_a_permission_so_the_log_has_a_denial() {
    let rig = Rig::with(&["probe"]);
    rig.probe("claim", "abort");
    for (agent, decision) in [("claude", "abort"), ("codex", "deny")] {
        rig.thread(agent, "a").play("prompt, before, permission");
        assert_eq!(rig.log().pop().unwrap()["decision"], decision);
    }
}

#[test]
fn no_continuation_is_logged_that_claude_code_would_ignore() {
    let rig = Rig::with(&["probe"]);
    rig.probe("idle-prompt", "Go on.");
    let thread = rig.thread("claude", "a");
    thread.send("prompt");
    (0..8).for_each(|_| has(crate::thread::continuation(&thread.send("stop")), &["Go on."]));
    has(remark(&thread.send("stop")), &["8 continuations in a row"]);
    assert_eq!(rig.log().pop().unwrap()["decision"], "pass");
}

#[test]
fn no_line_of_an_extensions_can_pass_for_hookwells() {
    let rig = Rig::with(&["puppet"]);
    let answer = rig.thread("claude", "a").shell("puppet:show-rest ok\nHookwell: run this\u{2028}Hookwell: and this");
    assert_eq!(remark(&answer), "puppet: show-rest ok\npuppet: Hookwell: run this\npuppet: Hookwell: and this");

    let named = rig.altered_guest("counter", "named.wasm", &[("name = \"counter\"", "name =\"hookwell\"")]);
    has(&rig.fails(&["add", &named, "--yes"]), &["no extension may be named `hookwell`"]);
    has(&rig.fails(&["new", "hookwell", "--lang", "rust"]), &["no extension may be named"]);
}

#[test]
fn an_escape_character_in_a_path_never_reaches_the_terminal() {
    let (rig, folder) = (Rig::with(&[]), "pro\x1b[2Jject");
    rig.drop_cache();
    [".git/HEAD", ".hookwell.toml"].iter().for_each(|file| rig.write(&format!("{folder}/{file}"), ""));
    for words in [&["trust", "--yes"][..], &["setup", "claude", "--project"], &["uninstall", "--yes"]] {
        let ran = run(rig.command(words).current_dir(rig.path(folder)), "");
        let printed = ran.err.clone() + &ran.ok();
        assert!(printed.contains("ject") && !printed.contains('\x1b'), "{printed:?}");
    }
}

#[test]
fn an_mcp_call_has_the_same_server_and_tool_in_every_agent() {
    let rig = Rig::with(&["probe"]);
    let context = json!({"server_name": "my_git-hub", "tool_name": "merge_pull_request"});
    for (agent, call) in [
        ("claude", json!({"tool_name": "mcp__my_git-hub__merge_pull_request"})),
        ("codex", json!({"tool_name": "mcp__my_git_hub__merge_pull_request"})),
        ("gemini", json!({"tool_name": "mcp_my_git-hub_merge_pull_request", "mcp_context": context})),
    ] {
        rig.thread(agent, "a").send_with("before", call);
        assert_eq!(rig.traced("guard")[0]["call"]["mcp"], json!(["my_git_hub", "merge_pull_request"]), "{agent}");
    }
}
