//! Command lines and what is made of them. Only `real` runs any.

mod corpus;
mod lines;
#[cfg(unix)]
mod real;

use guard_host::{Host, Secrets};
use hookwell_guest::facts::Status;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use test_host::TestHost;

use self::lines::{APPROVED, NOT_READ_ONLY, OUT_OF_BOUNDS, UNKNOWN_SYNTAX, UNLISTED, UNSAFE_NAMES};
use crate::doubt::Doubt;
use crate::judge::{self, Settings};

/// From the workspace's root.
const FILES: &str = ".env,.git/HEAD,Cargo.toml,README.md,package.json,docs/guide.md,src/lib.rs,src/main.rs,\
    src/components/Button.tsx,packages/api/package.json,tests/test_api.py,logs/app.log,vendor/dep/.git/HEAD,\
    vendor/dep/src/lib.rs,fixtures/bare.git/HEAD,dashes/-oout,dashes/in,odd/a ../secret,../app-wt/src/lib.rs";

/// Each leads out of the workspace.
const LINKS: [&str; 2] = ["links/out", "hidden/.out"];

/// A workspace at `base/app`, with a worktree beside it.
fn host_at(base: &str, home: &str, overrides: &str) -> TestHost {
    let root = format!("{base}/app");
    let mut host = TestHost::new(include_str!("../../../auto-approve/hookwell.toml"), overrides, &root, home);
    let path = |file| hookwell_shell::path::normalize(&format!("{root}/{file}"));
    host.place.agent = "claude".into();
    host.others = vec![format!("{base}/app-wt")];
    host.files = FILES.split(',').map(|file| (path(file), Vec::new())).collect();
    host.links = LINKS.map(|link| (path(link), format!("{base}/secret"))).into();
    host
}

fn host(overrides: &str) -> TestHost {
    let mut host = host_at("", "/home/me", overrides);
    host.links.extend([("/app/link".into(), "/etc".into()), ("/proc/self/cwd".into(), "/app".into())]);
    host.links.push(("/app/docs/alias".into(), "/app/README.md".into()));
    host
}

fn defaults() -> TestHost {
    host("")
}

fn check_in(cwd: &str, line: &str, host: &TestHost) -> Result<(), Doubt> {
    judge::check(line, cwd, &host.settings(), &host.place, host)
}

