//! Every adapter, on the events in `fixtures/`. What it makes of them is in each folder's `expected.txt`, which
//! `SNAPSHOTS=overwrite` writes anew.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use hookwell_agents::{Agent, HookEvent};
use hookwell_host::{Action, EventKind, EventType, Json, Response, ToolKind, Toolset};
use serde_json::json;

const REASON: &str = "The reason.";

fn folder(agent: Agent) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(agent.name())
}

/// Each event by its path in the agent's folder. `as-NAME/` has those that another agent's hook gets in another format.
fn events(agent: Agent) -> Vec<(String, Vec<u8>)> {
    let top = folder(agent);
    let folders = hookwell_host::files::paths_in(&top).chain([top.clone()]);
    let mut paths: Vec<_> = folders.flat_map(|it| hookwell_host::files::ending_in("json", &it)).collect();
    paths.sort();
    let read = |path: PathBuf| (path.strip_prefix(&top).unwrap().display().to_string(), std::fs::read(path).unwrap());
    paths.into_iter().map(read).collect()
}

fn described(hook: &HookEvent) -> String {
    let event = &hook.event;
    let mut text =
        format!("  {:?} thread={:?} subagent={:?}\n", event.kind.event_type(), event.thread_id, event.subagent_id);
    if let Some(request) = event.kind.request() {
        let (kind, effects) = (hook.agent.kind(&request.name), hook.agent.effects(&request.name, &request.input));
        let mcp = request.mcp.clone().or(hook.agent.mcp_tool(&request.name)).map(|it| (it.server, it.tool));
        writeln!(text, "  {} is {kind}, mcp={mcp:?}, {:?}", request.name, effects.unwrap()).unwrap();
    }
    match &event.kind {
        EventKind::AfterTool(_, result) => writeln!(text, "  {result:?}").unwrap(),
        EventKind::BeforeTool(_) | EventKind::Permission(..) | EventKind::SessionEnd | EventKind::Other => {}
        kind => writeln!(text, "  {kind:?}").unwrap(),
    }
    text
}

/// What the pipeline can answer to such an event, as the agent is given it.
fn answers(hook: &HookEvent) -> Vec<(&'static str, Response)> {
    let of = |action| Response::new(action, REASON);
    let (mut rewrite, mut redact, mut notice) = (Response::default(), Response::default(), Response::default());
    rewrite.input = Some(json!({"input": "new"}).into());
    notice.notices.push("A notice.".into());
    let mut ask = of(Action::Ask);
    ask.objection = Some(hookwell_host::Objection::of_host(REASON));
    let mut all = match &hook.event.kind {
        EventKind::Prompt(_) => vec![("deny", of(Action::Deny))],
        EventKind::BeforeTool(_) => {
            vec![("deny", of(Action::Deny)), ("ask", ask), ("allow", of(Action::Allow)), ("rewrite", rewrite)]
        }
        EventKind::Permission(..) => {
            vec![("allow", of(Action::Allow)), ("deny", of(Action::Deny)), ("abort", of(Action::Abort))]
        }
        EventKind::AfterTool(_, result) => {
            redact.output = Some(result.output.parts.iter().map(|_| "new".into()).collect());
            vec![("withhold", of(Action::Deny)), ("redact", redact)]
        }
        EventKind::Stop(_) => vec![("continue", of(Action::Continue))],
        _ => Vec::new(),
    };
    all.push(("notice", notice));
    all.iter_mut().for_each(|(_, response)| hook.agent.spec().capabilities.fit(&hook.event.kind, response));
    all
}

#[test]
fn every_adapter_reads_its_events_and_answers_as_recorded() {
    for &agent in Agent::ALL {
        let (mut text, mut answered) = (String::new(), Vec::new());
        for (name, bytes) in events(agent) {
            let hook = agent.read_event(&bytes[..]).unwrap_or_else(|error| panic!("{agent}, {name}: {error}"));
            write!(text, "{name}\n{}", described(&hook)).unwrap();
            assert_eq!(hook.encode(&Response::default(), None).json, "{}", "{agent}, {name}");
            // The answers to one event of each sort are enough.
            let sort = (hook.name.clone(), hook.event.kind.request().map(|it| agent.kind(&it.name) == ToolKind::Mcp));
            if !answered.contains(&sort) && !matches!(hook.event.kind, EventKind::Other) {
                answered.push(sort);
                for (what, response) in answers(&hook) {
                    let printed = hook.encode(&response, None);
                    writeln!(text, "  {what} -> {}{}", printed.json, printed.refusal.map_or("", |_| " exit 2"))
                        .unwrap();
                }
            }
        }
        snapbox::assert_data_eq!(text, snapbox::Data::read_from(&folder(agent).join("expected.txt"), None).raw());
    }
}

#[test]
fn every_hook_that_an_agent_runs_knows_who_is_calling() {
    for &agent in Agent::ALL {
        for (name, bytes) in events(agent) {
            let own = agent.read_event(&bytes[..]).unwrap();
            for (hook_of, _) in agent.runs_hooks_of().filter(|_| own.event_type != EventType::Other) {
                let hook =
                    hook_of.read_event(&bytes[..]).unwrap_or_else(|error| panic!("{name} for {hook_of}: {error}"));
                assert_eq!((hook.agent, described(&hook)), (agent, described(&own)), "{name} for {hook_of}");
            }
        }
    }
}

