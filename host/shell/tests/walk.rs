//! What the walk reports, for each construct of the shell.

use hookwell_shell::{Problem, Start, Summary, walk, word};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const START: Start =
    Start { cwd: "/app", workspace: "/app", home: Some("/home/me"), temp: Some("/tmp"), variables: &[] };

/// Each run of the program `x`, as `folder:argument,argument`.
fn runs(source: &str) -> (String, Summary) {
    let mut runs = Vec::new();
    let summary = walk(source, &START, &mut |command| {
        if command.program() == "x" {
            let folder = if command.cwd == START.cwd { String::new() } else { word::shown(command.cwd) + ":" };
            runs.push(folder + &command.args().iter().map(|arg| word::shown(arg)).collect::<Vec<_>>().join(","));
        }
    });
    (runs.join(" | "), summary)
}

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    let wrong: Vec<_> = cases
        .iter()
        .map(|(source, expected)| (source, expected, runs(source)))
        .filter(|(_, expected, (found, summary))| found != *expected || summary.problem.is_some())
        .map(|(source, expected, (found, summary))| {
            format!("{source:?}: {found:?} {:?}, not {expected:?}", summary.problem)
        })
        .collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn words() {
    check(&[
        (r#"x 'a b' "c\"d" e\ f $'\x41' '' é\é"#, "a b,c\"d,e f,A,,éé"),
        ("x a{b,c}d {1..9} '{a,b}' {} {a}", "abd,acd,…,{a,b},{},{a}"),
        ("x ~ ~/a '~' a~ of=~/b", "/home/me,/home/me/a,~,a~,of=/home/me/b"),
        ("x $HOME ${PWD} $TMPDIR $(pwd) `pwd` $OTHER", "/home/me,/app,/tmp,/app,/app,…"),
        ("x $(mktemp -d) $(mktemp -p /a b.XX) $(dirname /a/b)", "/tmp/tmp.…,/a/b.…,/a"),
        (r#"a='b c'; x $a "$a" ${a%c} ${e:-f}"#, "b,c,b c,b,…"),
        (r#"a=(b 'c d'); a+=(e); x "${a[@]}""#, "b,c d,e"),
        ("a=1; a=2 x $a; x $a", "1 | 1"),
        ("x a \\\n b # c", "a,b"),
        ("x if done { } ! in [[ -p", "if,done,{,},!,in,[[,-p"),
        ("x 2>&1 a >b 3<c d &>e  4>&-", "a,d"),
    ]);
}

#[test]
fn control_flow() {
    check(&[
        ("x 1; x 2 && x 3 || x 4 | x 5 & x 6\n\nx 7 &&\n\nx 8 |\nx 9", "1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 | 9"),
        ("(cd a; x 1); { cd b; }; x 2", "/app/a:1 | /app/b:2"),
        ("cd a && true & x 1; cd b | true; x 2", "1 | 2"),
        ("pushd /a; cd /b; cd -; x 1; popd; x 2", "/a:1 | 2"),
        ("cd a || exit; x 1", "/app/a:1"),
        ("cd a || true; x 1", "/app/a:1"),
        ("[ -d a ] && cd a; x 1", "/app/a:1 | 1"),
        ("if a; then b=1; elif c; then exit; else b=2; fi; x $b", "1 | 2"),
        ("case $a in (b|c) x 1;; done) x 2;& if) ;; *) x 3; esac", "1 | 2 | 3"),
        ("for a in 1 2\ndo\nx $a\ndone", "1 | 2"),
        ("for a; do x $a; done; for ((i=0; i<$(x 1); i++)) do x 2; done", "… | 1 | 2"),
        ("for ((;;)); do x 1; done; while ! x 2; do x 3; done", "1 | 2 | 3"),
        ("printf '%s\\n' 1 2 | while IFS= read -r a; do x $a; done", "1 | 2"),
        ("f() { x \"$@\"; f; }; g() { x 0; }; f 1 2", "1,2"),
        ("function f\n{\nx $1\n}\nf 1\ng ()\n(x 2)\ng", "1 | 2"),
        ("trap 'x $a' EXIT; a=1", "1"),
        ("[[ $(x 1) =~ ^(a|b)$ && ! -f c ]] && (( $(x 2) > 1 )) && time -p x 3", "1 | 2 | 3"),
        ("if [[ a ]] then while (( b )) do x 1; done fi", "1"),
        ("((x 1); x 2); { x 3; } |& x 4", "1 | 2 | 3 | 4"),
    ]);
}

#[test]
fn substitutions_and_documents() {
    check(&[
        (": ${a:-$(x 1)} $(( $(x 2) )) <(x 3) \"`x 4`\" '$(x 5)' \\$a $((x 6) | :)", "1 | 2 | 3 | 4 | 6"),
        (": $(: $(: $(: \"$(x 1)\")))", "1"),
        (": $(case a in b) x 1;; esac) $(x 2 # )\n)", "1 | 2"),
        ("cat <<A <<'B'\n$(x 1) it's\nA\n$(x 2)\nB\nx 3", "1 | 3"),
        ("cat <<-A | sh\n\tx 1\n\tA\n", "1"),
        ("cat <<A &&\nx 1\nA\nx 2", "2"),
        (": \"$(cat <<'A'\n1) it's (\nx 1\nA\n)\"; x 2", "2"),
        (": $(cat <<A\nb\nA); x 1", "1"),
        ("cat >s.sh <<'A'\nx $1\nA\nbash s.sh 1; ./s.sh 2", "1 | 2"),
    ]);
}

#[test]
fn wrappers() {
    check(&[
        ("sudo -u x -E A=1 env -C /a -u x nice -n 5 timeout -s 9 5 nohup x 1", "/a:1"),
        ("command -v x; sudo -l x; bash -n -c x; sh x", ""),
        ("bash -euo pipefail -c 'x $1' _ 1; eval x 2; env -S 'x 3'", "1 | 2 | 3"),
        ("a=1; export b=2; c=3 sh -c 'x $a $b $c'", "…,2,3"),
        ("echo x 1 | sh; bash <<< 'x 2'; . <(echo x 3)", "1 | 2 | 3"),
        ("echo 1 2 | xargs -n 1 x; echo 3 | xargs -I% x a%; xargs x <f", "1,2 | a3 | …"),
        ("find a b -name '*.o' -exec x {} +", "a/**/*.o | b/**/*.o"),
        ("find . -name a -prune -o -empty -print0 | xargs -0 x", "./**/…"),
    ]);
}

#[test]
fn plain_commands() {
    for source in ["ls", "a 'b $c' && d | e; f *.rs", ""] {
        assert!(runs(source).1.is_plain(), "{source}");
    }
    let others =
        "a >b\na 2>&1\na $b\na `b`\na <(b)\nA=1 a\nexport A\nsudo a\nsh -c a\nfind -delete\n(a)\na &\na '\nread a";
    for source in others.lines() {
        assert!(!runs(source).1.is_plain(), "{source}");
    }
}

#[test]
fn syntax_errors_keep_the_lines_before() {
    for broken in ["x 'a", "x $(a", "if a; then", "a &&", "a > ;", ")", "x \"${a\""] {
        let (found, summary) = runs(&format!("x 1\n{broken}"));
        assert_eq!((found.as_str(), summary.problem), ("1", Some(Problem::Syntax)), "{broken}");
    }
}

#[test]
fn long_input_is_followed_to_its_end() {
    let text = "a {b} 'c' $d\n".repeat(10_000);
    for source in ["a && ".repeat(10_000), format!("cat <<A\n{text}A\n"), format!(": {};", "'a'{".repeat(20_000))] {
        check(&[(&(source + "x 1"), "1")]);
    }
}

#[test]
fn a_line_may_be_cut_anywhere() {
    for length in 1..140 {
        check(&[(&("a;".repeat(length) + "\n\nx 1"), "1")]);
    }
}

#[test]
fn deep_input_is_too_complex() {
    for unit in
        ["$(", "( ", "((", "{ ", "\"${a:-", "if ", "! ", "f() ", "sudo ", "eval ", "{a,b}", "a=$a$a;", "coproc "]
    {
        assert_eq!(runs(&(unit.repeat(2000) + "x")).1.problem, Some(Problem::TooComplex), "{unit}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn never_panics(source in r#"(\$\(|\$\{|\(\(|<<|\$'|\[\[ |\]\]|[ ()<>{}'"`$\\|&;#=~*\[,\n%é1aA-]|for |in |do |done|case |esac|sh -|printf |xargs -I|find ){0,24}"#) {
        runs(&source);
    }

    #[test]
    fn quoting_keeps_a_word(text in "[ -~é]{0,40}") {
        prop_assert_eq!(runs(&format!("x '{}'", text.replace('\'', r"'\''"))).0, text);
    }
}
