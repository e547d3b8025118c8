//! Scripts stand in for CLIs that are old, broken or stubborn.

use nix::sys::signal::kill;
use nix::unistd::Pid;
use serde_json::json;

use crate::rig::{KEY, Rig, has};

const CLIS: [&str; 2] = ["claude", "codex"];

#[test]
fn a_missing_old_or_mute_cli_is_unavailable() {
    for name in CLIS {
        let (rig, flags) = (Rig::new(), format!("--runner {name}-cli"));
        has(&rig.review(&flags).ends("3 unavailable not_installed unavailable"), "not on the PATH");
        for (version, part) in [("0.99.9", "is too old"), ("unknown", "gave no version")] {
            rig.install(name, version, "");
            has(&rig.review(&flags).ends("3 unavailable unsupported_version unavailable"), part);
        }
    }
}

#[test]
fn the_project_cannot_supply_the_cli() {
    let rig = Rig::new().with("PATH", ":.:../bin");
    rig.install_claude("No findings.", "claude-x");
    rig.review("--runner claude-cli").ends("3 unavailable not_installed unavailable");
    rig.configure(&format!("runners.claude-cli.program = {:?}", rig.path("bin/claude")));
    rig.review("--runner claude-cli").ends("0 completed - clean");
}

#[test]
fn the_version_is_asked_again_only_when_the_program_changes() {
    let rig = Rig::new();
    rig.install_claude("No findings.", "claude-x");
    for _ in 0..2 {
        rig.review("--runner claude-cli").ends("0 completed - clean");
    }
    assert_eq!(rig.read("checks").len(), 1);
    rig.install("claude", "2.0.77 (Claude Code)", "");
    has(&rig.review("--runner claude-cli").ends("3 unavailable unsupported_version unavailable"), "upgrade to 2.1.0");
}

#[test]
fn bad_output_has_its_own_reason() {
    let fine = [
        json!({"type": "item.completed", "item": {"type": "agent_message", "text": "No findings."}}),
        json!({"type": "turn.completed"}),
        json!({"type": "result", "result": "No findings."}),
    ];
    for name in CLIS {
        let rig = Rig::new().with("CODEX_API_KEY", KEY);
        rig.write("fine", fine.each_ref().map(ToString::to_string).join("\n"));
        for (script, ending, part) in [
            ("cat ~/fine", "0 completed - clean", ""),
            (r"printf '{\377 No findings.'", "1 failed garbled_output unavailable", "No findings."),
            ("true", "1 failed garbled_output unavailable", "printed no"),
            ("yes | head -c 100000000", "1 failed output_too_large unavailable", "32 MiB"),
            ("cat ~/fine; echo broke >&2; exit 7", "1 failed crashed unavailable", "exited with 7\nbroke"),
            ("kill -9 $$", "1 failed crashed unavailable", "signal 9"),
        ] {
            rig.install(name, "9.0.0", script);
            has(&rig.review(&format!("--runner {name}-cli")).ends(ending), part);
        }
    }
}

#[test]
fn a_tree_that_ignores_sigterm_is_dead_after_the_deadline() {
    let rig = Rig::new();
    rig.install_claude("No findings.", "claude-x");
    rig.install("claude", "9.0.0", "trap '' TERM; sleep 600 & echo $$ $! > ~/pids; cat ~/answer; wait");
    rig.review("--runner claude-cli --timeout 2").ends("124 timeout timeout unavailable");
    let pids: Vec<i32> = rig.read("pids").split_whitespace().map(|pid| pid.parse().unwrap()).collect();
    let is_zombie = |pid| std::fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| stat.contains(") Z "));
    assert_eq!(pids.iter().filter(|pid| is_zombie(**pid) || kill(Pid::from_raw(**pid), None).is_err()).count(), 2);
}

