//! Links the binary so that it starts fast. A hook's time goes mostly to page faults and the dynamic loader.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

/// Does nothing but for a release that is built on and for GNU/Linux, with Rust's own choice of linker.
fn main() {
    println!("cargo::rerun-if-changed=hook-order.txt");
    let variable = |name| env::var(name).unwrap_or_default();
    let is_native = variable("TARGET") == variable("HOST") && variable("TARGET").ends_with("-linux-gnu");
    let flags = variable("CARGO_ENCODED_RUSTFLAGS");
    let is_usual = variable("RUSTC_LINKER").is_empty() && !flags.contains("link") && !flags.contains("crt-static");
    if !(is_native && is_usual && variable("PROFILE") == "release") {
        return;
    }

    // The functions that a hook runs go side by side. A name's hash differs from one way of building to
    // another, so all their namesakes come next. A name that no longer exists does no harm.
    let names = include_str!("hook-order.txt").lines().filter(|line| !line.starts_with('#'));
    let stems: BTreeSet<_> = names.clone().filter_map(|name| Some(name.rsplit_once("17h")?.0)).collect();
    let patterns = names.map(|name| format!("{name}*")).chain(stems.iter().map(|stem| format!("{stem}17h*")));
    let sections: String = patterns.map(|name| format!("*(.text.{name} .text.unlikely.{name})\n")).collect();
    let script = Path::new(&variable("OUT_DIR")).join("hook.ld");
    fs::write(&script, format!("SECTIONS {{ .text.hook : {{\n{sections}}} }} INSERT BEFORE .text;\n"))
        .expect("cannot write to OUT_DIR");
    println!("cargo::rustc-link-arg-bins=-T{}", script.display());

    // One shared library less to load.
    if Path::new(&printed("cc", "-print-file-name=libgcc_eh.a")).is_absolute() {
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }
    // A megabyte less to read. An older loader would ignore these relocations, and the program would crash.
    let glibc = printed("getconf", "GNU_LIBC_VERSION");
    if glibc.strip_prefix("glibc 2.").and_then(|minor| minor.parse().ok()).is_some_and(|minor: u32| minor >= 36) {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
}

fn printed(program: &str, argument: &str) -> String {
    let output = Command::new(program).arg(argument).output();
    output.map(|output| String::from_utf8_lossy(&output.stdout).trim().to_owned()).unwrap_or_default()
}
