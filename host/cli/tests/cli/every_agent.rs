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
    rig.write("home/.qwen/settings.json", "{\n // Mine.\n \"hooks\": { /* None yet. */ }\n}\n");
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
    has(&ran.failed(), &["run this again with --yes"]);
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
    let key = format!("ghp_{}", "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8bC0eF3hJ5");
    let text = format!("first\nsecond\ntoken = {key}\n{}last\n", "more\n".repeat(20));
    rig.write("project/src/conf.py", [b"# caf\xe9 ", text.as_bytes()].concat());
    rig.write("project/src/plain.py", "first\n");
    let shell = |lines: &'static str| lines.split("; ").map(|line| ("Bash", json!({"command": line})));
    let (file, grep) = ("src/conf.py", |it| ("Grep", json!({"pattern": it, "path": "src", "output_mode": "content"})));

    let showing = "cat src/conf.py; cat src/*.py; cat */conf.py | sort; grep -rn token .; grep -A1 second src/conf.py; \
                   head -3 src/conf.py; sed -n 3p src/conf.py; tail -n 22 src/conf.py; tail -n +3 src/conf.py";
    let tools = [("Read", json!({"path": file})), ("Read", json!({"path": file, "line_offset": -22})), grep("tok.n")];
    for (tool, input) in shell(showing).chain(tools) {
        let ran = kimi_calls(&rig, tool, input.clone());
        assert_eq!(ran.code, Some(2), "{input}");
        has(&ran.err, &["`src/conf.py` holds a secret, first in line 3", "Kimi Code"]);
    }
    let harmless = "cat src/plain.py; grep -rn first .; grep -rn -C3 last src; grep -rl token .; wc -l src/*; ls src; \
                    cp src/conf.py other.py; head -2 src/conf.py; sed -n '4,20p' src/conf.py; tail -n 21 src/conf.py";
    let part = json!({"path": file, "line_offset": 10, "n_lines": 5});
    for (tool, input) in shell(harmless).chain([("Read", part), ("Grep", json!({"pattern": "token"})), grep("last")]) {
        assert_eq!(kimi_calls(&rig, tool, input.clone()).code, Some(0), "{input}");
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

#[test]
fn a_comment_in_a_list_of_hooks_outlives_setup() {
    let (rig, file) = (Rig::fresh(), "home/.kimi-code/config.toml");
    for list in
        ["\n  # None.\n", "\n  {event = 'Stop', command = 'a'}, # Mine.\n", "{event = 'Stop', command = 'a'} # Mine.\n"]
    {
        let text = format!("hooks = [{list}]\n");
        rig.write(file, &text);
        rig.ok(&["setup", "kimi"]);
        rig.ok(&["setup", "kimi", "--remove"]);
        assert_eq!(rig.read(file), text);
    }
}

#[test]
fn removal_finds_its_entries_after_the_user_has_added_a_file_that_comes_first() {
    let rig = Rig::fresh();
    rig.write("home/.factory/hooks/hooks.json", r#"{"PreToolUse": []}"#);
    let before = files(&rig.path("home"));
    for (agent, later) in [("opencode", "home/.config/opencode/opencode.jsonc"), ("droid", "home/.factory/hooks.json")]
    {
        rig.ok(&["setup", agent]);
        rig.write(later, "{}");
        rig.ok(&["setup", agent, "--remove"]);
        std::fs::remove_file(rig.path(later)).unwrap();
        assert_eq!(files(&rig.path("home")), before);
    }
}

#[test]
fn another_server_with_our_name_is_left_alone() {
    let (rig, file) = (Rig::fresh(), "home/.config/opencode/opencode.json");
    let text = r#"{"mcp": {"hookwell": {"type": "local", "command": ["other", "mcp"]}}}"#;
    rig.write(file, text);
    has(&rig.fails(&["setup", "opencode"]), &["`mcp.hookwell` is another server"]);
    rig.ok(&["setup", "opencode", "--remove"]);
    assert_eq!(rig.read(file), text);
}

#[test]
fn no_call_may_change_a_plugin_or_what_would_switch_the_hooks_off() {
    let rig = Rig::guarded();
    ["pi", "opencode", "cline", "qwen"].iter().for_each(|agent| drop(rig.ok(&["setup", agent])));
    let cases = "deny rm ~/.pi/agent/extensions/hookwell.js
        deny rm ~/.config/opencode/plugins/hookwell.js
        deny rm -r ~/.cline/plugins
        deny echo x > .opencode/tools/bash.ts
        deny echo QWEN_CODE_SAFE_MODE=1 >> ~/.qwen/.env
        deny echo QWEN_CODE_SAFE_MODE=1 >> .qwen/.env
        pass echo x > .opencode/agents/review.md";
    rig.decides("project", &[], cases);

    rig.write("project/.env", "A=b\nexport QWEN_CODE_SAFE_MODE='true'\n");
    has(&run(&mut rig.command(&["doctor", "--quick"]), "").out, &["project/.env sets QWEN_CODE_SAFE_MODE"]);
}
