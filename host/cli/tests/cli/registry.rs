//! `push` and `add oci://`, against a real registry and against a server that misbehaves.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use hookwell_tests::{Server, response};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::rig::{Rig, has};
use crate::thread::refusal;

const MANIFEST_TYPE: &str = "application/vnd.oci.image.manifest.v1+json";
/// The user `team` with the password `sesame`, and the same in base64.
const HTPASSWD: &str = "team:$2b$04$abcdefghijklmnopqrstuuinwY/tkBVrn3xrxQI/TgnMHhkvl85RW";
const LOGIN: &str = "dGVhbTpzZXNhbWU=";

pub(crate) struct Registry {
    process: Child,
    pub address: String,
}

impl Registry {
    pub(crate) fn start(rig: &Rig, needs_login: bool) -> Self {
        let mut config = json!({
            "version": "0.1",
            "log": {"accesslog": {"disabled": true}},
            "http": {"addr": "127.0.0.1:0"},
            "storage": {"filesystem": {"rootdirectory": rig.path("registry")}},
        });
        if needs_login {
            rig.write("htpasswd", HTPASSWD);
            config["auth"] = json!({"htpasswd": {"realm": "test", "path": rig.path("htpasswd")}});
        }
        rig.write("registry.yml", config.to_string());
        let mut command = Command::new(Path::new(env!("CARGO_TARGET_TMPDIR")).join("../tools/docker-registry"));
        command.env_clear().env("OTEL_TRACES_EXPORTER", "none").arg("serve").arg(rig.path("registry.yml"));
        let mut process = command.stderr(Stdio::piped()).spawn().expect("run scripts/get-tools first");
        let mut lines = BufReader::new(process.stderr.take().unwrap()).lines().map_while(Result::ok);
        let address = lines.find_map(|line| Some(line.split_once("listening on ")?.1.split('"').next()?.to_owned()));
        std::thread::spawn(|| lines.count());
        Self { process, address: address.expect("the registry did not start") }
    }

    fn get(&self, path: &str) -> Value {
        self.send("GET", path, "").parse().unwrap()
    }

    /// Does what a thief of the registry could.
    pub(crate) fn copy_tag(&self, name: &str, from: &str, to: &str) {
        let manifest = self.send("GET", &format!("{name}/manifests/{from}"), "");
        assert_eq!(self.send("PUT", &format!("{name}/manifests/{to}"), &manifest), "");
    }

