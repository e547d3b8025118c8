//! `hookwell-runtime`, in this process and beside the command.

use futures_util::future::join_all;
use hookwell_runtime::{
    Action, AgentEvent, Capabilities, EventKind, Prompt, Response, Runtime, RuntimeBuilder, ToolOutput, ToolRequest,
    ToolSpec,
};
use serde_json::{Value, json};

use crate::rig::{Rig, has};

const RESET: &str = "git reset --hard";

fn builder(rig: &Rig) -> RuntimeBuilder {
    Runtime::builder("mine")
        .tool(ToolSpec::shell("run", "line"))
        .tool(ToolSpec::read("open", "name"))
        .home(rig.path("hw"))
}

async fn call(runtime: &Runtime, rig: &Rig, tool: &str, input: Value) -> Response {
    runtime
        .handle(AgentEvent::new("a", rig.path("project"), EventKind::BeforeTool(ToolRequest::new("", tool, input))))
        .await
}

/// What a whole turn's responses decide, and whom they called.
async fn turn(runtime: Runtime, workspace: std::path::PathBuf, thread: String) -> Vec<String> {
    let request = |id: &str, tool: &str, input| ToolRequest::new(id, tool, input);
    let harmless = request("c3", "run", json!({"line": "ls"}));
    let mut seen = Vec::new();
    for kind in [
        EventKind::Prompt(Prompt::new("Go.")),
        EventKind::BeforeTool(request("c1", "run", json!({"line": RESET}))),
        EventKind::BeforeTool(request("c2", "open", json!({"name": ".env"}))),
        EventKind::BeforeTool(harmless.clone()),
        EventKind::AfterTool(harmless, ToolOutput::new(["out"], true).into()),
        EventKind::Stop(None),
        EventKind::SessionEnd,
    ] {
        let response = runtime.handle(AgentEvent::new(&thread, &workspace, kind)).await;
        let calls: Vec<_> = response.reports.iter().map(|it| (&it.extension, it.function, it.answer)).collect();
        seen.push(format!("{} {} {calls:?}", response.decision(), response.reason));
    }
    seen
}

#[tokio::test(flavor = "multi_thread")]
async fn sixty_four_tasks_get_the_results_of_one() {
    let rig = Rig::guarded();
    rig.add("counter");
    for builder in [builder(&rig), builder(&rig).user_config()] {
        let runtime = builder.open().await.unwrap();
        let alone = turn(runtime.clone(), rig.path("project"), "alone".into()).await;
        let decisions: Vec<_> = alone.iter().map(|it| it.split(' ').next().unwrap()).collect();
        assert_eq!(decisions, ["pass", "deny", "deny", "pass", "pass", "pass", "pass"]);
        let tasks = (0..64).map(|index| tokio::spawn(turn(runtime.clone(), rig.path("project"), format!("t{index}"))));
        join_all(tasks).await.into_iter().for_each(|seen| assert_eq!(seen.unwrap(), alone));
    }
    assert_eq!(rig.log().iter().filter(|it| it["decision"] == "deny" && it["agent"] == "mine").count(), 65 * 2);
}

#[tokio::test]
async fn calls_of_one_thread_at_once_each_start_and_finish_once() {
    let rig = Rig::with(&["probe"]);
    let runtime = builder(&rig).user_config().open().await.unwrap();
    let calls = (0..64).map(async |index| {
        let request = ToolRequest::new(format!("c{index}"), "run", json!({"line": format!("ls {index}")}));
        let mut reports = Vec::new();
        for kind in
            [EventKind::BeforeTool(request.clone()), EventKind::AfterTool(request, ToolOutput::new([""], true).into())]
        {
            reports.extend(runtime.handle(AgentEvent::new("a", rig.path("project"), kind)).await.reports);
        }
        reports
    });
    let reports = join_all(calls).await.concat();
    let count = |gate: &str| reports.iter().filter(|it| format!("{}.{}", it.contributor, it.function) == gate).count();
    let gates = ["thread-lifecycle.start", "turn-lifecycle.start", "tool-lifecycle.start", "tool-lifecycle.finish"];
    assert_eq!(gates.map(count), [1, 1, 64, 64]);
}

#[tokio::test]
async fn the_default_guards_leave_the_users_files_alone() {
    let rig = Rig::fresh();
    rig.write("hw/config.toml", "not = [toml");
    let runtime = builder(&rig).open().await.unwrap();
    has(&call(&runtime, &rig, "run", json!({"line": RESET})).await.reason, &["shell-guard"]);
    assert!(!rig.path("hw/data").exists());
    let error = builder(&rig).user_config().open().await.err().unwrap();
    assert!(matches!(error, hookwell_runtime::Error::File(_)), "{error}");
}

