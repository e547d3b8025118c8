//! Each see and decide grant, given and withheld.

use hookwell_host::native::{Claim, Contributors};
use hookwell_host::*;
use serde_json::{Value, json};

use crate::support::native::says;
use crate::support::*;

fn probe_without(withheld: Option<&Grant>) -> Extension {
    let component = component("probe");
    let grants = component.manifest().grants.clone();
    trusted(component).grants(grants.into_iter().filter(|grant| Some(grant) != withheld))
}

/// Passes every gate that carries a payload. Each payload has a word for its kind in it.
async fn show_everything(rig: &Rig) {
    let gates = rig.gates();
    let _ = gates.check_prompt(&Prompt::new("PROMPT").attach("PROMPT.md")).await;
    gates.turn_start(&Starter::User, Some("PROMPT")).await;
    gates.context_at_turn_start(Some("PROMPT")).await;
    for mut request in [shell("INPUT"), write("INPUT.md", "INPUT")] {
        (request.id, request.cwd) = ("call".into(), Some("INPUT".into()));
        let mut output = ToolOutput::new(["OUTPUT"], true);
        gates.context_after_tool(&request, &output).await;
        gates.rewrite_output(&request, &mut output).await;
        let _ = gates.before_tool(&mut request).await;
        let _ = gates.review(&mut request.clone(), "Run INPUT?", false).await;
        gates.tool_start(&gates.tool_run(&request)).await;
        gates.tool_finish(&gates.tool_run(&request), ToolOutcome::Blocked).await;
    }
    gates.edit_item(Item::new(ItemKind::Message, "MESSAGE")).await;
    let mut event = Event::new(EventName::SubagentStop);
    event.text = Some("MESSAGE".into());
    gates.event(&event).await;
    gates.turn_stop(Some("MESSAGE")).await;
}

#[tokio::test]
async fn a_payload_reaches_a_guest_only_with_its_see_grant() {
    let payloads = [
        (Grant::SeePrompts, "PROMPT", "context prompt-guard turn-start"),
        (Grant::SeeToolInput, "INPUT", "approval context guard output-rewriter rewriter"),
        (Grant::SeeToolOutput, "OUTPUT", "context output-rewriter"),
        (Grant::SeeMessages, "MESSAGE", "event turn-item turn-stop"),
    ];
    let gates_with = |trace: &[Value], word| {
        let seen = trace.iter().filter(|entry| entry.to_string().contains(word));
        let gates: std::collections::BTreeSet<_> = seen.map(|entry| entry["gate"].as_str().unwrap()).collect();
        Vec::from_iter(gates).join(" ")
    };
    let rig = Rig::of([probe_without(None)]).await;
    show_everything(&rig).await;
    let trace = rig.trace();
    for (grant, word, gates) in payloads {
        assert_eq!(gates_with(&trace, word), gates);
        let rig = Rig::of([probe_without(Some(&grant))]).await;
        show_everything(&rig).await;
        let trace = rig.trace();
        assert_eq!(gates_with(&trace, word), "", "without {grant}");
        assert_has(gates_with(&trace, "gate"), "context");
    }
}

/// What the probe's answer brought about at one gate, in a word.
async fn effect(rig: &Rig, contributor: Contributor) -> &'static str {
    let (gates, mut request) = (rig.gates(), shell("ls"));
    let word = |verdict| match verdict {
        Verdict::Pass => "pass",
        Verdict::Ask(_) => "ask",
        Verdict::Deny(Objection { failure: None, .. }) => "deny",
        Verdict::Deny(_) => "refused",
    };
    let changed = |changed| if changed { "changed" } else { "nothing" };
    match contributor {
        Contributor::Guard => word(gates.before_tool(&mut request).await),
        Contributor::PromptGuard => word(gates.check_prompt(&Prompt::new("go")).await),
        Contributor::Rewriter => match (word(gates.before_tool(&mut request).await), request != shell("ls")) {
            (_, true) => "changed",
            (word, false) => word,
        },
        Contributor::OutputRewriter => match gates.rewrite_output(&request, &mut ToolOutput::new(["a"], true)).await {
            OutputChange::Withheld(_) => "withheld",
            change => changed(change == OutputChange::Rewritten),
        },
        Contributor::Approval => match gates.review(&mut request.clone(), "Run?", false).await {
            Ruling::Allow => "allow",
            Ruling::Ask(_) => "ask",
            Ruling::Deny(_) => "deny",
            Ruling::Abort(_) => "abort",
        },
        Contributor::Context => changed(!gates.context_at_thread_start().await.is_empty()),
        Contributor::TurnItem => changed(gates.edit_item(Item::new(ItemKind::Message, "a")).await.text != "a"),
        Contributor::IdleTurn => changed(gates.propose(0).await.is_some()),
        Contributor::Tools => {
            let ran = gates.run_tool("probe_get", &json!({}).into()).await.is_ok();
            changed(ran || !gates.tools().await.is_empty())
        }
        other => panic!("{other} decides nothing"),
    }
}

