//! The grants that reach out: allowed, ungranted and out of bounds.

use std::os::unix::fs::symlink;

use hookwell_tests::{Server, response};

use crate::rig::{Rig, has, run};

const NO_PORT: &str = "127.0.0.1:00000";

fn reacher() -> Rig {
    let rig = Rig::with(&["reacher"]);
    rig.provide("cat echo env sleep");
    for file in
        ["data/a.txt", "data/.env", "data/key.pem", "data/.git/config", "other.txt", ".env.named", "../outside.txt"]
    {
        rig.write(&format!("project/{file}"), format!("in {file}"));
    }
    rig
}

/// With a grant and a secret for this server.
fn reacher_of(server: &Server) -> Rig {
    let rig = Rig::with(&[]);
    rig.ok(&["add", &rig.altered_guest("reacher", "reacher.wasm", &[(NO_PORT, &server.address)]), "--yes"]);
    rig
}

#[track_caller]
fn does(rig: &Rig, words: &[&str]) -> String {
    rig.ok(&[&["run", "reacher", "do"], words].concat())
}

#[track_caller]
fn refused(rig: &Rig, words: &[&str], parts: &[&str]) {
    has(&rig.fails(&[&["run", "reacher", "do"], words].concat()), parts);
}

#[test]
fn files_are_read_and_listed_by_glob_and_protected_ones_only_by_name() {
    let rig = reacher();
    assert_eq!(does(&rig, &["read", "data/a.txt"]), "in data/a.txt");
    assert_eq!(does(&rig, &["read", &rig.text_path("project/data/../data/a.txt")]), "in data/a.txt");
    assert_eq!(does(&rig, &["read", ".env.named"]), "in .env.named");
    assert_eq!(does(&rig, &["list", "**"]), ".env.named data/a.txt");
    refused(&rig, &["read", "other.txt"], &["not-granted", "`read:other.txt`"]);
    has(&rig.log().pop().unwrap()["calls"].to_string(), &["refused", "read:other.txt"]);
    for file in ["data/.env", "data/key.pem", "data/.git/config"] {
        refused(&rig, &["read", file], &["not-granted", "no wildcard"]);
    }
    refused(&rig, &["read", "data/absent"], &["not-found"]);
}

#[test]
fn neither_dots_nor_links_lead_out_of_a_grant() {
    let rig = reacher();
    std::fs::create_dir(rig.path("project/data/out")).unwrap();
    for (link, target) in
        [("up", "../../.."), ("far", "../../../outside.txt"), ("near", "../../other.txt"), ("new", "../../../new")]
    {
        symlink(target, rig.path("project/data/out").join(link)).unwrap();
    }
    let outside = rig.text_path("outside.txt");
    for path in [
        "data/out/../../../outside.txt",
        "data/out/up/outside.txt",
        "data/out/far",
        "data/out/near",
        "data/out/new",
        &outside,
    ] {
        refused(&rig, &["read", path], &["not-granted"]);
        refused(&rig, &["write", path, "changed"], &["not-granted"]);
    }
    refused(&rig, &["list", "data/out/up/*"], &["leads out of the workspace"]);
    assert!(!does(&rig, &["list", "**"]).contains("outside"));
    assert_eq!((rig.read("outside.txt"), rig.read_if_any("new")), ("in ../outside.txt".into(), None));
}

#[test]
fn a_write_needs_its_own_grant_and_a_read_has_a_size() {
    let rig = reacher();
    does(&rig, &["write", "data/out/deep/é.txt", "text"]);
    assert_eq!(rig.read("project/data/out/deep/é.txt"), "text");
    for path in
        ["data/a.txt", "data/out/.git/hooks/pre-commit", "data/out/.claude/settings.json", "data/out/.hookwell.toml"]
    {
        refused(&rig, &["write", path, "x"], &["not-granted", &format!("`write:{path}`")]);
    }
    rig.set("extensions.reacher.limits.transfer-mib", 1);
    rig.write("project/data/large", "x".repeat(2 << 20));
    refused(&rig, &["read", "data/large"], &["limit", "1 MiB"]);
    nix::unistd::mkfifo(&rig.path("project/data/fifo"), nix::sys::stat::Mode::S_IRWXU).unwrap();
    refused(&rig, &["read", "data/fifo"], &["not a plain file"]);
}

