//! The bundled extensions that reach out: `format`, `project-context` and `notify`.

use hookwell_tests::{Server, response};
use serde_json::{Value, json};

use crate::native::context;
use crate::rig::{Rig, has, run};
use crate::thread::{remark, with};

/// The answer after Claude Code has written this file.
fn write(rig: &Rig, name: &str, text: &str) -> Value {
    let path = format!("project/{name}");
    rig.write(&path, text);
    let call = json!({"tool_name": "Write", "tool_input": {"file_path": rig.path(&path), "content": text}});
    rig.thread("claude", "a").send_with("after", call)
}

#[test]
fn format_runs_the_real_rustfmt_with_the_workspaces_edition_and_tells_what_failed() {
    let rig = Rig::with(&["format"]);
    let real = run(
        std::process::Command::new("rustup")
            .args(["which", "rustfmt"])
            .stdin(std::process::Stdio::piped())
            .stdout(std::process::Stdio::piped()),
        "",
    );
    std::os::unix::fs::symlink(real.ok(), rig.path("bin/rustfmt")).unwrap();
    write(&rig, "loose.rs", "fn  a(){}");
    assert_eq!(rig.read("project/loose.rs"), "fn  a(){}");

    rig.write("project/Cargo.toml", "[workspace.package]\r\nedition='2021' # why\r\n");
    rig.write("project/my crate/Cargo.toml", "[package]\nedition.workspace = true\n");
    assert_eq!(write(&rig, "my crate/-a.rs", "async  fn a(){}"), json!({}));
    assert_eq!(rig.read("project/my crate/-a.rs"), "async fn a() {}\n");
    has(context(&write(&rig, "b.rs", "fn a(")), &["rustfmt could not format b.rs", "unclosed delimiter"]);
}

#[test]
fn format_picks_the_formatter_that_the_project_names() {
    let rig = Rig::with(&["format"]);
    for program in ["bin/gofmt", "bin/ruff", "bin/black", "bin/clang-format", "bin/prettier"] {
        rig.script(program, &format!("printf {program} > ran"));
    }
    rig.set("extensions.format.settings.skip", vec!["./go/made", "**/*_pb2.py"]);
    let ran_for = |file: &str| {
        rig.write("project/ran", "");
        assert_eq!(write(&rig, file, ""), json!({}));
        rig.read("project/ran")
    };
    for (marker, text, file, program) in [
        ("go/go.mod", "", "go/a/b.go", "bin/gofmt"),
        ("go/go.mod", "", "go/made/b.go", ""),
        ("go/go.mod", "", "../outside.go", ""),
        ("py/pyproject.toml", "[project]", "py/a.py", ""),
        ("py/pyproject.toml", "[tool.ruff.lint]", "py/a.py", ""),
        ("py/pyproject.toml", "[tool.ruff]", "py/a.py", "bin/ruff"),
        ("py/pyproject.toml", "[tool.ruff]", "py/gen/a_pb2.py", ""),
        ("py/sub/pyproject.toml", "[tool.black]", "py/sub/a.pyi", "bin/black"),
        ("c/.clang-format", "", "c/a.h", "bin/clang-format"),
        ("js/package.json", "{}", "js/a.ts", ""),
        ("js/[id]/.prettierrc.json", "{}", "js/[id]/a.ts", "bin/prettier"),
        ("package.json", r#"{"devDependencies": {"prettier": "3"}}"#, "README.md", "bin/prettier"),
    ] {
        rig.write(&format!("project/{marker}"), text);
        assert_eq!(ran_for(file), program, "{file}");
    }
    rig.script("project/node_modules/.bin/prettier", "printf local > ran");
    assert_eq!(ran_for("a.css"), "local");
}

#[test]
fn format_tells_the_user_once_of_a_formatter_that_is_missing() {
    let rig = Rig::with(&["format"]);
    rig.write("project/go.mod", "");
    has(remark(&write(&rig, "a.go", "")), &["a.go was not formatted", "gofmt"]);
    assert_eq!(write(&rig, "b.go", ""), json!({}));
}

#[test]
fn project_context_comes_at_the_start_and_after_a_compaction() {
    let rig = Rig::with(&["project-context"]);
    rig.provide("git");
    // Git would stumble over the rig's own file of that name, which it may not read.
    std::fs::remove_file(rig.path(".git")).and_then(|()| std::fs::create_dir(rig.path(".git"))).unwrap();
    assert_eq!(rig.thread("claude", "outside").send("start"), json!({}));

    rig.git("init -q -b topic");
    ["NOTES.md", "b.txt", "c.txt", ".env"]
        .iter()
        .for_each(|name| rig.write(&format!("project/{name}"), format!("text of {name}")));
    rig.set("extensions.project-context.settings.notes", vec!["*.md", ".e*"]);
    rig.set("extensions.project-context.settings.max-files", 3);
    let thread = rig.thread("claude", "a");
    for event in ["start", "compact"] {
        let answer = thread.send(event);
        has(context(&answer), &["topic", "?? b.txt\n... and 1 more", "From NOTES.md:\ntext of NOTES.md"]);
        assert!(!context(&answer).contains("text of .env"));
    }
    assert_eq!(thread.play("prompt, before, after"), json!({}));
}

#[test]
fn notify_tells_when_the_agent_waits_or_finishes_and_nothing_of_its_work() {
    let server = Server::start(|request| response(if request.path == "/hook" { 200 } else { 404 }, "", ""));
    let rig = Rig::with(&["notify"]);
    rig.script("bin/notify-send", "true");
    rig.script("bin/osascript", "true");
    rig.set("extensions.notify.settings.webhook", format!("http://{}/hook", server.address));
    let sent = || server.take_requests().iter().map(|it| it.body.parse().unwrap()).collect::<Vec<Value>>();
    let message = |agent: &str, event: &str, text: &str| {
        let text = format!("{agent} {text} in project.");
        [with(json!({"text": text, "content": text}), json!({"event": event, "agent": agent, "project": "project"}))]
    };
    let (claude, codex) = (rig.thread("claude", "a"), rig.thread("codex", "a"));

    rig.set("extensions.notify.settings.min-seconds", 3600);
    assert_eq!(claude.play("start, prompt, permission, Notification message=hush, stop"), json!({}));
    assert_eq!(sent(), message("claude", "waiting", "is waiting for you"));
    assert_eq!(codex.play("start, prompt, before, permission"), json!({}));
    assert_eq!(sent(), message("codex", "waiting", "is waiting for you"));
    rig.set("extensions.notify.settings.min-seconds", 0);
    codex.send("stop last_assistant_message=hush");
    assert_eq!(sent(), message("codex", "finished", "has finished"));

    rig.set("extensions.notify.settings.webhook", format!("http://{}/gone", server.address));
    has(remark(&codex.play("prompt turn=t2, stop")), &["the webhook answered with 404"]);
}
