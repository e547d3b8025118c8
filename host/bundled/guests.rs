//! Builds guests from a build script, since no built component is kept in git.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

const TARGET: &str = "wasm32-wasip2";

/// Builds packages of the guests' workspace, and returns the folder with their components.
pub(crate) fn build(checkout: &Path, packages: &[&str]) -> PathBuf {
    for input in ["wit", "guest-sdk/rust", "host/secrets", "host/shell", "sample-guests"] {
        println!("cargo::rerun-if-changed={}", checkout.join(input).display());
    }
    add_target();
    // `target/guests`, which all profiles share. OUT_DIR is target/PROFILE/build/PACKAGE/out.
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let target_dir = out.ancestors().nth(4).unwrap_or(&out).join("guests");

    let mut cargo = Command::new(env::var_os("CARGO").expect("cargo sets CARGO"));
    cargo.current_dir(checkout.join("sample-guests"));
    cargo.args(["build", "--release", "--locked", "--target", TARGET, "--target-dir"]).arg(&target_dir);
    cargo.args(packages.iter().flat_map(|package| ["--package", package]));
    // These are meant for the host, and a build folder that both used would deadlock.
    for variable in ["CARGO_ENCODED_RUSTFLAGS", "RUSTFLAGS", "RUSTC_WORKSPACE_WRAPPER", "CARGO_BUILD_BUILD_DIR"] {
        cargo.env_remove(variable);
    }
    assert!(cargo.status().expect("cannot run cargo").success(), "cannot build the guests {packages:?}");
    target_dir.join(TARGET).join("release")
}

fn add_target() {
    let rustc = env::var_os("RUSTC").expect("cargo sets RUSTC");
    let output = Command::new(rustc).args(["--print", "target-libdir", "--target", TARGET]).output();
    let libraries = String::from_utf8(output.expect("cannot run rustc").stdout).expect("rustc prints UTF-8");
    if !Path::new(libraries.trim()).is_dir() {
        let added = Command::new("rustup").args(["target", "add", TARGET]).status();
        assert!(added.is_ok_and(|status| status.success()), "install Rust's {TARGET} target: rustup could not add it");
    }
}
