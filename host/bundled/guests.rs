//! Builds guests from a build script, since no built component is kept in git.

use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

const TARGET: &str = "wasm32-wasip2";

/// Builds packages of the guests' workspace, and returns the folder with their components.
pub(crate) fn build(checkout: &Path, packages: &[&str]) -> PathBuf {
    add_target();
    // `target/guests`, which all builds share. OUT_DIR is target/[PLATFORM/]PROFILE/build/PACKAGE/out.
    let [out, platform] = ["OUT_DIR", "TARGET"].map(|name| PathBuf::from(env::var_os(name).expect("cargo sets it")));
    let target_dir = out.ancestors().skip(4).find(|folder| !folder.ends_with(&platform)).unwrap_or(&out).join("guests");

    let mut cargo = Command::new(env::var_os("CARGO").expect("cargo sets CARGO"));
    cargo.current_dir(checkout.join("sample-guests"));
    cargo.args(["build", "--release", "--locked", "--target", TARGET, "--target-dir"]).arg(&target_dir);
    cargo.args(packages.iter().flat_map(|package| ["--package", package]));
    // These are meant for the host, and a build folder that both used would deadlock.
    for variable in ["CARGO_ENCODED_RUSTFLAGS", "RUSTFLAGS", "RUSTC_WORKSPACE_WRAPPER", "CARGO_BUILD_BUILD_DIR"] {
        cargo.env_remove(variable);
    }
    // cargo-zigbuild sets these. They would change the guests' bytes, on which a package's two programs must agree.
    if env::var_os("CARGO_TARGET_APPLIES_TO_HOST").is_some() {
        let linker = format!("CARGO_TARGET_{}_LINKER", platform.to_string_lossy().to_uppercase().replace('-', "_"));
        cargo.env_remove(linker).env_remove("CARGO_TARGET_APPLIES_TO_HOST");
        cargo.env_remove("CARGO_UNSTABLE_TARGET_APPLIES_TO_HOST");
    }
    assert!(cargo.status().expect("cannot run cargo").success(), "cannot build the guests {packages:?}");
    let built = target_dir.join(TARGET).join("release");
    inputs(checkout, &built, packages).iter().for_each(|input| println!("cargo::rerun-if-changed={}", input.display()));
    built
}

/// The files that went into these guests, as cargo lists them, and their manifests. A guest's tests are not among them.
fn inputs(checkout: &Path, built: &Path, packages: &[&str]) -> BTreeSet<PathBuf> {
    let mut inputs = BTreeSet::from(["Cargo.toml", "Cargo.lock"].map(|file| checkout.join("sample-guests").join(file)));
    for package in packages {
        let rule = std::fs::read_to_string(built.join(package.replace('-', "_") + ".d")).expect("cargo writes it");
        // It is a rule for `make`, in which a space in a path has a backslash before it.
        for source in rule.trim().replace("\\ ", "\0").split(' ').skip(1) {
            let source = checkout.join("sample-guests").join(source.replace('\0', " "));
            let is_code = source.extension().is_some_and(|it| it == "rs");
            inputs.extend(
                source.ancestors().map(|folder| folder.join("Cargo.toml")).find(|it| it.exists()).filter(|_| is_code),
            );
            inputs.insert(source);
        }
    }
    inputs
}

fn add_target() {
    let rustc = env::var_os("RUSTC").expect("cargo sets RUSTC");
    let output = Command::new(rustc).args(["--print", "target-libdir", "--target", TARGET]).output();
    let libraries = String::from_utf8(output.expect("cannot run rustc").stdout).expect("rustc prints UTF-8");
    if !Path::new(libraries.trim()).is_dir() {
        let added = Command::new("rustup").args(["target", "add", TARGET]).status();
        assert!(added.is_ok_and(|status| status.success()), "install Rust's {TARGET} target: rustup could not add it");
        println!("cargo::warning=added Rust's {TARGET} target with rustup, to build the bundled extensions");
    }
}
