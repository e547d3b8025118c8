//! Which files a snapshot holds, by where the agent works.

use crate::desk::{Desk, has};

#[test]
fn nested_repositories_submodules_and_other_worktrees() {
    let desk = Desk::new(
        "for name in ../lib inner ignored/deep/repo; do git init -q $name && (cd $name && echo a > a && git add a && git commit -qm a); done
        git -c protocol.file.allow=always submodule -q add ../lib lib && printf 'ignored\n.wt\n' > .gitignore
        git add .gitignore && git commit -qm lib && git worktree add -q ../beside && git worktree add -q .wt/a
        for name in lib inner ignored/deep/repo ../beside .wt/a; do (cd $name; echo mine >> a; echo s > s; git add s; echo u > u); done",
    );
    let before = desk.picture();
    desk.script("for name in lib inner ignored/deep/repo ../beside .wt/a; do git -C $name reset -q --hard; git -C $name clean -qfd; done; rm -r lib");
    desk.undo(&["--turn"]);
    desk.is_as(&before);
}

#[test]
fn what_a_call_names_is_saved_wherever_it_is() {
    let desk = Desk::new(
        "echo data > .gitignore && mkdir -p data/raw && echo rows > data/raw/a.db && ln -s raw data/link && echo out > ~/outside
        git init -q vendor/lib && (cd vendor/lib && echo a > a && git add a && git commit -qm only-here)",
    );
    let before = desk.picture();
    desk.agent("touch x");
    assert!(!desk.holds("rows"));
    has(&desk.agent("rm -rf data vendor; echo > ~/outside; echo new > ~/made"), &["Hookwell saved"]);
    desk.undo(&["--turn"]);
    desk.is_as(&before);
    assert_eq!(desk.sh("git -C vendor/lib fsck && git -C vendor/lib log --format=%s"), "only-here");
}

#[test]
fn a_history_that_a_script_deletes_is_said_to_be_lost() {
    let desk = Desk::new("git init -q lib && (cd lib && echo a > a && git add a && git commit -qm a && echo mine > b)");
    desk.script("rm -rf lib");
    has(&desk.hookwell(&["undo", "--yes"]).err, &["cannot put back lib/.git"]);
    assert_eq!(desk.sh("cat lib/b"), "mine");
}

#[test]
fn a_project_without_git_and_one_on_a_machine_without_git() {
    let files = "mkdir -p src/build empty dist && echo a > src/build/a && ln -s src link && chmod 600 src/build/a && echo built > dist/a";
    let (plain, gitless) = (Desk::bare(), Desk::new(""));
    gitless.sh("mkdir ../../bin && printf '#!/bin/sh\\nexit 127' > ../../bin/git && chmod +x ../../bin/git");
    for desk in [plain, gitless] {
        desk.sh(files);
        let before = desk.files();
        assert_eq!(desk.ask("git reset --hard").decision, "deny");
        assert_eq!(desk.script("rm -r src empty link; echo new > new"), "");
        desk.undo(&[]);
        assert_eq!((desk.files(), desk.holds("built")), (before, false));
    }
}

#[test]
fn from_the_home_folder_only_what_is_named_and_the_repository_in_use() {
    let mut desk = Desk::new(
        "echo in-app > a; git init -q ../other; echo in-other > ../other/a; echo private > ../diary; echo named > ../named",
    );
    let (before, app) = (desk.picture(), desk.cwd.clone());
    desk.cwd = desk.root.join("home");
    desk.sh("git init -q");
    desk.agent("rm named; cd app && python3 -c 'import glob, os; [os.remove(it) for it in glob.glob(\"*\")]'");
    assert_eq!(["in-app", "named\n", "in-other", "private"].map(|it| desk.holds(it)), [true, true, false, false]);
    desk.sh("rm -rf .git");
    desk.cwd = app;
    desk.undo(&[]);
    desk.is_as(&before);
}

#[test]
fn an_undo_writes_through_no_link_that_took_a_folders_place() {
    let desk = Desk::new(
        "mkdir src ../elsewhere && echo a > src/a && echo keep > ../elsewhere/a && git add . && git commit -qm a && echo b > src/b",
    );
    let before = desk.picture();
    desk.script("rm -r src && ln -s ../elsewhere src");
    desk.undo(&["src/a"]);
    assert_eq!(desk.sh("cat src/a ../elsewhere/a; test ! -L src"), "a\nkeep");
    desk.undo(&["--turn"]);
    desk.is_as(&before);
}

