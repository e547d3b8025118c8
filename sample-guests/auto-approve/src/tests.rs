//! Command lines and what is made of them. None is run.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use test_host::TestHost;

use crate::bounds::Bounds;
use crate::doubt::Doubt;
use crate::judge::{self, Settings};

const APPROVED: &[&str] = &[
    "ls",
    "ls -la src /app/docs",
    "cat README.md | head -n 20; echo ---; tail -5 src/../Cargo.toml",
    "cd src && wc -l lib.rs || true",
    "cd /app && git --no-pager log --oneline -10 HEAD~3..HEAD^ -- src",
    "git status -sb && git diff --stat --cached -U5",
    "git log --format='%h %s' --since=2.weeks -Sneedle",
    "git show HEAD:src/lib.rs",
    "git branch -avv; git branch --list 'fix/*'; git tag -l 'v1.*'; git remote -v; git stash list",
    r#"grep -rnE "fn (a|b)\(" --include='*.rs' -A3 ."#,
    "rg -n 'a; rm -r $HOME > `x`' -g '!target' src",
    r"find . -type f \( -name '*.rs' -o -mtime -2 \) -not -path './target/*'",
    "nl -ba src/lib.rs | sed -n '10,40p;90,$p'",
    "cut -d/ -f1 list | sort -rn -k2,2 | uniq -c | tr / _",
    r"cat 'a b' a\ b naïve.txt",
];

const NOT_LITERAL: &[&str] = &[
    "",
    "ls > out",
    "ls 2>&1",
    "ls |& cat",
    "cat < README.md",
    "cat <<< text",
    "cat $(ls)",
    "cat \"`ls`\"",
    "cat \"$HOME\"",
    "cat <(ls)",
    "echo $[1]",
    r"sort $'\x2do' out",
    "PAGER=x git log",
    "PATH=.; ls",
    "ls &",
    "ls & ls",
    "(ls)",
    "{ ls; }",
    "! ls",
    "ls() { true; }; ls",
    "if true; then ls; fi",
    "for f in a; do ls; done",
    "ls\nrm x",
    "ls\rrm x",
    "ls \\\n-l",
    "ls #'\nrm x #'",
    "ls 'open",
    "ls &&",
    "sort *",
    "cat src/*.rs",
    "sort [-'x']o out",
    "sort {-o,out} in",
    "cat ~/.netrc",
    "cat a=~/x",
    "cat =ls",
    "time ls",
    "ls; time ls",
    "env ls",
    "sudo ls",
    "sh -c ls",
    "ls | xargs cat",
    "find . -delete",
    r"find . -exec cat '{}' \;",
];

const UNLISTED: &[&str] = &[
    "rm x",
    "ls; rm x",
    "ls | tee out",
    "./ls",
    "/bin/ls",
    "lsof",
    "'git status'",
    "git",
    "git push",
    "git stash",
    "git stash drop",
    "git difftool",
    "git -c core.pager=x log",
    "git -C src status",
    "git --exec-path=. status",
    "git --no-pager -c a=b log",
];

const NOT_READ_ONLY: &[&str] = &[
    "git diff --output=out",
    "git diff --outp out",
    "git log '--output=out'",
    "git diff --ext-diff",
    "git show --textconv",
    "git log --show-signature",
    "git log --help",
    "git grep -nOvi x",
    "git blame --contents=x y",
    "git branch new",
    "git branch -D main",
    "git branch -v new",
    "git branch --format --list new",
    "git branch --list --no-list new",
    "git branch --unset-upstream",
    "git tag v1",
    "git tag -l -d v1",
    "git remote -v remove origin",
    "rg --pre=x a",
    "rg -nz a",
    "rg --hostname-bin x a",
    "rg -L a",
    "grep -R a .",
    "grep -e -- -f/etc/passwd",
    "find . -fprint out",
    "find -L .",
    "find -files0-from list",
    "sort -o out in",
    "sort -ro out in",
    "sort --compress-program=x in",
    "wc --files0-from=list",
    "uniq in out",
    "uniq - -c",
    "uniq -- -c -d",
    "sed -i s/a/b/ x",
    "sed -n 1p x -i",
    "sed -n '1w out' x",
    "sed -n '1e rm p' x",
    "tree -Lo 1 out",
    "file -C",
    "tail -5f log",
    "cd",
    "cd -",
    "cd link/..",
];

const OUT_OF_BOUNDS: &[&str] = &[
    "cat /etc/passwd",
    "cat /application/x",
    "ls ..",
    "cat src/../../x",
    "cat link/passwd",
    "cat /proc/self/cwd/x",
    "git diff /etc/passwd README.md",
    "find / -name x",
    "cd /etc && ls",
    "cd link; ls",
    "cd missing/deep; cat ../../etc/passwd",
    "cd vendor && git status",
];

fn host(overrides: &str) -> TestHost {
    let mut host = TestHost::new(include_str!("../hookwell.toml"), overrides, "/app", "/home/me");
    host.links = vec![("/app/link".into(), "/etc".into()), ("/proc/self/cwd".into(), "/app".into())];
    host
}

fn defaults() -> TestHost {
    host("")
}

fn check_in(cwd: &str, line: &str, host: &TestHost) -> Result<(), Doubt> {
    judge::check(line, &host.settings(), Bounds::new(cwd, host))
}

#[test]
fn the_default_list_approves_only_reads() {
    let settings = defaults();
    for (lines, expected) in [
        (APPROVED, Ok(())),
        (NOT_LITERAL, Err(Doubt::Syntax)),
        (UNLISTED, Err(Doubt::Unlisted)),
        (NOT_READ_ONLY, Err(Doubt::Argument)),
        (OUT_OF_BOUNDS, Err(Doubt::Path)),
    ] {
        for line in lines {
            assert_eq!(check_in("/app", line, &settings), expected, "{line}");
        }
    }
}

#[test]
fn no_default_command_is_taken_on_trust() {
    let commands = defaults().settings::<Settings>().commands;
    let unknown: Vec<_> = commands.into_iter().filter(|entry| hookwell_shell::reads::rule(entry).is_none()).collect();
    assert_eq!(unknown, ["cd"]);
}

#[test]
fn the_working_folder_counts() {
    for (cwd, line, expected) in [
        ("/app/src", "cat ../README.md", Ok(())),
        ("/app/src", "git status", Err(Doubt::Path)),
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
        ("cargo run", Err(Doubt::Unlisted)),
        ("cargo tree --manifest-path=/etc/x", Err(Doubt::Path)),
        ("cargo tree -xf/etc/x", Err(Doubt::Argument)),
        ("cargo tree > out", Err(Doubt::Syntax)),
    ] {
        assert_eq!(check_in("/app", line, &settings), expected, "{line}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn one_doubtful_command_spoils_a_line(
        good in select(APPROVED),
        bad in select([UNLISTED, NOT_READ_ONLY, OUT_OF_BOUNDS].concat()),
        joint in select(&[";", " && ", "||", " | ", "\n"][..]),
    ) {
        for line in [[good, joint, bad].concat(), [bad, joint, good].concat()] {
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
