//! Agents that also run another agent's hooks, on the events in their fixtures.

use hookwell_agents::Agent;
use serde_json::{Value, json};

use crate::rig::{Rig, fixture, has, run};

/// Each agent's events before a shell call, with the key of their input, and what a denial looks like.
const SHELL_CALLS: [(Agent, &str, &str, &str); 4] = [
    (Agent::Copilot, "copilot/preToolUse-shell.json", "toolArgs", "/permissionDecision"),
    (Agent::Copilot, "copilot/as-claude/PreToolUse-shell.json", "tool_input", "/permissionDecision"),
    (Agent::Cursor, "cursor/preToolUse-shell.json", "tool_input", "/permission"),
    (Agent::VsCode, "vscode/PreToolUse-shell.json", "tool_input", "/hookSpecificOutput/permissionDecision"),
];

fn event(rig: &Rig, name: &str) -> Value {
    std::fs::read_to_string(fixture(name))
        .unwrap()
        .replace("/home/user/project", &rig.text_path("project"))
        .parse()
        .unwrap()
}

fn answer(rig: &Rig, words: &[&str], event: &Value) -> Value {
    // No variable tells who is calling.
    let variables = [("COPILOT_CLI", "1"), ("CLAUDECODE", "1"), ("CURSOR_AGENT", "1")];
    run(rig.command(&[&["hook"], words].concat()).envs(variables), event.to_string()).out.parse().unwrap()
}

#[test]
fn harm_is_denied_in_the_callers_format_through_every_hook_that_it_runs() {
    let rig = Rig::guarded();
    for (agent, name, key, decision) in SHELL_CALLS {
        for (hook_of, _) in agent.runs_hooks_of() {
            let mut event = event(&rig, name);
            assert_eq!(answer(&rig, &[hook_of.name()], &event), json!({}), "{name} for {hook_of}");
            event[key]["command"] = "git reset --hard".into();
            assert_eq!(
                answer(&rig, &[hook_of.name()], &event).pointer(decision),
                Some(&json!("deny")),
                "{name} for {hook_of}"
            );
            assert_eq!(rig.log().last().unwrap()["agent"], agent.name());
        }
    }
}

#[test]
fn file_tools_work_and_credentials_are_kept_from_them() {
    let rig = Rig::guarded();
    for folder in ["copilot", "copilot/as-claude", "cursor", "vscode"] {
        for tool in ["read", "write"] {
            let name = format!(
                "{folder}/{}reToolUse-{tool}.json",
                if matches!(folder, "copilot" | "cursor") { 'p' } else { 'P' }
            );
            let event = event(&rig, &name);
            assert_eq!(answer(&rig, &["claude"], &event), json!({}), "{name}");
            rig.write("project/.env", "API_KEY=made-up-7Kq2");
            let at_env = event.to_string().replace("a.txt", ".env").parse().unwrap();
            has(&answer(&rig, &["claude"], &at_env).to_string(), &["\"deny\"", "path-guard"]);
        }
    }
}

#[test]
fn an_event_that_comes_through_two_agents_hooks_is_judged_and_rewritten_once() {
    let rig = Rig::with(&["probe"]);
    rig.probe("rewrite-command", "ls -l");
    rig.ok(&["setup", "copilot"]);
    rig.ok(&["setup", "claude", "--project"]);
    let (first, mut second) = (event(&rig, SHELL_CALLS[0].1), event(&rig, SHELL_CALLS[1].1));
    second["session_id"] = first["sessionId"].clone();
    second["tool_input"] = answer(&rig, &["copilot"], &first)["modifiedArgs"].take();
    assert_eq!(second["tool_input"]["command"], "ls -l");
    assert_eq!(answer(&rig, &["claude", "--project"], &second), json!({}));
    assert_eq!(rig.log().len(), 1);
}

#[test]
fn setup_can_be_repeated_checked_and_taken_back_to_the_byte() {
    let rig = Rig::guarded();
    let theirs = "{\n  \"version\": 1,\n  \"hooks\": {\n    \"stop\": [{\"command\": \"mine\"}]\n  }\n}\n";
    rig.write("home/.cursor/hooks.json", theirs);
    for (agent, file) in [
        ("copilot", "home/.copilot/hooks/hookwell.json"),
        ("cursor", "home/.cursor/hooks.json"),
        ("vscode", "home/.copilot/hooks/hookwell-vscode.json"),
    ] {
        let before = rig.read_if_any(file);
        rig.ok(&["setup", agent]);
        let written = rig.read(file);
        rig.ok(&["setup", agent]);
        assert_eq!((rig.read(file), &written.parse::<Value>().unwrap()["version"]), (written.clone(), &json!(1)));
        has(&rig.ok(&["doctor", "--quick"]), &[&format!("{}, and the hook answers", rig.text_path(file))]);
        rig.decides("project", &[], &format!("deny rm {}", rig.text_path(file)));
        rig.ok(&["setup", agent, "--remove"]);
        assert_eq!(rig.read_if_any(file), before);
        rig.ok(&["setup", agent, "--project"]);
    }
    rig.ok(&["uninstall", "--keep-data"]);
    assert!(rig.files("project/.github/hooks", "json").is_empty() && rig.files("project/.cursor", "json").is_empty());
}