#[test]
fn another_agents_worktree_is_not_undone() {
    let mut desk = Desk::new("echo mine > a; git worktree add -q ../beside");
    let app = desk.cwd.clone();
    desk.agent("rm a");
    (desk.cwd, _) = (app.with_file_name("beside"), desk.thread.replace("second"));
    desk.agent("touch theirs");
    (desk.cwd, _) = (app, desk.thread.replace("first"));
    desk.agent("touch b");
    desk.sh("touch ../beside/late");
    desk.undo(&["--turn"]);
    assert_eq!(desk.sh("ls; ls ../beside"), "a\nlate\ntheirs");
}

#[test]
fn a_new_file_that_may_hold_what_was_never_saved_is_kept() {
    let desk = Desk::new(
        "printf '*.db\\ndata\\n' > .gitignore; echo rows > a.db; mkdir data; (cd data; seq 1200 | xargs touch)",
    );
    for (command, new) in
        [("python3 -c \"import os; os.rename('a.db', 'a.bak')\"", "a.bak"), ("mv data fixtures", "fixtures/*")]
    {
        desk.agent(command);
        let (files, ran) = (desk.sh(&format!("ls {new}")), desk.hookwell(&["undo", "--yes"]));
        has(&ran.err, &["is gone, and no snapshot holds it", "keeping"]);
        assert_eq!(desk.sh(&format!("ls {new}")), files);
    }
}

#[test]
fn ignored_files_are_saved_however_a_call_names_them() {
    let setup = "printf 'data\\nlib\\n*.obj\\n*.db\\n' > .gitignore; mkdir -p data/deep new/deep src/lib api/bin; git add .gitignore; git commit -qm a
        echo a > data/deep/a; echo b > new/deep/a; echo c > src/lib/c; echo d > d.obj; echo e > e.db; touch -d '1 year ago' data/deep/a
        echo home > api/pyvenv.cfg; echo mine > api/app.py; git worktree add -q ../wt; echo f > ../wt/f.db";
    let commands = [
        "cp -r new/. data/",
        "cp -r new/deep data",
        "find data -type f -mtime +30 -delete",
        "rm -r src d.obj",
        "gzip e.db",
        "git worktree remove wt",
        "python3 -c \"import os; os.remove('api' + '/app.py')\"",
    ];
    for command in commands {
        let desk = Desk::new(setup);
        let before = desk.picture();
        desk.agent(command);
        desk.undo(&[]);
        desk.is_as(&before);
    }
}

#[test]
fn without_git_an_undo_works_from_a_subfolder_and_can_be_undone_from_the_top() {
    let mut desk = Desk::bare();
    desk.sh("mkdir sub; echo a | tee a > sub/b");
    let before = desk.files();
    desk.script("rm a sub/b");
    let damaged = desk.files();
    desk.cwd.push("sub");
    desk.undo(&[]);
    assert_eq!(desk.files(), before);
    desk.cwd.pop();
    desk.undo(&[]);
    assert_eq!(desk.files(), damaged);
}

#[test]
fn an_agent_that_embeds_hookwell_has_snapshots_unless_it_declines() {
    use hookwell_runtime::{AgentEvent, EventKind, Runtime, ToolRequest, ToolSpec};
    for declines in [false, true] {
        let desk = Desk::new("echo mine > notes");
        let builder = Runtime::builder("mine").tool(ToolSpec::shell("run", "line")).home(desk.root.join("hw"));
        let builder = if declines { builder.without_snapshots() } else { builder };
        let request = ToolRequest::new("call", "run", serde_json::json!({"line": "rm notes"}));
        let event = AgentEvent::new("thread", &desk.cwd, EventKind::BeforeTool(request));
        let tokio = tokio::runtime::Runtime::new().unwrap();
        let response = tokio.block_on(async { builder.open().await.unwrap().handle(event).await });
        assert!(response.may_proceed(), "{response:?}");
        desk.sh("rm notes");
        desk.hookwell(&["undo", "--yes"]);
        assert_eq!((response.notices.is_empty(), desk.cwd.join("notes").exists()), (declines, !declines));
    }
}
