//! What the user needs to judge a denial and to get past it: its command, its rule, and `allow` and `pause` for less
//! than everything.

use serde_json::{Value, json};

use crate::rig::{Rig, has, run};
use crate::thread::refusal;

const RULES: &str =
    "[[rules]]\nname = 'pnpm'\ncommand = 'yarn'\ndeny = 'Use pnpm.'\n[[rules]]\ncommand = 'make'\ndeny = 'No.'\n";

fn rig() -> Rig {
    let rig = Rig::guarded();
    rig.give_time("rules");
    rig.write("hw/config.toml", rig.read("hw/config.toml") + RULES);
    rig.write("elsewhere/.git/HEAD", "");
    rig
}

fn last(rig: &Rig) -> Value {
    rig.log().pop().unwrap()
}

/// Whether each line is denied, in a thread that starts in this folder.
fn denied<const N: usize>(rig: &Rig, folder: &str, lines: [&str; N]) -> [bool; N] {
    let (cwd, id) = (rig.path(folder), folder.replace('/', "-"));
    std::fs::create_dir_all(&cwd).unwrap();
    let call =
        |line| rig.thread("codex", &id).send_with("before", json!({"cwd": cwd, "tool_input": {"command": line}}));
    lines.map(|line| call(line)["hookSpecificOutput"]["permissionDecision"] == "deny")
}

#[test]
fn a_denial_is_logged_with_its_command_and_rule_but_no_secret_and_a_pass_with_no_input() {
    let rig = rig();
    rig.write("project/.env", "DB_PASSWORD=correcthorse\n");
    let thread = rig.thread("claude", "a");
    thread.shell("echo private-words");
    let answer = thread.shell("TOKEN=abc yarn login correcthorse <<END\nprivate-words\nEND");
    has(&answer["systemMessage"].to_string(), &["Its rule is `pnpm`."]);
    let entry = last(&rig);
    has(entry["subject"].as_str().unwrap(), &["TOKEN=*** yarn login ***", "<<END"]);
    assert_eq!(entry["rule"], "pnpm");
    assert!(["user", "machine", "policy"].iter().all(|key| entry[key].is_string()), "{entry}");
    thread.shell("git push -f");
    assert_eq!((&last(&rig)["rule"], &last(&rig)["policy"]), (&json!("git-force-push"), &entry["policy"]));
    let all = rig.read("hw/data/decisions.jsonl")
        + &rig
            .files("hw/data/denials", "json")
            .iter()
            .map(|it| std::fs::read_to_string(it).unwrap())
            .collect::<String>();
    assert!(!all.contains("private-words") && !all.contains("correcthorse"), "{all}");

    let plain = rig.ok(&["log"]);
    has(&plain, &["project ", "    > git push -f\n", "(rule `git-force-push`)"]);
    assert!(!plain.contains(" pass ") && rig.ok(&["log", "--all"]).contains(" pass "), "{plain}");
    assert!(!rig.ok(&["log", "--rule", "pnpm"]).contains("git push"));
}

#[test]
fn shadow_mode_and_each_change_of_the_policy_are_logged() {
    let rig = rig();
    rig.ok(&["config", "set", "rules.mode", "shadow"]);
    let set = last(&rig);
    assert_eq!((&set["event"], &set["subject"]), (&json!("config set"), &json!("extensions.rules.mode to shadow")));
    assert_eq!(denied(&rig, "project", ["yarn add a"]), [false]);
    has(&rig.ok(&["log"]), &["    > yarn add a\n    rules (shadow): deny"]);
    assert_eq!(last(&rig)["policy"], set["policy"]);
    rig.ok(&["disable", "path-guard"]);
    assert_eq!((&last(&rig)["event"], &last(&rig)["extension"]), (&json!("disable"), &json!("path-guard")));
    assert_ne!(last(&rig)["policy"], set["policy"]);
}

#[test]
fn a_rule_is_allowed_for_one_repository_and_the_others_stay() {
    let rig = rig();
    for line in ["yarn", "git push -f"] {
        denied(&rig, "project/api", [line]);
        let id = last(&rig)["id"].as_str().unwrap().to_owned();
        has(&rig.fails(&["allow"]), &[&format!("1  {id}  Bash `{line}`"), "no terminal"]);
        has(&rig.ok(&["allow", &id, "--rule"]), &["every call past the rule"]);
    }
    let lines = ["yarn add a", "git push --force origin", "yarn && make", "git stash clear"];
    assert_eq!(denied(&rig, "project/web", lines), [false, false, true, true]);
    assert_eq!(denied(&rig, "elsewhere", lines), [true; 4]);
    let listed = rig.json(&["allow", "--list", "--json"]);
    let of_yarn = listed["allowances"].as_array().unwrap().iter().find(|it| it["rule"] == "pnpm").unwrap();
    rig.ok(&["allow", of_yarn["id"].as_str().unwrap(), "--undo"]);
    assert_eq!(denied(&rig, "project/web", ["yarn"]), [true]);
}

#[test]
fn a_pause_can_be_for_one_extension_or_one_project() {
    let (rig, lines) = (rig(), ["yarn", "git push -f"]);
    for (flags, here, elsewhere) in [
        (&["--extension", "rules"][..], [false, true], [false, true]),
        (&["--project"], [false, false], [true, true]),
        (&["--project", "--extension", "shell-guard"], [true, false], [true, true]),
    ] {
        has(&rig.ok(&[&["pause"], flags].concat()), &["is paused"]);
        assert_eq!(
            (denied(&rig, "project/api", lines), denied(&rig, "elsewhere", lines)),
            (here, elsewhere),
            "{flags:?}"
        );
        has(&run(&mut rig.command(&["list"]), "").err, &["is paused"]);
        rig.ok(&["resume"]);
    }
    has(refusal(&rig.thread("claude", "a").shell("yarn")), &["Use pnpm."]);
    has(&rig.fails(&["pause", "--extension", "shell-gard"]), &["no extension"]);
}

#[test]
fn a_replay_counts_by_rule_and_takes_the_logs_filters() {
    let rig = rig();
    let calls = [("yarn", ""), ("make", ""), ("yarn add a", ""), ("git push -f", ""), ("ls", "")];
    rig.write("project/past.jsonl", crate::replay::transcript("claude", &rig.text_path("project"), &calls));
    has(&rig.ok(&["replay", "past.jsonl"]), &["By rule:\n    2  deny     rules `pnpm`\n"]);
    let found = |flags: &[&str]| {
        rig.json(&[&["replay", "past.jsonl", "--json"], flags].concat())["findings"].as_array().unwrap().len()
    };
    let filters: [&[&str]; 5] =
        [&["--here"], &["--rule", "pnpm"], &["--extension", "rules"], &["--decision", "ask"], &["--agent", "codex"]];
    assert_eq!(filters.map(found), [4, 2, 3, 0, 0]);
}

#[test]
fn allowing_a_projects_rule_leaves_the_users_own_of_that_name() {
    let rig = rig();
    rig.write("project/.hookwell.toml", "[[rules]]\nname = 'pnpm'\ncommand = 'ls'\ndeny = 'No.'");
    rig.ok(&["trust", "--yes"]);
    denied(&rig, "project", ["ls"]);
    rig.ok(&["allow", last(&rig)["id"].as_str().unwrap(), "--rule"]);
    assert_eq!(denied(&rig, "project", ["ls", "yarn"]), [false, true]);
    has(&rig.ok(&["list"]), &["deny     pnpm  (", "off      pnpm (project)  ("]);
}
