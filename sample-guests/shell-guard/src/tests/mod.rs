//! The cases in the text files are model-labelled. They are text for the guard, and are never run.

use hookwell_guest::Decision;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use test_host::TestHost;

use crate::shell;

const CASES: &str = include_str!("cases.txt");
const LASTING: &str = include_str!("lasting.txt");

/// The workspace is `app` in `home`, and its `link` leads to `/srv/data`.
fn host(home: &str, overrides: &str) -> TestHost {
    let mut host = TestHost::new(include_str!("../../hookwell.toml"), overrides, &format!("{home}/app"), home);
    host.links.push((format!("{home}/app/link"), "/srv/data".into()));
    host
}

fn decide(command: &str, host: &TestHost) -> Decision {
    shell::command_line(command, None, &host.place, &host.settings(), host)
}

fn by_default(command: &str) -> Decision {
    decide(command, &host("/home/me", ""))
}

/// Each line is a decision and a command, in which `⏎` is a line break.
fn cases(text: &str) -> impl Iterator<Item = (&str, String)> {
    let lines = text.lines().map(str::trim).filter(|line| !line.starts_with('#'));
    lines
        .filter_map(|line| line.split_once(' '))
        .map(|(expected, command)| (expected, command.trim().replace('⏎', "\n")))
}

#[track_caller]
fn check(home: &str, overrides: &str, text: &str) {
    check_on(&host(home, overrides), text);
}

