//! `hookwell setup`.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::{Value, json};

use crate::rig::{AGENTS, HOOKWELL, Rig, fixture, has, run};
use crate::thread::{obeyed, refusal, with};

/// The user's files that `setup` edits, the one with the hooks first.
fn files(agent: &str) -> &'static [&'static str] {
    match agent {
        "claude" => &["home/.claude/settings.json", "home/.claude.json"],
        "codex" => &["home/.codex/hooks.json", "home/.codex/config.toml"],
        _ => &["home/.gemini/settings.json"],
    }
}

fn meaning(rig: &Rig, file: &str) -> Value {
    let text = rig.read(file).replace('\u{feff}', "");
    match file.ends_with(".toml") {
        true => toml::from_str(&text).unwrap(),
        false => jsonc_parser::parse_to_serde_value(&text, &Default::default()).unwrap(),
    }
}

/// Our handler for the event of this kind, which is the last.
fn handler(rig: &Rig, agent: &str, file: &str, kind: &str) -> Value {
    let name = rig.thread(agent, "a").event(kind)["hook_event_name"].take();
    meaning(rig, file)["hooks"][name.as_str().unwrap()].as_array().unwrap().last().unwrap()["hooks"][0].clone()
}

/// `setup` only inserts, twice is once, and `--remove` restores the bytes. Returns the wired text.
#[track_caller]
fn round_trip(rig: &Rig, agent: &str, file: &str, text: &str) -> String {
    rig.write(file, text);
    rig.ok(&["setup", agent, "--yes"]);
    let wired = rig.read(file);
    let mut rest = wired.chars();
    assert!(text.chars().all(|old| rest.any(|new| new == old)), "{text:?} became {wired:?}");
    has(&meaning(rig, file).to_string(), &["hookwell"]);
    for again in [&["setup", agent, "--yes"][..], &["setup", agent]] {
        rig.ok(again);
        assert_eq!(rig.read(file), wired);
    }
    rig.ok(&["setup", agent, "--remove"]);
    assert_eq!(rig.read(file), text, "{file}");
    wired
}

#[test]
fn files_that_setup_made_go_with_it() {
    let rig = Rig::guarded();
    for agent in AGENTS {
        has(&rig.ok(&["setup", agent, "--remove"]), &["was not set up"]);
        let said = rig.ok(&["setup", agent]);
        has(&said, &["shell-guard, path-guard", "--yes"]);
        assert_eq!(said.contains("Hooks need review"), agent == "codex");
        let all = || files(agent).iter().map(|file| rig.read(file)).collect::<String>();
        let allowance = ["\"mcp__hookwell\"", "\"approve\"", "\"trust\""];
        assert!(!allowance.iter().any(|word| all().contains(word)), "tools are allowed without consent");
        rig.ok(&["setup", agent, "--yes"]);
        assert!(allowance.iter().any(|word| all().contains(word)));
        rig.ok(&["setup", agent, "--remove"]);
        assert!(files(agent).iter().all(|file| !rig.path(file).exists()));
    }
}

