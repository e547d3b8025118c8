use proptest::prelude::*;

use super::*;

fn fit_of(pattern: &str, line: &str) -> Fit {
    let words: Vec<_> = line.split(' ').map(String::from).collect();
    Fit::best(readings(&words[0], &words[1..]).map(|(it, args)| fit(&pattern.replace(' ', "\t"), it, args)))
}

#[test]
fn a_command_matches_through_options_and_never_as_another_ones_operand() {
    for (pattern, yes, maybe, no) in [
        ("pip install", "pip -q install a,pip3.12 install,python3 -m pip install a", "pip …", "pipx install,pip"),
        ("git commit", "git -C a commit,git -c a=b --no-pager commit -m x", "", "git log commit,git -C … status"),
        ("npm install lodash", "npm install a lodash", "npm install …", "npm run install lodash,npm install a…"),
        ("rm -rf", "rm -fr a,rm -r -v -f a,rm a -rf", "", "rm -r a,rm -- -rf,rm --force a"),
        ("git push --force", "git push a --force", "", "git push --force-with-lease,git fetch --force"),
        ("git push --force origin", "git push origin --force,git push --force origin", "", "git push --force b"),
        (
            "kubectl --context *prod*",
            "kubectl get a --context=eu-prod,kubectl --context prod get",
            "kubectl --context … get",
            "kubectl --context dev -n prod get,kubectl get prod",
        ),
        ("kubectl -n prod delete", "kubectl delete a -n prod,kubectl -nprod delete", "", "kubectl -n b delete prod"),
        ("./deploy.sh", "deploy.sh,bash -x scripts/deploy.sh", "", "cat deploy.sh,bash a.sh deploy.sh"),
        ("cargo publish", "cargo +nightly publish", "", "cargo search publish"),
        ("gh pr merge", "gh pr -R a/b merge", "gh pr …", "gh pr list --search merge,gh pr view …,gh pr view merge"),
        ("git push origin main", "git push origin a main,git push origin +HEAD:main", "", "git push origin main:a"),
        (
            "terraform plan -destroy",
            "aws-vault exec a -- terraform plan --destroy",
            "",
            "echo -- terraform plan -destroy",
        ),
        ("rm -r", "RM -r a,grm -r a,BASH rm -r", "", "farm -r"),
        ("cat .env", "cat a .env", "cat …", "cat a.env"),
        ("find -delete", "find . -delete", "", "find . -depth -type d -ls"),
    ] {
        for (lines, expected) in [(yes, Fit::Yes), (maybe, Fit::Maybe), (no, Fit::No)] {
            for line in lines.split(',').filter(|it| !it.is_empty()) {
                assert_eq!(fit_of(pattern, line), expected, "{pattern}: {line}");
            }
        }
    }
}

#[test]
fn an_approval_needs_the_very_first_words() {
    for (line, expected) in [("pnpm run a:b c", true), ("pnpm -C x run a:b", false), ("./pnpm run a:b", false)] {
        assert_eq!(starts_with("pnpm\trun\ta:*", &line.split(' ').collect::<Vec<_>>()), expected, "{line}");
    }
    assert!(!starts_with("git\t*\tlist", &["git", "--exec-path=x", "list"]));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn no_options_hide_a_command(gaps in prop::array::uniform3("( -[a-z]| --[a-z]{2}(=[a-z])?| -[a-z] [a-z]){0,3}")) {
        let line = format!("gh{} pr{} merge{}", gaps[0], gaps[1], gaps[2]);
        prop_assert_eq!(fit_of("gh pr merge", &line), Fit::Yes);
    }
}
