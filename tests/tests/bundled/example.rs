//! Each contributor's effect, seen in what the example agent sends its model and prints.

use serde_json::{Value, json};

use crate::example_process::{self, Agent};
use crate::rig::assert_has;

const LOOP: &str = include_str!("../../../host/core/examples/agent/hookwell.rs");

fn shell(command: &str) -> (&'static str, Value) {
    ("shell", json!({"command": command}))
}

fn write(path: &str) -> (&'static str, Value) {
    ("write_file", json!({"path": path, "text": "hello"}))
}

fn marked(text: &str) -> String {
    format!("<extension name=\"showcase\">{text}</extension>")
}

#[test]
fn a_thread_passes_its_gates() {
    let mut agent = Agent::start(&["showcase"]);
    agent.say("a forbidden prompt");
    agent.say("hello");
    let request = agent.request();
    assert_has(&request.head, &["post /v1/chat/completions", "authorization: bearer test-key"]);
    assert!(!request.messages().contains("forbidden"));
    assert_has(
        &request.messages(),
        &[
            "system: You are a coding agent.",
            &format!("\n\n{}", marked("thread-start developer-policy")),
            &format!("\n\n{}", marked("thread-start developer-capabilities")),
            &format!("\nuser: {}", marked("thread-start user-context")),
            &format!("\nsystem: {}", marked("thread-start developer-message")),
            &format!("\nuser: {}", marked("turn-start user-context")),
            "\nuser: hello",
        ],
    );
    request.answer("teh answer", &[]);

    agent.say("/model second");
    agent.say("/compact");
    let request = agent.request();
    assert_eq!(request.body["model"], "second");
    assert_has(&request.messages(), &["assistant: the answer", "Summarise"]);
    request.answer("We said hi.", &[]);

    agent.say("again");
    let request = agent.request();
    assert_has(&request.messages(), &["developer-policy", "We said hi.", &marked("compaction user-context"), "again"]);
    assert!(!request.messages().contains("hello"));
    request.answer("done", &[]);

    let printed = agent.finish();
    assert_has(
        &printed,
        &[
            "showcase: thread start",
            "showcase: Not that prompt.",
            "turn start by User",
            "tokens 50 of 50",
            "the answer\n",
            r#"turn stop with Some("the answer")"#,
            r#"model Some("first") to Some("second")"#,
            r#"compaction with Some("We said hi.")"#,
            "tokens 50 of 150",
            "thread idle",
            "thread stop",
        ],
    );
    assert!(!printed.contains("failed"), "{printed}");
}

#[test]
fn a_tool_call_passes_its_gates() {
    let mut agent = Agent::start(&["showcase"]);
    agent.say("work");
    let request = agent.request();
    assert_eq!(request.body["tools"][2]["function"]["name"], "showcase_shout");
    let calls =
        [shell("echo draft"), write("forbidden"), ("showcase_shout", json!({"text": "hey"})), ("none", json!({}))];
    request.answer("", &calls);

    let request = agent.request();
    assert_has(
        &request.messages(),
        &[
            // Rewritten, approved with no question, run, and its output rewritten.
            "tool: final [hidden]\n",
            &format!("tool: The call did not run. {}\n", marked("Not that file.")),
            &format!("tool: {}\n", marked("HEY")),
            "tool: no extension offers `none`\n",
            &format!("user: {}", marked("after-tool user-context")),
        ],
    );
    request.answer("", &[shell("echo doubtful"), write("allowed"), shell("echo abort")]);
    agent.wait_for("Allow shell");
    agent.say("n");
    agent.wait_for("Allow write_file");
    agent.say("y");

    agent.say("what happened?");
    let request = agent.request();
    assert_has(&request.messages(), &["The user refused.", "Wrote allowed.", "That is enough.", "what happened?"]);
    request.send("500 Internal Server Error", "");

    assert_has(
        &agent.finish(),
        &[
            "shell start",
            "shell finish Completed { success: true }",
            "write_file finish Blocked",
            "showcase: Are you sure?",
            "shell finish Blocked",
            "turn abort as interrupted",
            "The model failed",
            "turn abort as error",
        ],
    );
    assert_eq!(std::fs::read_to_string(agent.workspace.path().join("allowed")).unwrap(), "hello");
    assert!(!agent.workspace.path().join("forbidden").exists());
}

#[test]
fn an_idle_turn_gives_way_to_pending_work() {
    let mut agent = Agent::start(&["showcase"]);
    agent.say("first");
    let request = agent.request();
    agent.say("/run showcase later tidy up");
    agent.say("second");
    request.answer("one", &[]);
    for prompt in ["second".into(), marked("tidy up")] {
        let request = agent.request();
        assert!(request.messages().ends_with(&format!("user: {prompt}\n")), "{}", request.messages());
        request.answer("ok", &[]);
    }
    assert_has(&agent.finish(), &["Noted.", "turn start by User", "thread idle", r#"by Extension("showcase")"#]);
}

#[test]
fn the_bundled_extensions_work_together_in_it() {
    let mut agent = Agent::start(&["goal", "budget", "auto-approve"]);
    agent.say("/run goal set look around");
    for _ in 0..3 {
        agent.request().answer("", &[shell("echo seen")]);
        let request = agent.request();
        assert!(request.messages().ends_with("tool: seen\n\n"), "{}", request.messages());
        request.answer("More to do.", &[]);
    }
    agent.request().answer("", &[("goal_complete", json!({"summary": "Saw it all."}))]);
    agent.request().answer("Done.", &[]);
    agent.say("/run goal status");
    agent.say("/run budget status");
    let counts = "Tokens: 350, with no budget. Tool calls: 3. Turns: 4.";
    assert_has(&agent.finish(), &["goal: The goal is complete. Saw it all.", counts, "used 400 of 2000000"]);
}

#[test]
fn it_has_no_default_endpoint() {
    let output = example_process::command().output().unwrap();
    assert_eq!((output.status.code(), &*output.stderr), (Some(1), &b"error: set OPENAI_BASE_URL\n"[..]));
}

#[test]
fn its_hookwell_part_is_short_and_is_what_the_manual_shows() {
    let code = LOOP.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("//"));
    assert!(code.count() < 60);
    let manual = include_str!("../../../docs/guides/embedding.md");
    for function in LOOP.split_inclusive("\n}\n") {
        let from_signature = &function[function.find("async fn").unwrap()..];
        assert!(manual.contains(from_signature), "docs/guides/embedding.md lacks:\n{from_signature}");
    }
}
