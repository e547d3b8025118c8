//! Builds every test guest and every bundled extension.

#[path = "../host/bundled/guests.rs"]
mod guests;

use std::path::Path;

fn main() {
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("tests/ is in the checkout");
    let mut names = Vec::new();
    for folder in ["tests/guests", "sample-guests"] {
        for entry in checkout.join(folder).read_dir().expect("the folder exists").flatten() {
            if ["Cargo.toml", "hookwell.toml"].iter().all(|file| entry.path().join(file).exists()) {
                names.push(entry.file_name().into_string().expect("a package's name is UTF-8"));
            }
        }
    }
    let built = guests::build(checkout, &names.iter().map(String::as_str).collect::<Vec<_>>());
    println!("cargo::rustc-env=HOOKWELL_GUESTS={}", built.display());
}
