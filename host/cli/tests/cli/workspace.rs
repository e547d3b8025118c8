//! The repository is the workspace, wherever in it the agent starts or moves.

use serde_json::json;

use crate::rig::{Rig, has, run};
use crate::thread::{refusal, with};

#[test]
fn an_agent_that_starts_in_a_subfolder_works_in_the_whole_repository() {
    let rig = Rig::guarded();
    rig.set("extensions.path-guard.settings.read-only-paths", vec!["db/migrations"]);
    let cases = "deny echo x >> ../../db/migrations/1.sql
        deny echo x >> db/migrations/1.sql
        deny echo {} > ../../.claude/settings.json
        pass cd ../.. && rm -rf node_modules
        deny rm -rf ./*
        deny rm -rf ../../.git
        deny rm -rf ../../../other";
    rig.decides("project/packages/api", &[], cases);
    rig.decides("project/packages/api", &[("TMPDIR", "project/.tmp")], cases);
}

#[test]
fn a_home_folder_that_is_a_repository_widens_nothing() {
    let rig = Rig::guarded();
    rig.write("home/.git/HEAD", "");
    rig.decides("home/code/app", &[], "deny rm -rf ~/Documents\ndeny rm -rf ../other\npass rm -rf build");
}

#[test]
fn other_worktrees_are_part_of_it_and_a_false_one_is_not() {
    let rig = Rig::guarded();
    rig.set("extensions.path-guard.settings.read-only-paths", vec!["db/migrations"]);
    rig.commit();
    rig.git("worktree add ../fix");
    rig.write("notes/.git", "");
    rig.write("project/.git/worktrees/false/gitdir", rig.text_path("notes/.git"));
    let cases =
        "pass rm -rf ../fix/target\ndeny rm -rf ../fix\ndeny echo x > ../fix/db/migrations/1\ndeny rm -rf ../notes/a";
    rig.decides("project", &[], cases);
    rig.decides("project", &[], "deny rm -rf ../fix/.claude\npass echo x > ../fix/.gitignore");
    rig.decides("fix", &[], "deny echo {} > ../project/.claude/settings.json\ndeny echo > ../project/.hookwell.toml");
    rig.decides("fix", &[], "pass rm -rf ../project/target\ndeny rm -rf ../project/.git");
}

#[test]
fn guards_and_format_follow_claude_code_into_its_worktree() {
    let rig = Rig::guarded();
    rig.add("format");
    rig.write("project/go.mod", "");
    rig.commit();
    rig.git("worktree add .claude/worktrees/a");
    rig.script("bin/gofmt", "printf formatted > \"$2\"");
    let (there, file) = (rig.path("project/.claude/worktrees/a"), "project/.claude/worktrees/a/main.go");
    let send = |kind, tool: &str, input| {
        let event =
            with(rig.thread("claude", "a").event(kind), json!({"cwd": there, "tool_name": tool, "tool_input": input}));
        run(rig.command(&["hook", "claude"]).env("CLAUDE_PROJECT_DIR", rig.path("project")), event.to_string()).answer()
    };
    rig.write(file, "");
    send("after", "Write", json!({"file_path": rig.path(file), "content": ""}));
    assert_eq!(rig.read(file), "formatted");
    has(refusal(&send("before", "Bash", json!({"command": "rm -rf ./*"}))), &["whole workspace"]);
    has(
        refusal(&send("before", "ExitWorktree", json!({"action": "remove", "discard_changes": true}))),
        &["shell-guard"],
    );
    assert_eq!(send("before", "ExitWorktree", json!({"action": "remove"})), json!({}));
}

#[test]
fn a_grant_of_files_reaches_past_the_starting_folder_only_with_the_grant_repository() {
    let rig = Rig::with(&["reacher"]);
    ["data/a", "api/data/a"].iter().for_each(|file| rig.write(&format!("project/{file}"), file));
    let read =
        |path: &str| run(rig.command(&["run", "reacher", "do", "read", path]).current_dir(rig.path("project/api")), "");
    assert_eq!(read("data/a").ok(), "api/data/a");
    has(&read("../data/a").failed(), &["not-granted"]);

    rig.altered_guest("reacher", "reacher.wasm", &[("\"runner:api\"", "\"repository\"")]);
    has(&rig.fails(&["update"]), &["+ do so in the whole repository"]);
    rig.ok(&["update", "--yes"]);
    assert_eq!(read("data/a").ok(), "data/a");
}

#[test]
fn format_heeds_the_workspaces_edition_and_blacks_exclusions_from_any_folder() {
    let rig = Rig::with(&["format"]);
    ["rustfmt", "black"]
        .iter()
        .for_each(|name| rig.script(&format!("bin/{name}"), "echo \"$@\" > \"$HOME/../project/ran\""));
    rig.write("project/Cargo.toml", "[workspace.package]\nedition = '2021'");
    rig.write("project/member/Cargo.toml", "[package]\nedition.workspace = true");
    rig.write("project/member/pyproject.toml", "[tool.black]\nextend-exclude = '^/generated/'");
    let formats = |file: &str| {
        rig.write("project/ran", "");
        let input = json!({"file_path": rig.path("project/member").join(file), "content": ""});
        let call = json!({"cwd": rig.path("project/member"), "tool_name": "Write", "tool_input": input});
        rig.thread("claude", "a").send_with("after", call);
        rig.read("project/ran")
    };
    assert_eq!(formats("generated/a.py"), "");
    has(&formats("a.py"), &["a.py"]);
    has(&formats("a.rs"), &["--edition 2021"]);
}
