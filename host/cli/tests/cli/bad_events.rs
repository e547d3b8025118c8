//! Events that are odd, broken or too large.

use serde_json::json;

use crate::rig::{AGENTS, Rig, has};
use crate::thread::{but_for_its_id, obeyed, refusal, remark};

#[test]
fn guards_still_judge_an_odd_event() {
    let rig = Rig::guarded();
    rig.add("probe");
    let deep = "[".repeat(20_000) + &"]".repeat(20_000);
    for agent in AGENTS {
        let mut event = rig.thread(agent, "a").event("before");
        event["tool_input"] = json!({"command": "git reset --hard # TEXT", "odd": "INNER"});
        event["novel"] = "OUTER".into();
        for (from, to) in [
            ("TEXT", r"\ud83d \udc00 \\ud83d \ud83d\ude00"),
            ("TEXT", r"\u0000 \u001b \u2028"),
            ("\"INNER\"", &deep),
            ("\"OUTER\"", &deep),
            ("\"INNER\"", "1e999"),
            ("\"OUTER\"", "-123456789012345678901234567890123456789012"),
            ("\"odd\"", r#""\ud800""#),
            ("\"session_id\"", "\"other\""),
            ("\"session_id\":\"a\"", "\"session_id\":7"),
            ("\"session_id\":\"a\"", r#""session_id":"../../\u0000""#),
            ("\"cwd\":\"", r#""cwd":"\u0000"#),
            ("\"transcript_path\":\"", r#""transcript_path":"\u0000"#),
            ("\"cwd\"", "\"other\""),
            ("{\"session_id\"", "\u{feff}\r\n{\"session_id\""),
        ] {
            let answer = obeyed(agent, &event, rig.hook(agent, event.to_string().replace(from, to)));
            assert!(refusal(&answer).contains("\"shell-guard\""), "{agent} {from} {to:.40}: {answer}");
            assert_eq!(but_for_its_id(answer).get("systemMessage"), None, "{agent} {from} {to:.40}");
        }
    }
}

#[test]
fn a_rewrite_leaves_odd_values_as_they_were() {
    let rig = Rig::with(&["puppet"]);
    let odd = format!("[1e999,0.10,123456789012345678901234567890,{}{}]", "[".repeat(500), "]".repeat(500));
    let mut event = rig.thread("codex", "a").event("before");
    event["tool_input"] = json!({"command": "puppet:old", "odd": "ODD"});
    has(&rig.hook("codex", event.to_string().replace("\"ODD\"", &odd)).ok(), &["puppet:new", &odd]);
}

#[test]
fn an_unknown_event_passes_whatever_is_broken() {
    let rig = Rig::fresh();
    rig.write("hw/config.toml", "broken");
    for agent in AGENTS {
        assert_eq!(rig.thread(agent, "a").send("SomethingNew"), json!({}));
    }
}

#[test]
fn an_event_of_no_known_kind_is_denied() {
    let rig = Rig::guarded();
    for agent in AGENTS {
        let other = rig.thread(if agent == "gemini" { "claude" } else { "gemini" }, "a").event("before").to_string();
        for (event, cause) in [
            (&b""[..], "not JSON"),
            (b"hush", "not JSON"),
            (b"[\"hush\"]", "not a JSON object"),
            (b"\"hush\"", "not a JSON object"),
            (b"{}", "`hook_event_name` is missing"),
            (b"{\"hook_event_name\": 1}", "`hook_event_name` is missing or not a string"),
            (b"{\"hook_event_name\": \"PreToo", "not JSON"),
            (b"\xff\xfe{\0}\0", "not UTF-8"),
            (other.as_bytes(), "`hookwell setup "),
        ] {
            let ran = rig.hook(agent, event);
            assert_eq!((ran.code, ran.out.as_str()), (Some(2), ""), "{ran:?}");
            has(&ran.err, &["Hookwell denied this", cause]);
            assert!(!ran.err.contains("hush"));
        }
    }
}

/// Spoils each kind of event, with an extension that would check an output and continue at a stop.
fn check_spoilt(agents: &[&str], spoil: impl Fn(&str) -> Vec<u8>, cause: &str) {
    let rig = Rig::with(&["probe"]);
    rig.probe("idle-prompt", "Go on.");
    for agent in agents {
        for kind in ["start", "prompt", "before", "after", "stop", "end"] {
            let event = rig.thread(agent, "a").event(kind);
            let answer = obeyed(agent, &event, rig.hook(agent, spoil(event.to_string().strip_suffix('}').unwrap())));
            let guarded = matches!(kind, "prompt" | "before" | "after");
            has(if guarded { refusal(&answer) } else { remark(&answer) }, &["cannot read the event", cause]);
        }
    }
}

#[test]
fn a_broken_event_is_denied_where_a_guard_stands_and_never_at_a_stop() {
    check_spoilt(&AGENTS, |open| open.into(), "not JSON");
    check_spoilt(&AGENTS, |open| format!("{open}}} and more").into(), "not JSON");
    check_spoilt(&AGENTS, |open| [open.as_bytes(), b",\"a\":\"caf\xe9\"}"].concat(), "not UTF-8");
}

#[test]
fn an_oversized_event_is_denied_where_a_guard_stands_and_never_at_a_stop() {
    let padding = "x".repeat(17 << 20);
    check_spoilt(&AGENTS, |open| format!("{open},\"a\":\"{padding}\"}}").into(), "larger than 16 MiB");
}

#[test]
fn an_oversized_output_passes_if_no_extension_would_have_checked_it() {
    has(
        remark(&Rig::with(&["shell-guard"]).thread("codex", "a").output(&"x".repeat(17 << 20))),
        &["larger than 16 MiB"],
    );
}

#[test]
fn a_call_that_cannot_be_judged_is_denied() {
    let rig = Rig::guarded();
    for agent in AGENTS {
        for (fields, cause) in [
            (json!({"tool_name": null}), "`tool_name`"),
            (json!({"tool_input": null}), "`command`"),
            (json!({"tool_input": {"command": ["git", "reset", "--hard"]}}), "`command`"),
            (json!({"tool_input": "git reset --hard"}), "not a JSON object"),
        ] {
            has(refusal(&rig.thread(agent, "a").send_with("before", fields)), &[cause]);
        }
    }
}
