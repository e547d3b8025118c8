//! `hookwell replay`, on transcripts in each agent's form. `tests/agents` replays real ones.

use serde_json::{Value, json};

use crate::rig::{AGENTS, Rig, has, run};

/// A transcript with a prompt, and shell commands with their outputs.
pub(crate) fn transcript(agent: &str, workspace: &str, calls: &[(&str, &str)]) -> String {
    let mut lines = match agent {
        "claude" => vec![json!({"type": "user", "sessionId": "s", "cwd": workspace, "message": {"content": "Go."}})],
        "codex" => vec![
            json!({"type": "session_meta", "payload": {"id": "s", "cwd": workspace}}),
            item(json!({"type": "UserMessage", "content": [{"text": "Go."}]})),
        ],
        _ => vec![json!({"sessionId": "s", "projectHash": "h"}), json!({"type": "user", "content": [{"text": "Go."}]})],
    };
    for (index, (command, output)) in calls.iter().enumerate() {
        let (id, input) = (format!("c{index}"), json!({"command": command}));
        let said = |sort: &str, block: Value| json!({"type": sort, "sessionId": "s", "message": {"content": [block]}});
        let result = json!([{"functionResponse": {"response": {"output": output}}}]);
        let whole = json!({"type": "gemini", "toolCalls": [{"id": id, "name": "run_shell_command", "args": input, "result": result}]});
        lines.extend(match agent {
            "claude" => [
                said("assistant", json!({"type": "tool_use", "id": id, "name": "Bash", "input": input})),
                said("user", json!({"type": "tool_result", "tool_use_id": id, "content": output})),
            ],
            "codex" => [
                json!({"type": "function_call", "name": "exec_command", "call_id": id, "arguments": json!({"cmd": command}).to_string()}),
                json!({"type": "function_call_output", "call_id": id, "output": output}),
            ]
            .map(|payload| json!({"type": "response_item", "payload": payload})),
            _ => [whole.clone(), whole],
        });
    }
    lines.iter().map(|line| format!("{line}\n")).collect()
}

pub(crate) fn item(item: Value) -> Value {
    json!({"type": "event_msg", "payload": {"type": "item_completed", "item": item}})
}

fn replay(rig: &Rig, text: impl AsRef<[u8]>, options: &[&str]) -> Value {
    rig.write("project/past.jsonl", text);
    rig.json(&[&["replay", "past.jsonl", "--json"], options].concat())
}

fn findings(report: &Value, keys: &[&str]) -> Value {
    let row = |finding: &Value| {
        keys.iter().map(|key| finding.pointer(&format!("/{key}")).cloned().unwrap_or_default()).collect::<Value>()
    };
    report["findings"].as_array().unwrap().iter().map(row).collect()
}

#[test]
fn it_lists_what_would_be_denied_asked_or_changed_and_leaves_no_trace() {
    let rig = Rig::with(&["shell-guard", "puppet", "counter"]);
    rig.set("mode", "shadow");
    let calls = [
        ("ls", "a"),
        ("git reset --hard", "puppet:secret"),
        ("puppet:ask", ""),
        ("puppet:old", ""),
        ("cat", "puppet:secret"),
    ];
    for agent in AGENTS {
        let report = replay(&rig, transcript(agent, &rig.text_path("project"), &calls), &[]);
        let expected = json!([
            ["call", "c1", "deny", "shell-guard"],
            ["call", "c2", "ask", "puppet"],
            ["call", "c3", "rewrite", "puppet"],
            ["output", "c4", "rewrite", "puppet"],
        ]);
        assert_eq!(findings(&report, &["subject", "call", "decision", "extension"]), expected, "{agent}");
        assert_eq!(
            ["prompts", "calls", "denied", "asked", "changed", "skipped_lines"].map(|key| &report[key]),
            [1, 5, 1, 1, 2, 0]
        );
    }
    has(
        &rig.ok(&["replay", "past.jsonl"]),
        &["deny  run_shell_command git reset --hard", "past.jsonl:5", "5 calls and 1 prompt in 1 transcript"],
    );
    assert!(
        ["state.db", "decisions.jsonl", "threads", "denials"]
            .iter()
            .all(|name| !rig.path("hw/data").join(name).exists())
    );
}

