use std::os::unix::fs::symlink;

use crate::provider::Provider;
use crate::rig::{Rig, has};

fn with_claude() -> Rig {
    let rig = Rig::new();
    rig.install_claude("No findings.", "claude-x");
    rig
}

#[test]
fn a_prompt_that_cannot_be_sent_starts_nothing_and_leaves_a_record() {
    let rig = with_claude();
    for (prompt, reason, part) in [
        (b"".to_vec(), "empty_prompt", "empty"),
        ("\u{feff} \r\n".into(), "empty_prompt", "empty"),
        (b"one\ntw\xf6".into(), "invalid_input", "../prompt, line 2"),
        (vec![b'x'; (8 << 20) + 1], "prompt_too_large", "8 MiB"),
    ] {
        rig.write("prompt", prompt);
        has(&rig.review("--runner claude-cli --out ../out").ends(&format!("2 failed {reason} unavailable")), part);
        has(&rig.read("out"), reason);
    }
    has(&rig.run("review --json --runner api --prompt gone").ends("2 failed invalid_input unavailable"), "gone");
    rig.run("review --json --runner api --prompt /dev/zero").ends("2 failed prompt_too_large unavailable");
    assert_eq!(rig.read("checks"), "");
}

#[test]
fn the_record_never_replaces_an_input_by_any_name() {
    let rig = with_claude();
    symlink("../prompt", rig.path("project/soft")).unwrap();
    std::fs::hard_link(rig.path("prompt"), rig.path("project/hard")).unwrap();
    rig.write("schema", "{}");
    for out in ["../prompt", "../project/../prompt", "soft", "hard"] {
        rig.review(&format!("--runner claude-cli --out {out}")).ends("2 failed output_is_input unavailable");
    }
    rig.review("--runner claude-cli --out ../schema --schema ../schema").ends("2 failed output_is_input -");
    assert_eq!([rig.read("prompt"), rig.read("schema"), rig.read("checks")], ["Review this.", "{}", ""]);
}

#[test]
fn a_record_that_could_not_be_written_is_noticed_before_the_review() {
    let rig = with_claude();
    for out in [".", "../prompt/record.json"] {
        rig.review(&format!("--runner claude-cli --out {out}")).ends("2 failed invalid_input unavailable");
    }
    assert_eq!(rig.read("checks"), "");
}

#[test]
fn a_bad_schema_or_model_is_named() {
    let rig = with_claude();
    rig.write("schema", "{\n\"type\": }");
    let detail = rig.review("--runner claude-cli --schema ../schema").ends("2 failed invalid_schema -");
    has(&detail, "../schema: the schema is not JSON: expected value at line 2");
    rig.review("--runner claude-cli --model=--bare").ends("2 failed invalid_input unavailable");
}

#[test]
fn wrong_flags_exit_with_2() {
    let rig = with_claude();
    for flags in
        ["", "--runner x", "--runner api --timeout 0", "--runner api --timeout nan", "--runner api --max-turns 0"]
    {
        let ran = rig.review(flags);
        assert!(ran.code == 2 && ran.err.starts_with("error: "), "{ran:?}");
    }
}

#[test]
fn a_mistake_in_the_config_is_shown_with_its_line() {
    let rig = Rig::new();
    for line in
        ["runer = 'api'", "runner = 'gemini'", "runners.api.modl = 'x'", "runners.claude-cli.program = './claude'"]
    {
        rig.configure(line);
        has(&rig.run("runners").err, "config.toml, line 2: ");
    }
}

#[test]
fn a_missing_key_or_a_bad_address_is_named() {
    has(
        &Rig::new().review("--runner api").ends("3 unavailable no_key unavailable"),
        "ANTHROPIC_API_KEY or OPENAI_API_KEY",
    );
    let served = || Rig::new().served("OPENAI", &Provider::start([]));
    served().with("OPENAI_API_KEY", " ").review("--runner api").ends("3 unavailable no_key unavailable");
    for (name, value) in [("OPENAI_BASE_URL", "not an address"), ("OPENAI_API_KEY", "two\nlines")] {
        has(&served().with(name, value).review("--runner api").ends("3 unavailable misconfigured unavailable"), name);
    }
}
