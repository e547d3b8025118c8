//! Signatures, with a real registry, `ssh-keygen` and `ssh-agent`.

use std::process::Stdio;

use crate::registry::Registry;
use crate::rig::{Rig, eventually, has, run};

/// With the keys `ann` and `bob`.
pub(crate) fn with_keys() -> Rig {
    let rig = Rig::with(&[]);
    rig.provide("ssh-keygen ssh-agent ssh-add");
    ["ann", "bob"].iter().for_each(|name| drop(sh(&rig, &format!("ssh-keygen -q -t ed25519 -N '' -f {name}"))));
    rig
}

pub(crate) fn sh(rig: &Rig, line: &str) -> String {
    run(rig.shell(line).env("HOOKWELL_HOME", rig.path("hw")), "").ok()
}

fn counter(rig: &Rig, version: &str) -> String {
    rig.altered_guest("counter", &format!("project/{version}.wasm"), &[("\"0.1.0\"", &format!("\"{version}\""))])
}

#[test]
fn a_first_signer_is_remembered() {
    let rig = with_keys();
    let registry = Registry::start(&rig, false);
    let name = format!("oci://{}/counter:stable", registry.address);
    let push = |version, more: &[&str]| rig.ok(&[&["push", &counter(&rig, version), &name], more].concat());
    push("0.1.0", &[]);
    has(&rig.fails(&["add", &name, "--yes", "--signed-by", "ann.pub"]), &["it is not signed"]);
    push("0.1.0", &["--sign", "ann"]);
    push("0.2.0", &["--sign", "ann"]);
    has(&rig.fails(&["add", &name, "--yes", "--signed-by", "bob.pub"]), &["which --signed-by does not name"]);
    let ann = sh(&rig, "ssh-keygen -lf ann.pub").split(' ').nth(1).unwrap().to_owned();
    let added = run(&mut rig.command(&["add", &name, "--yes", "--signed-by", "ann.pub"]), "");
    has(&added.err, &[&format!("Source: {name}\nSigned by {ann}")]);

    for (version, signing, cause, word) in [
        ("0.1.0", &[][..], "0.1.0 is older than your 0.2.0", "older"),
        ("0.3.0", &["--sign", "bob"], &format!("and your copy by {ann}"), "signer"),
        ("0.4.0", &[], "is not signed, and your copy is", "unsigned"),
    ] {
        let installed = rig.read("hw/data/installed.json");
        push(version, signing);
        for command in [&["update", "--yes"][..], &["add", &name, "--yes"]] {
            has(&rig.fails(command), &[cause, &format!("--accept {word}")]);
        }
        assert_eq!(rig.read("hw/data/installed.json"), installed);
        has(&rig.ok(&["update", "--accept", word]), &[&format!("Updated counter to {version}")]);
    }
}

#[test]
fn a_registry_cannot_move_a_signature_or_a_release() {
    let rig = with_keys();
    let registry = Registry::start(&rig, false);
    let name = format!("oci://{}/a", registry.address);
    let tag =
        |file: &str| format!("sha256-{}.sshsig", rig.json(&["inspect", file, "--json"])["sha256"].as_str().unwrap());
    let (signed, other) = (rig.copy_guest("puppet", "a.wasm"), counter(&rig, "0.3.0"));
    let changed = rig.altered_guest("puppet", "b.wasm", &[("puppet asks", "puppet asKs")]);
    rig.ok(&["push", &signed, &name, "--sign", "ann"]);
    has(&rig.fails(&["push", &signed, &name, "--sign", "bob"]), &["already", "--force"]);
    rig.ok(&["inspect", &name]);

    registry.copy_tag("a", "0.1.0", "0.2.0");
    has(&rig.fails(&["add", &name, "--yes"]), &["the tag 0.2.0 has what was signed as version 0.1.0"]);
    for file in [changed, other] {
        let target = format!("{name}:next");
        rig.ok(&["push", &file, &target]);
        registry.copy_tag("a", &tag(&signed), &tag(&file));
        has(&rig.fails(&["add", &target, "--yes"]), &["its signature does not match it"]);
    }
    assert_eq!(rig.json(&["list", "--json"])["extensions"], serde_json::json!([]));
}

#[test]
fn ssh_keygen_and_hookwell_accept_each_others_signatures() {
    let rig = with_keys();
    rig.copy_guest("counter", "project/a.wasm");
    sh(&rig, "hookwell inspect a.wasm --statement > statement");
    for (index, kind) in ["ed25519", "ecdsa -b 256", "ecdsa -b 384", "ecdsa -b 521", "rsa -b 2048"].iter().enumerate() {
        let key = format!("key{index}");
        sh(&rig, &format!("ssh-keygen -q -t {kind} -N '' -f {key}"));
        let public = rig.read(&format!("project/{key}.pub"));
        let signer = || rig.json(&["inspect", "a.wasm", "--json"])["signer"].as_str().unwrap().to_owned();
        rig.write("project/allowed", format!("author {public}"));
        rig.ok(&["sign", "a.wasm", "--key", &key]);
        has(&sh(&rig, "ssh-keygen -Y verify -f allowed -I author -n hookwell -s a.wasm.sig < statement"), &["Good"]);
        sh(&rig, &format!("ssh-keygen -q -Y sign -f {key} -n hookwell < statement > a.wasm.sig"));
        assert!(public.starts_with(&signer()), "{kind}");
        rig.write(
            "project/a.wasm.sig",
            format!("\u{feff}{}\r\n", rig.read("project/a.wasm.sig").replace('\n', "\r\n")),
        );
        assert!(public.starts_with(&signer()), "{kind}");
    }
    rig.ok(&["add", "a.wasm", "--yes", "--signed-by", "allowed"]);
    sh(&rig, "ssh-keygen -q -Y sign -f ann -n git < statement > a.wasm.sig");
    has(&rig.fails(&["inspect", "a.wasm"]), &["not for the namespace `hookwell`"]);
    has(&rig.fails(&["add", "format", "--signed-by", "ann"]), &["ann is a private key"]);
}

