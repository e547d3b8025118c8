//! What is particular to Rust.

use crate::rig::{Rig, exits, has};

#[test]
fn a_mistake_is_named_with_its_file_and_line() {
    let rig = Rig::new("rust", "mistaken");
    for (verb, old, new, parts) in [
        ("build", "Extension: Guard", "Extension: Gaurd", ["src/lib.rs:14", "Gaurd"]),
        ("build", "struct Extension;", "struct Extension", ["src/lib.rs:5", "expected"]),
        ("build", "Ok(Decision::Pass)", "Ok(true)", ["src/lib.rs:10", "mismatched types"]),
        ("test", "Ok(Decision::Pass)", "panic!(\"größe\")", ["src/lib.rs:10", "größe"]),
    ] {
        has(&rig.fails_with(verb, "src/lib.rs", old, new), &parts);
    }
    has(&rig.fails_with("build", "Cargo.toml", "crate-type = [\"cdylib\"]", ""), &["Cargo.toml", "cdylib"]);
}

#[test]
fn a_guest_imports_only_what_it_calls() {
    let guest = std::fs::read(hookwell_tests::guest("loop-breaker")).unwrap();
    let imports = |name| String::from_utf8_lossy(&guest).contains(&format!("hookwell:extension/{name}@"));
    assert!(imports("state") && imports("settings"));
    assert!(!["workspace", "facts", "exec", "http", "notify", "runner"].into_iter().any(imports));
}

#[test]
fn the_example_passes_its_scenarios() {
    let rig = Rig::empty();
    rig.copy("sample-guests/loop-breaker", "");
    rig.ok(&["pack", hookwell_tests::guest("loop-breaker").to_str().unwrap()]);
    has(&rig.ok(&["test", "--no-build"]), &["2 scenarios passed"]);
}

#[test]
fn a_scenario_tells_the_users_work_from_the_agents() {
    let rig = Rig::empty();
    rig.copy("sample-guests/shell-guard", "");
    rig.ok(&["pack", hookwell_tests::guest("shell-guard").to_str().unwrap()]);
    has(&rig.ok(&["test", "--no-build"]), &["1 scenario passed"]);
}

#[test]
fn a_missing_rust_gets_one_sentence() {
    let printed = exits(1, Rig::new("rust", "unbuilt").command(&["build"]).env("PATH", "/nowhere"));
    assert_eq!(printed, "error: this needs Rust on the PATH; install it from rustup.rs\n");
}
