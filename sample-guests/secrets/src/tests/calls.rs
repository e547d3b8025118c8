//! Which tool calls are denied. In each case, `<key>` and `<marker>` are filled in.

use hookwell_guest::Decision;

use super::*;
use crate::guard::{Action, Edit, judge};

#[derive(Clone, Copy, Debug)]
enum Call<'a> {
    Write(&'a str, &'a str),
    Replace(&'a str, &'a str),
    Shell(&'a str),
    Tool(&'a str, &'a str),
}
use Call::*;

#[track_caller]
fn check(host: &TestHost, call: Call, expected: &str) {
    let fill = |text: &str| {
        (text.replace("<key>", &token(1)).replace("<other-key>", &token(2)))
            .replace("<private-key>", &block("PRIVATE KEY").join("\n"))
            .replace("<marker>", &mark("github-token"))
            .replace("<bare-marker>", mark("github-token").trim_matches(['[', ']']))
    };
    let judge = |action| judge(&action, host, &host.settings());
    let (Write(first, second) | Replace(first, second) | Tool(first, second) | Shell(first @ second)) = call;
    let (first, second) = (&fill(first), &fill(second));
    let (answer, reason) = match judge(match call {
        Write(..) => Action::Edits(vec![Edit { path: first, text: second, old: None }]),
        Replace(..) => Action::Edits(vec![Edit { path: "/project/a", text: second, old: Some(first) }]),
        Shell(_) => Action::Shell(first, "/project"),
        Tool(..) => Action::Tool { name: first, input: second },
    }) {
        Decision::Pass => return assert_eq!("pass", expected, "for {call:?}"),
        Decision::Ask(reason) => ("ask", reason),
        Decision::Deny(reason) => ("deny", reason),
    };
    assert!(!reason.contains(&token(1)[4..]));
    let subject = if reason.contains("marker") { "marker" } else { "key" };
    assert_eq!(format!("{answer} {subject}"), expected, "for {call:?}");
}

#[test]
fn file_tools() {
    for (call, expected) in [
        (Write("/project/a", "token = os.environ['TOKEN']"), "pass"),
        (Write("/project/a", "token = '<key>'"), "deny key"),
        (Write("/project/a", "<private-key>"), "deny key"),
        (Write("/project/a", "token = '<marker>'"), "deny marker"),
        (Write("/project/a", "Keys become [redacted-by-hookwell:KIND]."), "pass"),
        (Replace("a = <key>", "b = <key>"), "pass"),
        (Replace("a = <key>", "a = <key>\nb = <other-key>"), "deny key"),
        (Replace("a = <key>", "a = <marker>"), "deny marker"),
        (Replace("a = <marker>", "b = <marker>"), "deny marker"),
        (Replace("a = <marker>", "a = env('A')"), "pass"),
    ] {
        check(&host(json!({})), call, expected);
    }
}