#[test]
fn a_cli_gets_its_prompt_on_stdin_and_only_its_own_variables() {
    let passed = ["ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "HTTPS_PROXY", "CLAUDE_CONFIG_DIR", "TEAM_TOKEN"];
    let withheld = ["OPENAI_API_KEY", "GITHUB_TOKEN", "AWS_SECRET_ACCESS_KEY", "NODE_OPTIONS", "CLAUDECODE"];
    let rig = passed.iter().chain(&withheld).fold(Rig::new(), |rig, name| rig.with(name, KEY));
    rig.install_claude("No findings.", "claude-x");
    rig.configure("runners.claude-cli = { pass-env = ['TEAM_*'], max-turns = 7 }");
    rig.write("prompt", "\u{feff}Review this.");
    rig.review("--runner claude-cli").ends("0 completed - clean");
    let got = |rig: &Rig, name| rig.read("env").lines().any(|line| line.starts_with(&format!("{name}=")));
    assert_eq!((passed.map(|name| got(&rig, name)), withheld.map(|name| got(&rig, name))), ([true; 5], [false; 5]));
    assert!(got(&rig, "HOOKWELL_REVIEWER") && rig.read("stdin") == "Review this.");
    has(&rig.read("argv"), "--max-turns 7");
    assert!([KEY, "Review this.", "skip-permissions", "bypass"].iter().all(|part| !rig.read("argv").contains(part)));

    let rig = rig.with("CLAUDE_CODE_USE_BEDROCK", "1");
    assert_eq!(rig.review("--runner claude-cli").record()["auth"], "cloud");
    assert!(got(&rig, "AWS_SECRET_ACCESS_KEY"));
}

#[test]
fn claude_code_keeps_the_switch_for_its_provider() {
    for name in
        ["MANTLE", "ANTHROPIC_AWS", "ANTHROPIC_GOOGLE_CLOUD", "A_LATER_ONE"].map(|it| format!("CLAUDE_CODE_USE_{it}"))
    {
        let rig = Rig::new().with(&name, "1");
        rig.install_claude("No findings.", "claude-x");
        rig.review("--runner claude-cli").ends("0 completed - clean");
        has(&rig.read("env"), &format!("{name}=1"));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn memory_is_limited_to_4_gib_unless_configured() {
    let rig = Rig::new();
    rig.install_claude("No findings.", "claude-x");
    for (config, kib) in [("", 4 << 20), ("runners.claude-cli.memory-mib = 1024", 1 << 20)] {
        rig.configure(config);
        rig.review("--runner claude-cli");
        assert_eq!(rig.read("limit"), format!("{kib}\n"));
    }
}

#[test]
fn inside_a_reviewer_no_runner_is_available() {
    let rig = Rig::new().with("HOOKWELL_REVIEWER", "1");
    rig.install_claude("No findings.", "claude-x");
    rig.review("--runner claude-cli --fallback api").ends("3 unavailable nested unavailable");
    let listed = rig.run("runners --json").record();
    assert!(listed["runners"].as_array().unwrap().iter().all(|runner| runner["reason"] == "nested"));
}

#[test]
fn codex_is_not_started_with_a_config_that_cannot_be_read_or_too_long_a_prompt() {
    let rig = Rig::new().with("CODEX_API_KEY", KEY);
    rig.install("codex", "9.0.0", "echo > ~/started");
    rig.write("prompt", "x".repeat((1 << 20) + 1));
    rig.review("--runner codex-cli").ends("2 failed prompt_too_large unavailable");
    rig.write(".codex/config.toml", "\u{feff}model = 'x'\r\n[mcp_servers.a\r\n");
    has(&rig.review("--runner codex-cli").ends("3 unavailable misconfigured unavailable"), "config.toml, line 2");
    assert_eq!(rig.read("started"), "");
}

#[test]
fn runners_lists_capabilities_and_availability() {
    let rig = Rig::new();
    rig.install_claude("", "");
    rig.configure("runners.api.model = 'o3'");
    let listed = rig.run("runners --json").record();
    let row = |row: &serde_json::Value| {
        let can = &row["capabilities"];
        json!([
            row["name"],
            can["repository"],
            can["executes_here"],
            can["label"],
            row["available"],
            row["reason"],
            row["configured"]
        ])
    };
    let expected = json!([
        ["claude-cli", "read-only", true, "repository review", true, null, false],
        ["codex-cli", "read-only", true, "repository review", false, "not_installed", false],
        ["api", "none", true, "supplied-input review", false, "no_key", true],
        ["host-subagent", "host", false, "host-dispatched review", true, null, false],
    ]);
    assert_eq!(json!(listed["runners"].as_array().unwrap().iter().map(row).collect::<Vec<_>>()), expected);
    has(
        &rig.run("runners").out,
        "api            supplied-input review   none        yes         unavailable: there is no key",
    );
}