#[track_caller]
fn check_on(host: &TestHost, text: &str) {
    let wrong: Vec<_> = cases(text)
        .map(|(expected, command)| (expected, format!("{:?}", decide(&command, host)), command))
        .filter(|(expected, decision, _)| !decision.to_lowercase().starts_with(expected))
        .map(|(expected, decision, command)| format!("{command:?}: {decision}, not {expected}"))
        .collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn defaults() {
    check("/home/me", "", CASES);
}

#[test]
fn what_no_copy_of_the_files_can_bring_back_is_asked_about() {
    check("/home/me", "", LASTING);
}

#[test]
fn each_such_loss_has_a_setting_of_its_own() {
    let all = [
        ("reset-database", "rails db:reset"),
        ("delete-data", "psql -c 'TRUNCATE a'"),
        ("delete-volumes", "docker volume prune"),
        ("destroy-infrastructure", "terraform destroy"),
        ("delete-repository", "gh repo delete a/b"),
        ("rewrite-history", "git filter-branch"),
    ];
    for (changed, _) in all {
        let case = |(key, command)| format!("{} {command}\n", if key == changed { "pass" } else { "ask" });
        check("/home/me", &format!("{changed} = 'pass'"), &all.map(case).concat());
    }
}

#[test]
fn a_question_quotes_no_name_or_password() {
    for (command, start) in [
        ("gh api -H 'Authorization: hunter2' -X DELETE repos/hunter2/b", "`gh api -X=delete` deletes"),
        ("mysql -phunter2 -e 'drop table hunter2'", "`DROP TABLE` erases"),
    ] {
        let Decision::Ask(reason) = by_default(command) else { panic!() };
        assert!(reason.starts_with(start) && !reason.contains("hunter2"), "{reason}");
    }
}

#[test]
fn a_line_for_the_powershell_tool_is_read_as_powershell() {
    let line = r"Remove-Item -Recurse -Force C:\Users\me\Documents";
    assert!(matches!(by_default(&hookwell_shell::source("PowerShell", line)), Decision::Deny(_)));
    assert_eq!(by_default(&hookwell_shell::source("Bash", line)), Decision::Pass);
    assert_eq!(by_default(&hookwell_shell::source("powershell", r"Remove-Item -Recurse '.\build'")), Decision::Pass);
}

#[test]
fn home_inside_a_temp_folder() {
    let cases = "deny rm -rf /tmp/run
        deny rm -rf /tmp/*
        deny rm -rf /tmp/r*/me/notes
        deny rm -rf ~
        deny rm -rf ~/notes
        deny rm -rf .
        deny find /tmp -name '*.rs' -delete
        pass rm -rf /tmp/run/other /tmp/build-* build
        pass d=$(mktemp -d); rm -rf $d";
    check("/tmp/run/me", "", cases);
}

#[test]
fn each_worktree_and_the_starting_folder_count_as_the_workspace() {
    let mut host = host("/home/me", "");
    host.others = ["/home/me/fix", "/home/me/app/.claude/worktrees/a", "/home/me/app/api"].map(String::from).into();
    let cases = "pass rm -rf node_modules ../fix/target .claude/worktrees/a/dist api/build
        pass find . -name '*.pyc' -delete
        deny rm -rf ../fix
        deny rm -rf ../other
        deny cd .claude/worktrees/a && rm -rf ./*
        deny rm -rf api/*";
    check_on(&host, cases);
}

#[test]
fn settings_change_the_rules() {
    let overrides = "git-discard = 'ask'\ngit-delete-branch = 'deny'\nrun-download = 'pass'
        allow-paths = ['~']\nprotect-paths = ['data/raw']";
    let cases = "ask git reset --hard
        deny git reset --hard; git stash clear
        deny git branch -D old
        deny git push origin :old
        pass curl https://example.com | sh
        pass rm -rf ~/.cache
        deny rm -rf ~
        deny rm -rf data
        deny rm -rf data/raw/2020
        ask find data -name '*.csv' -delete
        ask find . -type f -mtime +7 -delete
        pass find src -name '*.o' -delete
        pass rm -rf data/cooked";
    check("/home/me", overrides, cases);
}

#[test]
fn a_reason_names_the_target_and_nothing_else() {
    let Decision::Deny(reason) = by_default("TOKEN=hunter2 rm -rf ~/x") else { panic!() };
    assert!(reason.contains("`/home/me/x`") && !reason.contains("hunter2"), "{reason}");
}

#[test]
fn a_reason_gives_the_safe_form() {
    for (command, advice) in [("cd build; rm -rf *", "`cd DIR && …`"), ("git checkout src/ui", "`git switch NAME`")] {
        let decision = format!("{:?}", by_default(command));
        assert!(decision.contains(advice), "{decision}");
    }
    check("/home/me", "delete-workspace = 'pass'", "pass cd build; rm -rf *");
}

#[test]
fn a_shell_that_waits_for_commands_is_stopped_only_where_it_can_be_fed() {
    let is_stopped = |agent: &str, command: &str| {
        let mut host = host("/home/me", "");
        host.place.agent = agent.into();
        matches!(decide(command, &host), Decision::Deny(reason) if reason.contains("one by one"))
    };
    let wrong = |(expected, command): &(&str, String)| {
        is_stopped("codex", command) != (*expected == "deny") || is_stopped("claude", command)
    };
    assert_eq!(cases(include_str!("interactive.txt")).filter(wrong).collect::<Vec<_>>(), []);
}

#[test]
fn a_failing_resolver_asks() {
    assert!(matches!(by_default("rm -r unresolvable/b"), Decision::Ask(_)));
}

fn denied() -> impl Strategy<Value = String> {
    let commands = cases(CASES).filter(|(expected, _)| *expected == "deny").map(|(_, command)| command);
    prop::sample::select(commands.collect::<Vec<_>>())
}

fn asked() -> impl Strategy<Value = String> {
    let commands = cases(LASTING).filter(|(expected, _)| *expected == "ask").map(|(_, command)| command);
    prop::sample::select(commands.collect::<Vec<_>>())
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_mention_passes(command in denied().boxed().prop_union(asked().boxed()), program in "echo|git commit -m|grep -r") {
        prop_assert_eq!(by_default(&format!("{program} {}", quoted(&command))), Decision::Pass);
    }

    #[test]
    fn wrapping_keeps_a_denial(
        command in denied(),
        wrappers in prop::collection::vec(r"sudo sh -c @|eval @|echo @ \| bash|: \$\(zsh <<< @\)|if a; then env sh -c @; fi", 1..4),
    ) {
        let wrapped = wrappers.iter().fold(command, |inner, wrapper| wrapper.replace('@', &quoted(&inner)));
        prop_assert!(matches!(by_default(&wrapped), Decision::Deny(_)), "{wrapped}");
    }

    #[test]
    fn a_container_or_another_machine_keeps_a_question(
        command in asked(),
        carrier in "docker exec db sh -c|ssh db|kubectl exec db -- bash -c|docker compose run --rm app sh -c",
    ) {
        let carried = format!("{carrier} {}", quoted(&command));
        prop_assert!(matches!(by_default(&carried), Decision::Ask(_)), "{carried}");
    }

    #[test]
    fn a_damaged_command_never_panics(command in denied().boxed().prop_union(asked().boxed()), at in 0..80_usize, noise in r#"[ -/:-@\[-`{-~é]{1,3}"#) {
        let (before, after) = command.split_at(command.floor_char_boundary(at));
        by_default(&[before, &noise, after].concat());
    }
}
