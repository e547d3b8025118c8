//! Builds the bundled extensions, and lists them with their digests for `src/lib.rs`.

mod guests;
mod sdks;
mod sources;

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
    let root = sources::root(&out, BUNDLED);
    let built = guests::build(&root, BUNDLED);
    sdks::pack(&root, &out);
    let mut list = String::new();
    for name in BUNDLED {
        let file = name.replace('-', "_") + ".wasm";
        let bytes = fs::read(built.join(&file)).expect("the guest was just built");
        // A copy, so that a later build of the guests cannot part the bytes from their digest.
        fs::write(out.join(&file), &bytes).expect("cannot write to OUT_DIR");
        let sha256 = Sha256::digest(&bytes);
        list += &format!("Bundled {{ name: {name:?}, sha256: \"{sha256:x}\", bytes: include_bytes!({file:?}) }},\n");
    }
    fs::write(out.join("bundled.rs"), format!("&[{list}]")).expect("cannot write to OUT_DIR");
}
