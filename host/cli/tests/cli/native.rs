//! Native hooks at the gates, with the faults that users of other hook systems have met.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::rig::{AGENTS, Rig, eventually, has, run};
use crate::thread::{continuation, refusal, remark, with};

pub(crate) const DENY: &str = r#"echo '{"decision": "block", "reason": "by json"}'"#;

impl Rig {
    /// With no extension, and the programs that hooks use.
    pub(crate) fn for_hooks() -> Self {
        let rig = Self::with(&[]);
        rig.provide("bash cat env grep head ls sleep touch tr yes");
        rig
    }

    /// Adds a hook to the config. `more` is further lines of its table.
    pub(crate) fn native(&self, agent: &str, event: &str, command: &str, more: &str) {
        let (config, command) = (self.read_if_any("hw/config.toml").unwrap_or_default(), toml::Value::from(command));
        self.write(
            "hw/config.toml",
            format!("{config}\n[[hooks]]\nagent = '{agent}'\nevent = '{event}'\ncommand = {command}\n{more}\n"),
        );
    }

    /// The answer to an event, with all that only a native hook can put into it.
    #[track_caller]
    pub(crate) fn hooked(&self, agent: &str, words: &str, fields: Value) -> Value {
        self.hook(agent, with(self.thread(agent, "a").event(words), fields).to_string()).answer()
    }
}

pub(crate) fn before(agent: &str) -> &'static str {
    if agent == "gemini" { "BeforeTool" } else { "PreToolUse" }
}

fn large() -> Value {
    json!({"tool_input": {"command": "x".repeat(1 << 20)}})
}

/// Claude Code's answer before a tool, with this one hook.
fn answer_of(command: &str, more: &str, fields: Value) -> Value {
    let rig = Rig::for_hooks();
    rig.native("claude", "PreToolUse", command, more);
    rig.hooked("claude", "before", fields)
}

pub(crate) fn rewrite(command: &str) -> String {
    let specific = json!({"hookEventName": "PreToolUse", "updatedInput": {"command": command}});
    format!("echo '{}'", json!({"hookSpecificOutput": specific}))
}

pub(crate) fn context(answer: &Value) -> &str {
    answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default()
}

fn is_alive(pid: &str) -> bool {
    std::fs::read_to_string(format!("/proc/{}/stat", pid.trim())).is_ok_and(|stat| !stat.contains(") Z "))
}

#[test]
fn a_hook_denies_by_exit_code_and_by_json_in_each_agent() {
    for agent in AGENTS {
        for (command, reason) in [("echo no >&2; exit 2", "no"), (DENY, "by json")] {
            let rig = Rig::for_hooks();
            rig.native(agent, before(agent), command, "");
            assert_eq!(refusal(&rig.hooked(agent, "before", large())), reason, "{agent}");
            assert_eq!(rig.log()[0]["hooks"][0]["answer"], "deny");
        }
    }
}

#[test]
fn a_hook_gets_its_agents_event_as_it_came_and_no_other_agents() {
    let rig = Rig::for_hooks();
    rig.native("codex", "PreToolUse", "cat > got", "");
    rig.thread("claude", "a").send("before");
    assert_eq!(rig.read_if_any("project/got"), None);
    let event = with(rig.thread("codex", "a").event("before"), json!({"later": {"é": [1.50]}})).to_string();
    rig.hook("codex", &event).ok();
    assert_eq!(rig.read("project/got"), event);
}

#[test]
fn pipes_hold_nothing_up() {
    let flood = "head -c 1048576 /dev/zero | tr '\\0' ' '";
    for command in [
        format!("cat >/dev/null; {DENY}"),
        format!("{flood}; {flood} >&2; cat >/dev/null; {DENY}"),
        format!("sleep 5 & {DENY}"),
    ] {
        assert_eq!(refusal(&answer_of(&command, "", large())), "by json", "{command}");
    }
}

#[test]
fn a_timeout_ends_the_whole_tree_and_fails_open_unless_closed() {
    let rig = Rig::for_hooks();
    rig.native("claude", "PreToolUse", "sleep 600 & echo $! > pid; wait", "timeout-ms = 2000");
    has(
        remark(&rig.hooked("claude", "before", large())),
        &["sleep 600", "timed out after 2000 ms", "config.toml, line 2"],
    );
    assert!(!is_alive(&rig.read("project/pid")));
    has(refusal(&answer_of("sleep 600", "timeout-ms = 50\non-failure = 'deny'", large())), &["sleep 600", "timed out"]);
}

