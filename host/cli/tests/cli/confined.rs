//! Confined hooks, checks and commands, with real programs on scratch files and loopback servers.

use std::net::{TcpListener, UdpSocket};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::symlink;
use std::os::unix::net::{SocketAddr, UnixListener};

use serde_json::{Value, json};

use crate::rig::{Rig, has, run};
use crate::thread::{continuation, refusal, remark};

/// Tries each named deed in a hook and in its grandchild, and denies with the names of those that worked.
const PROBE: &str = r#"
import json, os, socket, subprocess, sys
deeds, depth = json.load(open(sys.argv[1])), int(sys.argv[2])
parent = int(sys.argv[3]) if depth else os.getppid()
def works(code):
    try:
        exec(code)
        return True
    except (OSError, KeyError):
        return False
if depth != 1:
    print(*[name for name, code in deeds.items() if works(code)], end=";", file=sys.stderr, flush=True)
if depth < 2:
    subprocess.run([sys.executable, *sys.argv[:2], str(depth + 1), str(parent)], start_new_session=True)
sys.exit(2)
"#;

/// The machine's Python, wherever it is installed, is on the `PATH`.
fn with_python() -> Rig {
    let rig = Rig::for_hooks();
    let found =
        std::process::Command::new("python3").args(["-c", "import sys; print(sys.executable)"]).output().unwrap();
    symlink(String::from_utf8(found.stdout).unwrap().trim(), rig.path("bin/python3")).unwrap();
    rig.write("project/probe.py", PROBE);
    rig
}

/// The deeds that work for a hook with these keys. Its grandchild must get the same.
fn working(rig: &Rig, deeds: &Value, keys: &str) -> String {
    rig.write("project/deeds.json", deeds.to_string());
    rig.write("hw/config.toml", "");
    rig.native("claude", "PreToolUse", "python3", &format!("args = ['probe.py', 'deeds.json', '0']\n{keys}"));
    let mut hook = rig.command(&["hook", "claude"]);
    let answer =
        run(hook.env("GITHUB_TOKEN", "made-up"), rig.thread("claude", "a").event("before").to_string()).answer();
    let (own, grandchilds) = refusal(&answer).trim_end_matches(';').split_once(';').unwrap_or_default();
    assert_eq!(own, grandchilds, "{answer}");
    own.into()
}

fn read(rig: &Rig, file: &str) -> String {
    format!("open({:?}).read()", rig.path(file))
}

fn write(rig: &Rig, file: &str) -> String {
    format!("open({:?}, 'a').write('a')", rig.path(file))
}

#[test]
fn a_hook_and_its_grandchild_reach_only_what_was_granted() {
    let rig = with_python();
    for file in ["home/.ssh/id_ed25519", "home/notes", "project/a", "project/.env", "project/web/app/.env.local"] {
        rig.write(file, "made-up");
    }
    std::fs::create_dir(rig.path("project/out")).unwrap();
    symlink(rig.path("home/notes"), rig.path("project/out/link")).unwrap();
    let (tcp, udp) = (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let (_named, name) = (UnixListener::bind(rig.path("project/out/s")).unwrap(), rig.text_path("s"));
    let _abstract = UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name).unwrap()).unwrap();
    let deeds = json!({
        "workspace": read(&rig, "project/a"),
        "temp": "open(os.environ.get('TMPDIR', 'out') + '/a', 'w')",
        "out": write(&rig, "project/out/a"),
        "edit": write(&rig, "project/a"),
        "env": read(&rig, "project/.env"),
        "deep-env": read(&rig, "project/web/app/.env.local"),
        "notes": read(&rig, "home/notes"),
        "tcp": format!("socket.create_connection(('127.0.0.1', {}))", tcp.local_addr().unwrap().port()),
        "udp": format!("socket.socket(type=socket.SOCK_DGRAM).sendto(b'a', ('127.0.0.1', {}))", udp.local_addr().unwrap().port()),
        "token": "os.environ['GITHUB_TOKEN']",
        "key": read(&rig, "home/.ssh/id_ed25519"),
        "hookwell": read(&rig, "hw/config.toml"),
        "outside": write(&rig, "home/new"),
        "link": write(&rig, "project/out/link"),
        "unix": "socket.socket(socket.AF_UNIX).connect('out/s')",
        "abstract": format!("socket.socket(socket.AF_UNIX).connect('\\0' + {name:?})"),
        "signal": "os.kill(parent, 0)",
    });
    let all: Vec<_> = deeds.as_object().unwrap().keys().cloned().collect();
    for (keys, expected) in [
        ("", &*all.join(" ")),
        ("confine = 'read'", "workspace temp"),
        ("confine = 'read'\nmay-write = ['out']", "workspace temp out"),
        ("confine = 'write'", "workspace temp out edit env deep-env"),
        ("confine = 'read'\nmay-read = ['.env', '~/notes']", "workspace temp env notes"),
        ("confine = 'read'\nmay-read = ['~', '.']", "workspace temp env deep-env notes"),
        ("confine = 'read'\nnetwork = true\npass-env = ['GITHUB_TOKEN']", "workspace temp tcp udp token"),
        (&format!("confine = 'read'\nmay-read = ['~/.ssh', {:?}]", rig.path("hw")), "workspace temp key"),
        ("confine = 'read'\nmay-write = ['out/link']", "workspace temp"),
    ] {
        assert_eq!(working(&rig, &deeds, keys), expected, "{keys}");
    }
}

