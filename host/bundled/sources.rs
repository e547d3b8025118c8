//! Finds the sources that the binary carries: the contract, the SDKs and the bundled extensions.
//!
//! A packaged crate has no checkout around it, so `linked/` links to them, and packaging follows links. Cargo leaves
//! out any folder with a `Cargo.toml`, which is why each is linked by itself under another name.

use std::fs;
use std::path::{Path, PathBuf};

/// The checkout, or a folder in `out` that is laid out like one.
pub(crate) fn root(out: &Path, bundled: &[&str]) -> PathBuf {
    let own = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").expect("cargo sets CARGO_MANIFEST_DIR"));
    if !own.join("Cargo.toml.orig").exists() {
        return own.join("../..");
    }
    let root = out.join("sources");
    copy(&own.join("linked"), &root);
    let workspace = root.join("sample-guests/Cargo.toml");
    let text = fs::read_to_string(&workspace).expect("the guests' workspace is carried");
    let (before, rest) = text.split_once("members = [").expect("it lists its members");
    let after = rest.split_once(']').expect("the list ends").1;
    let members = [&["../guest-sdk/rust"], bundled].concat();
    fs::write(workspace, format!("{before}members = {members:?}{after}")).expect("cannot write to OUT_DIR");
    // This drops the other members from the lock file, and keeps every version.
    let mut cargo = std::process::Command::new(std::env::var_os("CARGO").expect("cargo sets CARGO"));
    let updated = cargo.args(["update", "--workspace"]).current_dir(root.join("sample-guests")).status();
    assert!(updated.is_ok_and(|status| status.success()), "cannot settle the guests' lock file");
    root
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).expect("cannot write to OUT_DIR");
    for entry in from.read_dir().expect("the crate has the folder").flatten() {
        let target = to.join(entry.file_name().to_string_lossy().trim_end_matches(".in"));
        if entry.path().is_dir() {
            copy(&entry.path(), &target);
        } else if target.ends_with("Cargo.toml") {
            // The guests' tests use the host's crates, which are not carried.
            let text = fs::read_to_string(entry.path()).expect("a manifest is text");
            fs::write(target, text.split("[dev-dependencies]").next().unwrap_or(&text))
                .expect("cannot write to OUT_DIR");
        } else {
            fs::copy(entry.path(), target).expect("cannot write to OUT_DIR");
        }
    }
}
