//! Builds the bundled extensions, and lists them with their digests for `src/lib.rs`.

mod guests;

use std::path::PathBuf;
use std::{env, fs};

use sha2::{Digest, Sha256};

const BUNDLED: &[&str] = &[
    "shell-guard",
    "path-guard",
    "secrets",
    "goal",
    "budget",
    "auto-approve",
    "format",
    "project-context",
    "notify",
    "second-opinion",
    // It must stay the last.
    "rules",
];

fn main() {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let own = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").expect("cargo sets CARGO_MANIFEST_DIR"));
    // A packaged crate has no checkout around it, and carries them built.
    let is_packaged = own.join("Cargo.toml.orig").exists();
    let built = if is_packaged { own.join("built") } else { guests::build(&own.join("../.."), BUNDLED) };
    let mut list = String::new();
    for name in BUNDLED {
        let file = name.replace('-', "_") + ".wasm";
        let bytes = fs::read(built.join(&file)).expect("this crate must be packaged by scripts/package-crates");
        // A copy, so that a later build of the guests cannot part the bytes from their digest.
        fs::write(out.join(&file), &bytes).expect("cannot write to OUT_DIR");
        let sha256 = Sha256::digest(&bytes);
        list += &format!("Bundled {{ name: {name:?}, sha256: \"{sha256:x}\", bytes: include_bytes!({file:?}) }},\n");
    }
    fs::write(out.join("bundled.rs"), format!("&[{list}]")).expect("cannot write to OUT_DIR");
}