#[test]
fn a_key_with_a_passphrase_signs_through_the_agent() {
    let rig = with_keys();
    rig.copy_guest("counter", "project/a.wasm");
    let mut agent = rig.shell("exec ssh-agent -D -a ../agent").stdout(Stdio::null()).spawn().unwrap();
    eventually(|| rig.path("agent").exists().then_some(()));
    sh(&rig, "ssh-keygen -q -t rsa -b 2048 -N '' -f rsa && SSH_AUTH_SOCK=../agent ssh-add -q ann rsa");
    sh(&rig, "for key in ann bob rsa; do ssh-keygen -q -p -P '' -N sesame -f $key; done");
    let sign = |key| run(rig.command(&["sign", "a.wasm", "--key", key]).env("SSH_AUTH_SOCK", "../agent"), "");
    let (refused, signed) = (sign("bob"), ["ann", "ann.pub", "rsa.pub"].map(sign));
    agent.kill().and_then(|()| agent.wait()).unwrap();
    has(&refused.failed(), &["it has a passphrase", "ssh-add"]);
    signed.into_iter().for_each(|ran| has(&ran.ok(), &["Signed by SHA256:"]));
    rig.ok(&["add", "a.wasm", "--yes", "--signed-by", "rsa.pub"]);
}

#[test]
fn a_project_names_its_signers() {
    let rig = with_keys();
    let file = counter(&rig, "0.1.0");
    let key = |name: &str| rig.read(&format!("project/{name}.pub")).trim().to_owned();
    rig.write("project/.hookwell.toml", format!("allowed-signers = [{:?}]\n[extensions.format]\n", key("ann")));
    rig.ok(&["trust", "--yes"]);
    has(&rig.fails(&["add", &file, "--project", "--yes"]), &["`allowed-signers` requires that"]);
    rig.ok(&["sign", &file, "--key", "ann"]);
    rig.ok(&["add", &file, "--project", "--yes"]);
    has(&rig.read("project/.hookwell.toml"), &["signed-by = \"ssh-ed25519 AAAA"]);

    rig.ok(&["sign", &file, "--key", "bob"]);
    has(&rig.fails(&["trust", "--yes"]), &[".hookwell.toml, line", "which `signed-by` does not name"]);
    let base64 = |name| key(name).split(' ').nth(1).unwrap().to_owned();
    rig.write("project/.hookwell.toml", rig.read("project/.hookwell.toml").replace(&base64("ann"), &base64("bob")));
    has(&rig.fails(&["trust", "--yes"]), &["--accept signer"]);
    rig.ok(&["trust", "--yes", "--accept", "signer"]);
}

#[test]
fn neither_a_branch_nor_the_other_place_makes_it_forget_a_signer() {
    let rig = with_keys();
    let file = counter(&rig, "0.1.0");
    rig.ok(&["sign", &file, "--key", "ann"]);
    rig.ok(&["add", &file, "--project", "--yes"]);
    std::fs::remove_file(format!("{file}.sig")).unwrap();
    has(&rig.fails(&["add", &file, "--yes"]), &["--accept unsigned"]);
    rig.write("project/.hookwell.toml", "");
    rig.ok(&["trust", "--yes"]);
    has(&rig.fails(&["add", &file, "--project", "--yes"]), &["--accept unsigned"]);

    rig.ok(&["trust", "--revoke"]);
    std::fs::remove_file(rig.path("project/.hookwell.toml")).unwrap();
    rig.ok(&["sign", &file, "--key", "ann"]);
    rig.ok(&["add", &file, "--yes"]);
    rig.ok(&["sign", &file, "--key", "bob"]);
    has(&rig.fails(&["add", &file, "--project", "--yes"]), &["--accept signer"]);
}

#[test]
fn an_author_is_kept_from_breaking_their_own_release() {
    let rig = with_keys();
    let registry = Registry::start(&rig, false);
    let name = format!("oci://{}/a", registry.address);
    let code = "from hookwell import guard\n@guard\ndef check(call):\n    pass";
    ["one.py", "two.py"].iter().for_each(|file| rig.write_script(file, "grants = ['see:tool-input', 'deny']", code));
    has(&run(&mut rig.command(&["sign", "one.py", "--key", "ann"]), "").err, &["it has no `version`"]);
    rig.ok(&["push", "one.py", &name]);
    for target in [name.clone(), format!("{name}:other")] {
        has(&rig.fails(&["push", "two.py", &target, "--sign", "ann"]), &["--force"]);
    }
    has(&rig.ok(&["inspect", &name]), &["Signed by"]);

    rig.write("project/one.py", rig.read("project/one.py") + "# more\n");
    has(&rig.fails(&["add", "one.py", "--yes"]), &["does not match it", "sign it again"]);
    rig.ok(&["try", "--with", "one.py", "ls"]);
    rig.ok(&["inspect", "one.py", "--statement"]);
    has(&run(&mut rig.command(&["push", "one.py", &format!("{name}:next")]), "").err, &["other releases are signed"]);
}