#[test]
fn json_in_any_style_stays_as_it_was() {
    let rig = Rig::with(&[]);
    let group = r#"[{"matcher": "Bash", "hooks": [{"type": "command", "command": "mine"}]}]"#;
    let hooks = format!(r#"{{"hooks": {{"PreToolUse": {group}, "BeforeTool": {group}}}}}"#);
    for text in [
        "",
        " \r\n",
        "\u{feff}",
        "// Nothing yet.\n",
        "{}",
        "{ }\n",
        "{\r\n}\r\n",
        "{\n\t\"a\": \"\\u00e9 é\",\n\t\"b\": [1.50, 1e3, 123456789012345678901234567890]\n}\n",
        "{\"a\":1}",
        "\u{feff}{\r\n    \"a\": 1\r\n}\r\n",
        "/* top */ {\n  \"a\": 1 // why\n  // last\n}\n// end",
        "{\n  \"a\": 1,\n}",
        "{\n  \"hooks\": {},\n  \"permissions\": {\"allow\": []},\n  \"mcpServers\": {}\n}\n",
        "{\n  \"hooks\": {\n    \"SessionStart\": [\n    ]\n  },\n  \"permissions\": { },\n  \"mcpServers\": {\n  }\n}\n",
        "{\n  \"hooks\": {\n    // none yet\n  },\n  \"mcpServers\": {\"other\": {\"command\": \"x\"}}\n}\n",
        &hooks,
        &format!("{:#}", hooks.parse::<Value>().unwrap()),
    ] {
        for (agent, index) in [("claude", 0), ("claude", 1), ("codex", 0), ("gemini", 0)] {
            let wired = round_trip(&rig, agent, files(agent)[index], text);
            assert!(!text.contains("\r\n") || !wired.replace("\r\n", "").contains('\n'), "{wired:?}");
        }
    }
}

#[test]
fn toml_in_any_style_stays_as_it_was() {
    let rig = Rig::with(&[]);
    for text in [
        "",
        "# Nothing yet.",
        "model = 'x'",
        "\u{feff}model = 'x'\r\n\r\n[tui]\r\n\ta = 1 # why\r\n",
        "a = 1\r\nb = '''\none\r\ntwo'''\n",
        "a.x = 1\nb = 2\na.y = 3\n",
        "[ a . \"b\" ]\nx = 1\n[a.c]\n[ 'a'.d ]\n",
        "[mcp_servers]\n",
        "[mcp_servers.other]\ncommand = 'x'\n\n# Trust\n[hooks.state.'f:stop:0:0']\ntrusted_hash = 'h'\n",
        "mcp_servers = { other = { command = 'x' } }\n",
        "mcp_servers.other.command = 'x'\n",
    ] {
        round_trip(&rig, "codex", "home/.codex/config.toml", text);
    }
}

#[test]
fn a_link_and_permissions_stay() {
    for agent in AGENTS {
        let (rig, file) = (Rig::with(&[]), files(agent)[0]);
        rig.write("dotfiles/real.json", "");
        fs::set_permissions(rig.path("dotfiles/real.json"), Permissions::from_mode(0o640)).unwrap();
        fs::create_dir(rig.path(file).parent().unwrap()).unwrap();
        symlink("../../dotfiles/real.json", rig.path(file)).unwrap();
        round_trip(&rig, agent, file, "{\"a\": 1}\n");
        assert!(rig.path(file).is_symlink());
        assert_eq!(rig.path(file).metadata().unwrap().permissions().mode() & 0o777, 0o640);
        assert_eq!(fs::read_dir(rig.path("dotfiles")).unwrap().count(), 1);
    }
}

#[test]
fn remove_goes_by_meaning_after_the_agent_rewrote_the_files() {
    let rig = Rig::with(&[]);
    let before = json!({"z": 1, "hooks": {"SessionEnd": []}, "mcpServers": {}});
    for agent in AGENTS {
        let write = |file: &str, value: &Value| {
            rig.write(file, if file.ends_with(".toml") { toml::to_string(value).unwrap() } else { value.to_string() });
        };
        files(agent).iter().for_each(|file| write(file, &before));
        rig.ok(&["setup", agent, "--yes"]);
        for file in files(agent) {
            let mut value = with(meaning(&rig, file), json!({"added": true}));
            value.sort_all_objects();
            write(file, &value);
        }
        rig.ok(&["setup", agent, "--remove"]);
        for file in files(agent) {
            assert_eq!(meaning(&rig, file), with(before.clone(), json!({"added": true})), "{file}");
        }
    }
}

#[test]
fn a_file_that_cannot_be_edited_is_named_and_nothing_changes() {
    let (settings, servers, config) = ("home/.claude/settings.json", "home/.claude.json", "home/.codex/config.toml");
    for (agent, file, text, mode, complaint) in [
        ("claude", settings, &b"{\n\"a\": 1\n\"b\": 2}"[..], 0o644, "settings.json, line 2"),
        ("claude", settings, b"\n[]", 0o644, "settings.json, line 2"),
        ("claude", settings, b"{\n\n\"hooks\": []}", 0o644, "settings.json, line 3: `hooks` should be an object"),
        ("claude", settings, b"{\"hooks\": {\n\"Stop\": {}}}", 0o644, "line 2: `hooks.Stop` should be a list"),
        ("claude", servers, b"{\n\"a\": \"caf\xe9\"}", 0o644, ".claude.json, line 2"),
        ("claude", servers, b"{}", 0o444, ".claude.json: it is read-only"),
        ("codex", config, b"a = 1\nb =\n", 0o644, "config.toml, line 2"),
        ("codex", config, b"mcp_servers = 1", 0o644, "config.toml: `mcp_servers` is not a table"),
        ("codex", config, b"", 0o400, "config.toml: it is read-only"),
        ("gemini", "home/.gemini/settings.json", b"{\"a\": ", 0o644, "settings.json, line 1"),
    ] {
        let rig = Rig::with(&[]);
        rig.write(file, text);
        fs::set_permissions(rig.path(file), Permissions::from_mode(mode)).unwrap();
        has(&rig.fails(&["setup", agent]), &[complaint]);
        assert_eq!(fs::read(rig.path(file)).unwrap(), text);
        assert!(files(agent).iter().all(|other| *other == file || !rig.path(other).exists()), "{complaint}");
    }
}

#[test]
fn remove_changes_nothing_if_one_file_is_read_only() {
    let rig = Rig::with(&[]);
    rig.ok(&["setup", "codex"]);
    fs::set_permissions(rig.path(files("codex")[1]), Permissions::from_mode(0o400)).unwrap();
    has(&rig.fails(&["setup", "codex", "--remove"]), &["config.toml: it is read-only"]);
    files("codex").iter().for_each(|file| has(&rig.read(file), &["hookwell"]));
}

#[test]
fn damaged_receipts_are_written_anew_and_newer_ones_are_left_alone() {
    let rig = Rig::with(&[]);
    rig.write("hw/data/setup.json", "{\"version\": 99}");
    has(&rig.fails(&["setup", "gemini"]), &["setup.json", "newer Hookwell"]);
    rig.write("hw/data/setup.json", "damaged");
    round_trip(&rig, "gemini", files("gemini")[0], "{\"hooks\": {}}");
}

#[test]
fn a_hook_that_would_deny_everything_is_not_wired() {
    let rig = Rig::fresh();
    rig.write("hw/config.toml", "broken");
    has(&rig.fails(&["setup", "gemini"]), &["config.toml, line 1"]);
    assert!(!rig.path(files("gemini")[0]).exists());
}

#[test]
fn settings_that_switch_hooks_off_get_a_warning() {
    for (agent, index, text, warning) in [
        ("claude", 0, "{\"disableAllHooks\": true}", "disableAllHooks"),
        ("claude", 0, "{\n// mine\n}", "line 2"),
        ("codex", 0, "{\"$schema\": \"x\"}", "$schema"),
        ("codex", 0, "{\"hooks\": {\"Stop\": [{\"hooks\": [{\"type\": \"http\"}]}]}}", "drops the whole file"),
        ("gemini", 0, "\u{feff}{}", "byte order mark"),
        ("codex", 1, "[features]\nhooks = false", "features.hooks"),
        ("gemini", 0, "{\"hooksConfig\": {\"enabled\": false}}", "hooksConfig.enabled"),
        ("gemini", 0, "{\"hooksConfig\": {\"disabled\": [\"a\", \"hookwell\"]}}", "hooksConfig.disabled"),
    ] {
        let rig = Rig::with(&[]);
        rig.write(files(agent)[index], text);
        has(&run(&mut rig.command(&["setup", agent]), "").err, &["warning:", warning]);
    }
}

#[test]
fn the_written_commands_work_in_odd_folders_and_fail_closed_without_the_binary() {
    let zsh = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("../tools/zsh");
    // A Mac's `/bin/sh` is an old Bash with these options, and its users' shell is zsh.
    for shell in ["/bin/sh", "/bin/bash --posix -O xpg_echo -O compat32", &format!("'{}'", zsh.display())] {
        check_written_commands(shell);
    }
}

fn check_written_commands(shell: &str) {
    const ODD: &str = "it's \"my\" $HOME `x` \\ é";
    let rig = Rig::guarded();
    fs::create_dir(rig.path(ODD)).unwrap();
    ["hw", "bin"].iter().for_each(|name| fs::rename(rig.path(name), rig.path(ODD).join(name)).unwrap());
    let (bin, home) = (rig.path(ODD).join("bin"), rig.path(ODD).join("hw"));
    for agent in AGENTS {
        run(rig.command(&["setup", agent]).env("PATH", &bin).env("HOOKWELL_HOME", &home), "").ok();
    }
    rig.write("hw/config.toml", "A project's environment must not lead here.");
    let fire = |agent, kind, input: &str| {
        let handler = handler(&rig, agent, files(agent)[0], kind);
        let mut command = rig.shell(&format!(r#"exec {shell} -c "$LINE""#));
        run(command.env("LINE", handler["command"].as_str().unwrap()).env("HOOKWELL_HOME", rig.path("hw")), input)
    };
    for agent in AGENTS {
        let event =
            with(rig.thread(agent, "a").event("before"), json!({"tool_input": {"command": "git reset --hard"}}));
        has(refusal(&obeyed(agent, &event, fire(agent, "before", &event.to_string()))), &["shell-guard"]);
        let (denied, stop) = (fire(agent, "before", "broken"), fire(agent, "stop", "broken"));
        assert!(denied.code == Some(2) && denied.err.contains("not JSON") && !denied.err.contains("missing"));
        assert_eq!((stop.code, stop.out + &stop.err), (Some(0), String::new()));
    }
    let server = meaning(&rig, files("claude")[1])["mcpServers"]["hookwell"].take();
    assert_eq!(server, json!({"command": bin.join("hookwell"), "args": ["--home", home, "mcp"]}));

    fs::remove_file(bin.join("hookwell")).unwrap();
    for agent in AGENTS {
        let denied = fire(agent, "before", "");
        assert_eq!(denied.code, Some(2));
        has(&denied.err, &["Hookwell is missing"]);
        for kind in ["start", "stop", "end"] {
            let passed = fire(agent, kind, "");
            assert_eq!((passed.code, passed.out + &passed.err), (Some(0), String::new()));
        }
    }
}

#[test]
fn the_platforms_folders_are_pinned() {
    let rig = Rig::fresh();
    rig.share_cache("cache/hookwell");
    let environment = ["CONFIG", "DATA", "CACHE"].map(|it| (format!("XDG_{it}_HOME"), rig.path(&it.to_lowercase())));
    run(rig.command(&["setup", "codex"]).env_remove("HOOKWELL_HOME").env_remove("PATH").envs(environment), "").ok();
    let command = handler(&rig, "codex", files("codex")[0], "before")["command"].take();
    has(command.as_str().unwrap(), &[*HOOKWELL]);
    rig.write("config/hookwell/config.toml", "broken");
    let event = rig.thread("codex", "a").event("before").to_string();
    let ran = run(rig.shell(command.as_str().unwrap()).env("HOOKWELL_HOME", rig.path("hw")), event);
    has(&ran.answer().to_string(), &["config/hookwell/config.toml, line 1"]);
}

#[test]
fn an_agents_own_variable_moves_its_files() {
    let rig = Rig::with(&[]);
    for (agent, variable, file) in [
        ("claude", "CLAUDE_CONFIG_DIR", "moved/settings.json"),
        ("codex", "CODEX_HOME", "moved/hooks.json"),
        ("gemini", "GEMINI_CLI_HOME", "moved/.gemini/settings.json"),
    ] {
        run(rig.command(&["setup", agent]).env(variable, rig.path("moved")), "").ok();
        has(&rig.read(file), &[&format!("hook {agent}")]);
    }
    assert_eq!(fs::read_dir(rig.path("home")).unwrap().count(), 0);
}

#[test]
fn claude_is_told_to_fail_closed_if_its_version_can() {
    let rig = Rig::with(&[]);
    symlink(fixture("claude.sh"), rig.path("bin/claude")).unwrap();
    for (version, closed) in [("2.1.295", true), ("2.1.294", false), ("2.10.0", true), ("1.9.400", false), ("?", true)]
    {
        rig.write("bin/claude.version", format!("{version} (Claude Code)\n"));
        assert_eq!(rig.ok(&["setup", "claude"]).contains("Upgrade"), !closed, "{version}");
        let on_failure = |kind| handler(&rig, "claude", files("claude")[0], kind)["onFailure"].take();
        assert_eq!([on_failure("before"), on_failure("stop")], [json!(closed.then_some("block")), Value::Null]);
    }
}

#[test]
fn codexs_entry_keeps_its_place() {
    let (rig, file) = (Rig::with(&[]), files("codex")[0]);
    let group = |command| json!({"hooks": [{"type": "command", "command": command}]});
    rig.write(file, json!({"hooks": {"Stop": [group("first")]}}).to_string());
    rig.ok(&["setup", "codex"]);
    let mut settings = meaning(&rig, file);
    settings["hooks"]["Stop"].as_array_mut().unwrap().push(group("last"));
    rig.write(file, settings.to_string());

    run(rig.command(&["setup", "codex"]).env_remove("PATH"), "").ok();
    let groups = meaning(&rig, file)["hooks"]["Stop"].take();
    assert_eq!([&groups[0], &groups[2], &groups[3]], [&group("first"), &group("last"), &Value::Null]);
    has(groups[1]["hooks"][0]["command"].as_str().unwrap(), &[*HOOKWELL]);
    has(&rig.ok(&["setup", "codex", "--remove"]), &["review them again"]);
    assert_eq!(meaning(&rig, file), json!({"hooks": {"Stop": [group("first"), group("last")]}}));
}

#[test]
fn a_projects_settings_hold_nothing_personal_and_call_the_hookwell_on_the_path() {
    for (agent, shared) in [
        ("claude", &["project/.claude/settings.json", "project/.mcp.json"][..]),
        ("codex", &["project/.codex/hooks.json", "project/.codex/config.toml"]),
        ("gemini", &["project/.gemini/settings.json"]),
    ] {
        let rig = Rig::with(&["counter"]);
        rig.ok(&["setup", agent, "--project"]);
        for text in shared.iter().map(|file| rig.read(file)) {
            assert!(text.contains("hookwell") && !text.contains(&rig.text_path("")) && !text.contains(*HOOKWELL));
        }
        let fire = |kind, path: &str| {
            let command = handler(&rig, agent, shared[0], kind)["command"].take();
            let mut shell = rig.shell(command.as_str().unwrap());
            shell.env("HOOKWELL_HOME", rig.path("hw")).env("PATH", rig.path(path));
            run(&mut shell, rig.thread(agent, "a").event(kind).to_string()).ok()
        };
        rig.ok(&["setup", agent]);
        fire("before", "bin");
        assert_eq!(rig.ok(&["run", "counter", "get"]), "1");

        // A colleague who has no Hookwell.
        symlink("/bin/cat", rig.path("home/cat")).unwrap();
        has(&fire("start", "home"), &["not installed"]);
        assert_eq!(fire("before", "home"), "");
        rig.ok(&["setup", agent, "--project", "--remove"]);
        assert!(shared.iter().all(|file| !rig.path(file).exists()) && rig.path(files(agent)[0]).exists());
        rig.write("home/.git", "");
        let in_home = run(rig.command(&["setup", agent, "--project"]).current_dir(rig.path("home")), "");
        has(&in_home.failed(), &["project's folder"]);
    }
}

#[test]
fn a_users_own_server_of_our_name_is_left_alone() {
    let (rig, text) = (Rig::with(&[]), r#"{"mcpServers": {"hookwell": {"command": "mine"}}}"#);
    rig.write("home/.claude.json", text);
    has(&rig.fails(&["setup", "claude"]), &["mcpServers.hookwell", "rename"]);
    rig.ok(&["setup", "claude", "--remove"]);
    assert_eq!(rig.read("home/.claude.json"), text);
}
