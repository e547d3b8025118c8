//! A project's file beside the user's own config: it can tighten, and never loosen.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{RngSeed, TestRunner};

use crate::rig::{Rig, has, run};

const FILE: &str = "project/.hookwell.toml";
const TIGHTENS: &str = "This only tightens";

#[test]
fn stricter_settings_apply_and_the_others_are_named() {
    let rig = Rig::guarded();
    rig.set("extensions.path-guard.settings.read-only-paths", vec!["mine"]);
    let file = "[extensions.shell-guard]\nenabled = false\nsettings = { git-delete-branch = 'deny', git-force-push = 'pass' }\n\
                [extensions.path-guard.settings]\nread-only-paths = ['db/old', '!mine']\nallow-paths = ['id_rsa']";
    rig.write(FILE, file);
    rig.decides("project", &[], "pass git branch -D a");
    let screen = rig.fails(&["trust"]);
    has(
        &screen,
        &["`enabled`, `git-force-push` for shell-guard is left out", "`allow-paths`, `read-only-paths` for", TIGHTENS],
    );
    rig.ok(&["trust", "--yes"]);
    rig.decides(
        "project/db",
        &[],
        "deny git branch -D a\ndeny git push -f\ndeny touch old/a\ndeny touch ../mine\ndeny cat ~/.ssh/id_rsa",
    );
    has(
        &rig.ok(&["config", "get", "shell-guard"]),
        &["git-delete-branch = \"deny\"  # from ", "git-force-push = \"deny\"\n"],
    );

    rig.write(FILE, file.replace("git-delete-branch", "git-delete-brunch"));
    has(&rig.fails(&["trust", "--yes"]), &[".hookwell.toml, line 3", "unknown"]);
}

#[test]
fn trust_says_whether_a_change_only_tightens() {
    let (rig, rule) = (Rig::guarded(), "[[rules]]\ncommand = 'a'\ndeny = 'No.'\n");
    let before = format!("[extensions.shell-guard.settings]\ngit-delete-branch = 'ask'\n{rule}");
    rig.write(FILE, &before);
    rig.ok(&["trust", "--yes"]);
    let screen = |text: String| (rig.write(FILE, text), rig.fails(&["trust"])).1;
    has(&screen(before.clone() + &rule.replace("'a'", "'b'")), &[TIGHTENS]);
    let approving = screen(before.clone() + "[[rules]]\nname = 'harmless'\ncommand = 'rm'\napprove = true");
    has(&approving, &["[FULL TRUST]\n  - running `rm`"]);
    let others = [before.replace(rule, ""), before.replace("'ask'", "'pass'"), before.clone() + "except = 'a b'"];
    for shown in others.map(screen).into_iter().chain([approving]) {
        assert!(!shown.contains(TIGHTENS), "{shown}");
    }
}

#[test]
fn no_project_file_makes_a_decision_more_lenient() {
    let rig = Rig::guarded();
    let own = "[extensions.path-guard.settings]\nread-only-paths = ['kept']\nsecret-paths = ['*.csv']\n\
               [extensions.rules.limits]\ntime-ms = 120000\n\
               [[rules]]\ncommand = 'yarn'\ndeny = 'No.'\n[[rules]]\ncommand = 'make'\nask = 'Sure?'";
    rig.write("hw/config.toml", rig.read("hw/config.toml") + own);
    let lines = [
        "git push -f",
        "terraform destroy",
        "rm -r ~/a",
        "cat ~/.ssh/id_rsa",
        "cat a.csv",
        "touch kept",
        "gh auth token",
        "yarn",
        "make",
    ];
    let strictness = || {
        let decision = |line| rig.json(&["try", line, "--json"])["decision"].clone();
        lines.map(decision).map(|it| ["pass", "ask", "deny"].iter().position(|word| it == *word).unwrap())
    };
    let before = strictness();
    assert!(!before.contains(&0), "{before:?}");

    let key = |table: &'static str, keys: &[&'static str], values: &[&'static str]| {
        let pairs =
            (subsequence(keys.to_vec(), 0..=keys.len()), prop::collection::vec(select(values.to_vec()), keys.len()));
        pairs.prop_map(move |(keys, values)| {
            keys.iter()
                .zip(values)
                .map(|(key, value)| format!("extensions.{table}.{key} = {value}\n"))
                .collect::<String>()
        })
    };
    let (decisions, paths) =
        (["'pass'", "'ask'", "'deny'"], ["[]", "['~', '*']", "['!kept', '!*.csv']", "['id_rsa', 'a.csv']"]);
    let rules = [
        "command = 'yarn'\napprove = true",
        "command = 'yarn'\nask = 'a'",
        "name = 'make'\ncommand = 'git'\napprove = true",
    ];
    let file = (
        [
            key("shell-guard.settings", &["git-force-push", "destroy-infrastructure", "delete-outside"], &decisions),
            key("shell-guard.settings", &["allow-paths", "protect-paths"], &paths),
            key("path-guard.settings", &["read-credentials"], &decisions),
            key("path-guard.settings", &["allow-paths", "secret-paths", "read-only-paths"], &paths),
            key("secrets.settings", &["print-secret"], &decisions),
            key("shell-guard", &["enabled"], &["false"]),
            key("path-guard", &["mode"], &["'shadow'"]),
            key("secrets", &["revoke"], &["['deny']"]),
        ],
        subsequence(rules.to_vec(), 0..=3),
    );
    let config =
        ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() };
    let holds = TestRunner::new(config).run(&file, |(tables, rules)| {
        rig.write(FILE, tables.concat() + &rules.iter().map(|it| format!("[[rules]]\n{it}\n")).collect::<String>());
        rig.ok(&["trust", "--yes"]);
        let after = strictness();
        prop_assert!(before.iter().zip(after).all(|(before, after)| after >= *before), "{after:?}");
        Ok(())
    });
    holds.unwrap();
}

