//! What holds for each agent, and what makes up for the quirks of some.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use hookwell_agents::Agent;
use serde_json::{Value, json};

use crate::rig::{Ran, Rig, has, run};

fn send(rig: &Rig, agent: &str, name: &str, mut event: Value) -> Ran {
    (event["hook_event_name"], event["session_id"]) = (name.into(), "one".into());
    event["cwd"] = rig.text_path("project").into();
    run(&mut rig.command(&["hook", agent]), event.to_string())
}

fn kimi_calls(rig: &Rig, tool: &str, input: Value) -> Ran {
    send(rig, "kimi", "PreToolUse", json!({"tool_name": tool, "tool_input": input, "tool_call_id": input.to_string()}))
}

fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let each = |path: PathBuf| match path.is_dir() {
        true => files(&path),
        false => [(path.clone(), std::fs::read(path).unwrap())].into(),
    };
    hookwell_host::files::paths_in(folder).flat_map(each).collect()
}

#[test]
fn setup_and_uninstall_leave_every_agents_files_as_they_were() {
    let rig = Rig::fresh();
    let commented = "\u{feff}{\r\n\t// Mine.\r\n\t\"theme\": \"dark\",\r\n}";
    rig.write("home/.config/opencode/opencode.jsonc", commented);
    rig.write("home/.config/opencode/plugins/mine.js", "export const mine = () => ({});\n");
    rig.write("home/.qwen/settings.json", commented);
    rig.write("home/.factory/hooks.json", r#"{"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}"#);
    rig.write(
        "home/.kimi-code/config.toml",
        "# Mine.\n[[hooks]]\nevent = 'Stop'\ncommand = 'say done'\n\n[models.a]\nb = 1\n",
    );
    rig.write("home/.pi/agent/mcp.json", r#"{"mcpServers":{"a":{"command":"a"}}}"#);
    let before = files(&rig.path("home"));
    for agent in Agent::ALL {
        let earlier = files(&rig.path("home"));
        rig.ok(&["setup", agent.name(), "--yes"]);
        assert_ne!(files(&rig.path("home")), earlier, "{agent}");
    }
    rig.ok(&["uninstall", "--keep-data"]);
    assert_eq!(files(&rig.path("home")), before);
}

#[test]
fn setup_with_no_name_shows_its_changes_and_makes_none_without_consent() {
    let rig = Rig::guarded();
    has(&rig.fails(&["setup"]), &["no agent was found", "opencode"]);
    ["pi", "qwen"].iter().for_each(|name| rig.script(&format!("bin/{name}"), "exit 1"));
    let ran = run(&mut rig.command(&["setup"]), "");
    has(&ran.out, &["pi:", "extensions/hookwell.js", "Qwen Code:", ".qwen/settings.json"]);
    has(&ran.failed(), &["nothing was changed"]);
    assert!(files(&rig.path("home")).is_empty());

    // One agent's broken file keeps no other unguarded.
    rig.write("home/.qwen/settings.json", "{");
    let ran = run(&mut rig.command(&["setup", "--yes"]), "");
    has(ran.out.split_once("Left for you to do").unwrap().1, &["Qwen Code is not set up", ".qwen/settings.json"]);
    assert_eq!(ran.code, Some(1));
    assert!(rig.path("home/.pi/agent/extensions/hookwell.js").exists());
    rig.ok(&["setup", "--remove"]);
    assert!(!rig.path("home/.pi/agent/extensions/hookwell.js").exists());
}

#[test]
fn a_plugin_of_an_earlier_version_is_replaced_at_a_prompt() {
    let (rig, plugin) = (Rig::guarded(), "home/.pi/agent/extensions/hookwell.js");
    rig.ok(&["setup", "pi"]);
    let current = rig.read(plugin);
    rig.write(plugin, format!("{current}// Older.\n"));
    assert_eq!(send(&rig, "pi", "UserPromptSubmit", json!({"prompt": "Hello"})).ok(), "{}");
    assert_eq!(rig.read(plugin), current);
}

#[test]
fn an_agent_that_cannot_redact_is_denied_only_the_calls_that_would_show_a_secret() {
    let rig = Rig::guarded();
    rig.give_time("secrets");
    rig.write("project/notes.txt", format!("first\ntoken = ghp_{}\n", "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8bC0eF3hJ5"));
    rig.write("project/plain.txt", "first\n");
    for ran in [
        kimi_calls(&rig, "Read", json!({"path": "notes.txt"})),
        kimi_calls(&rig, "Bash", json!({"command": "cat notes.txt"})),
    ] {
        assert_eq!(ran.code, Some(2));
        has(&ran.err, &["`notes.txt` holds a secret", "Kimi Code"]);
    }
    for command in ["cat plain.txt", "grep first notes.txt", "wc -l notes.txt", "cp notes.txt other.txt"] {
        assert_eq!(kimi_calls(&rig, "Bash", json!({"command": command})).code, Some(0), "{command}");
    }
}

#[test]
fn an_agent_that_ignores_rewrites_is_denied_the_call_and_its_model_gets_the_note() {
    let rig = Rig::with(&[]);
    // This builds the interpreter.
    rig.write_script("first.js", "", "");
    rig.ok(&["new", "use-pnpm.js", "--kind", "rewriter"]);
    rig.ok(&["add", "use-pnpm.js", "--yes"]);
    rig.give_time("use-pnpm");
    let ran = kimi_calls(&rig, "Bash", json!({"command": "npm i"}));
    assert_eq!(ran.code, Some(2));
    has(&ran.err, &["would run it unchanged", "This project uses pnpm"]);
}
