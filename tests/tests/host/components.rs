//! What is taken as an extension, and what is refused with which cause.

use std::fs;
use std::time::Duration;

use hookwell_host::native::Contributors;
use hookwell_host::*;

use crate::support::native::{native_with, says};
use crate::support::*;
use hookwell_tests::wat::{Wat, manifest};

#[test]
fn any_subset_of_contributors_is_found() {
    use Contributor::*;
    for (name, expected) in [
        ("no-publish", &[Guard][..]),
        ("counter", &[Guard, Commands]),
        ("puppet", &[Guard, Rewriter, OutputRewriter]),
        ("checker", &[StopCheck]),
        ("probe", &Contributor::ALL.iter().copied().filter(|it| *it != StopCheck).collect::<Vec<_>>()),
    ] {
        let component = component(name);
        assert_eq!(component.manifest().name(), name);
        assert_eq!(Vec::from_iter(component.contributors().iter().copied()), expected);
    }
}

#[tokio::test]
async fn only_exported_contributors_are_called() {
    let rig = Rig::of([guest("no-publish"), trusted(Wat::default().component().unwrap())]).await;
    let thread = rig.thread().await;
    let turn = thread.start_turn(Prompt::new("go")).await.unwrap();
    assert!(matches!(turn.start_tool(shell("npm publish")).await, Admission::Blocked(_)));
    thread.event(Event::new(EventName::Notification)).await;
    turn.stop(None).await;
    let calls: Vec<_> =
        rig.reports().iter().map(|it| format!("{} {} {}", it.extension, it.contributor, it.answer)).collect();
    assert_eq!(calls, ["no-publish guard deny", "wat events ok"]);
}

#[test]
fn bytes_that_are_no_component_are_refused() {
    let real = fs::read(hookwell_tests::guest("no-publish")).unwrap();
    for (bytes, expected) in [
        (Vec::new(), "not a WebAssembly component"),
        (b"#!/bin/sh\n".into(), "not a WebAssembly component"),
        (b"\0asm".into(), "not a WebAssembly component"),
        (real[..real.len() / 2].into(), "not a WebAssembly component"),
        (::wat::parse_str("(module)").unwrap(), "it is a core module"),
        (::wat::parse_str(format!("(component {})", manifest("x"))).unwrap(), "exports no contributor"),
    ] {
        assert_has(Component::from_bytes(bytes).unwrap_err(), expected);
    }
}