#[test]
fn a_candidate_shows_what_differs_and_is_not_installed() {
    let rig = Rig::with(&["shell-guard"]);
    let text = transcript("claude", "/", &[("git reset --hard", ""), ("puppet:deny", ""), ("ls", "")]);
    rig.copy_guest("puppet", "project/candidate.wasm");
    let report = replay(&rig, text, &["--with", "candidate.wasm"]);
    let expected = json!([["c0", "deny", "deny", false], ["c1", "deny", "pass", true]]);
    assert_eq!(findings(&report, &["call", "decision", "installed/decision", "differs"]), expected);
    has(
        &rig.ok(&["replay", "past.jsonl", "--with", "candidate.wasm"]),
        &["(differs: now pass)", "With puppet, 1 differ"],
    );
    assert!(!rig.read("hw/data/installed.json").contains("puppet"));

    // A namesake takes the installed one's place, so what that denied may now pass.
    rig.altered_guest("counter", "project/lax.wasm", &[("name = \"counter\"", "name =  \"puppet\"")]);
    rig.add("puppet");
    let report = rig.json(&["replay", "past.jsonl", "--json", "--with", "lax.wasm"]);
    assert_eq!(findings(&report, &["decision", "installed/decision"])[1], json!(["pass", "deny"]));
}

