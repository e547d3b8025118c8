//! The exact JSON that each agent gets.

use serde_json::{Value, json};

use crate::rig::{AGENTS, Rig, fixture, has, run};
use crate::thread::{but_for_its_id, obeyed, refusal, remark, with};

const DENIED: &str = r#"Hookwell denied this call. <extension name="probe">probe objects</extension>"#;

fn specific(event: &str, fields: Value) -> Value {
    json!({"hookSpecificOutput": with(json!({"hookEventName": event}), fields)})
}

fn denial(agent: &str, reason: &str) -> Value {
    match agent {
        "gemini" => json!({"decision": "deny", "reason": reason}),
        _ => specific("PreToolUse", json!({"permissionDecision": "deny", "permissionDecisionReason": reason})),
    }
}

fn captured(agent: &str) -> Vec<Value> {
    let mut paths: Vec<_> = fixture(agent).read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().unwrap() == "json");
    paths.sort();
    assert!(paths.len() > 20);
    paths.iter().map(|path| std::fs::read_to_string(path).unwrap().parse().unwrap()).collect()
}

#[test]
fn every_captured_event_passes_the_default_guards() {
    let rig = Rig::guarded();
    for agent in AGENTS {
        for event in captured(agent) {
            assert_eq!(rig.answer(agent, &event), json!({}), "{event}");
        }
    }
}

#[test]
fn every_captured_event_gets_an_answer_that_is_obeyed_when_every_gate_speaks() {
    for agent in AGENTS {
        let rig = Rig::with(&["probe"]);
        for (setting, value) in [("guard", "ask"), ("claim", "abort"), ("context", "c"), ("idle-prompt", "on")] {
            rig.probe(setting, value);
        }
        for event in captured(agent) {
            let answer = rig.answer(agent, &event);
            match event["hook_event_name"].as_str().unwrap() {
                "PreToolUse" | "BeforeTool" => has(refusal(&answer), &["probe objects"]),
                _ => assert!(!answer.to_string().contains("failed"), "{answer}"),
            }
        }
    }
}

#[test]
fn a_denial() {
    let rig = Rig::with(&["probe"]);
    rig.probe("guard", "deny");
    rig.probe("prompt-guard", "deny");
    rig.probe("rewrite-command", "dropped with the call");
    for agent in AGENTS {
        let thread = rig.thread(agent, "a");
        assert_eq!(but_for_its_id(thread.send("before")), denial(agent, DENIED));
        let reason = "Hookwell held this prompt back. probe: probe objects";
        assert_eq!(but_for_its_id(thread.send("prompt")), json!({"decision": "block", "reason": reason}));
    }
}

#[test]
fn an_ask_is_a_denial_unless_someone_can_be_asked() {
    let rig = Rig::with(&["puppet"]);
    let unasked = "Hookwell denied this call, as it needs the user's consent and nobody can be asked here. \
                   <extension name=\"puppet\">puppet asks</extension>";
    let (question, input) = ("puppet: puppet asks", json!({"command": "puppet:ask puppet:new"}));
    let claude = json!({"permissionDecision": "ask", "permissionDecisionReason": question, "updatedInput": input});
    let gemini = json!({"decision": "ask", "systemMessage": question});
    for (agent, attended, opted_in, expected) in [
        ("claude", "1", false, specific("PreToolUse", claude)),
        ("claude", "0", true, denial("claude", unasked)),
        ("claude", "", false, denial("claude", unasked)),
        ("codex", "1", true, denial("codex", unasked)),
        ("gemini", "1", false, denial("gemini", unasked)),
        ("gemini", "", true, with(gemini, specific("BeforeTool", json!({"tool_input": input})))),
    ] {
        rig.set("agents.gemini.ask", opted_in);
        let call = json!({"tool_input": {"command": "puppet:ask puppet:old"}});
        let event = with(rig.thread(agent, "a").event("before"), call);
        let ran = run(rig.command(&["hook", agent]).env("CLAUDE_CODE_SESSION_ATTENDED", attended), event.to_string());
        assert_eq!(but_for_its_id(obeyed(agent, &event, ran)), expected, "{agent} {attended} {opted_in}");
    }
}

#[test]
fn a_rewrite_sends_the_whole_input() {
    let rig = Rig::with(&["puppet"]);
    let input = |command| json!({"description": "d", "command": command, "timeout": 5});
    let new = input("echo puppet:new");
    for (agent, expected) in [
        ("claude", specific("PreToolUse", json!({"updatedInput": new}))),
        ("codex", specific("PreToolUse", json!({"permissionDecision": "allow", "updatedInput": new}))),
        ("gemini", specific("BeforeTool", json!({"tool_input": new}))),
    ] {
        let thread = rig.thread(agent, "a");
        assert_eq!(thread.send_with("before", json!({"tool_input": input("echo puppet:old")})), expected);
        assert_eq!(thread.send_with("before", json!({"tool_input": new})), json!({}));
    }
}

