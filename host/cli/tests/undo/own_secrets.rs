//! The user's own secrets, all made up: where they are found, who sees them, and what is kept.

use serde_json::json;

use crate::desk::{Desk, has};

const SECRET: &str = "plum-7Kq2Vb9X";
const MARKER: &str = "[redacted-by-hookwell:secret]";

fn shown(desk: &Desk, command: &str, output: &str) -> String {
    desk.shown("Bash", json!({"command": command}), output)
}

#[test]
fn env_files_are_found_near_the_root_and_where_a_call_leads() {
    let deep = "a/b/c/d/e";
    for (file, command, output) in [
        (".env", "make", ""),
        (".envrc", "make", ""),
        ("apps/web/.env.local", "make", ""),
        ("deploy/prod.env", "make", ""),
        ("a/b/c/d/e/.env", &format!("cd {deep} && make"), ""),
        ("a/b/c/d/.env", &format!("python {deep}/show.py"), ""),
        ("a/b/c/d/e/.env", "grep -r DB .", &format!("./{deep}/.env:1:")),
        ("../other/.env", "sh -c '. ../other/.env; make'", ""),
    ] {
        let desk = Desk::new(&format!("mkdir -p {deep} $(dirname {file}); echo DB_PASSWORD={SECRET} > {file}"));
        assert_eq!(shown(&desk, command, &format!("{output} {SECRET} 1")), format!("{output} {MARKER} 1"), "{file}");
    }
}

#[test]
fn settings_and_templates_are_never_redacted() {
    let desk = Desk::new(
        "printf 'PORT=5432\\nHOST=db.internal\\nDEBUG=true\\nDB_PASSWORD=postgres\\nAPI_KEY=\\nDB_NAME=bakery\\n' > .env
         echo MAIL_KEY=sample-value-77 | tee .env.example >> .env",
    );
    let output = "5432 db.internal true postgres bakery sample-value-77 postgres://postgres:postgres@db.internal";
    assert_eq!(shown(&desk, "make", output), output);
}

#[test]
fn the_settings_of_secrets_apply() {
    let desk = Desk::new(&format!("echo DB_PASSWORD={SECRET} > .env"));
    for (key, value) in
        [("allow-keys", "['7Kq2Vb9X']"), ("redact-output", "false"), ("enabled", "false"), ("mode", "shadow")]
    {
        desk.configure("");
        assert_eq!(shown(&desk, "make", SECRET), MARKER);
        assert_eq!(desk.hookwell(&["config", "set", &format!("secrets.{key}"), value]).code, Some(0), "{key}");
        assert_eq!(shown(&desk, "make", SECRET), SECRET, "{key}");
    }
}

#[test]
fn no_extension_sees_a_value_and_no_file_keeps_one() {
    let mut desk = Desk::new(&format!("echo DB_PASSWORD={SECRET} > .env"));
    desk.variables.insert("MAIL_TOKEN".into(), "made-up-Hd6PfJ3s".into());
    let probe = hookwell_tests::guest("probe");
    assert_eq!(desk.hookwell(&["add", "--yes", probe.to_str().unwrap()]).code, Some(0));
    assert_eq!(desk.hookwell(&["config", "set", "order", "['probe', 'secrets']"]).code, Some(0));
    desk.prompt();
    shown(&desk, "make", &format!("seen-by-all {SECRET} made-up-Hd6PfJ3s"));
    let trace = desk.hookwell(&["run", "probe", "trace"]).out;
    has(&trace, &[&format!("seen-by-all {MARKER} {MARKER}")]);
    assert_eq!(desk.sh(&format!("grep -Rl -e {SECRET} -e Hd6PfJ3s ../../hw ../../tmp --exclude-dir=cache || :")), "");
}

#[test]
fn the_user_is_told_where_the_agent_ignores_a_redaction() {
    let desk = Desk::new(&format!("echo DB_PASSWORD={SECRET} > .env"));
    let failed =
        json!({"tool_name": "Bash", "tool_input": {"command": "make"}, "error": format!("Exit code 2\n{SECRET}")});
    let told = desk.send(&desk.event("PostToolUseFailure", failed)).told;
    has(&told, &["holds a secret", "rotate it", "Claude Code lets no hook change this output"]);
    assert!(!told.contains(SECRET));
}

#[test]
fn an_attached_file_with_a_secret_is_held_back_unless_it_is_committed() {
    let desk = Desk::new("echo 'token: Zk8Qw3Lm9Xp2Rt7Vb4Nc6Hd1' > app.yaml; echo 'port: 1' > plain.yaml");
    let prompt = |text: &str| {
        let event = desk.event("UserPromptSubmit", json!({"prompt": text}));
        crate::desk::finish(desk.start(&["hook", "claude"], &event)).out
    };
    assert_eq!(prompt("Explain @plain.yaml").trim(), "{}");
    has(&prompt("Explain @app.yaml"), &["\"block\"", "`app.yaml` holds a secret"]);
    desk.sh("git add -A && git commit -qm fixture");
    let told = prompt("Explain @app.yaml");
    assert!(told.contains("reaches the model as it is") && !told.contains("\"block\""), "{told}");
}

#[test]
fn a_key_may_go_into_an_env_file_that_git_ignores_and_a_marker_nowhere() {
    let (desk, key) = (Desk::new("echo .env > .gitignore"), ["ghp_", "7Kq2Vb9XmT4rLw8ZcN1yHd6PfJ3sGa5EuR0o"].concat());
    assert_eq!(desk.ask(&format!("echo GH_TOKEN={key} >> .env")).decision, "pass");
    for line in [format!("echo GH_TOKEN={key} >> .env.local"), format!("echo 'A_KEY={MARKER}' >> .env")] {
        has(&desk.ask(&line).reason, &["secrets", "This would write"]);
    }
}

#[test]
fn only_build_output_may_go_in_a_checkout_beside_the_workspace() {
    let desk = Desk::new(
        "git init -q ../other && cd ../other && mkdir -p dist build out ../notes/build assets && printf 'dist\\nassets' > .gitignore
         touch dist/a.js build/make.py ../notes/build/a assets/logo.png && git add -A && git commit -qm start && touch out/draft.md",
    );
    for (path, decision) in [
        ("other/dist", "pass"),
        ("other/build", "deny"),
        ("other", "deny"),
        ("other/*", "deny"),
        ("notes/build", "deny"),
        ("other/assets", "deny"),
        ("none/build", "pass"),
    ] {
        assert_eq!(desk.ask(&format!("rm -rf ../{path}")).decision, decision, "{path}");
    }
}
