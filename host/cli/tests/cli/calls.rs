//! How a call reaches guests.

use serde_json::{Value, json};

use crate::rig::{AGENTS, Rig, has, run};
use crate::thread::refusal;

#[test]
fn each_tools_files_are_resolved() {
    let rig = Rig::with(&["probe"]);
    rig.write("elsewhere/real", "");
    std::os::unix::fs::symlink(rig.path("elsewhere"), rig.path("project/link")).unwrap();
    let edit = json!({"file_path": "link/real", "old_string": "x", "new_string": "y"});
    let edits = json!({"file_path": "a", "edits": [{"old_string": "1", "new_string": "2"}, {"new_string": "3"}]});
    let patch = "*** Begin Patch\n*** Add File: a b\n+one\n*** Update File: link/real\n*** Move to: ../c\n@@\n-x\n+y\n\
                 *** Delete File: d\n*** End Patch";
    let patched = "write project/a b one\n, delete elsewhere/real, write c y\n, delete project/d";
    for (agent, tool, input, kind, files) in [
        ("claude", "Read", json!({"file_path": "~/.ssh/id"}), "read", "read home/.ssh/id"),
        ("claude", "Write", json!({"file_path": "sub/../a", "content": "x"}), "write", "write project/a x"),
        ("claude", "Edit", edit.clone(), "write", "write elsewhere/real y"),
        ("claude", "MultiEdit", edits, "write", "write project/a 2, write project/a 3"),
        ("claude", "NotebookEdit", json!({"notebook_path": "n", "new_source": "s"}), "write", "write project/n s"),
        ("claude", "Grep", json!({"path": "link", "glob": ".env"}), "search", "read elsewhere, read elsewhere/.env"),
        ("claude", "Glob", json!({"pattern": "*"}), "search", "read project"),
        ("claude", "WebFetch", json!({"url": "https://example.com"}), "fetch", ""),
        ("claude", "mcp__db__query", json!({"file_path": "a"}), "mcp", ""),
        ("claude", "Novel", json!([1]), "other", ""),
        ("codex", "apply_patch", json!({"command": patch}), "write", patched),
        ("codex", "Bash", json!({"command": format!("apply_patch <<'E'\n{patch}\nE")}), "shell", patched),
        ("codex", "view_image", json!({"path": "link/a.png"}), "read", "read elsewhere/a.png"),
        ("gemini", "read_file", json!({"file_path": "./a"}), "read", "read project/a"),
        ("gemini", "read_many_files", json!({"include": ["a", "../b"]}), "read", "read project/a, read b"),
        ("gemini", "write_file", json!({"file_path": "link/new", "content": "x"}), "write", "write elsewhere/new x"),
        ("gemini", "replace", edit, "write", "write elsewhere/real y"),
        ("gemini", "grep_search", json!({"dir_path": "link"}), "search", "read elsewhere"),
        ("gemini", "mcp_db_query", json!({}), "mcp", ""),
    ] {
        let answer = rig.thread(agent, "a").send_with("before", json!({"tool_name": tool, "tool_input": input}));
        assert_eq!(answer, json!({}), "{tool}");
        let call = rig.traced("guard").remove(0)["call"].take();
        let describe = |file: &Value| {
            let words: Vec<_> = ["access", "path", "text"].iter().filter_map(|key| file[key].as_str()).collect();
            words.join(" ").replace(&rig.text_path(""), "")
        };
        let seen: Vec<_> = call["files"].as_array().unwrap().iter().map(describe).collect();
        assert_eq!((&call["kind"], &call["input"], seen.join(", ")), (&json!(kind), &input, files.into()), "{tool}");
    }
}

#[test]
fn the_default_guards_stand_in_every_agent() {
    let rig = Rig::guarded();
    for agent in AGENTS {
        let thread = rig.thread(agent, "a");
        has(refusal(&thread.shell("git reset --hard")), &["shell-guard"]);
        has(refusal(&thread.prompt("Look at @.env.")), &["path-guard"]);
        for file in ["hw/config.toml", "home/.codex/hooks.json", "project/.claude/settings.local.json"] {
            has(refusal(&thread.shell(&format!("echo > '{}'", rig.text_path(file)))), &["path-guard"]);
        }
    }
}

#[test]
fn the_workspace_is_fixed_at_the_threads_first_event() {
    let rig = Rig::with(&["probe"]);
    rig.write("project/sub/a", "");
    let workspace = |id| rig.json(&["run", "probe", "place", "--thread", id])["workspace"].take();
    for agent in AGENTS {
        let thread = rig.thread(agent, agent);
        thread.send("start");
        thread.send_with("before", json!({"cwd": rig.path("project/sub")}));
        assert_eq!(rig.traced("guard")[0]["call"]["cwd"], rig.text_path("project/sub"));
        thread.send_with("resume", json!({"cwd": rig.path("home")}));
        assert_eq!(workspace(agent), rig.text_path("project"));
    }
    // Gemini CLI sets Claude Code's variable too, and Codex may inherit it.
    for (agent, id, expected) in [("claude", "b", "home"), ("codex", "c", "project")] {
        let event = rig.thread(agent, id).event("before").to_string();
        run(rig.command(&["hook", agent]).env("CLAUDE_PROJECT_DIR", rig.path("home")), event).ok();
        assert_eq!(workspace(id), rig.text_path(expected));
    }
}

#[test]
fn the_config_orders_the_rewriters() {
    let rig = Rig::with(&["puppet", "probe"]);
    rig.probe("rewrite-command", "puppet:old");
    let command = || rig.thread("claude", "a").send("before")["hookSpecificOutput"]["updatedInput"]["command"].take();
    assert_eq!(command(), "puppet:old");
    rig.set("order", vec!["probe"]);
    assert_eq!(command(), "puppet:new");
}

#[test]
fn the_home_flag_beats_the_variable() {
    let (rig, other) = (Rig::with(&[]), Rig::guarded());
    let mut event = rig.thread("codex", "a").event("before");
    event["tool_input"]["command"] = "git reset --hard".into();
    let home = other.text_path("hw");
    assert_eq!(rig.answer("codex", &event), json!({}));
    for arguments in [["--home", &home, "hook", "codex"], ["hook", "codex", "--home", &home]] {
        has(&run(&mut rig.command(&arguments), event.to_string()).answer().to_string(), &["shell-guard"]);
    }
    assert_eq!((other.log().len(), rig.read_if_any("hw/data/decisions.jsonl")), (2, None));
}

#[test]
fn hook_settings_are_protected_where_a_thread_is_resumed() {
    let rig = Rig::guarded();
    rig.write("elsewhere/a", "");
    let thread = rig.thread("codex", "a");
    thread.play("start, end");
    for settings in [".codex/hooks.json", "../project/.codex/hooks.json"] {
        let call = json!({"cwd": rig.path("elsewhere"), "tool_input": {"command": format!("echo > {settings}")}});
        assert!(crate::thread::refusal(&thread.send_with("before", call)).contains("path-guard"), "{settings}");
    }
}

#[test]
fn a_mention_that_is_only_a_dotted_name_is_no_file() {
    let rig = Rig::guarded();
    let thread = rig.thread("claude", "a");
    assert_eq!(thread.prompt("why is @user.key nil, and @request.env[1]?"), json!({}));
    rig.write("project/user.key", "");
    for prompt in ["why is @user.key nil?", "read @.env", "read @config/prod.env"] {
        assert!(crate::thread::refusal(&thread.prompt(prompt)).contains("path-guard"), "{prompt}");
    }
}
