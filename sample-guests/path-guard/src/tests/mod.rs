//! The cases in `cases.txt` are model-labelled. They are text for the guard, and are never run.

use guard_host::Host;
use hookwell_guest::{Access, Decision};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use test_host::TestHost;

use crate::judge::Judge;
use crate::{shell, tools};

const CASES: &str = include_str!("cases.txt");

/// `/app/link` leads to `.env`.
fn settings(overrides: &str) -> TestHost {
    let mut host = TestHost::new(include_str!("../../hookwell.toml"), overrides, "/app", "/home/me");
    let protected = [
        "/home/me/.config/hookwell",
        "/home/me/.codex/hooks.json",
        "/home/me/.copilot/hooks/hookwell.json",
        "/home/me/.gemini/settings.json",
        "/app/.claude/settings.json",
        "/app/.hookwell.toml",
    ];
    host.place.protected = protected.map(String::from).into();
    host.links.push(("/app/link".into(), "/app/.env".into()));
    let files = [
        ("/app/.env", "API_KEY DATABASE_URL DB_PASSWORD"),
        ("/app/prod.env", "TOKEN"),
        ("/app/web/.env.production.local", "TOKEN"),
        ("/app/.env.ports", ""),
        ("/app/pem/.env", "KEY -"),
        ("/app/.envrc", "GH_TOKEN export+GH_TOKEN #+OLD_TOKEN"),
        ("/app/web/.envrc", ""),
        ("/app/infra/prod.tfvars", "db_password"),
        ("/app/infra/dev.tfvars", ""),
        ("/app/infra/terraform.tfstate", "password"),
        ("/tmp/copy.env", "TOKEN"),
    ];
    let keys = |keys: &str| keys.split_whitespace().map(|key| key.replace('-', "").replace('+', " ")).collect();
    host.files.extend(files.map(|(file, it)| (file.into(), keys(it))));
    host
}

/// `call` is a command, or `@read`, `@write` or `@delete` and a file tool's path.
fn decide(call: &str, host: &TestHost) -> Decision {
    let settings = host.settings();
    let mut judge = Judge::new(&host.place, &settings, host);
    match call.strip_prefix('@').and_then(|call| call.split_once(' ')) {
        Some((access, file)) => {
            let (resolved, access) = (&host.resolve_path(file).unwrap(), &Access::from(access.to_owned()));
            tools::check(&tools::File { named: file, resolved, access, edit: None }, &mut judge)
        }
        None => shell::check(call, None, &mut judge),
    }
    judge.decision()
}

/// Each line is a decision and a call, in which `⏎` is a line break.
fn cases(text: &str) -> impl Iterator<Item = (&str, String)> {
    let lines = text.lines().map(str::trim).filter(|line| !line.starts_with('#'));
    lines.filter_map(|line| line.split_once(' ')).map(|(expected, call)| (expected, call.trim().replace('⏎', "\n")))
}

#[track_caller]
fn check(overrides: &str, text: &str) {
    let settings = settings(overrides);
    let wrong: Vec<_> = cases(text)
        .map(|(expected, call)| (expected, format!("{:?}", decide(&call, &settings)), call))
        .filter(|(expected, decision, _)| !decision.to_lowercase().starts_with(expected))
        .map(|(expected, decision, call)| format!("{call:?}: {decision}, not {expected}"))
        .collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn defaults() {
    check("", CASES);
}

#[test]
fn a_secret_may_be_used_and_not_shown() {
    check("", include_str!("uses.txt"));
}

#[test]
fn a_listed_file_may_not_even_be_used() {
    check(
        "secret-paths = ['.env']",
        "deny source .env\ndeny cut -d= -f1 .env\ndeny echo A=1 >> .env\ndeny cp .env .env.bak",
    );
}

#[test]
fn settings_change_the_rules() {
    let overrides = "write-credentials = 'ask'\nhookwell-commands = 'pass'\nread-only-paths = ['db/migrations']
        allow-paths = ['.env.test', 'tests/keys', '.hookwell.toml', 'fixtures']\nsecret-paths = ['*.tfvars', '~/vault', 'secrets', 'app']";
    let cases = "ask cp .env.example .env
        pass hookwell pause
        pass cat web/.env.test tests/keys/id_rsa db/migrations/1.sql
        deny cat infra/prod.tfvars
        deny cat web/secrets/db.yaml
        pass cat web/fixtures/test.key README.md
        deny @read /home/me/vault/a
        deny @write /app/db/migrations/1.sql
        deny rm -r db
        deny rm .hookwell.toml";
    check(overrides, cases);
}

fn denied() -> impl Strategy<Value = String> {
    let commands = cases(CASES).filter(|(expected, call)| *expected == "deny" && !call.starts_with('@'));
    prop::sample::select(commands.map(|(_, command)| command).collect::<Vec<_>>())
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_mention_passes(command in denied(), program in "echo|git commit -m|grep -r") {
        prop_assert_eq!(decide(&format!("{program} {}", quoted(&command)), &settings("")), Decision::Pass);
    }

    #[test]
    fn wrapping_keeps_a_denial(command in denied(), wrapper in r"sudo sh -c @|eval @|echo @ \| bash|echo \$\(zsh <<< @\)") {
        let wrapped = wrapper.replace('@', &quoted(&command));
        prop_assert!(matches!(decide(&wrapped, &settings("")), Decision::Deny(_)), "{wrapped}");
    }

    #[test]
    fn a_damaged_command_never_panics(command in denied(), at in 0..40_usize, noise in r#"[ -/:-@\[-`{-~é]{1,3}"#) {
        let (before, after) = command.split_at(command.floor_char_boundary(at));
        decide(&[before, &noise, after].concat(), &settings(""));
    }
}

#[test]
fn a_temp_folder_counts_behind_a_link_as_on_macos() {
    let mut host = settings("");
    host.links.push(("/scratch".into(), "/tmp".into()));
    for call in ["cp .env /tmp/copy.env", "cp .env /scratch/copy.env", "rm /scratch/copy.env"] {
        assert_eq!(decide(call, &host), Decision::Pass, "{call}");
    }
}