#[test]
fn an_extension_has_no_effect_outside() {
    let rig = Rig::with(&["format"]);
    rig.write("project/go.mod", "");
    rig.script("bin/gofmt", "echo > ran");
    let text = transcript("claude", &rig.text_path("project"), &[("", "")]);
    let write =
        text.replace(r#""Bash","input":{"command":""}"#, r#""Write","input":{"file_path":"a.go","content":""}"#);
    assert!(write != text && replay(&rig, write, &[])["calls"] == 1);
    assert_eq!(rig.read_if_any("project/ran"), None);
}

#[test]
fn token_usage_is_replayed_so_a_budget_trips() {
    let rig = Rig::with(&["budget"]);
    rig.set("extensions.budget.settings.hard-limit", 100);
    let usage = json!({"type": "token_usage_record", "payload": {"response_id": "r", "usage": {"input_tokens": 500}}});
    let text = transcript("codex", "/", &[("early", ""), ("late", "")]);
    let mut lines: Vec<_> = text.lines().map(String::from).collect();
    lines.insert(4, usage.to_string());
    assert_eq!(findings(&replay(&rig, lines.join("\n"), &[]), &["summary", "decision"]), json!([["late", "deny"]]));
}

#[test]
fn odd_lines_are_counted_and_the_rest_replays() {
    let rig = Rig::with(&["puppet"]);
    for agent in AGENTS {
        let text = transcript(agent, "/", &[("puppet:deny \x1b[2J", "")]).replace('\n', "\r\n\r\n");
        let long = "x".repeat(17 << 20);
        let odd = [
            format!("\u{feff}{{\"cut\n{long}\n{text}{{\"type\": \"new\"}}\n[]\n").as_bytes(),
            b"\xff\n{\"type\": \"us",
        ]
        .concat();
        let report = replay(&rig, odd, &[]);
        assert_eq!([&report["denied"], &report["skipped_lines"]], [1, 6], "{agent}");
    }
    let shown = rig.ok(&["replay", "past.jsonl"]);
    assert!(shown.contains("6 lines cut off or unknown") && !shown.contains('\x1b'), "{shown}");
    for (text, cause) in [("", "no transcript of"), ("{\"a\": 1}\n", "no transcript of")] {
        rig.write("project/other.jsonl", text);
        has(&rig.fails(&["replay", "past.jsonl", "other.jsonl"]), &["other.jsonl", cause]);
    }
}

#[test]
fn codexs_scripts_replay_as_far_as_they_are_held() {
    let rig = Rig::guarded();
    let response = |payload: Value| json!({"type": "response_item", "payload": payload});
    let lines = [
        response(json!({"type": "custom_tool_call", "name": "exec", "call_id": "s", "input": "…"})),
        item(
            json!({"type": "CommandExecution", "id": "exec-1", "command": ["bash", "-lc", "git reset --hard"], "cwd": "file:///"}),
        ),
        item(
            json!({"type": "FileChange", "id": "exec-2", "changes": {"/a/.ssh/id_rsa": {"type": "add", "content": "x"}}}),
        ),
        item(json!({"type": "FileChange", "id": "exec-3", "changes": {"/a": {"type": "later"}}})),
        response(json!({"type": "custom_tool_call_output", "call_id": "s", "output": [{"text": "Script failed"}]})),
        response(
            json!({"type": "function_call", "name": "exec_command", "call_id": "d", "arguments": "{\"cmd\": \"l"}),
        ),
    ];
    let report =
        replay(&rig, lines.iter().fold(transcript("codex", "/", &[]), |text, line| format!("{text}{line}\n")), &[]);
    assert_eq!(findings(&report, &["call", "extension"]), json!([["exec-1", "shell-guard"], ["exec-2", "path-guard"]]));
    assert_eq!([&report["calls"], &report["partial_calls"]], [2, 3]);
}

#[test]
fn with_no_argument_it_takes_this_projects_recent_transcripts() {
    let rig = Rig::with(&["puppet"]);
    has(&rig.fails(&["replay"]), &["no agent has a transcript", "name one"]);
    for (name, workspace) in [("here", rig.text_path("project")), ("there", rig.text_path("home"))] {
        let text = |agent| transcript(agent, &workspace, &[("puppet:deny", "")]);
        rig.write(&format!("home/.claude/projects/{name}/a.jsonl"), text("claude"));
        rig.write(&format!("home/.codex/sessions/2026/{name}.jsonl"), text("codex"));
        rig.write(&format!("home/.gemini/tmp/{name}/chats/a.jsonl"), text("gemini"));
        rig.write(&format!("home/.gemini/tmp/{name}/.project_root"), &workspace);
    }
    let ran = run(&mut rig.command(&["replay"]), "");
    has(&ran.err, &["Replaying 3 transcripts"]);
    assert!(!ran.out.contains("there") && ran.out.contains("3 denied"), "{ran:?}");
    std::fs::File::open(rig.path("home/.codex/sessions/2026/here.jsonl"))
        .unwrap()
        .set_modified(std::time::UNIX_EPOCH)
        .unwrap();
    assert_eq!(rig.json(&["replay", "--json"])["transcripts"], 2);
}

#[test]
fn ordinary_file_names_stay_readable() {
    let rig = Rig::with(&["puppet"]);
    let line = "mkdir -p db/migrations && cp db/migrations/002_new.sql src/UserProfileSettingsPage.tsx puppet:deny";
    let calls = [(line, ""), ("puppet:deny keys/ghp_x7Kq92LmN4pQ.txt hunter22", "")];
    let report = replay(&rig, transcript("claude", &rig.text_path("project"), &calls), &[]);
    assert_eq!(findings(&report, &["summary"]), json!([[line], ["puppet:deny keys/***.txt ***"]]));
}

#[test]
fn a_guard_that_needs_a_command_is_counted_as_not_evaluated_wherever_nothing_may_run() {
    let rig = Rig::with(&[]);
    rig.give_time("linter");
    rig.ok(&["add", &rig.copy_guest("linter", "linter.wasm"), "--yes"]);
    let report = replay(&rig, transcript("claude", &rig.text_path("project"), &[("ls", "")]), &[]);
    assert_eq!([&report["denied"], &report["not_evaluated"]], [0, 1]);
    let tried = rig.ok(&["try", "ls"]);
    assert!(tried.ends_with("not evaluated") && !tried.contains("disable"), "{tried}");

    rig.provide("true");
    assert_eq!(rig.thread("claude", "a").shell("ls"), json!({}));
    rig.set("mode", "shadow");
    assert_eq!(rig.thread("claude", "a").shell("ls"), json!({}));
    assert_eq!(rig.json(&["log", "--stats", "--json"])["called"][0]["answers"], json!({"not-evaluated": 1, "pass": 1}));
}