#[test]
fn every_agent_has_a_shell_tool_and_a_recorded_call_of_it() {
    for &agent in Agent::ALL {
        let shell = agent.spec().tools.first();
        assert_eq!(agent.kind(shell), ToolKind::Shell, "{agent}");
        let hooks = events(agent).into_iter().map(|(_, bytes)| agent.read_event(&bytes[..]).unwrap());
        assert!(
            hooks.into_iter().any(|it| matches!(it.event.kind, EventKind::BeforeTool(call) if call.name == shell)),
            "{agent}"
        );
    }
}

#[test]
fn an_unknown_tool_is_guessed_from_its_input_and_a_known_one_never_is() {
    let guess = |tool: &str, input: serde_json::Value| {
        Agent::ALL[0].guess(tool, &Json::from(input)).map(|it| format!("{it:?}"))
    };
    for (tool, input, parts) in [
        ("run", json!({"cmd": "ls -l", "workdir": "sub"}), &["Shell", "\"ls -l\"", "sub"][..]),
        ("run", json!({"command": ["sh", "-c", "ls -l"]}), &["Shell", "sh -c 'ls -l'"]),
        ("run", json!({"commands": ["ls", "pwd"]}), &["Shell", r"ls\npwd"]),
        ("look", json!({"filePath": ".env"}), &["(Read", ".env"]),
        ("put", json!({"path": "a", "content": "text"}), &["(Write", "text"]),
        ("task", json!({"task": {"command": "ls -l"}}), &["Shell", "\"ls -l\""]),
        ("write_bash", json!({"shellId": "1", "input": "ls -l"}), &["Shell", "\"ls -l\""]),
        ("editFiles", json!({"files": ["a", {"path": "b"}]}), &["(Write", "\"a\"", "\"b\""]),
        ("EditNotebook", json!({"target_notebook": "a", "new_string": "text"}), &["(Write", "\"a\"", "text"]),
        ("look", json!({"uri": "file:///a%20b/.env"}), &["(Read", "\"/a b/.env\""]),
        ("mend", json!("*** Begin Patch\n*** Delete File: a\n"), &["(Write", "Delete", "\"a\""]),
        ("run", json!({"command": "rm", "args": ["-r", "a b"], "directory": "sub"}), &["rm -r 'a b'", "sub"]),
        ("get_editor_file", json!({"path": "a", "text": "what to look for"}), &["(Read"]),
        ("moveFile", json!({"path": "a"}), &["(Write"]),
        ("delete_it", json!({"paths": ["a", "b"]}), &["(Write", "Delete", "\"b\""]),
    ] {
        let guessed = guess(tool, input.clone()).unwrap_or_default();
        assert!(parts.iter().all(|part| guessed.contains(part)), "{input}: {guessed}");
    }
    assert_eq!(guess("think", json!({"thought": "git reset --hard", "path": 3})), None);
    assert_eq!(guess("open", json!({"uri": "https://example.com/.env", "input": "ls"})), None);
    assert_eq!(guess("evaluate", json!({"script": "() => document.title"})), None);
    assert_eq!(guess("SlashCommand", json!({"command": "/review"})), None);
}

#[test]
fn an_argument_with_an_empty_name_changes_nothing() {
    let input = json!({"command": "ls", "filePath": "a", "code": "b", "path": "c"});
    let mut odd = input.clone();
    odd[""] = "/elsewhere".into();
    for (agent, tool) in Agent::ALL.iter().map(|it| (*it, it.spec().tools.first())).chain([
        (Agent::VsCode, "grep_search"),
        (Agent::VsCode, "list_dir"),
        (Agent::VsCode, "insert_edit_into_file"),
    ]) {
        let effects = |input: &serde_json::Value| agent.effects(tool, &input.clone().into()).unwrap();
        assert_eq!(effects(&odd), effects(&input), "{tool} of {agent}");
    }
}

#[test]
fn a_path_counts_under_each_of_its_names_and_as_a_uri() {
    for (agent, tool, input, paths) in [
        (Agent::Copilot, "grep", json!({"path": ".env"}), &[".env"][..]),
        (Agent::Cursor, "Read", json!({"file_path": "a", "path": ".env"}), &["a", ".env"]),
        (Agent::Cursor, "Write", json!({"target_file": ".env"}), &[".env"]),
        (Agent::VsCode, "read_file", json!({"filePath": "file:///a%20b/.env"}), &["/a b/.env"]),
    ] {
        let effects = format!("{:?}", agent.effects(tool, &input.into()).unwrap());
        assert!(paths.iter().all(|path| effects.contains(&format!("{path:?}"))), "{tool} of {agent}: {effects}");
    }
    assert!(Agent::Cursor.effects("Read", &json!({"other": "a"}).into()).is_err());
}
