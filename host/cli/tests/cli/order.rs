//! One session through every driver of the pipeline. All must call an extension in the same order.

use std::sync::{Arc, Mutex};

use hookwell_agents::Agent;
use hookwell_host::*;
use serde_json::json;

use crate::rig::{Rig, run};
use crate::serve::{Client, shell};

/// A setting of probe's, the session's steps with the calls that each makes, and those that then end the session.
type Case = (&'static str, &'static [(&'static str, &'static str)], &'static str);

const START: (&str, &str) = ("start", "thread-lifecycle.start context.contribute");
const PROMPT: (&str, &str) = ("prompt", "prompt-guard.check turn-lifecycle.start context.contribute");
const STOPS: &str = "turn-lifecycle.stop thread-lifecycle.stop";
const CASES: [Case; 4] = [
    (
        "guard=pass",
        &[
            START,
            PROMPT,
            ("before", "rewriter.rewrite guard.check tool-lifecycle.start"),
            ("permission", "approval.review"),
            ("after", "tool-lifecycle.finish output-rewriter.rewrite context.contribute"),
            ("SubagentStart", "events.notice"),
            ("stop", "turn-lifecycle.stop thread-lifecycle.idle idle-turn.propose"),
            ("end", "thread-lifecycle.stop"),
        ],
        STOPS,
    ),
    ("guard=deny", &[START, PROMPT, ("before", "rewriter.rewrite guard.check tool-lifecycle.finish")], STOPS),
    (
        "guard=ask",
        &[START, PROMPT, ("before", "rewriter.rewrite guard.check")],
        "tool-lifecycle.finish turn-lifecycle.stop thread-lifecycle.stop",
    ),
    ("prompt-guard=deny", &[START, ("prompt", "prompt-guard.check")], "thread-lifecycle.stop"),
];

/// The calls that a command makes, from its trace.
fn traced(rig: &Rig, arguments: &[&str], input: &str) -> Vec<String> {
    let ran = run(rig.command(arguments).env("HOOKWELL_TRACE", "info").env("CLAUDE_CODE_SESSION_ATTENDED", "1"), input);
    calls_in(&ran.err)
}

fn calls_in(trace: &str) -> Vec<String> {
    let field = |line: &str, name: &str| Some(line.split_once(&format!(" {name}=\""))?.1.split('"').next()?.to_owned());
    trace
        .lines()
        .filter_map(|line| Some(format!("{}.{}", field(line, "contributor")?, field(line, "function")?)))
        .collect()
}

fn by_command(rig: &Rig, steps: &[&str], arguments: &[&str]) -> Vec<String> {
    let thread = rig.thread("claude", "a");
    steps.iter().flat_map(|step| traced(rig, arguments, &thread.event(step).to_string())).collect()
}

fn by_scenario(rig: &Rig, steps: &[&str], (key, value): (&str, &str)) -> Vec<String> {
    let step = |step: &&str| match *step {
        "start" => "thread-start = {}",
        "prompt" => "prompt.text = 'Go.'",
        "before" => "before-tool.command = 'ls'",
        "permission" => "approval.call.command = 'ls'",
        "after" => "after-tool = { call.command = 'ls', output = ['out'] }",
        "stop" => "turn-stop = {}\n[[step]]\nidle = {}",
        "end" => "thread-stop = {}",
        _ => "event.name = 'subagent-start'",
    };
    let steps: String = steps.iter().map(|it| format!("[[step]]\n{}\n", step(it))).collect();
    rig.write("own/tests/a.toml", format!("settings.{key} = '{value}'\nlimits.time-ms = 60000\n{steps}"));
    rig.write("own/hookwell.toml", include_str!("../../../../tests/guests/probe/hookwell.toml"));
    rig.copy_guest("probe", "own/dist/probe.wasm");
    traced(rig, &["test", "--no-build", "-C", &rig.text_path("own")], "")
}

fn by_replay(rig: &Rig, steps: &[&str]) -> Vec<String> {
    let line = |step: &&str| {
        let (sort, content) = match *step {
            "prompt" => ("user", json!("Go.")),
            "before" => {
                ("assistant", json!([{"type": "tool_use", "id": "c1", "name": "Bash", "input": {"command": "ls"}}]))
            }
            "after" => ("user", json!([{"type": "tool_result", "tool_use_id": "c1", "content": "out"}])),
            _ => return None,
        };
        Some(format!(
            "{}\n",
            json!({"type": sort, "sessionId": "a", "cwd": rig.path("project"), "message": {"content": content}})
        ))
    };
    rig.write("past.jsonl", steps.iter().filter_map(line).collect::<String>());
    traced(rig, &["replay", &rig.text_path("past.jsonl")], "")
}

fn by_serve(rig: &Rig, steps: &[&str]) -> Vec<String> {
    let trace = std::fs::File::create(rig.path("trace")).unwrap();
    let mut client = Client::open(rig.command(&["serve"]).env("HOOKWELL_TRACE", "info").stderr(trace));
    for step in steps {
        let (method, mut params) = match *step {
            "start" => ("thread/start", json!({"workspace": "."})),
            "prompt" => ("turn/start", json!({"turn": "t", "prompt": "Go."})),
            "before" => ("tool/start", json!({})),
            "permission" => ("tool/approve", json!({"question": "Allow?"})),
            "after" => ("tool/finish", json!({"output": ["out"]})),
            "stop" => ("turn/stop", json!({"turn": "t"})),
            "end" => ("thread/end", json!({})),
            _ => ("thread/notice", json!({"name": "subagent-start"})),
        };
        params["thread"] = "served".into();
        if method.starts_with("tool/") {
            params["call"] = shell("c1", "ls")["call"].take();
        }
        client.ok(method, params);
        if *step == "stop" {
            client.ok("thread/idle", json!({"thread": "served", "turn": "u"}));
        }
    }
    client.kill();
    let (calls, first) = (calls_in(&rig.read("trace")), START.1.split(' ').next().unwrap());
    // Before that, it starts each extension once to see that it can.
    calls.into_iter().skip_while(|it| it != first).collect()
}

fn name(report: &Report) -> String {
    format!("{}.{}", report.contributor, report.function)
}

async fn by_runtime(rig: &Rig, steps: &[&str]) -> Vec<String> {
    let builder = hookwell_runtime::Runtime::builder("mine").tool(hookwell_runtime::ToolSpec::shell("Bash", "command"));
    let (runtime, thread) =
        (builder.home(rig.path("hw")).user_config().open().await.unwrap(), rig.thread("claude", "a"));
    let mut calls = Vec::new();
    for step in steps {
        let event = Agent::Claude.read_event(thread.event(step).to_string().as_bytes()).unwrap().event;
        calls.extend(runtime.handle(event).await.reports.iter().map(name));
    }
    calls
}

async fn by_handles(rig: &Rig, steps: &[&str], (key, value): (&str, &str)) -> Vec<String> {
    let (calls, mut limits) = (Arc::new(Mutex::new(Vec::new())), Limits::default());
    let heard = calls.clone();
    let builder = Host::builder("mine", Agent::Claude).cache(rig.path("hw/cache/compiled"));
    let host = builder.observer(move |report| lock(&heard).push(name(&report))).build();
    limits.time *= 60;
    let probe = Extension::new(Component::from_file(hookwell_tests::guest("probe")).unwrap());
    host.add(probe.grant_wanted().limits(limits).setting(key, value)).await.unwrap();
    let session = host.start_session("s");
    let thread = session.start_thread("a", rig.path("project"), ThreadConfig::default()).await.unwrap();
    let (mut turn, mut admission) = (None, None);
    for step in steps {
        match (*step, admission.take()) {
            ("start", _) => drop(thread.context().await),
            ("prompt", _) => {
                turn = thread.start_turn(Prompt::new("Go.")).await.ok();
                futures_util::future::OptionFuture::from(turn.as_ref().map(Turn::context)).await;
            }
            ("before", _) => {
                let request = ToolRequest::new("c1", "Bash", json!({"command": "ls"}));
                admission = Some(turn.as_ref().unwrap().start_tool(request).await);
            }
            ("permission", Some(Admission::Run(tool))) => admission = Some(tool.seek_approval("Allow?").await),
            ("after", Some(Admission::Ask(question))) => {
                drop(question.allow().await.unwrap().complete(ToolOutput::new(["out"], true)).await);
            }
            ("SubagentStart", _) => drop(thread.event(Event::new(EventName::SubagentStart)).await),
            ("stop", _) => {
                turn.take().unwrap().stop(None).await;
                assert!(thread.idle().await.is_none());
            }
            ("end", _) => thread.clone().stop().await,
            (step, _) => panic!("{step} is out of place"),
        }
    }
    lock(&calls).clone()
}

#[tokio::test]
async fn every_driver_calls_the_gates_in_the_same_order() {
    let mut wrong = Vec::new();
    for (setting, session, closing) in CASES {
        let (rig, pair) = (Rig::with(&["probe"]), setting.split_once('=').unwrap());
        rig.probe(pair.0, pair.1);
        let (steps, calls): (Vec<_>, Vec<_>) = session.iter().copied().unzip();
        // A transcript holds only prompts and calls, and always ends.
        let past = session.iter().filter(|it| matches!(it.0, "start" | "prompt" | "before" | "after")).map(|it| it.1);
        for (driver, expected, actual) in [
            ("hook", calls.clone(), by_command(&rig, &steps, &["hook", "claude"])),
            ("try", calls.clone(), by_command(&rig, &steps, &["try", "--event", "-", "--agent", "claude"])),
            ("test", calls.clone(), by_scenario(&rig, &steps, pair)),
            ("replay", past.chain([closing]).collect(), by_replay(&rig, &steps)),
            ("serve", calls.clone(), by_serve(&rig, &steps)),
            ("runtime", calls.clone(), by_runtime(&rig, &steps).await),
            ("handles", calls.clone(), by_handles(&rig, &steps, pair).await),
        ] {
            let (expected, actual) = (expected.join(" "), actual.join(" "));
            wrong.extend((expected != actual).then(|| format!("{driver} with {setting}:\n- {expected}\n+ {actual}")));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