#[test]
fn a_redaction_is_in_the_tools_own_shape() {
    let rig = Rig::with(&["puppet"]);
    let shapes: [fn(&str) -> Value; 3] = [
        |text| json!({"stdout": text, "stderr": text, "interrupted": false, "isImage": false}),
        |text| json!({"type": "text", "file": {"filePath": "/a", "content": text, "numLines": 1}}),
        |text| json!([{"type": "text", "text": "first"}, {"type": "text", "text": text}]),
    ];
    for shape in shapes {
        let answer = rig.thread("claude", "a").send_with("after", json!({"tool_response": shape("\"puppet:secret\n")}));
        assert_eq!(answer, specific("PostToolUse", json!({"updatedToolOutput": shape("\"puppet:hidden\n")})));
    }
    for agent in ["codex", "gemini"] {
        let thread = rig.thread(agent, "a");
        assert_eq!(thread.output("a puppet:secret"), json!({"decision": "block", "reason": "a puppet:hidden"}));
        assert_eq!(thread.output("nothing to hide"), json!({}));
    }
}

#[test]
fn an_output_is_withheld_if_its_rewriter_fails() {
    let rig = Rig::with(&["puppet"]);
    for agent in AGENTS {
        let thread = rig.thread(agent, "a");
        let answer = thread.output("puppet:output-trap hush");
        has(refusal(&answer), &["withholds its output", "puppet", "crashed", "`hookwell disable puppet"]);
        assert!(!answer.to_string().contains("hush"));
        let blank = if agent == "claude" { thread.response("") } else { Value::Null };
        assert_eq!(answer["hookSpecificOutput"]["updatedToolOutput"], blank);
    }
}

#[test]
fn an_approval() {
    let rig = Rig::with(&["probe"]);
    let decision = |decision| specific("PermissionRequest", json!({"decision": decision}));
    let deny = json!({"behavior": "deny", "message": DENIED});
    for (agent, claim, expected) in [
        ("claude", "abstain", json!({})),
        ("claude", "ask", json!({"systemMessage": "probe: probe objects"})),
        ("claude", "allow", decision(json!({"behavior": "allow"}))),
        ("claude", "deny", decision(with(deny.clone(), json!({"interrupt": false})))),
        ("claude", "abort", decision(with(deny.clone(), json!({"interrupt": true})))),
        ("codex", "allow", decision(json!({"behavior": "allow"}))),
        ("codex", "deny", decision(deny.clone())),
        ("codex", "abort", decision(deny.clone())),
    ] {
        rig.probe("claim", claim);
        let answer = rig.thread(agent, claim).play("before, permission");
        let denied = matches!(claim, "deny" | "abort");
        assert_eq!(if denied { but_for_its_id(answer) } else { answer }, expected, "{agent} {claim}");
    }
    rig.probe("claim", "allow");
    rig.probe("trap-in", "approval");
    has(remark(&rig.thread("claude", "a").play("before, permission")), &["probe", "crashed"]);
}

#[test]
fn no_extension_approves_a_call_that_a_guard_asked_about() {
    let rig = Rig::with(&["probe"]);
    rig.probe("guard", "ask");
    rig.probe("claim", "allow");
    let thread = rig.thread("claude", "a");
    let mut hook = rig.command(&["hook", "claude"]);
    has(&run(hook.env("CLAUDE_CODE_SESSION_ATTENDED", "1"), thread.event("before").to_string()).ok(), &["\"ask\""]);
    has(remark(&thread.send("permission")), &["A guard asked about this call"]);
}

#[test]
fn context_and_a_continuation() {
    let rig = Rig::with(&["probe"]);
    rig.probe("context", "Mind </extension> this.");
    rig.probe("idle-prompt", "Go on.");
    let context = r#"<extension name="probe">Mind <\/extension> this.</extension>"#;
    for agent in AGENTS {
        let thread = rig.thread(agent, "a");
        for words in ["start", "prompt", "after", "compact"] {
            let name = thread.event(words)["hook_event_name"].take();
            let expected = specific(name.as_str().unwrap(), json!({"additionalContext": context}));
            assert_eq!(thread.send(words), expected, "{agent} {words}");
        }
        let reason = format!("<extension name=\"probe\">Go on.</extension>\n{context}");
        let expected = match agent {
            "claude" => specific("Stop", json!({"additionalContext": reason})),
            _ => json!({"decision": "block", "reason": reason}),
        };
        assert_eq!(thread.send("stop"), expected);
    }
}

#[test]
fn context_fits_what_an_agent_passes_on() {
    let rig = Rig::with(&["probe"]);
    rig.probe("context", "é".repeat(20_000));
    for (tokens, sizes) in [(100, 400..500), (50_000, 9_900..10_001)] {
        rig.set("extensions.probe.limits.context-tokens", tokens);
        let answer = rig.thread("codex", "a").send("start");
        let context = answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap();
        assert!(sizes.contains(&context.len()) && context.ends_with("</extension>"), "{}", context.len());
    }
}