#[test]
fn the_user_widens_by_a_setting_and_narrows_in_the_config() {
    let rig = reacher();
    rig.set("extensions.reacher.settings.more", vec!["*.txt"]);
    assert_eq!(does(&rig, &["read", "other.txt"]), "in other.txt");
    rig.set("extensions.reacher.only", vec!["read:data/**"]);
    refused(&rig, &["read", "other.txt"], &["not-granted"]);
    rig.set("extensions.reacher.revoke", vec!["read:data/a.*", "exec:echo", "notify"]);
    refused(&rig, &["read", "data/a.txt"], &["not-granted"]);
    refused(&rig, &["exec", "echo", "x"], &["`exec:echo`"]);
    refused(&rig, &["notify", "x"], &["`notify`"]);
    rig.set("extensions.reacher.revoke", vec!["exec:ecko"]);
    has(&rig.fails(&["list"]), &["config.toml, line", "exec:ecko", "does not ask for that"]);
}

#[test]
fn only_named_commands_run_and_a_value_stays_one_plain_argument() {
    let rig = reacher();
    assert_eq!(does(&rig, &["exec", "echo", "a; touch $(b) *"]), "a; touch $(b) *");
    assert_eq!(does(&rig, &["exec", "cat", "other.txt"]), "in other.txt");
    refused(&rig, &["exec", "ls"], &["not-granted", "`exec:ls`"]);
    refused(&rig, &["exec", "echo", "-e"], &["invalid", "could be an option"]);
    refused(&rig, &["exec", "cat", "../outside.txt"], &["leads out of the workspace"]);
    refused(&rig, &["exec", "cat", "data/.env"], &["`read:data/.env`"]);
    refused(&rig, &["exec", "absent"], &["not-found", "no-such-program"]);
    refused(&rig, &["exec", "sleep"], &["timeout", "100 ms"]);
}

#[test]
fn a_command_gets_only_the_usual_variables_and_those_that_the_user_passes() {
    let rig = reacher();
    rig.set("extensions.reacher.pass-env", vec!["PASSED"]);
    let mut command = rig.command(&["run", "reacher", "do", "exec", "env"]);
    let got = run(command.envs([("PASSED", "1"), ("OTHER", "2"), ("OPENAI_API_KEY", "3")]), "").ok();
    assert_eq!(["PATH=", "PASSED=", "OTHER=", "KEY="].map(|name| got.contains(name)), [true, true, false, false]);
}

#[test]
fn in_shadow_mode_it_reads_and_has_no_effect() {
    let rig = reacher();
    rig.set("extensions.reacher.mode", "shadow");
    assert_eq!(does(&rig, &["read", "data/a.txt"]), "in data/a.txt");
    for words in [&["write", "data/out/x"][..], &["exec", "env"], &["notify", "x"], &["ask", "api"]] {
        refused(&rig, words, &["read-only", "shadow mode"]);
    }
}

#[test]
fn a_request_goes_only_to_a_granted_host_at_every_redirect() {
    let other = Server::start(|_| response(200, "", "other"));
    let away = format!("location: http://{}/\r\n", other.address);
    let server = Server::start(move |request| match &*request.path {
        "/near" => response(302, "location: /\r\n", ""),
        "/away" => response(307, &away, ""),
        "/loop" => response(302, "location: /loop\r\n", ""),
        "/large" => response(200, "", vec![b'x'; 2 << 20]),
        "/hang" => loop {
            std::thread::park();
        },
        _ => response(200, "", "granted"),
    });
    let (rig, url) = (reacher_of(&server), |path: &str| format!("http://{}{path}", server.address));
    assert_eq!(does(&rig, &["get", &url("/near")]), "200 granted");
    for target in [format!("http://{}/", other.address), url("/away")] {
        refused(&rig, &["get", &target], &["not-granted", &format!("`http:{}`", other.address)]);
    }
    assert!(other.take_requests().is_empty());
    refused(&rig, &["get", &url("/"), "host: other"], &["invalid"]);
    refused(&rig, &["get", &url("/"), "a: b\r\nc: d"], &["invalid"]);
    refused(&rig, &["get", &url("/loop")], &["limit", "redirects"]);
    rig.set("extensions.reacher.limits.transfer-mib", 1);
    refused(&rig, &["get", &url("/large")], &["limit", "1 MiB"]);
    rig.set("extensions.reacher.limits.http-time-ms", 100);
    refused(&rig, &["get", &url("/hang")], &["timeout"]);
}

