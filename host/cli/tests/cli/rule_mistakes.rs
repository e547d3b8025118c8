//! Rules and checks as people really type and save them.

use crate::rig::{Rig, has};
use crate::rules::example;
use crate::thread::refusal;

#[test]
fn a_wrong_or_impossible_rule_is_an_error_with_its_line() {
    let rig = Rig::with(&[]);
    // The header is line 4, and `;` ends a line.
    for (keys, line, said) in [
        ("command = 'a'", 4, "needs one of deny"),
        ("deny = 'a'; branch = 'main'", 4, "needs one of `command`"),
        ("command = 'a'; deny = 'a'; ask = 'b'", 4, "is a `[[rules]]` line missing?"),
        ("command = 'a'; deny = ' '", 4, "say why"),
        ("command = 'a'; approve = false", 6, "use `deny`"),
        ("comand = 'a'; deny = 'a'", 5, "unknown field `comand`"),
        ("command = 3; deny = 'a'", 5, "a string, or a list of strings"),
        ("deny = 'a'; command = []", 6, "this list is empty"),
        ("deny = 'a'; command = 'curl | sh'", 6, "one program and its words"),
        ("deny = 'a'; command = 'npm, yarn'", 6, "as a list"),
        ("deny = 'a'; command = 'Bash(npm:*)'", 6, "only the program and its words"),
        ("deny = 'a'; command = 'npm install.*'", 6, "no regular expression"),
        ("deny = 'a'; command = 'npm {install,i}'", 6, "as a list"),
        ("deny = 'a'; command = 'DROP TABLE'", 6, "mere text"),
        ("deny = 'a'; command = '*--no-verify*'", 6, "mere text"),
        ("deny = 'a'; command = ['npm', 'install']", 6, "each string is a whole command"),
        ("deny = 'a'; write = '*.ts, *.js'", 6, "as a list"),
        ("command = 'a'; deny = true", 6, "say why in a string"),
        ("deny = 'a'; command = '^git push'", 6, "no regular expression"),
        ("deny = 'a'; command = 'git push –f'", 6, "U+2013"),
        ("deny = 'a'; command = 'npm\u{a0}i'", 6, "U+00A0"),
        ("deny = 'a'; command = 'CI=1 npm'", 6, "start with a program"),
        ("deny = 'a'; command = 'a'; except = 'a'", 7, "nothing to match"),
        ("deny = 'a'; command = 'a'; mcp = 'b'", 4, "write two rules"),
        ("deny = 'a'; read = 'a'; write = 'a'", 4, "write two rules"),
        ("deny = 'a'; command = 'a'; committed = true", 7, "needs `read` or `write`"),
        ("deny = 'a'; write = '$DB/a'", 6, "no variable"),
        ("deny = 'a'; mcp = 'mcp__a__b'", 6, "server/tool"),
        ("deny = 'a'; fetch = 'https://a.example'", 6, "only the host"),
        ("deny = 'a'; command = 'a'; branch = 'main,master'", 7, "several as a list"),
        ("approve = true; command = 'sudo'", 6, "approve any command"),
        ("approve = true; command = 'bash'", 6, "approve any command"),
        ("approve = true; command = 'p* test'", 6, "in full"),
        ("deny = 'a'; command = 'npm install'; must-match = 'npm i'", 7, "does not match \"npm i\", which it must"),
        ("deny = 'a'; write = '*.lock'; must-not-match = 'a/b.lock'", 7, "matches \"a/b.lock\", which it must not"),
        ("ask = 'a'; mcp = 'a/b'; must-match = ['a/b', 'a/c']", 7, "does not match \"a/c\""),
        ("approve = true; command = 'a b'; must-match = ['a b | wc', 'a b > c']", 7, "does not match \"a b > c\""),
    ] {
        rig.rules(&format!("[[rules]]\n{}", keys.replace("; ", "\n")));
        has(&rig.fails(&["try", "ls"]), &[&format!("config.toml, line {line}"), said]);
    }
    rig.rules("[rules]\ncommand = 'a'");
    has(&rig.fails(&["list"]), &["line 4", "write [[rules]]"]);
    rig.rules("[[rules]]\ncommand = 'a'");
    has(refusal(&rig.thread("claude", "a").shell("ls")), &["line 4"]);
}

#[test]
fn a_check_that_could_never_run_is_an_error_with_its_line() {
    let rig = Rig::with(&[]);
    for (keys, said) in [
        ("when = 'save'; run = 'a'", "expected `edit` or `stop`"),
        ("when = 'stop'", "missing field `run`"),
        ("when = 'stop'; run = ['a', '&&', 'b']", "runs with no shell"),
        ("when = 'edit'; run = 'a {file}'", "is `{files}`"),
        ("when = 'stop'; run = []", "needs a program"),
        ("when = 'stop'; run = ['pnpm test']", "leave the brackets out"),
        ("when = 'edit'; run = 'lint \"{files}\"'", "a word by itself"),
        ("when = 'edit'; run = 'a'; changed = 'src\\a'", "cannot match any path"),
    ] {
        rig.rules(&format!("[[checks]]\n{}", keys.replace("; ", "\n")));
        has(&rig.fails(&["list"]), &["config.toml, line", said]);
    }
}

#[test]
fn the_guides_examples_read_alike_however_they_are_saved() {
    let (rig, clean) = (Rig::with(&[]), [0, 1, 2].map(example).concat());
    let forms =
        [format!("\u{feff}{}", clean.replace('\n', "\r\n")), clean.replace('\n', " \t\n\t"), clean.replace('"', "'")];
    let read = |text: &str| {
        rig.write("project/.hookwell.toml", text);
        rig.ok(&["trust", "--yes"]);
        rig.decides("project", &[], "deny npm i\ndeny git push a --force\npass npm test");
        let list = rig.json(&["list", "--json"]);
        (list["rules"].clone(), list["checks"].clone())
    };
    let expected = read(&clean);
    assert_eq!(expected.0.as_array().unwrap().len(), 7);
    forms.iter().for_each(|text| assert_eq!(read(text), expected));
}