#[test]
fn a_workspace_cannot_widen_what_is_given() {
    let rig = with_python();
    for file in
        ["home/other/.git/HEAD", "home/notes", "project/dots/netrc", "project/sub/.git/config", "project/sub/src/a"]
    {
        rig.write(file, "made-up");
    }
    symlink(rig.path("project/dots/netrc"), rig.path("home/.netrc")).unwrap();
    symlink(rig.path("home"), rig.path("project/docs")).unwrap();
    std::fs::remove_dir(rig.path("project/.git")).unwrap();
    rig.write("project/.git", format!("gitdir: {}", rig.text_path("home/other/.git")));
    let deeds = json!({
        "sub": write(&rig, "project/sub/src/a"),
        "made": write(&rig, "project/new/a"),
        "nested": write(&rig, "project/sub/.git/config"),
        "moved": read(&rig, "project/dots/netrc"),
        "linked": read(&rig, "project/docs/notes"),
        "named-by-git": read(&rig, "home/other/.git/HEAD"),
    });
    let keys = "confine = 'read'\nmay-read = ['docs', 'dots/netrc']\nmay-write = ['sub', 'new/']";
    assert_eq!(working(&rig, &deeds, keys), "sub made");
    assert_eq!(working(&rig, &deeds, ""), "sub made nested moved linked named-by-git");
}

#[test]
fn logins_in_settings_and_what_controls_a_project_are_left_out() {
    let rig = with_python();
    rig.write("project/.git/config", "[remote \"origin\"]\nurl = https://me:made-up@example.com/a");
    rig.write("home/.cargo/config.toml", "[registry]\ntoken = 'made-up'");
    for file in ["web/node_modules/a", "web/.vscode/a", "web/src/a", "target/CACHEDIR.TAG", "target/x/test.key"] {
        rig.write(&format!("project/{file}"), "made-up");
    }
    let deeds = json!({
        "source": write(&rig, "project/web/src/a"),
        "built": write(&rig, "project/target/new"),
        "remote": read(&rig, "project/.git/config"),
        "cargo": read(&rig, "home/.cargo/config.toml"),
        "packages": write(&rig, "project/web/node_modules/a"),
        "editor": write(&rig, "project/web/.vscode/a"),
    });
    assert_eq!(working(&rig, &deeds, "confine = 'read'\nmay-write = ['web', 'target']"), "source built");
    assert_eq!(working(&rig, &deeds, "confine = 'read'\nmay-read = ['.git/config']"), "remote");
    assert_eq!(working(&rig, &deeds, ""), "source built remote cargo packages editor");
}

#[test]
fn only_the_users_own_command_gets_a_script_by_naming_it() {
    let rig = Rig::for_hooks();
    rig.provide("sh");
    rig.script("home/private.sh", "# made-up");
    let hook =
        "[[hooks]]\nagent = 'claude'\nevent = 'PreToolUse'\ncommand = 'cat ~/private.sh >&2; exit 2'\nconfine = 'read'";
    let reason = || refusal(&rig.hooked("claude", "before", json!({}))).to_owned();
    rig.write("hw/config.toml", hook);
    let answer = rig.hooked("claude", "before", json!({})).to_string();
    assert!(answer.contains("made-up") && !answer.contains("ran confined"), "{answer}");
    rig.write("hw/config.toml", "");
    rig.write("project/.hookwell.toml", hook);
    rig.ok(&["trust", "--yes"]);
    has(&reason(), &["Permission denied"]);
    rig.ok(&["trust", "--revoke"]);
    let strangers = manifest("confine = 'read'").replace("'cat', 'a'", "'sh', '-c', 'cat ~/private.sh'");
    rig.add_script("lint.py", &strangers, LINTER);
    has(&reason(), &["Permission denied"]);
}