#[test]
fn a_signal_to_hookwell_ends_its_hooks() {
    let rig = Rig::for_hooks();
    rig.native("claude", "PreToolUse", "sleep 600 & echo $! > pid; wait", "");
    let mut child = rig.command(&["hook", "claude"]).spawn().unwrap();
    serde_json::to_writer(child.stdin.take().unwrap(), &rig.thread("claude", "a").event("before")).unwrap();
    let pid = eventually(|| rig.read_if_any("project/pid").filter(|pid| pid.ends_with('\n')));
    nix::sys::signal::kill(nix::unistd::Pid::from_raw(child.id() as i32), nix::sys::signal::SIGTERM).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(143));
    assert!(!is_alive(&pid));
}

#[test]
fn noise_is_reported_and_the_denial_holds_but_no_approval_does() {
    let answer = answer_of(&format!("echo ready; {DENY}"), "", json!({}));
    assert_eq!(refusal(&answer), "by json");
    has(answer["systemMessage"].as_str().unwrap(), &["other text around its answer", "ready"]);
    let approve = r#"echo '{"decision": "approve"}'"#;
    assert_eq!(answer_of(approve, "", json!({}))["hookSpecificOutput"]["permissionDecision"], "allow");
    has(remark(&answer_of(&format!("echo ready; {approve}"), "", json!({}))), &["ready"]);
}

#[test]
fn endless_output_and_odd_bytes_are_made_harmless() {
    has(remark(&answer_of("yes", "timeout-ms = 2000", json!({}))), &["timed out", "printed more than 8 MiB"]);
    assert_eq!(refusal(&answer_of(r"printf 'caf\351' >&2; exit 2", "", json!({}))), "caf\u{fffd}");
    assert!(!answer_of(r"printf '\033[2J' >&2; exit 2", "", json!({})).to_string().contains("\\u001b"));
}

#[test]
fn a_missing_script_is_named_with_its_place_and_the_way_out() {
    for (command, denies) in [("grep x ./absent.py", true), ("absent-program", false)] {
        let answer = answer_of(command, "", json!({}));
        has(answer["systemMessage"].as_str().unwrap(), &[command, "config.toml, line 2", "enabled = false"]);
        assert_eq!(answer["hookSpecificOutput"]["permissionDecision"] == "deny", denies);
        assert_eq!(answer_of(command, "enabled = false", json!({})), json!({}));
    }
}

#[test]
fn a_path_with_a_space_fails_visibly_unless_it_is_quoted() {
    for (command, works) in [("$CLAUDE_PROJECT_DIR/h.sh", false), ("\"$CLAUDE_PROJECT_DIR\"/h.sh", true)] {
        let rig = Rig::for_hooks();
        rig.script("My Project/h.sh", DENY);
        rig.native("claude", "PreToolUse", command, "");
        let mut hook = rig.command(&["hook", "claude"]);
        let event = rig.thread("claude", "a").event("before").to_string();
        let answer = run(hook.env("CLAUDE_PROJECT_DIR", rig.path("My Project")), event).printed();
        has(&answer, &[if works { "by json" } else { "exited with 127" }]);
    }
}

#[test]
fn providers_keys_reach_only_the_hook_that_names_them() {
    let rig = Rig::for_hooks();
    rig.native("claude", "PreToolUse", "env > usual", "env.OWN = 'set'");
    rig.native("claude", "PreToolUse", "env > passed", "pass-env = ['OPENAI_API_KEY']");
    rig.native("claude", "PreToolUse", "env > few", "inherit-env = false");
    let variables = [("OPENAI_API_KEY", "k1"), ("ANTHROPIC_API_KEY", "k2"), ("MINE", "m")];
    run(rig.command(&["hook", "claude"]).envs(variables), rig.thread("claude", "a").event("before").to_string()).ok();
    for (file, expected) in
        [("usual", [false, false, true, true]), ("passed", [true, false, true, false]), ("few", [false; 4])]
    {
        let got = rig.read(&format!("project/{file}"));
        assert_eq!(["KEY=k1", "KEY=k2", "MINE=m", "OWN=set"].map(|part| got.contains(part)), expected, "{file}");
    }
}