#[test]
fn a_budget_that_cannot_count_says_so_and_denies_nothing() {
    let rig = Rig::with(&["budget"]);
    has(
        answer(&rig, &["copilot"], &event(&rig, SHELL_CALLS[0].1))["message"].as_str().unwrap(),
        &["budget is off", "token-usage"],
    );
}

#[test]
fn a_caller_is_known_without_the_fields_that_it_may_leave_out() {
    let rig = Rig::guarded();
    for (call, fields) in [(2, &["cursor_version"][..]), (3, &["tool_use_id", "transcript_path"])] {
        let (agent, name, key, decision) = SHELL_CALLS[call];
        let mut event = event(&rig, name);
        event.as_object_mut().unwrap().retain(|key, _| !fields.contains(&&**key));
        event[key]["command"] = "git reset --hard".into();
        for (hook_of, _) in agent.runs_hooks_of() {
            assert_eq!(answer(&rig, &[hook_of.name()], &event).pointer(decision), Some(&json!("deny")), "{hook_of}");
        }
    }
}

#[test]
fn the_command_that_is_written_for_copilot_gives_vs_code_one_denial_even_without_hookwell() {
    let rig = Rig::guarded();
    rig.ok(&["setup", "copilot"]);
    let hooks: Value = rig.read("home/.copilot/hooks/hookwell.json").parse().unwrap();
    let (line, (_, name, key, decision)) = (hooks["hooks"]["preToolUse"][0]["bash"].as_str().unwrap(), SHELL_CALLS[3]);
    let mut event = event(&rig, name);
    event[key]["command"] = "git reset --hard".into();
    for line in [line, &format!("/no/such{line}")] {
        let answer: Value = run(&mut rig.shell(line), event.to_string()).out.parse().unwrap();
        assert_eq!(answer.pointer(decision), Some(&json!("deny")));
    }
}

#[test]
fn a_second_hook_runs_only_its_agents_native_hooks_so_an_allowance_holds() {
    let rig = Rig::guarded();
    let native = format!("echo ran >> {}", rig.text_path("ran"));
    rig.write(
        "hw/config.toml",
        format!("[[hooks]]\nagent = \"claude\"\nevent = \"PreToolUse\"\ncommand = {native:?}\n"),
    );
    rig.ok(&["setup", "copilot"]);
    rig.ok(&["setup", "claude", "--project"]);
    let (mut first, mut second) = (event(&rig, SHELL_CALLS[0].1), event(&rig, SHELL_CALLS[1].1));
    first["toolArgs"]["command"] = "git reset --hard".into();
    (second["session_id"], second["tool_input"]) = (first["sessionId"].clone(), first["toolArgs"].clone());
    assert_eq!(answer(&rig, &["copilot"], &first)["permissionDecision"], "deny");
    rig.ok(&["allow", rig.log()[0]["id"].as_str().unwrap()]);
    assert_eq!(answer(&rig, &["copilot"], &first).get("permissionDecision"), None);
    assert_eq!(answer(&rig, &["claude", "--project"], &second), json!({}));
    assert_eq!(rig.read("ran"), "ran\n");
}

#[test]
fn doctor_sees_a_missing_version_and_hooks_that_are_switched_off() {
    let rig = Rig::guarded();
    rig.write("home/.cursor/hooks.json", "{\"hooks\":{}}");
    rig.ok(&["setup", "cursor"]);
    let written = rig.read("home/.cursor/hooks.json");
    rig.write("home/.cursor/hooks.json", written.replace("\"version\"", "\"other\""));
    rig.write("project/.vscode/settings.json", "{\"chat.useHooks\": false}");
    has(&rig.ok(&["setup", "vscode"]), &["but see the warning above"]);
    let report = run(&mut rig.command(&["doctor", "--quick"]), "").out;
    has(&report, &["lacks `\"version\": 1`", "turns chat.useHooks off"]);
    rig.write("home/.cursor/hooks.json", &written);
    rig.ok(&["setup", "cursor", "--remove"]);
    assert_eq!(rig.read("home/.cursor/hooks.json"), "{\"hooks\":{}}");
}