#[tokio::test]
async fn the_users_allowance_pause_and_later_mistake_count_at_once() {
    let rig = Rig::guarded();
    let runtime = builder(&rig).user_config().open().await.unwrap();
    let reset = async || call(&runtime, &rig, "run", json!({"line": RESET})).await;
    rig.follow(&reset().await.notices.concat(), "allow");
    assert!(reset().await.may_proceed());
    assert!(!reset().await.may_proceed());
    rig.ok(&["pause"]);
    assert!(reset().await.may_proceed());
    rig.ok(&["resume"]);
    rig.write("hw/config.toml", "not = [toml");
    let response = call(&runtime, &rig, "run", json!({"line": "ls"})).await;
    assert_eq!(response.action, Action::Deny);
    has(&response.reason, &["config.toml, line 1"]);
}

#[tokio::test]
async fn what_the_agent_would_ignore_is_denied_and_a_guess_only_ever_denies() {
    let rig = Rig::with(&["probe", "shell-guard", "auto-approve"]);
    rig.probe("rewrite-command", "ls -l");
    let runtime = builder(&rig).user_config().open().await.unwrap();
    assert_eq!(call(&runtime, &rig, "run", json!({"line": "ls"})).await.decision(), "rewrite");
    // A rewriter gets no command to rewrite.
    has(&call(&runtime, &rig, "unknown", json!({"cmd": "ls"})).await.reason, &["only a shell call has a command"]);
    rig.ok(&["config", "unset", "probe.rewrite-command"]);
    has(&call(&runtime, &rig, "unknown", json!({"cmd": RESET})).await.reason, &["shell-guard"]);
    for (tool, input, decision) in
        [("run", json!({"line": "ls"}), "allow"), ("unknown", json!({"command": "ls"}), "pass")]
    {
        let kind = EventKind::Permission(ToolRequest::new("", tool, input), String::new());
        assert_eq!(runtime.handle(AgentEvent::new("a", rig.path("project"), kind)).await.decision(), decision);
    }
    let obeys_little = Capabilities { ask: false, rewrite: false, ..Capabilities::ALL };
    let runtime = builder(&rig).user_config().capabilities(obeys_little).open().await.unwrap();
    rig.probe("guard", "ask");
    has(&call(&runtime, &rig, "run", json!({"line": "ls"})).await.reason, &["nobody can be asked"]);
    rig.probe("guard", "pass");
    rig.probe("rewrite-command", "ls -l");
    has(&call(&runtime, &rig, "run", json!({"line": "ls"})).await.reason, &["would run it unchanged"]);
}

#[tokio::test]
async fn an_extensions_tool_runs_with_its_threads_state() {
    let rig = Rig::with(&["goal"]);
    let runtime = builder(&rig).user_config().open().await.unwrap();
    let send = async |kind| runtime.handle(AgentEvent::new("a", rig.path("project"), kind)).await;
    has(
        &send(EventKind::Prompt(Prompt::new("hookwell run goal set Paint the shed"))).await.reason,
        &["Paint the shed"],
    );
    assert!(send(EventKind::Prompt(Prompt::new("Go."))).await.may_proceed());
    assert_eq!(send(EventKind::Stop(None)).await.action, Action::Continue);
    assert!(runtime.tools(rig.path("project")).await.unwrap().iter().any(|tool| tool.name == "goal_complete"));
    assert!(runtime.run_tool("a", "goal_complete", json!({"summary": "Done."})).await.unwrap().success);
    assert_eq!(send(EventKind::Stop(None)).await.action, Action::Pass);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_calls_paths_start_in_the_events_folder() {
    let rig = Rig::guarded();
    rig.write("project/sub/.env", "API_KEY=made-up-7Kq2");
    std::os::unix::fs::symlink(".env", rig.path("project/sub/link")).unwrap();
    let runtime = builder(&rig).open().await.unwrap();
    let request = ToolRequest::new("", "run", json!({"line": "cat link"}));
    let mut event = AgentEvent::new("a", rig.path("project"), EventKind::BeforeTool(request));
    assert_eq!(runtime.handle(event.clone()).await.action, Action::Pass);
    event.cwd = Some(rig.path("project/sub"));
    assert_eq!(runtime.handle(event).await.action, Action::Deny);
}