#[test]
fn init_writes_a_file_whose_examples_work_and_keeps_one_that_is_there() {
    let rig = Rig::guarded();
    has(&rig.ok(&["init", "claude"]), &["Created", ".hookwell.toml", ".claude/settings.json"]);
    assert!(!run(&mut rig.command(&["try", "ls"]), "").err.contains("trust"));
    let text = rig.read(FILE);
    let examples = text.split_once("version = 1").unwrap().1.replace("\n# ", "\n");
    rig.write(FILE, &examples);
    rig.ok(&["trust", "--yes"]);
    rig.decides("project", &[], "deny yarn\nask git branch -D a");
    has(&rig.ok(&["init", "claude"]), &["Kept"]);
    assert_eq!(rig.read(FILE), examples);
}

#[test]
fn a_setting_is_written_into_the_project_and_is_in_force_at_once() {
    let rig = Rig::guarded();
    rig.write(FILE, "# Ours.\n");
    has(&rig.fails(&["config", "set", "shell-guard.git-delete-branch", "deny", "--project"]), &["not trusted"]);
    rig.ok(&["trust", "--yes"]);
    rig.ok(&["config", "set", "shell-guard.git-delete-branch", "deny", "--project"]);
    rig.ok(&["config", "set", "path-guard.read-only-paths", "db", "--project"]);
    has(&rig.read(FILE), &["# Ours.", "read-only-paths = [\"db\"]"]);
    rig.decides("project", &[], "deny git branch -D a\ndeny touch db/a");
    has(&rig.fails(&["config", "set", "shell-guard.git-stash", "never", "--project"]), &["expected one of"]);
    has(&rig.fails(&["config", "set", "shell-guard.enabled", "false", "--project"]), &["only make a guard stricter"]);
    has(&rig.fails(&["config", "set", "mode", "shadow", "--project"]), &["only keys of extensions"]);
    rig.ok(&["config", "unset", "shell-guard.git-delete-branch", "--project"]);
    rig.decides("project", &[], "pass git branch -D a");
}

#[test]
fn an_edit_is_saved_only_if_it_is_right_and_is_never_lost() {
    let rig = Rig::with(&[]);
    rig.write("hw/config.toml", "# Mine.\n");
    let edit = |added: &str| {
        rig.script("bin/editor", &format!("test \"$1\" = --wait && printf '{added}' >> \"$2\""));
        run(rig.command(&["config", "edit"]).env("EDITOR", "editor --wait").env("TMPDIR", rig.path("home")), "")
    };
    let complaint = edit("[[rules]]\\ncommand = \"yarn\"\\n").failed();
    has(&complaint, &["config.toml, line 2", "is not changed"]);
    has(&std::fs::read_to_string(complaint.trim().rsplit(' ').next().unwrap()).unwrap(), &["yarn"]);
    assert_eq!(rig.read("hw/config.toml"), "# Mine.\n");
    has(&edit("[[rules]]\\ncommand = \"yarn\"\\ndeny = \"No.\"\\n").ok(), &["Saved"]);
    rig.decides("project", &[], "deny yarn");
    assert_eq!(rig.log().last().unwrap()["event"], "config edit");
}
