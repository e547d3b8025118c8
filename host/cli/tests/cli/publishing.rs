//! Versions in a registry, and the logins that go to it.

use std::sync::Mutex;

use base64::prelude::{BASE64_STANDARD, Engine};
use hookwell_tests::{Server, response};
use serde_json::json;

use crate::registry::Registry;
use crate::rig::{Rig, has, run};

const NEXT: (&str, &str) = ("\"0.1.0\"", "\"0.1.1\"");
const OTHER_CODE: (&str, &str) = ("puppet asks", "puppet asKs");

fn log_in(rig: &Rig, logins: serde_json::Value) {
    rig.write("home/.docker/config.json", json!({"auths": logins}).to_string());
}

fn wanting_a_password() -> Server {
    Server::start(|_| response(401, "www-authenticate: Basic realm=\"test\"\r\n", ""))
}

#[test]
fn a_loopback_registrys_password_goes_to_no_proxy() {
    let (rig, registry, proxy) = (Rig::fresh(), wanting_a_password(), wanting_a_password());
    log_in(&rig, json!({&registry.address: {"auth": BASE64_STANDARD.encode("me:sesame")}}));
    let mut push =
        rig.command(&["push", &rig.copy_guest("puppet", "a.wasm"), &format!("oci://{}/a", registry.address)]);
    run(push.env("HTTP_PROXY", format!("http://{}", proxy.address)), "").failed();
    assert!(proxy.take_requests().is_empty() && !registry.take_requests().is_empty());
}

#[test]
fn the_login_with_the_longest_match_is_sent() {
    let (rig, registry) = (Rig::fresh(), wanting_a_password());
    let login = |path: &str| {
        (format!("{}{path}", registry.address), json!({"auth": BASE64_STANDARD.encode(format!("{path}:x"))}))
    };
    log_in(&rig, ["", "/alpha", "/te", "/team"].map(login).into_iter().collect());
    for (name, expected) in [("team/a", "/team"), ("teams/a", "")] {
        rig.fails(&["inspect", &format!("oci://{}/{name}:1", registry.address)]);
        has(&registry.take_requests().pop().unwrap().head, &[&BASE64_STANDARD.encode(format!("{expected}:x"))]);
    }
}

#[test]
fn a_registry_that_takes_no_chunks_and_wants_a_token_is_pushed_to() {
    static OWN: Mutex<String> = Mutex::new(String::new());
    let registry = Server::start(|request| match request.head.split(' ').next().unwrap() {
        "POST" if request.path == "/token" && request.body.contains("refresh_token=identity") => {
            response(200, "", r#"{"access_token": "access"}"#)
        }
        _ if !request.head.contains("Bearer access") => response(
            401,
            &format!("www-authenticate: Bearer realm=\"http://{}/token\",service=\"s\"\r\n", OWN.lock().unwrap()),
            "",
        ),
        "POST" => response(202, "location: /upload\r\n", ""),
        "PUT" => response(201, "location: /done\r\n", ""),
        _ => response(404, "", ""),
    });
    OWN.lock().unwrap().clone_from(&registry.address);
    let rig = Rig::fresh();
    log_in(&rig, json!({&registry.address: {"auth": BASE64_STANDARD.encode("0000:"), "identitytoken": "identity"}}));
    rig.ok(&["push", &rig.copy_guest("puppet", "a.wasm"), &format!("oci://{}/a", registry.address)]);
    assert!(registry.take_requests().iter().all(|request| !request.head.starts_with("PATCH")));
}

#[test]
fn one_component_has_one_digest_and_a_release_is_not_overwritten() {
    let rig = Rig::fresh();
    let registry = Registry::start(&rig, false);
    let (name, file) = (format!("oci://{}/puppet", registry.address), rig.copy_guest("puppet", "a.wasm"));
    let digest = |name: &str| rig.ok(&["push", &file, name]).split_once('@').unwrap().1.to_owned();
    let first = digest(&name);
    std::thread::sleep(std::time::Duration::from_millis(1_100));
    assert_eq!([digest(&name), digest(&format!("{name}-copy"))], [first.as_str(); 2]);

    let changed = rig.altered_guest("puppet", "b.wasm", &[OTHER_CODE]);
    has(&rig.fails(&["push", &changed, &name]), &["0.1.0 is already there", "--force"]);
    rig.ok(&["push", &changed, &name, "--force"]);
}

#[test]
fn with_no_tag_the_newest_version_is_added_and_with_one_the_user_is_told_of_it() {
    let [author, following, pinned] = [(); 3].map(|()| Rig::with(&[]));
    let registry = Registry::start(&author, false);
    let name = format!("oci://{}/team/counter", registry.address);
    has(&following.fails(&["add", &name, "--yes"]), &["the registry has no", "check its name"]);
    author.ok(&["push", &author.copy_guest("counter", "a.wasm"), &name]);
    has(&following.ok(&["add", &name, "--yes"]), &["Added counter 0.1.0"]);
    pinned.ok(&["add", &format!("{name}:0.1.0"), "--yes"]);

    author.ok(&["push", &author.altered_guest("counter", "b.wasm", &[NEXT]), &name]);
    has(&following.ok(&["update"]), &["Updated counter to 0.1.1"]);
    let told = pinned.ok(&["update"]);
    has(&told, &["0.1.1 is out"]);
    pinned.follow(&told, "add");
    has(&pinned.ok(&["update"]), &["0.1.1 is up to date"]);
}

#[test]
fn new_code_with_full_trust_is_asked_about() {
    let rig = Rig::with(&[]);
    let registry = Registry::start(&rig, false);
    let name = format!("oci://{}/puppet:stable", registry.address);
    rig.ok(&["push", &rig.copy_guest("puppet", "a.wasm"), &name]);
    rig.ok(&["add", &name, "--yes"]);
    rig.ok(&["push", &rig.altered_guest("puppet", "b.wasm", &[OTHER_CODE]), &name]);
    let before = rig.read("hw/data/installed.json");
    has(&rig.fails(&["update"]), &["Its code is new", "--yes"]);
    assert_eq!(rig.read("hw/data/installed.json"), before);
    has(&rig.ok(&["update", "--yes"]), &["Updated puppet"]);
}

#[test]
fn update_says_how_to_move_a_projects_pin() {
    let rig = Rig::with(&[]);
    rig.ok(&["add", &rig.copy_guest("counter", "project/counter.wasm"), "--project", "--yes"]);
    has(&rig.fails(&["update", "counter"]), &["is this project's", "--project"]);
}

#[test]
fn a_stale_build_is_not_pushed() {
    let rig = Rig::fresh();
    let registry = Registry::start(&rig, false);
    rig.copy_guest("counter", "project/dist/counter.wasm");
    rig.write("project/hookwell.toml", "name = 'counter'\nversion = '0.2.0'\ndescription = 'd'\n");
    has(&rig.fails(&["push", &format!("oci://{}/counter", registry.address)]), &["has version 0.1.0, and not 0.2.0"]);
}