#[tokio::test]
async fn an_answer_counts_only_with_its_grant() {
    use Contributor::*;
    let slot = |slot| json!({"context": "c", "context-slot": slot});
    for (contributor, settings, grant, granted, withheld) in [
        (Guard, json!({"guard": "deny"}), "deny", "deny", "refused"),
        (Guard, json!({}), "deny", "pass", "refused"),
        (Guard, json!({}), "see:tool-input", "pass", "refused"),
        (PromptGuard, json!({"prompt-guard": "ask"}), "deny", "ask", "refused"),
        (PromptGuard, json!({}), "see:prompts", "pass", "refused"),
        (Rewriter, json!({"rewrite-command": "pwd"}), "rewrite-input:shell", "changed", "refused"),
        (Rewriter, json!({"rewrite-input": r#"{"command": "pwd"}"#}), "rewrite-input:shell", "changed", "refused"),
        (OutputRewriter, json!({"rewrite-output": ["b"]}), "rewrite-output", "changed", "withheld"),
        (OutputRewriter, json!({}), "see:tool-output", "nothing", "withheld"),
        (Approval, json!({"claim": "allow"}), "approve:shell", "allow", "ask"),
        (Approval, json!({"claim": "allow"}), "see:tool-input", "allow", "ask"),
        (Approval, json!({"claim": "deny"}), "deny", "deny", "ask"),
        (Approval, json!({"claim": "abort"}), "deny", "abort", "ask"),
        (Context, slot("user-context"), "context", "changed", "nothing"),
        (Context, slot("developer-policy"), "context:developer", "changed", "nothing"),
        (Context, slot("developer-capabilities"), "context:developer", "changed", "nothing"),
        (Context, slot("developer-message"), "context:developer", "changed", "nothing"),
        (TurnItem, json!({"item-suffix": "b"}), "edit-items", "changed", "nothing"),
        (TurnItem, json!({"item-suffix": "b"}), "see:messages", "changed", "nothing"),
        (Tools, json!({}), "tools", "changed", "nothing"),
        (IdleTurn, json!({"idle-prompt": "go"}), "idle-turns", "changed", "nothing"),
        (IdleTurn, json!({"idle-prompt": "go", "idle-raw": true}), "idle-turns:raw", "changed", "nothing"),
    ] {
        let grant: Grant = grant.parse().unwrap();
        for (without, expected) in [(None, granted), (Some(&grant), withheld)] {
            let settings = settings.as_object().unwrap().clone().into_iter();
            let rig =
                Rig::of([settings.fold(probe_without(without), |it, (name, value)| it.setting(name, value))]).await;
            assert_eq!(effect(&rig, contributor).await, expected, "{contributor} without {without:?}");
            let failure = rig.reports().into_iter().find_map(|report| report.failure);
            assert_eq!(failure, without.cloned().map(Failure::NotGranted), "{contributor}");
        }
    }
}

#[tokio::test]
async fn an_extension_has_no_grant_by_default_nor_one_that_it_did_not_ask_for() {
    let rig = Rig::of([Extension::new(component("no-publish")).limits(limits(|_| {}))]).await;
    assert_eq!(failure(rig.judge("ls").await), Failure::NotGranted(Grant::SeeToolInput));

    let manifest = "name = 'x'\nversion = '1.0.0'\ndescription = 'd'\ngrants = ['see:tool-input', 'approve:read']";
    let allows = Contributors::new().approval(says(Claim::Allow));
    let grants = [Grant::SeeToolInput, Grant::Approve(ToolKind::Read), Grant::Approve(ToolKind::Shell)];
    rig.add(Extension::native(manifest.parse().unwrap(), allows).grants(grants).limits(limits(|_| {}))).await;
    assert_eq!(rig.gates().review(&mut ToolRequest::new("1", "read", json!({})), "", false).await, Ruling::Allow);
    assert!(matches!(rig.gates().review(&mut shell("ls"), "", false).await, Ruling::Ask(Some(_))));
}