#[test]
fn a_component_outside_the_contract_is_refused_unrun() {
    let exporting = |interface| Wat { interface, ..Wat::default() };
    let with = |outer: String| Wat { outer, ..Wat::default() };
    let importing = |name| with(format!(r#"{} (import "{name}" (instance))"#, manifest("x")));
    for (wat, expected) in [
        (with(String::new()), "it has no manifest"),
        (with(manifest("a") + &manifest("b")), "it has two manifests"),
        (Wat { inner: manifest("a") + &manifest("b"), ..with(String::new()) }, "it has two manifests"),
        (with(r#"(@custom "hookwell.toml" "\ff")"#.into()), "hookwell.toml: invalid utf-8"),
        (with(r#"(@custom "hookwell.toml" "name = 'x'")"#.into()), "missing field `version`"),
        (exporting("hookwell:extension/events@1.3.0"), "contract 1.3.0, and this host has 1.2.0: upgrade"),
        (exporting("hookwell:extension/events@2.0.0"), "contract 2.0.0, and this host has 1.2.0: upgrade"),
        (exporting("hookwell:extension/events@0.9.0"), "contract 0.9.0, and this host has 1.2.0: rebuild"),
        (exporting("hookwell:extension/events@1.0.0-rc.1"), "contract 1.0.0-rc.1, and this host has 1.2.0: rebuild"),
        (exporting("hookwell:extension/events"), "this host has 1.2.0: rebuild"),
        (importing("hookwell:extension/log@1.3.0"), "contract 1.3.0, and this host has 1.2.0: upgrade"),
        (exporting("hookwell:extension/gaurd@1.0.0"), "unknown contributor \"gaurd\""),
        (exporting("other:package/events@1.0.0"), "exports no contributor"),
        (exporting("hookwell:extension/guard@1.0.0"), "`guard` cannot work without \"see:tool-input\""),
    ] {
        assert_has(wat.component().unwrap_err(), expected);
    }
}

#[test]
fn a_manifest_at_the_top_counts_over_a_nested_one() {
    let wat = Wat { outer: manifest("packed"), inner: manifest("compiled"), ..Wat::default() };
    assert_eq!(wat.component().unwrap().manifest().name(), "packed");
}

fn misfits() -> [(Wat, &'static str); 5] {
    let import = r#"(import "other:package/thing@1.0.0" (instance (export "f" (func))))"#;
    [
        (Wat { function: "note", ..Wat::default() }, "its `events` does not fit the contract"),
        (Wat { name_type: "(list u8)", ..Wat::default() }, "its `events` does not fit the contract"),
        (Wat { outer: manifest("wat") + import, ..Wat::default() }, "other:package/thing"),
        (Wat { body: "i32.add", ..Wat::default() }, "could not be loaded"),
        (Wat { inner: "(func $start unreachable) (start $start)".into(), ..Wat::default() }, "it crashed"),
    ]
}

#[tokio::test]
async fn a_component_that_cannot_run_is_refused_when_added() {
    let rig = Rig::new();
    for (wat, expected) in misfits() {
        assert_has(rig.host.add(trusted(wat.component().unwrap())).await.unwrap_err(), expected);
        assert!(!rig.gates().has(Contributor::Events));
    }
}

#[tokio::test]
async fn added_lazily_it_fails_each_call_with_the_same_cause() {
    let rig = Rig::new();
    for (wat, expected) in misfits() {
        rig.host.add_lazily(trusted(wat.component().unwrap())).unwrap();
        rig.gates().event(&Event::new(EventName::Notification)).await;
        assert_has(rig.last_report().failure.unwrap(), expected);
    }
}

#[tokio::test]
async fn adding_is_no_gate_and_may_take_longer_than_one() {
    let rig = Rig::with(|host| host.gate_time(Duration::ZERO));
    rig.add(guest("no-publish")).await;
    assert!(rig.gates().has(Contributor::Guard));
}

#[test]
fn a_file_that_is_oversized_or_unreadable_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("big.wasm");
    assert_has(Component::from_file(&path).unwrap_err(), "big.wasm");
    assert!(matches!(Component::from_file(folder.path()), Err(Error::Read { .. })));
    fs::File::create(&path).unwrap().set_len(Component::MAX_SIZE as u64 + 1).unwrap();
    assert_has(Component::from_file(&path).unwrap_err(), "larger than the 128 MiB");
}

#[tokio::test]
async fn a_needed_gate_that_the_agent_lacks_is_named() {
    let rig = Rig::with(|host| host.lacking(Contributor::TurnItem));
    let editor = |lines| native_with("editor", lines, Contributors::new().turn_item(says(None)));
    let refusal = rig.host.add(editor("needs = ['turn-item']")).await.unwrap_err();
    assert!(matches!(refusal, Error::MissingGate(Contributor::TurnItem)));
    assert_has(rig.host.add(editor("needs = ['guard']")).await.unwrap_err(), "`guard`, which is not exported");
    rig.add(editor("")).await;

    let rig = Rig::with(|host| host.lacking(Contributor::Guard));
    assert!(matches!(rig.host.add(guest("puppet")).await, Err(Error::MissingGate(Contributor::Guard))));
}

#[tokio::test]
async fn a_glob_that_could_take_nothing_away_is_refused() {
    for glob in ["./private/**", "/private/**"] {
        let refusal = Rig::new().host.add(guest("puppet").revoke(Grant::Read(glob.into()))).await.unwrap_err();
        assert_has(refusal, "a glob is a plain path");
    }
}

#[tokio::test]
async fn a_stored_file_that_is_missing_or_changed_denies() {
    let summary = serde_json::to_string(component("no-publish").summary()).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("stored.wasm");
    let rig = Rig::with(|host| host.cache(folder.path().join("cache")));
    rig.host.add_lazily(trusted(Component::stored(&path, serde_json::from_str(&summary).unwrap()).unwrap())).unwrap();

    assert_has(failure(rig.judge("ls").await), "cannot read");
    fs::copy(hookwell_tests::guest("puppet"), &path).unwrap();
    assert_has(failure(rig.judge("ls").await), "stored.wasm has changed since it was added");
    fs::copy(hookwell_tests::guest("no-publish"), &path).unwrap();
    assert_eq!(rig.judge("ls").await, Verdict::Pass);
}

#[test]
fn a_summary_cannot_name_a_path_as_its_digest() {
    let mut summary = serde_json::to_value(component("no-publish").summary()).unwrap();
    summary["sha256"] = format!("../{}", "a".repeat(61)).into();
    assert_has(Component::stored("x", serde_json::from_value(summary).unwrap()).unwrap_err(), "is no SHA-256");
}