    fn send(&self, method: &str, path: &str, body: &str) -> String {
        let (mut stream, mut answer) = (std::net::TcpStream::connect(&self.address).unwrap(), String::new());
        let headers =
            format!("accept: {MANIFEST_TYPE}\r\ncontent-type: {MANIFEST_TYPE}\r\ncontent-length: {}", body.len());
        write!(stream, "{method} /v2/{path} HTTP/1.0\r\n{headers}\r\n\r\n{body}").unwrap();
        stream.read_to_string(&mut answer).unwrap();
        answer.split_once("\r\n\r\n").unwrap().1.into()
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

fn digest(bytes: impl AsRef<[u8]>) -> String {
    format!("sha256:{:x}", Sha256::digest(bytes))
}

#[test]
fn an_extension_is_pushed_in_the_standard_layout_added_pinned_and_updated() {
    let (author, user) = (Rig::fresh(), Rig::with(&[]));
    let registry = Registry::start(&author, false);
    let (name, file) = (format!("oci://{}/team/puppet", registry.address), author.copy_guest("puppet", "puppet.wasm"));
    let pinned = author.ok(&["push", &file, &name]);
    let pin = pinned.strip_prefix(&format!("{name}:0.1.0@")).unwrap();

    let manifest = registry.get("team/puppet/manifests/0.1.0");
    let config = registry.get(&format!("team/puppet/blobs/{}", manifest["config"]["digest"].as_str().unwrap()));
    assert_eq!(manifest["config"]["mediaType"], "application/vnd.wasm.config.v0+json");
    assert_eq!(manifest["layers"][0]["mediaType"], "application/wasm");
    assert_eq!([&config["architecture"], &config["os"]], ["wasm", "wasip2"]);
    assert_eq!(config["layerDigests"], json!([digest(std::fs::read(&file).unwrap())]));
    has(&config["component"]["exports"].to_string(), &["hookwell:extension/guard@1.2.0"]);

    let tagged = format!("{name}:0.1.0");
    has(&user.fails(&["add", &tagged]), &["Downloading", "--yes"]);
    has(&user.ok(&["add", &tagged, "--yes"]), &[&format!("pinned to {pin}")]);
    user.give_time("puppet");
    refusal(&user.thread("codex", "a").shell("puppet:deny"));

    // A tag that moves changes nothing until `update`, and a digest never moves.
    author.ok(&["push", &author.altered_guest("puppet", "next.wasm", &[("\"0.1.0\"", "\"0.1.1\"")]), &tagged]);
    assert_eq!(user.json(&["inspect", "puppet", "--json"])["version"], "0.1.0");
    assert_eq!(user.json(&["inspect", &pinned, "--json"])["version"], "0.1.0");
    has(&user.ok(&["update", "--yes"]), &["Updated puppet to 0.1.1"]);
    has(&user.fails(&["add", &format!("{name}:absent"), "--yes"]), &["cannot add", "absent"]);
}

#[test]
fn a_teammate_needs_only_trust_and_then_no_registry() {
    let (author, teammate) = (Rig::with(&[]), Rig::with(&[]));
    let registry = Registry::start(&author, false);
    let name = format!("oci://{}/puppet:1", registry.address);
    author.ok(&["push", &author.copy_guest("puppet", "puppet.wasm"), &name]);
    author.ok(&["add", &name, "--project", "--yes"]);
    let file = author.read("project/.hookwell.toml");
    // The file holds, whatever becomes of the tag.
    author.ok(&["push", &author.copy_guest("counter", "counter.wasm"), &name]);
    teammate.write("project/.hookwell.toml", &file);
    teammate.ok(&["trust", "--yes"]);
    drop(registry);
    teammate.write("project/.hookwell.toml", file + "limits.time-ms = 120000\n");
    teammate.ok(&["trust", "--yes"]);
    has(refusal(&teammate.thread("codex", "a").shell("puppet:deny")), &["puppet:deny"]);
}

#[test]
fn the_users_registry_login_is_used_from_the_file_or_its_helper() {
    let rig = Rig::with(&[]);
    let registry = Registry::start(&rig, true);
    let (name, file) = (format!("oci://{}/puppet:1", registry.address), rig.copy_guest("puppet", "puppet.wasm"));
    let log_in = |config: Value| rig.write("home/.docker/config.json", config.to_string());
    has(&rig.fails(&["push", &file, &name]), &["wants a login", "docker login"]);
    log_in(json!({"auths": {&registry.address: {"auth": "dGVhbTp3cm9uZw=="}}}));
    has(&rig.fails(&["push", &file, &name]), &["refuses your login"]);
    log_in(json!({"auths": {&registry.address: {"auth": LOGIN}}}));
    rig.ok(&["push", &file, &name]);
    log_in(json!({"credsStore": "test"}));
    rig.script("bin/docker-credential-test", r#"echo '{"Username": "team", "Secret": "sesame"}'"#);
    has(&rig.ok(&["inspect", &name]), &["puppet 0.1.0"]);
}

#[test]
fn a_bad_download_is_refused_with_its_cause_and_leaves_the_old_state() {
    let bytes = std::fs::read(hookwell_tests::guest("counter")).unwrap();
    let server = Server::start(move |request| {
        let case = request.path.split('/').nth(2).unwrap_or_default();
        let size = if case == "huge" { 1 << 30 } else { bytes.len() };
        let sort = if case == "image" { "application/vnd.oci.image.layer.v1.tar" } else { "application/wasm" };
        let manifest = json!({
            "schemaVersion": 2,
            "mediaType": MANIFEST_TYPE,
            "config": {"mediaType": "application/vnd.wasm.config.v0+json", "digest": digest("{}"), "size": 2},
            "layers": [{"mediaType": sort, "digest": digest(&bytes), "size": size}],
        });
        match case {
            _ if !request.path.contains("/blobs/") => response(200, "", manifest.to_string()),
            "cut" => response(200, "", &bytes)[..5_000].into(),
            "long" => response(200, "", bytes.repeat(2)),
            _ => response(200, "", vec![0; size]),
        }
    });
    let rig = Rig::with(&["puppet"]);
    let (before, other_pin) = (rig.read("hw/data/installed.json"), format!("other@{}", digest("")));
    for (name, cause) in [
        ("wrong:1", "the download has the digest"),
        ("cut:1", "was cut off"),
        ("long:1", "sends more than"),
        ("huge:1", "128 MiB"),
        ("image:1", "no Wasm artifact"),
        (&other_pin, "digest"),
    ] {
        has(
            &rig.fails(&["add", &format!("oci://{}/{name}", server.address), "--yes"]).to_lowercase(),
            &[&cause.to_lowercase()],
        );
    }
    has(&rig.fails(&["add", "oci://puppet", "--yes"]), &["with the registry's host"]);
    assert_eq!((rig.read("hw/data/installed.json"), rig.files("hw/data/components", "wasm").len()), (before, 1));
}
