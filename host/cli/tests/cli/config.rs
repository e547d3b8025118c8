//! `config get`, `set` and `unset`.

use serde_json::json;

use crate::rig::{Rig, has};

const CONFIG: &str = "hw/config.toml";

#[test]
fn a_setting_changes_takes_effect_and_keeps_the_comments() {
    let rig = Rig::fresh();
    let text = "# Mine\r\n[extensions.shell-guard.settings]\r\ngit-delete-branch = 'deny'  # why\r\n";
    rig.write(CONFIG, text);
    rig.ok(&["config", "set", "shell-guard.git-delete-branch", "ask"]);
    assert_eq!(rig.read(CONFIG), text.replace("'deny'", "\"ask\""));
    for name in ["shell-guard", "path-guard"] {
        rig.ok(&["config", "set", &format!("{name}.limits.time-ms"), "120000"]);
    }
    assert_eq!(rig.json(&["try", "git branch -D x", "--json"])["decision"], "ask");
    assert_eq!(rig.ok(&["config", "get", "extensions.shell-guard.settings.git-delete-branch"]), "ask");
    rig.ok(&["config", "unset", "shell-guard.limits.time-ms"]);
    assert_eq!(rig.ok(&["config", "get", "shell-guard.limits.time-ms"]), "1000");
    has(&rig.read(CONFIG), &["# Mine\r\n", "  # why\r\n"]);
}

#[test]
fn a_value_is_read_as_its_keys_type() {
    let rig = Rig::with(&["probe", "project-context"]);
    for (key, typed, expected) in [
        ("probe.reason", "3", json!("3")),
        ("probe.reason", "2026-01-01", json!("2026-01-01")),
        ("probe.reason", "-it's \"so\"\n[x]", json!("-it's \"so\"\n[x]")),
        ("project-context.max-files", "3", json!(3)),
        ("project-context.notes", "NOTES.md", json!(["NOTES.md"])),
        ("project-context.notes", "['a', 'b']", json!(["a", "b"])),
        ("project-context.enabled", "false", json!(false)),
        ("order", "probe", json!(["probe"])),
        ("review.runners.api.model", "4.1", json!("4.1")),
    ] {
        rig.ok(&["config", "set", key, typed]);
        assert_eq!(rig.json(&["config", "get", key, "--json"]), expected, "{key}");
    }
}

#[test]
fn what_does_not_fit_is_refused_with_the_cause_also_for_an_extension_that_is_off() {
    let rig = Rig::with(&["project-context", "shell-guard"]);
    rig.ok(&["disable", "project-context"]);
    let before = rig.read(CONFIG);
    for (key, typed, cause) in [
        ("shell-guard.git-delete-branch", "maybe", "expected one of"),
        ("shell-guard.git-delete", "ask", "unknown; there are"),
        ("shell-guard.limits.time-ms", "0", "nonzero"),
        ("shell-guard.limits.speed", "1", "unknown field `speed`"),
        ("project-context.max-files", "-1", "at least 0"),
        ("project-context.notes", "../x", "a plain path"),
        ("shell-guard.protect-paths", "data, models", r#"write '["data","models"]' or '["data, models"]'"#),
        ("shell-guard.protect-paths", "[data,models]", "quote a list for the shell"),
        ("goal.x", "1", "`goal` is not installed"),
        ("mdoe", "shadow", "The other keys are"),
        ("mode", "off", "expected `enforce` or `shadow`"),
        ("mode.", "x", "is no key"),
    ] {
        has(&rig.fails(&["config", "set", key, typed]), &["is not changed", cause]);
    }
    assert_eq!(rig.read(CONFIG), before);
}

#[test]
fn a_wrong_value_can_be_mended() {
    let rig = Rig::fresh();
    rig.write(CONFIG, "mode = 'off'\n[extensions.gone]\nmode = 'shadow'\n");
    rig.ok(&["config", "unset", "extensions.gone"]);
    rig.ok(&["config", "set", "mode", "enforce"]);
    rig.ok(&["list"]);
}

#[test]
fn what_get_prints_is_a_config_that_means_the_same() {
    let rig = Rig::with(&["shell-guard", "budget"]);
    let all = rig.ok(&["config", "get"]);
    has(&all, &["mode = \"enforce\"\n", "extensions.budget.limits.memory-mib = 128\n", "warn-limit is not set"]);
    rig.write(CONFIG, &all);
    rig.ok(&["list"]);
    let values =
        |text: &str| text.lines().map(|line| line.split("  # from ").next().unwrap().into()).collect::<Vec<String>>();
    assert_eq!(values(&rig.ok(&["config", "get"])), values(&all));
}

#[test]
fn a_newer_config_is_left_as_it_is_and_a_comment_outlasts_its_key() {
    let rig = Rig::fresh();
    let text = "version = 2\n# Why\nmode = 'shadow'\n\n[review]\nrunner = 'api'\n";
    rig.write(CONFIG, text);
    for command in [&["config", "unset", "mode"][..], &["remove", "shell-guard"], &["disable", "path-guard"]] {
        has(&rig.fails(command), &["has version 2", "upgrade"]);
    }
    assert_eq!(rig.read(CONFIG), text);
    rig.write(CONFIG, text.replace('2', "1"));
    rig.ok(&["config", "unset", "mode"]);
    assert_eq!(rig.read(CONFIG), "version = 1\n# Why\n\n[review]\nrunner = 'api'\n");
}

#[test]
fn a_table_that_was_pasted_in_twice_is_named() {
    let rig = Rig::fresh();
    rig.write(CONFIG, "[extensions.shell-guard.settings]\n".repeat(2));
    let named = ["line 2", "duplicate key `settings`", "merge the two"];
    has(&rig.fails(&["disable", "path-guard"]), &named);
    let answer = rig.thread("claude", "a").shell("ls");
    has(crate::thread::refusal(&answer), &[&named[..], &["`hookwell pause"]].concat());
}

#[test]
fn a_character_that_came_with_pasted_text_is_named() {
    let rig = Rig::fresh();
    rig.write(CONFIG, "version = 1\nmode = “shadow”\n");
    for command in [&["list"][..], &["disable", "path-guard"]] {
        has(&rig.fails(command), &["line 2", "a curly quote"]);
    }
}

#[test]
fn what_is_shown_is_what_is_in_force() {
    let rig = Rig::with(&["project-context"]);
    rig.set("gate-time-ms", 900_000_000);
    assert!(rig.json(&["config", "get", "gate-time-ms", "--json"]).as_u64().unwrap() < 900_000_000);
    assert_eq!(rig.json(&["config", "get", "compile-time-ms", "--json"]), json!(null));
    let has_context =
        || rig.json(&["list", "--json"])["extensions"][0]["grants"].as_array().unwrap().contains(&json!("context"));
    assert!(has_context());
    rig.set("extensions.project-context.revoke", vec!["context"]);
    assert!(!has_context());
}