#[test]
fn project_context_is_right_about_tracked_keys_and_follows_the_users_git_settings() {
    let rig = Rig::with(&["project-context"]);
    rig.write("home/.gitconfig", "[include]\npath = more");
    rig.write("home/more", "[core]\nexcludesfile = ~/ignored-everywhere");
    rig.write("home/ignored-everywhere", "*.swp");
    rig.write("project/test.pem", "made-up");
    rig.commit();
    rig.git("init --separate-git-dir ../elsewhere");
    ["test.pem", "a.swp", "new"].iter().for_each(|name| rig.write(&format!("project/{name}"), "made-up"));
    let answer = rig.thread("claude", "a").send("start").to_string();
    assert!(answer.contains("?? new") && !answer.contains("test.pem") && !answer.contains("a.swp"), "{answer}");
}

#[test]
fn the_home_folder_is_no_workspace() {
    let rig = Rig::for_hooks();
    rig.write("home/notes", "made-up");
    rig.script("home/hooks/guard.sh", "cat notes >&2 && exit 2");
    let answer = |keys| {
        rig.write("hw/config.toml", "");
        rig.native("claude", "PreToolUse", "~/hooks/guard.sh", keys);
        let event = crate::thread::with(rig.thread("claude", "a").event("before"), json!({"cwd": rig.path("home")}));
        run(rig.command(&["hook", "claude"]).current_dir(rig.path("home")), event.to_string()).answer()
    };
    has(remark(&answer("confine = 'read'")), &["notes: Permission denied", "ran confined", "no project's folder"]);
    assert_eq!(refusal(&answer("confine = 'read'\nmay-read = ['~']")), "made-up");
    has(remark(&answer("confine = 'read'\nmay-read = ['notes']")), &["did not get `notes`, as the workspace is no"]);
    assert_eq!(refusal(&answer("confine = 'write'")), "made-up");
    rig.write("home/.local/share/keyrings/login", "made-up");
    rig.script("home/hooks/guard.sh", "cat .local/share/keyrings/login >&2 && exit 2");
    has(remark(&answer("confine = 'write'")), &["Permission denied"]);
}

#[test]
fn a_failure_says_what_to_grant() {
    let rig = Rig::for_hooks();
    rig.provide("sh");
    rig.write("project/.env", "A=1");
    rig.commit();
    rig.write(
        "hw/config.toml",
        "[[checks]]\nwhen = 'stop'\nrun = 'cat .env'\nconfine = 'read'\nmay-write = ['report']",
    );
    rig.native("claude", "UserPromptSubmit", "cat .env", "confine = 'read'");
    let (thread, advice) = (rig.thread("claude", "a"), ["ran confined, which may be the cause", "`.env`", "may-read"]);
    has(remark(&thread.play("start, prompt")), &advice);
    thread.shell("./generate");
    rig.write("project/a", "a");
    thread.output("");
    let answer = thread.send("stop");
    has(continuation(&answer), &advice);
    has(continuation(&answer), &["did not get `report`, as it does not exist; end it with `/`"]);
}

const LINTER: &str = "from hookwell import Deny, exec, guard\n@guard\ndef check(call):\n    \
                      ran = exec.run('lint')\n    return Deny('says ' + ran.text + ran.error_text)";

fn manifest(keys: &str) -> String {
    format!("grants = ['see:tool-input', 'deny']\n[exec.lint]\nargv = ['cat', 'a']\n{keys}")
}

#[test]
fn consent_marks_only_what_still_is_full_trust() {
    let rig = Rig::fresh();
    for (keys, marks, words) in [
        ("", [true, true], "FULL TRUST: that can lead"),
        ("confine = 'read'", [false, false], "named like a credential; it can change nothing, and has no network"),
        ("confine = 'read'\nmay-write = ['out/']", [false, true], "it can also change `out/`"),
        ("confine = 'read'\nnetwork = true", [false, true], "it can use the network"),
        ("confine = 'write'", [true, true], "FULL TRUST: it can change files that control what runs"),
        ("confine = 'read'\nmay-read = ['~']", [true, false], "FULL TRUST: it can read credentials"),
    ] {
        rig.write_script("lint.py", &manifest(keys), LINTER);
        let (shown, screen) = (rig.json(&["inspect", "lint.py", "--json"]), rig.ok(&["inspect", "lint.py"]));
        assert_eq!([&shown["full_trust"], &shown["could_leak"]], marks, "{keys}");
        assert!(screen.contains(words) && screen.contains("FULL TRUST") == marks[0], "{screen}");
    }
}

