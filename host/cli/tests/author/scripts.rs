//! Scripts and kinds, as their authors meet them. The tests of the command have how scripts are installed.

use std::fs;

use crate::rig::{Rig, checkout, has};

const KINDS: [&str; 5] = ["guard", "rewriter", "after-edit", "before-stop", "tool"];

/// The conformance guest's files as one, without the imports among them.
fn conformance(language: &str, end: &str, mark: &str) -> String {
    let read = |file: &str| fs::read_to_string(checkout(&format!("tests/conformance/{file}"))).unwrap();
    let manifest: String = read("hookwell.toml").lines().map(|line| format!("{mark} {line}\n")).collect();
    let mut code = ["fields", "commands", "extension"].map(|file| read(&format!("{language}/{file}.{end}"))).concat();
    if language == "python" {
        code = code.replace("from fields import fields, reply", "").replace("import commands", "");
    } else {
        let mut names = std::collections::BTreeSet::new();
        while let Some(start) = code.find("\nimport {") {
            let statement: String = code.drain(start..=start + code[start..].find(';').unwrap()).collect();
            let listed = statement.split(['{', '}']).nth(1).filter(|_| statement.contains("hookwell")).unwrap_or("");
            names.extend(listed.split(',').map(|name| name.trim().to_owned()).filter(|name| !name.is_empty()));
        }
        code = code.replace("export { commands } from \"./commands.js\";", "");
        code = code.replace("export const fields", "const fields").replace("export function reply", "function reply");
        code = format!("import {{ {} }} from 'hookwell';\n{code}", Vec::from_iter(names).join(", "));
    }
    format!("{mark} /// hookwell\n{manifest}{mark} ///\n{code}")
}

#[test]
fn the_conformance_guests_pass_every_scenario_as_scripts() {
    let rig = Rig::empty();
    let scenarios = checkout("tests/conformance/tests").read_dir().unwrap();
    let scenarios: Vec<_> = scenarios.map(|entry| entry.unwrap().path().to_str().unwrap().to_owned()).collect();
    let js = conformance("js", "js", "//");
    for (file, text) in [("all.py", &conformance("python", "py", "#")), ("all.js", &js), ("all.ts", &js)] {
        rig.write(file, text);
        let arguments: Vec<_> = ["test", file].into_iter().chain(scenarios.iter().map(String::as_str)).collect();
        has(&rig.ok(&arguments), &[&format!("{} scenarios passed, 0 failed", scenarios.len())]);
    }
}

#[test]
fn each_kind_of_script_passes_its_scenario() {
    for (kind, end) in KINDS.iter().flat_map(|kind| ["py", "js", "ts"].map(|end| (kind, end))) {
        let (rig, file) = (Rig::empty(), format!("my_own.{end}"));
        rig.ok(&["new", &file, "--kind", kind]);
        let printed = rig.ok(&["test", &file]);
        assert!(printed.contains("1 scenario passed") && !printed.contains("warning"), "{kind} {end}: {printed}");
    }
}

/// The other tests build each language's guard.
#[test]
fn each_kind_of_project_passes_its_scenario() {
    let compiled = KINDS[1..].iter().flat_map(|kind| ["rust", "c"].map(|language| (*kind, language)));
    for (kind, language) in compiled.chain([("tool", "python"), ("before-stop", "js"), ("after-edit", "ts")]) {
        let (rig, name) = (Rig::empty(), format!("kind-{kind}"));
        rig.ok(&["new", &name, "--lang", language, "--kind", kind]);
        let printed = rig.ok(&["test", "-C", &name]);
        assert!(printed.contains("1 scenario passed") && !printed.contains("warning"), "{kind} {language}: {printed}");
    }
}

#[test]
fn new_overwrites_nothing_and_says_what_a_name_lacks() {
    let rig = Rig::empty();
    rig.write("mine.test.toml", "kept");
    for (arguments, said) in [
        (&["mine.py"][..], "./mine.test.toml exists"),
        (&["mine"], "end the name with .py, .js or .ts; for a project, add --lang"),
        (&["mine.py", "--lang", "c"], "leave out --lang"),
        (&["secrets.js"], "a bundled extension is called `secrets`"),
        (&["1st.ts"], "its name cannot be an extension's"),
    ] {
        has(&rig.fails(&[&["new"], arguments].concat()), &[said]);
    }
    assert_eq!((rig.here.read_dir().unwrap().count(), rig.read("mine.test.toml")), (1, "kept".into()));
}

#[test]
fn a_scenario_runs_real_commands_only_if_it_and_the_user_both_ask() {
    let rig = Rig::empty();
    rig.ok(&["new", "check.js", "--kind", "before-stop"]);
    let scenario = r#"real-exec = true
settings.command = "cat a.txt; touch ran; exit 1"
files."a.txt" = "really broken"

[[step]]
stop-check.files = ["a.txt"]
expect = { problem.contains = "really broken", files.ran = "" }

[[step]]
stop-check.files = ["a.txt"]
exec = [{ response.exit-code = 0 }]
expect.problem = ""
"#;
    rig.write("check.test.toml", scenario);
    has(&rig.fails(&["test", "check.js"]), &["check.test.toml, line 1", "--real-exec"]);
    has(&rig.ok(&["test", "check.js", "--real-exec"]), &["1 scenario passed"]);
    rig.write("check.test.toml", scenario.replace("real-exec = true", ""));
    has(&rig.fails(&["test", "check.js", "--real-exec"]), &["no canned answer for `exec`"]);
}