#[test]
fn a_name_that_leads_to_loopback_needs_that_address_granted_too() {
    let server = Server::start(|_| response(200, "", "here"));
    let by_name = format!("http://{}/", server.address.replace("127.0.0.1", "localhost"));
    let rig = reacher();
    rig.set("extensions.reacher.settings.urls", vec![by_name.clone()]);
    refused(&rig, &["get", &by_name], &["not-granted", "is not public"]);
    assert!(server.take_requests().is_empty());
    rig.set("extensions.reacher.settings.urls", vec![by_name.clone(), format!("http://{}/", server.address)]);
    assert_eq!(does(&rig, &["get", &by_name]), "200 here");
}

#[test]
fn a_secret_goes_to_its_host_alone_and_the_guest_never_reads_it() {
    let other = Server::start(|_| response(200, "", ""));
    let away = format!("location: http://{}/\r\n", other.address);
    let server = Server::start(
        move |it| if it.path == "/away" { response(302, &away, "") } else { response(200, "", &it.head) },
    );
    let rig = reacher_of(&server);
    rig.set("extensions.reacher.settings.urls", vec![format!("http://{}/", other.address)]);
    has(&run(&mut rig.command(&["secret", "set", "reacher", "other"]), "").failed(), &["has no secret"]);
    run(&mut rig.command(&["secret", "set", "reacher", "token"]), "hush-hush\r\n").ok();

    let quoted = does(&rig, &["get", &format!("http://{}/", server.address), "authorization: own"]);
    has(&quoted, &["authorization: Bearer [secret]"]);
    has(&server.take_requests()[0].head, &["authorization: Bearer hush-hush\r\n"]);
    does(&rig, &["get", &format!("http://{}/away", server.address)]);
    assert!(!other.take_requests()[0].head.contains("hush"));

    rig.ok(&["remove", "reacher"]);
    assert!(!(rig.read("hw/data/secrets.json") + &rig.read("hw/data/decisions.jsonl")).contains("hush"));
}

#[test]
#[cfg(target_os = "linux")]
fn notifications_are_labelled_plain_and_limited_across_processes() {
    let rig = reacher();
    rig.script("bin/notify-send", &format!("printf '%s|' \"$@\" >> '{}'", rig.text_path("shown")));
    rig.set("extensions.reacher.limits.notifications", 2);
    (0..2).for_each(|_| drop(does(&rig, &["notify", "-t\x1b", "<b>"])));
    refused(&rig, &["notify", "third"], &["limit", "2 notifications a minute"]);
    assert_eq!(rig.read("shown").matches("|--|reacher: -t").count(), 2);
    assert!(!rig.read("shown").contains(['\x1b', '<']));
}

#[test]
fn a_runner_needs_the_grant_and_the_users_config() {
    let rig = reacher();
    refused(&rig, &["ask", "codex-cli"], &["not-granted", "`runner:codex-cli`"]);
    refused(&rig, &["ask", "api"], &["unavailable", "is configured under [review]"]);
    rig.set("review.runner", "api");
    // There is no key, so nothing is sent.
    assert_eq!(does(&rig, &["ask", "api"]), "unavailable");
}

#[test]
fn the_working_folder_cannot_supply_a_program() {
    let rig = reacher();
    rig.script("project/echo", "printf planted");
    let mut command = rig.command(&["run", "reacher", "do", "exec", "echo", "real"]);
    assert_eq!(run(command.env("PATH", format!(".::{}", rig.text_path("bin"))), "").ok(), "real");
}