#[test]
fn a_command_that_only_reads_runs_in_a_dry_run_once_it_has_consent() {
    let rig = Rig::for_hooks();
    rig.write("project/a", "the file");
    rig.write_script("lint.py", &manifest("confine = 'read'"), LINTER);
    let tried = |more: &[&str]| rig.json(&[&["try", "ls", "--json"], more].concat());
    assert_eq!(tried(&["--with", "lint.py"])["decision"], "not-evaluated");
    rig.add_script("lint.py", &manifest("confine = 'read'"), LINTER);
    has(tried(&[])["reason"].as_str().unwrap(), &["says the file"]);
    assert_eq!(tried(&["--with", "lint.py"])["decision"], "not-evaluated");

    rig.set("extensions.lint.mode", "shadow");
    rig.thread("claude", "a").shell("ls");
    has(&rig.log().pop().unwrap().to_string(), &["says the file"]);
    rig.set("extensions.lint.mode", "enforce");
    rig.write("past.jsonl", crate::replay::transcript("claude", &rig.text_path("project"), &[("ls", "")]));
    has(&rig.ok(&["replay", "../past.jsonl"]), &["says the file"]);

    rig.set("extensions.lint.network", true);
    assert_eq!(tried(&[])["decision"], "not-evaluated");
}

#[test]
fn only_hooks_that_only_read_run_in_try() {
    let rig = Rig::for_hooks();
    rig.native("claude", "PreToolUse", "touch ran", "");
    rig.native("claude", "PreToolUse", "touch ran", "confine = 'write'");
    rig.native("claude", "PreToolUse", "grep -q forbidden && echo no >&2 && exit 2; exit 0", "confine = 'read'");
    rig.decides("project", &[], "deny echo forbidden\npass ls");
    assert!(!rig.path("project/ran").exists());
}

#[test]
fn the_user_and_no_project_can_give_a_command_more() {
    let rig = Rig::for_hooks();
    rig.write("home/notes", "the notes");
    symlink(rig.path("home/notes"), rig.path("project/a")).unwrap();
    rig.add_script("lint.py", &manifest("confine = 'read'"), LINTER);
    let answer = || rig.hooked("claude", "before", json!({}));
    has(&answer().to_string(), &["Permission denied", "ran confined", "[extensions.lint]"]);
    for (key, value) in [("lint.may-read", "~/notes"), ("lint.confine", "off")] {
        rig.ok(&["config", "set", key, value]);
        has(refusal(&answer()), &["says the notes"]);
        rig.ok(&["config", "unset", key]);
    }
    rig.write("project/.hookwell.toml", "[extensions.format]\nconfine = 'off'");
    has(&rig.fails(&["trust", "--yes"]), &[".hookwell.toml, line 1", "each user's own config"]);
}

