//! What is particular to C.

use crate::rig::{Rig, exits, has};

const SOURCE: &str = "src/extension.c";

#[test]
fn a_mistake_is_named_with_its_file_and_line() {
    let rig = Rig::new("c", "mistaken");
    for (verb, old, new, parts) in [
        ("build", "hw_guard", "hw_gaurd", ["src/extension.c:4", "hw_gaurd"]),
        ("build", "hw_pass();", "hw_pass()", ["src/extension.c:11", "expected ';'"]),
        ("build", "hw_decision hw_guard", "int hw_guard", ["src/extension.c:4", "conflicting types"]),
        ("build", "return hw_pass();", "return 0;", ["src/extension.c:11", "incompatible result type"]),
        ("build", "return hw_pass();", "", ["src/extension.c:12", "does not return a value"]),
        ("build", "`forbidden`", "%s", ["src/extension.c:9", "conversions"]),
        ("test", "hw_pass()", "(hw_decision){256}", ["`guard` failed", "256 is no kind of answer"]),
    ] {
        has(&rig.fails_with(verb, SOURCE, old, new), &parts);
    }
    rig.write(SOURCE, format!("#include <assert.h>\n{}", rig.read(SOURCE)));
    has(
        &rig.fails_with("test", SOURCE, "    if", "assert(!call); if"),
        &["Assertion failed", "src/extension.c: hw_guard: 8"],
    );
}

#[test]
fn what_could_not_work_is_refused() {
    let rig = Rig::new("c", "refused");
    for (code, part) in [
        ("", "defines no contributor"),
        ("const hw_tool *hw_tools(void) { return 0; }", "defines hw_tools(), so it needs hw_run_tool()"),
        ("bool hw_confirm(const hw_proposal *it) { return 1; }", "needs hw_propose()"),
        ("void hw_thread_idle(void) { fopen(\"x\", \"r\"); }", "path_open"),
    ] {
        rig.write(SOURCE, format!("#include <hookwell.h>\n#include <stdio.h>\n{code}\n"));
        has(&rig.fails(&["build"]), &[part]);
    }
}

#[test]
fn the_functions_in_any_source_decide_what_is_exported() {
    let rig = Rig::new("c", "several");
    rig.write("src/more/stop.c", "#include <hookwell.h>\nvoid hw_turn_stop(const char *it) { hw_show(\"bye\"); }\n");
    has(&rig.ok(&["build"]), &["): guard, turn-lifecycle\n"]);
    has(&rig.ok(&["test"]), &["warning: no scenario reaches `turn-lifecycle`"]);
    // The functions of a lifecycle that are not defined do nothing.
    rig.write("tests/turn.toml", "step = [{ prompt.text = 'Hi' }, { turn-stop = {}, expect.messages = ['bye'] }]");
    assert!(!rig.ok(&["test"]).contains("warning"));
}

#[test]
fn json_is_read_right_and_broken_json_is_missing() {
    let rig = Rig::new("c", "json");
    let code = r#"#include <hookwell.h>
        const hw_command *hw_commands(void) { static const hw_command all[] = {{"get"}, {0}}; return all; }
        hw_reply hw_run_command(const char *name, hw_texts arguments) {
            const char *text = hw_json_text(hw_json_item(hw_json_field(arguments.items[0], "k"), 1));
            return hw_success("%s", hw_json_quote(text) ?: "missing");
        }"#;
    rig.write(SOURCE, code);
    let whole = r#"{"a": {"k": [0, "no"]}, "b": "}\\", "k": [["]\""], "\u00e9\ud83d\ude00\/\n"]}"#;
    let mut cases = vec![
        (whole, r#""é😀/\u000a""#),
        (" { \"k\" : [ 1.5e3 , \"x\" ] } ", "\"x\""),
        (r#"{"k": [0, "first"], "\u006b": [null, "last"]}"#, "\"last\""),
        (r#"{"k": [0, "a\u0000b\ud83d"]}"#, "\"a\u{fffd}b\u{fffd}\""),
        (r#"{"k": [0, "\u12"]}"#, "missing"),
        (r#"{"k": [0, 1]}"#, "missing"),
        (r#"{"k": []}"#, "missing"),
        ("[]", "missing"),
    ];
    cases.extend((0..whole.len() - 1).map(|end| (&whole[..end], "missing")));
    let step = |(json, text): &(&str, &str)| {
        format!("[[step]]\ncommand = {{ name = 'get', arguments = [{json:?}] }}\nexpect.text = {text:?}\n")
    };
    rig.write("tests/guard.toml", cases.iter().map(step).collect::<String>());
    rig.ok(&["test"]);
}

#[test]
fn the_example_passes_its_scenarios() {
    let rig = Rig::empty();
    rig.copy("sample-guests/hidden-text", "");
    let printed = rig.ok(&["test"]);
    assert!(printed.contains("2 scenarios passed") && !printed.contains("warning"), "{printed}");
}

#[test]
fn a_missing_python_gets_one_sentence() {
    let rig = Rig::new("c", "unbuilt");
    rig.drop_cache();
    let printed = exits(1, rig.command(&["build"]).env("PATH", "/nowhere"));
    assert!(printed.lines().last().unwrap().starts_with("error: this needs Python 3 with pip"), "{printed}");
}