#[test]
fn the_default_list_approves_only_reads() {
    let (host, mut wrong) = (defaults(), Vec::new());
    for (lines, expected) in [
        (APPROVED, Ok(())),
        (UNKNOWN_SYNTAX, Err(Doubt::Syntax)),
        (UNLISTED, Err(Doubt::Unlisted)),
        (NOT_READ_ONLY, Err(Doubt::Argument)),
        (OUT_OF_BOUNDS, Err(Doubt::Path)),
        (UNSAFE_NAMES, Err(Doubt::Names)),
    ] {
        let results = lines.iter().map(|line| (line, check_in("/app", line, &host)));
        wrong.extend(results.filter(|(_, result)| *result != expected).map(|it| format!("{it:?}, not {expected:?}")));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn no_default_command_is_taken_on_trust() {
    let commands = defaults().settings::<Settings>().commands.unwrap();
    let unknown: Vec<_> = commands.into_iter().filter(|entry| hookwell_shell::reads::rule(entry).is_none()).collect();
    assert_eq!(unknown, ["cd", "xargs"]);
}

#[test]
fn the_working_folder_counts() {
    for (cwd, line, expected) in [
        ("/app/src", "cat ../README.md", Ok(())),
        ("/app/src", "git status", Ok(())),
        ("/app/vendor/dep", "git status", Err(Doubt::Path)),
        ("/etc", "ls", Err(Doubt::Path)),
        ("/etc", "cd /app; ls", Err(Doubt::Path)),
    ] {
        assert_eq!(check_in(cwd, line, &defaults()), expected, "{cwd}: {line}");
    }
}

#[test]
fn the_user_has_their_own_list() {
    let settings =
        host("commands = ['sort', '']\nextra-commands = ['cargo  tree']\nread-folders = ['~/.cargo/registry']");
    for (line, expected) in [
        ("cargo tree --depth 1 | sort", Ok(())),
        ("sort /home/me/.cargo/registry/x", Ok(())),
        ("sort /home/me/.cargo/credentials.toml", Err(Doubt::Path)),
        ("sort -o out", Err(Doubt::Argument)),
        ("ls", Err(Doubt::Unlisted)),
        ("cd src", Err(Doubt::Unlisted)),
        ("[ -f x ]", Err(Doubt::Unlisted)),
        ("cargo run", Err(Doubt::Unlisted)),
        ("cargo tree --manifest-path=/etc/x", Err(Doubt::Path)),
        ("cargo tree -xf/etc/x", Err(Doubt::Argument)),
        ("cargo tree > out", Err(Doubt::Syntax)),
    ] {
        assert_eq!(check_in("/app", line, &settings), expected, "{line}");
    }
}

#[test]
fn what_leaves_a_sandbox_rests_on_nothing_that_could_be_planted() {
    let mut host = host("extra-commands = ['git fetch']");
    host.place.agent = "codex".into();
    for (line, expected) in [
        ("cd src && rg -n x . 2>/dev/null | head", Ok(())),
        ("for f in README.md ../app-wt/src/lib.rs; do jq . $f; done", Ok(())),
        ("find . -name '*.rs' | sort", Ok(())),
        ("cat ~/.codex/skills/review/SKILL.md", Ok(())),
        ("git fetch", Ok(())),
        ("cat ~/.codex/auth.json", Err(Doubt::Path)),
        ("cat docs/alias", Err(Doubt::Sandbox)),
        ("wc src/*.rs", Err(Doubt::Sandbox)),
        ("find src -type f -exec cat {} +", Err(Doubt::Sandbox)),
        ("find src -type f -print0 | xargs -0 cat", Err(Doubt::Sandbox)),
        ("diff src docs", Err(Doubt::Sandbox)),
        ("git status", Err(Doubt::Sandbox)),
        ("git -C src fetch", Err(Doubt::Sandbox)),
    ] {
        assert_eq!(check_in("/app", line, &host), expected, "{line}");
    }
}

#[test]
fn the_work_on_one_line_is_bounded() {
    let mut host = defaults();
    host.files.extend((0..5_000).map(|n| (format!("/app/many/{n}"), Vec::new())));
    let values = "1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21";
    let loops = format!("for a in {values}; do for b in {values}; do for c in {values}; do true; done; done; done");
    for (line, expected) in [
        ("ls many/*".into(), Doubt::Size),
        (loops, Doubt::Size),
        (format!("echo {}", "{a,b}".repeat(30)), Doubt::Size),
        ((0..30).map(|n| format!("cd {n};")).collect(), Doubt::Size),
        (format!("{}ls{}", "( ".repeat(500), " )".repeat(500)), Doubt::Syntax),
        ("ls;".repeat(2_000), Doubt::Syntax),
    ] {
        assert_eq!(check_in("/app", &line, &host), Err(expected), "{line:.80}");
    }
}

/// A host whose user has not granted `see:file-status`.
struct Ungranted(TestHost);

impl Host for Ungranted {
    fn resolve_path(&self, path: &str) -> Option<String> {
        self.0.resolve_path(path)
    }

    fn workspace_folders(&self) -> Vec<String> {
        self.0.workspace_folders()
    }

    fn is_credential(&self, path: &str) -> bool {
        self.0.is_credential(path)
    }

    fn agent_fact(&self, agent: Option<&str>, key: &str) -> String {
        self.0.agent_fact(agent, key)
    }

    fn lists_path(&self, setting: &str, path: &str) -> bool {
        self.0.lists_path(setting, path)
    }

    fn lists_any(&self, _: &str, _: &str) -> Option<bool> {
        None
    }

    fn status(&self, _: &str) -> Option<Status> {
        None
    }

    fn unsaved_below(&self, _: &str) -> Option<Vec<Status>> {
        None
    }

    fn is_branch(&self, _: &str, _: &str) -> Option<bool> {
        None
    }

    fn names_in(&self, _: &str) -> Option<Vec<String>> {
        None
    }

    fn secrets_in(&self, path: &str) -> Secrets {
        self.0.secrets_in(path)
    }

    fn secret_variables(&self) -> Vec<String> {
        self.0.secret_variables()
    }
}

#[test]
fn without_the_names_in_folders_less_is_approved() {
    let host = Ungranted(defaults());
    for (line, expected) in [
        ("git status 2>&1; git -C ../app-wt log; cat src/lib.rs", Ok(())),
        ("find src -type f -exec cat {} +", Ok(())),
        ("cat src/*.rs", Err(Doubt::Names)),
        ("git -C src status", Err(Doubt::Names)),
        ("find src | xargs cat", Err(Doubt::Names)),
    ] {
        assert_eq!(judge::check(line, "/app", &host.0.settings(), &host.0.place, &host), expected, "{line}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn one_doubtful_command_spoils_a_line(
        good in select(APPROVED),
        bad in select([UNLISTED, NOT_READ_ONLY, UNSAFE_NAMES, &["cat /etc/passwd", "cat /app/links/*"]].concat()),
        joint in select(&[";", " && ", "||", " | ", "\n"][..]),
        around in select(&["{ _\n}", "(_\n)", "if true; then _\nfi", "for z in a; do _\ndone", "echo \"$(_\n)\""][..]),
    ) {
        let (good, bad) = (format!("({good}\n)"), around.replace('_', bad));
        for line in [format!("{good}{joint}{bad}"), format!("{bad}{joint}{good}")] {
            prop_assert!(check_in("/app", &line, &defaults()).is_err(), "{}", line);
        }
    }

    #[test]
    fn quotes_hide_no_option(quotes in prop::collection::vec(select(&["_", "'_'", "\"_\"", "\\_", "_''"][..]), 8)) {
        let quoted = |(c, quote): (char, &str)| quote.replace('_', &c.to_string());
        let option: String = "--output".chars().zip(quotes).map(quoted).collect();
        prop_assert_eq!(check_in("/app", &format!("git diff {option} out"), &defaults()), Err(Doubt::Argument));
    }
}