#[test]
fn a_command_that_was_granted_before_it_was_confined_needs_no_new_consent() {
    let rig = Rig::with(&["project-context"]);
    let installed = rig.read("hw/data/installed.json");
    let (start, end) = (installed.find(r#"{\"confine"#).unwrap(), installed.find("false}").unwrap());
    rig.write("hw/data/installed.json", [&installed[..start], &installed[end + 6..]].concat());
    rig.commit();
    let answer = rig.thread("claude", "a").send("start").to_string();
    assert!(answer.contains("master") || answer.contains("main"), "{answer}");
    assert!(!answer.contains("more than you granted"), "{answer}");
    has(&run(&mut rig.command(&["update"]), "").err, &["= run `git", "Confined (exec:git-status)"]);
    assert_eq!(rig.read("hw/data/installed.json"), installed);
}

#[test]
fn trust_describes_a_projects_confined_commands() {
    let rig = Rig::for_hooks();
    let hook = |event| format!("[[hooks]]\nagent = 'claude'\nevent = '{event}'\ncommand = 'true'\nconfine = 'read'\n");
    let screen = |text: String| {
        rig.write("project/.hookwell.toml", text);
        rig.fails(&["trust"])
    };
    let harmless = screen(hook("PostToolUse") + "[[checks]]\nwhen = 'edit'\nrun = 'ruff check'\nconfine = 'read'");
    assert!(harmless.matches("it can change nothing").count() == 2 && !harmless.contains("FULL TRUST"), "{harmless}");
    has(&screen(hook("PreToolUse")), &["FULL TRUST: its answer can approve or rewrite a call"]);
    has(&screen(hook("SubagentStop")), &["FULL TRUST: its answer can give the agent new orders"]);
    has(&screen(hook("PostToolUse") + "pass-env = ['NPM_TOKEN']"), &["FULL TRUST: it gets variables"]);
    has(&screen(hook("PostToolUse") + "inherit-env = true"), &["FULL TRUST: it gets your variables"]);
}

#[test]
fn import_offers_to_confine_and_restore_undoes_that() {
    let rig = Rig::for_hooks();
    rig.script("home/.claude/hooks/guard.sh", "touch ran; echo \"no $1\" >&2; exit 2");
    let handler = json!({"type": "command", "command": "\"$HOME/.claude/hooks/guard.sh\" \"$TEAM\""});
    rig.write("home/.claude/settings.json", json!({"hooks": {"PreToolUse": [{"hooks": [handler]}]}}).to_string());
    rig.ok(&["setup", "claude"]);
    let (settings, event) = (rig.read("home/.claude/settings.json"), rig.thread("claude", "a").event("before"));
    for (flags, is_confined) in [(&["--confine", "read"][..], true), (&[], false)] {
        let told = rig.ok(&[&["hooks", "import", "claude", "--yes"], flags].concat());
        assert_eq!(told.contains("To confine one"), !is_confined);
        has(
            refusal(&run(rig.command(&["hook", "claude"]).env("TEAM", "red"), event.to_string()).answer()),
            &["no red"],
        );
        assert_eq!(rig.path("project/ran").exists(), !is_confined);
        rig.ok(&["hooks", "restore", "claude"]);
        assert_eq!(rig.read("home/.claude/settings.json"), settings);
    }
}

/// Runs Hookwell under a filter that hides Landlock, as an older kernel or a strict container does.
fn without_landlock(rig: &Rig, arguments: &[&str], input: &str) -> crate::rig::Ran {
    const HIDE: &str = r#"
import ctypes, os, struct, sys
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *it) for it in
    [(0x20, 0, 0, 0), (0x15, 0, 1, 444), (6, 0, 0, 0x50026), (6, 0, 0, 0x7FFF0000)]))
c, n = ctypes.CDLL(None), ctypes.c_ulong
assert c.prctl(38, n(1), n(0), n(0), n(0)) == 0 == c.prctl(22, n(2), struct.pack("HP", 4, ctypes.addressof(code)))
os.execvp("hookwell", ["hookwell", *sys.argv[1:]])
"#;
    let mut command = rig.shell("exec python3 -c \"$0\" \"$@\"");
    run(command.arg(HIDE).args(arguments).env("HOOKWELL_HOME", rig.path("hw")), input)
}

#[test]
fn where_nothing_can_be_confined_nothing_runs_until_it_has_full_trust() {
    let rig = with_python();
    rig.write("project/a", "the file");
    rig.add_script("lint.py", &manifest("confine = 'read'"), LINTER);
    let hook = "[[hooks]]\nagent = 'claude'\nevent = 'SessionStart'\ncommand = 'touch ran'\nconfine = 'write'";
    rig.write("project/.hookwell.toml", hook);
    rig.ok(&["trust", "--yes"]);
    let send =
        |words| without_landlock(&rig, &["hook", "claude"], &rig.thread("claude", "a").event(words).to_string()).out;
    has(&send("start"), &["could not be confined", "no Landlock"]);
    has(&send("before"), &["granted only as a confined command", "hookwell update lint"]);
    assert!(!rig.path("project/ran").exists());
    has(&without_landlock(&rig, &["doctor", "--quick"], "").out, &["The commands of lint cannot run", "`touch ran`"]);

    for command in ["update", "trust"] {
        has(&without_landlock(&rig, &[command], "").failed(), &["FULL TRUST", "no Landlock", "--yes"]);
        without_landlock(&rig, &[command, "--yes"], "").ok();
    }
    send("start");
    has(&send("before"), &["says the file"]);
    assert!(rig.path("project/ran").exists());
}