#[test]
fn the_first_rewrite_in_order_wins_whichever_is_slower() {
    for waits in [["sleep 0.3", "true"], ["true", "sleep 0.3"]] {
        let rig = Rig::for_hooks();
        rig.native("claude", "PreToolUse", &format!("{}; {}", waits[0], rewrite("first")), "");
        rig.native("claude", "PreToolUse", &format!("{}; {}", waits[1], rewrite("second")), "");
        rig.native("claude", "PreToolUse", "echo '{}'", "");
        let answer = rig.hooked("claude", "before", json!({}));
        assert_eq!(answer["hookSpecificOutput"]["updatedInput"], json!({"command": "first"}));
        has(&rig.log()[0]["hooks"][1]["warnings"].to_string(), &["is not used"]);
    }
}

#[test]
fn an_ask_drops_no_rewrite() {
    let rig = Rig::for_hooks();
    rig.native("claude", "PreToolUse", &rewrite("new"), "");
    let ask = json!({"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "ask"}});
    rig.native("claude", "PreToolUse", &format!("echo '{ask}'"), "");
    let mut hook = rig.command(&["hook", "claude"]);
    let answer =
        run(hook.env("CLAUDE_CODE_SESSION_ATTENDED", "1"), rig.thread("claude", "a").event("before").to_string());
    has(&answer.ok(), &[r#""permissionDecision":"ask""#, r#""updatedInput":{"command":"new"}"#]);
}

#[test]
fn hooks_get_what_rewriters_made_and_guards_judge_what_hooks_made() {
    let rig = Rig::for_hooks();
    rig.add("puppet");
    rig.native("claude", "PreToolUse", &format!("cat > got; {}", rewrite("puppet:deny")), "");
    rig.native("claude", "PreToolUse", r#"echo '{"decision": "approve"}'"#, "");
    has(refusal(&rig.hooked("claude", "before", json!({"tool_input": {"command": "puppet:old"}}))), &["puppet:deny"]);
    has(&rig.read("project/got"), &["puppet:new"]);
}

#[test]
fn many_hooks_run_at_once_and_those_that_do_not_match_never() {
    let rig = Rig::for_hooks();
    for index in 0..15 {
        // None can end until all have started.
        let meet = format!("touch {index}.ran; until [ $(ls | grep -c ran) = 15 ]; do sleep 0.05; done");
        rig.native("claude", "PreToolUse", &meet, "matcher = 'Edit|Bash'\ntimeout-ms = 60000");
        rig.native("claude", "PreToolUse", &format!("touch {index}.other"), "matcher = 'Bas'");
    }
    assert_eq!(rig.hooked("claude", "before", json!({})), json!({}));
    assert_eq!((rig.files("project", "ran").len(), rig.files("project", "other").len()), (15, 0));
}

#[test]
fn a_matcher_follows_its_agents_rule() {
    for (agent, matcher, tool, fires) in [
        ("claude", "mcp__db", "mcp__db__query", false),
        ("claude", "mcp__db__.*", "mcp__db__query", true),
        ("codex", "Edit", "apply_patch", true),
        ("gemini", "mcp_db", "mcp_db_query", true),
    ] {
        let rig = Rig::for_hooks();
        rig.native(agent, before(agent), DENY, &format!("matcher = '{matcher}'"));
        assert_eq!(rig.hooked(agent, "before", json!({"tool_name": tool})) != json!({}), fires, "{agent} {matcher}");
    }
}

#[test]
fn a_command_fires_as_often_as_in_its_agent_and_never_from_both() {
    for (agent, times) in [("claude", 1), ("codex", 2), ("gemini", 1)] {
        let rig = Rig::for_hooks();
        (0..2).for_each(|_| rig.native(agent, before(agent), "echo >> count", ""));
        rig.hooked(agent, "before", json!({}));
        assert_eq!(rig.read("project/count").len(), times, "{agent}");
    }
    let rig = Rig::for_hooks();
    rig.native("claude", "PreToolUse", "echo >> count", "");
    let own = json!({"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "echo >> count"}]}]}});
    rig.write("project/.claude/settings.json", own.to_string());
    rig.hooked("claude", "before", json!({}));
    assert_eq!(rig.read_if_any("project/count"), None);
}

#[test]
fn long_context_is_spilled_whole_to_a_private_file() {
    for sizes in [&[30_000][..], &[6_000, 6_000]] {
        let rig = Rig::for_hooks();
        rig.drop_cache();
        rig.write("hw/cache/spill/hook-old.txt", "");
        std::fs::File::open(rig.path("hw/cache/spill/hook-old.txt"))
            .unwrap()
            .set_modified(std::time::UNIX_EPOCH)
            .unwrap();
        for (index, size) in sizes.iter().enumerate() {
            let command = format!("printf head{index}; head -c {size} /dev/zero | tr '\\0' %; printf tail{index}");
            rig.native("claude", "UserPromptSubmit", &command, "");
        }
        let answer = rig.hooked("claude", "prompt", json!({}));
        let [file] = &rig.files("hw/cache/spill", "txt")[..] else { panic!("expected one file") };
        assert!(context(&answer).len() <= 10_000);
        has(context(&answer), &["head0", &format!("tail{}", sizes.len() - 1), file.to_str().unwrap()]);
        assert_eq!(std::fs::read_to_string(file).unwrap().matches('%').count(), sizes.iter().sum::<usize>());
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o077, 0);
    }
}

#[test]
fn a_stop_that_is_always_blocked_ends_and_a_failure_never_blocks_one() {
    let rig = Rig::for_hooks();
    rig.native("codex", "Stop", DENY, "");
    let thread = rig.thread("codex", "a");
    thread.play("start, prompt");
    (0..25).for_each(|_| assert_eq!(continuation(&thread.send("stop")), "by json"));
    has(remark(&thread.send("stop")), &["25 continuations"]);

    let rig = Rig::for_hooks();
    rig.native("codex", "Stop", "exit 1", "on-failure = 'deny'");
    has(remark(&rig.thread("codex", "a").play("start, prompt, stop")), &["exited with 1"]);
}

#[test]
fn a_hook_that_could_never_run_is_an_error_with_its_line() {
    for (event, more, cause) in [
        ("pretooluse", "", "no \"pretooluse\" event"),
        ("PreToolUse", "matcher = '('", "no valid regex"),
        ("PreToolUse", "async = true\non-failure = 'deny'", "cannot fail closed"),
        ("PreToolUse", "timeout = 3", "unknown field `timeout`"),
    ] {
        let rig = Rig::for_hooks();
        rig.native("claude", event, "true", more);
        has(&rig.fails(&["list"]), &["config.toml, line ", cause]);
    }
}

#[test]
fn a_listing_that_cannot_block_does_not_stand_in_for_one_that_can() {
    let rig = Rig::for_hooks();
    rig.native("claude", "PreToolUse", DENY, "async = true");
    rig.native("claude", "PreToolUse", DENY, "");
    let own = json!({"hooks": {"PreToolUse": [crate::adoption::group(DENY, json!({"async": true}))]}});
    rig.write("home/.claude/settings.json", own.to_string());
    has(refusal(&rig.hooked("claude", "before", json!({}))), &["by json"]);

    rig.native("claude", "UserPromptSubmit", "exit 1", "on-failure = 'deny'");
    let own = json!({"hooks": {"UserPromptSubmit": [crate::adoption::group("exit 1", json!({}))]}});
    rig.write("home/.claude/settings.json", own.to_string());
    has(refusal(&rig.hooked("claude", "prompt", json!({}))), &["exited with 1"]);

    rig.native("gemini", "BeforeTool", DENY, "");
    let mut own = json!({"hooks": {"BeforeTool": [crate::adoption::group(DENY, json!({"name": "off"}))]}});
    own["hooksConfig"] = json!({"disabled": ["off"]});
    rig.write("home/.gemini/settings.json", own.to_string());
    has(refusal(&rig.hooked("gemini", "before", json!({}))), &["by json"]);
}

#[test]
fn a_scanner_that_fails_closed_beats_an_earlier_rewrite_of_the_output() {
    let rig = Rig::for_hooks();
    let trimmed =
        json!({"hookSpecificOutput": {"hookEventName": "PostToolUse", "updatedToolOutput": {"stdout": "short"}}});
    rig.native("claude", "PostToolUse", &format!("echo '{trimmed}'"), "name = 'trim'");
    let output = || rig.hooked("claude", "after", json!({}))["hookSpecificOutput"].to_string();
    has(&output(), &["short"]);
    rig.native("claude", "PostToolUse", "exit 1", "on-failure = 'deny'");
    assert!(output().contains("withheld") && !output().contains("short"), "{}", output());
}
