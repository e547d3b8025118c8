//! The runs of a line, their places, and changes to them.

use hookwell_shell::runs::{self, Run, Unplaced};
use hookwell_shell::uses::Use;
use hookwell_shell::{Problem, Redirect, Start};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const START: Start =
    Start { cwd: "/app", workspace: "/app", home: Some("/home/me"), temp: Some("/tmp"), variables: &[] };

fn of(line: &str) -> Vec<Run> {
    runs::runs(line, &START).unwrap()
}

/// Changes each run of `npm`.
fn changed(line: &str, change: impl Fn(&[String]) -> Vec<String>) -> Result<String, Unplaced> {
    let runs = of(line);
    let new: Vec<_> = runs.iter().filter(|run| run.words[0] == "npm").map(|run| (run, change(&run.words))).collect();
    let changes: Vec<_> = new.iter().map(|(run, words)| (*run, &words[..])).collect();
    runs::replace(line, &changes).map_err(|(_, cause)| cause)
}

fn words(text: &str) -> Vec<String> {
    text.split(' ').map(String::from).collect()
}

#[test]
fn each_run_has_its_words_folder_and_place() {
    let line = "cd é && A=1 sudo npm i \"$pkg\" *.tgz; echo 'npm publish' $(bash -c 'git push')";
    let seen: Vec<_> = (of(line).iter())
        .map(|run| {
            format!(
                "{}|{}|{}|{}",
                run.words.join(","),
                run.cwd.as_deref().unwrap(),
                run.unresolved.join(","),
                &line[run.place().unwrap()]
            )
        })
        .collect();
    let expected = [
        "cd,é|/app||cd é",
        "sudo,npm,i,…,*.tgz|/app/é|…,*.tgz|sudo npm i \"$pkg\" *.tgz",
        "npm,i,…,*.tgz|/app/é|…,*.tgz|npm i \"$pkg\" *.tgz",
        "bash,-c,git push|/app/é||bash -c 'git push'",
        "git,push|/app/é||git push",
        "echo,npm publish,…|/app/é|…|echo 'npm publish' $(bash -c 'git push')",
    ];
    assert_eq!(seen, expected);
    assert_eq!((of(line)[2].via.as_deref(), of("cd $x; ls")[1].cwd.as_deref()), (Some("sudo"), None));
}

#[test]
fn a_run_has_the_redirections_around_it_and_not_those_of_a_command_that_it_is_a_part_of() {
    let redirects: Vec<_> =
        of("{ cat $(ls) <<E\nhi\nE\n} >> log 2>&1; pwd").into_iter().map(|run| run.redirects).collect();
    assert_eq!(redirects, [vec![], vec![Redirect::Append("log".into()), Redirect::Text("hi\n".into())], vec![]]);
}

#[test]
fn files_come_with_their_use() {
    let files = runs::files("cd src; sort < a > b 2>/dev/null; sudo rm -r ~/c $d/e", &START).unwrap();
    let expected = [
        ("/app/src/a", Use::Read),
        ("/app/src/b", Use::Overwrite),
        ("/home/me/c", Use::DeleteAll),
        ("…/e", Use::DeleteAll),
    ];
    assert_eq!(files, expected.map(|(path, how)| (path.into(), how)));
    let files = runs::files("cat /dev/../app/a /dev/fd/3 /dev/./stdin > /dev/shm/b", &START).unwrap();
    assert_eq!(files, [("/dev/shm/b".into(), Use::Overwrite), ("/dev/../app/a".into(), Use::Read)]);
}

#[test]
fn invalid_bash_is_read_as_plain_words_and_too_much_is_refused() {
    let runs = of("ls app/(group)/ && npm publish");
    assert!(runs.iter().any(|run| run.words == ["npm", "publish"] && run.place().is_none()), "{runs:?}");
    for line in ["$(".repeat(200) + &")".repeat(200), "echo {a,b}{a,b}{a,b}{a,b}".replace("{a,b}", &"{a,b}".repeat(8))]
    {
        assert_eq!(runs::runs(&line, &START), Err(Problem::TooComplex));
    }
}

#[test]
fn only_the_words_that_differ_are_touched() {
    for line in [
        "cd x && FOO=1 «npm» i",
        "cat <<E > a\nnpm i\nE\n«npm»  i \\\n  \"$pkg\" {a,b} ~/c # npm",
        "echo npm; sudo -E «npm» 2>&1 i | tee npm",
        "bash -c 'cd x; «npm» i' && echo \"$(«npm» -v)\" `«npm» root`",
        "for p in a b; do «npm» i $p; done",
        "f() { «npm» \"$@\"; }; f i; f ci",
        "ls | xargs «npm» i; find . -exec «npm» pack {} +",
        "v=$(«npm» view a); if «npm» t; then «npm» ci; fi",
    ] {
        let renamed = changed(&line.replace(['«', '»'], ""), |old| [&["pnpm".into()], &old[1..]].concat());
        assert_eq!(renamed.unwrap(), line.replace("«npm»", "pnpm"));
    }
    for (line, new, expected) in [
        ("npm i -D \"$a\" >log b", "pnpm add … -D b", "pnpm add \"$a\" -D >log b"),
        ("npm i --force a", "npm i a", "npm i a"),
        ("npm i; ls", "npm i a;b", "npm i 'a;b'; ls"),
        ("A=1 npm i", "nice npm i", "A=1 nice npm i"),
        ("npm i {a,b}", "npm i a c", "npm i a c"),
    ] {
        assert_eq!(changed(line, |_| words(new)).unwrap(), expected);
    }
}

#[test]
fn a_change_that_cannot_be_written_is_an_error() {
    for (line, new, cause) in [
        ("echo 'npm i' | sh", "pnpm i", Unplaced::NotWritten),
        ("sh -c 'npm i'", "npm i $a", Unplaced::NeedsQuotes),
        ("npm i $a", "npm i …@1", Unplaced::Unresolved),
    ] {
        assert_eq!(changed(line, |_| words(new)), Err(cause), "{line}");
    }
    assert_eq!(changed("npm i", |_| Vec::new()), Err(Unplaced::Empty));
    assert_eq!(
        changed("for p in a b; do npm i $p; done", |old| words(&format!("npm i {}2", old[2]))),
        Err(Unplaced::Conflict)
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn new_words_stay_words(
        around in prop::sample::select(vec!["@", "cd x && A=1 @ > log", "sudo @ | wc", "echo $(@)", "if true; then @; fi"]),
        old in prop::collection::vec("[a-c]|'a b'|\\{a,b\\}", 0..4),
        new in prop::collection::vec(r#"[a-c]|[ -~é\n]{0,6}"#, 0..4),
    ) {
        let (line, new) = (around.replace('@', &format!("npm {}", old.join(" "))), [vec!["pnpm".into()], new].concat());
        let after = of(&changed(&line, |_| new.clone()).unwrap());
        prop_assert_eq!(after.len(), of(&line).len());
        prop_assert!(after.iter().any(|run| run.words == new), "{after:?}");
    }

    #[test]
    fn any_line_can_be_changed_or_is_refused(line in r#"(npm|sh -c|eval|xargs| |é|[;|&'"`(){}<>\\\n=]|\$\(|\$a){0,16}"#) {
        if runs::runs(&line, &START).is_ok() && let Ok(new) = changed(&line, |old| [&["pnpm".into()], &old[1..]].concat()) {
            prop_assert_eq!(new.replace("pnpm", "npm").replace(['\'', '"', '\\'], "").len() <= line.len(), true);
        }
    }
}