#[test]
fn other_tools() {
    for (call, expected) in [
        (Tool("mcp__fs__write_file", r#"{"content": "a\n<key>"}"#), "deny key"),
        (Tool("mcp_github_push_files", r#"{"files": [{"content": "<key>"}]}"#), "deny key"),
        (Tool("mcp__fs__edit_file", r#"{"edits": [{"oldText": "a <key>", "newText": "b <key>"}]}"#), "pass"),
        (Tool("NotebookEdit", r#"{"new_source": "<key>"}"#), "deny key"),
        (Tool("mcp__fs__write_file", "not JSON <key>"), "deny key"),
        (Tool("mcp__editor__request", r#"{"token": "<key>"}"#), "pass"),
        (Tool("mcp__vault__set", r#"{"value": "<marker>"}"#), "deny marker"),
        (Tool("TodoWrite", r#"{"todos": ["Rotate <marker>"]}"#), "pass"),
        (Tool("write_todos", r#"{"todos": ["Rotate <key>"]}"#), "pass"),
    ] {
        check(&host(json!({})), call, expected);
    }
}

#[test]
fn commands_that_write() {
    for command in [
        "echo @ > a",
        "echo 'export T=@' >> ~/.bashrc",
        "printf '%s' \"@\" &> a",
        "cat > a <<EOF\nT=@\nEOF",
        "cat <<'EOF' | sudo tee -a /etc/a >/dev/null\nT=@\nEOF",
        "tee a <<< @",
        "echo @ | base64 > a",
        "echo @ | base64 | tee a",
        "echo \"$(date) @\" > a",
        "T=@ envsubst < a > b",
        "echo @ | dd of=a",
        "echo @ | sponge a",
        "{ echo a; echo @; } > a",
        "T=@; echo $T > a",
        "export T=@ && cat > a <<EOF\n${T}\nEOF",
        "echo \"$(echo @)\" > a",
        "sed -i 's/old/@/' a",
        "sed -Ei.bak -e 's/old/@/' a",
        "sed --in-place 's/old/@/' a",
        "sed 's/old/@/' a > b",
        "perl -pi -e 's/old/@/' a",
        "yq -i '.token = \"@\"' a.yaml",
        "jq '.token = \"@\"' a > b",
        "bash -c 'echo @ > a'",
        "bash -c 'echo @' > a",
        "sudo echo @ > a",
        "f() { echo @; }; f > a",
        "for i in 1; do echo @; done > a",
        "exec > a; echo @",
        "cat <(echo @) > a",
        "python3 -c \"open('a', 'w').write('@')\"",
        "python3 - <<'EOF'\nPath('a').write_text('@')\nEOF",
        "node -e \"fs.writeFileSync('a', '@')\"",
        "git apply <<'EOF'\n+@\nEOF",
        "apply_patch <<'EOF'\n*** Add File: a\n+@\nEOF",
        "git config github.token @",
        "git remote set-url origin https://me:@/repo",
        "npm config set _authToken @",
        "echo @ > a; echo 'unclosed",
    ] {
        check(&host(json!({})), Shell(&command.replace('@', "<key>")), "deny key");
        check(&host(json!({})), Shell(&command.replace('@', "<marker>")), "deny marker");
    }
    check(&host(json!({})), Shell(&format!("echo {} > a", mark("xai-key"))), "deny marker");
    check(&host(json!({})), Shell("cat > id <<EOF\n<private-key>\nEOF"), "deny key");
    check(&host(json!({})), Shell(r"sed -i 's/old/\[<bare-marker>\]/' a"), "deny marker");
}

#[test]
fn commands_that_only_use() {
    for command in [
        "echo hello > a",
        "echo @",
        "echo @ >&2",
        "echo @ > /dev/null 2>&1",
        "echo 'a > b @'",
        "echo @ | gh auth login --with-token",
        "make > build.log && echo @ | gh auth login --with-token",
        "echo @ | tee /dev/stderr",
        "curl -H 'Authorization: Bearer @' localhost",
        "curl -H 'Authorization: Bearer @' localhost > reply.json",
        "TOKEN=@ npm test 2>&1 | tee test.log",
        "export TOKEN=@; make > build.log",
        "echo @ | docker login --password-stdin > login.log",
        "curl -u me:@ localhost | jq . > reply.json",
        "python3 fetch.py --token @ > reply.json",
        "grep -rF '@' .",
        "sed -n '/@/p' a",
        "python3 -c \"login('@')\"",
    ] {
        check(&host(json!({})), Shell(&command.replace('@', "<key>")), "pass");
        check(&host(json!({})), Shell(&command.replace('@', "<marker>")), "pass");
    }
}

#[test]
fn rules_follow_the_settings() {
    let fixtures = json!({"allow-paths": ["tests/**/*.pem", "/vault/*", "./keys/", "~/scratch"]});
    for (changes, call, expected) in [
        (json!({"write-key": "ask"}), Write("/project/a", "<key>"), "ask key"),
        (json!({"write-key": "pass"}), Write("/project/a", "<key>"), "pass"),
        (json!({"write-key": "ask"}), Write("/project/a", "<key> <marker>"), "deny marker"),
        (json!({"write-marker": "ask"}), Write("/project/a", "<marker>"), "ask marker"),
        (json!({"write-marker": "pass"}), Write("/project/a", "<key> <marker>"), "deny key"),
        (fixtures.clone(), Write("/project/tests/tls/a.pem", "<private-key>"), "pass"),
        (fixtures.clone(), Write("/vault/a", "<key>"), "pass"),
        (fixtures.clone(), Write("/project/keys/a/b", "<key>"), "pass"),
        (fixtures.clone(), Write("/home/me/scratch/a", "<key>"), "pass"),
        (fixtures.clone(), Write("/project/keys2/a", "<key>"), "deny key"),
        (fixtures.clone(), Write("/project2/tests/a.pem", "<key>"), "deny key"),
        (fixtures.clone(), Write("/project/tests/a.pem", "<marker>"), "deny marker"),
    ] {
        check(&host(changes), call, expected);
    }
}
