//! Puts the contract and the SDKs into the program. A debug build reads them from its checkout instead, so that an
//! edit to an SDK needs no new build.

#[path = "src/sdks/pack.rs"]
mod pack;

use std::path::PathBuf;
use std::{env, fs};

fn main() {
    let variable = |name| PathBuf::from(env::var_os(name).expect("cargo sets it"));
    let (own, packed) = (variable("CARGO_MANIFEST_DIR"), variable("OUT_DIR").join("sdks.txt"));
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(sdks_in_checkout)");
    if own.join("Cargo.toml.orig").exists() {
        fs::copy(own.join("sdks.txt"), packed).expect("this crate must be packaged by scripts/package-crates");
    } else if variable("PROFILE").as_os_str() == "debug" {
        println!("cargo::rustc-cfg=sdks_in_checkout");
        println!("cargo::rustc-env=HOOKWELL_CHECKOUT={}", own.join("../..").display());
    } else {
        let (text, inputs) = pack::pack(&own.join("../.."));
        inputs.iter().for_each(|input| println!("cargo::rerun-if-changed={}", input.display()));
        fs::write(packed, text).expect("cannot write to OUT_DIR");
    }
}
