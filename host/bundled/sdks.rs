//! Packs the contract, the SDKs and their templates into one text, for `hookwell-author`.

use std::fs;
use std::path::Path;

/// The guests' workspace has the versions that the Rust SDK inherits and is tested with.
const CARRIED: &[&str] = &["guest-sdk", "sample-guests/Cargo.lock", "sample-guests/Cargo.toml", "wit"];
/// What tools leave behind in a checkout.
const LITTER: &[&str] = &["__pycache__", "dist", "node_modules", "target"];

/// Writes `sdks.txt`: each file's path and its text, and a NUL after either. A table of files would cost two
/// relocations for each at every start.
pub(crate) fn pack(checkout: &Path, out: &Path) {
    let mut packed = String::new();
    for path in CARRIED {
        println!("cargo::rerun-if-changed={}", checkout.join(path).display());
        add(checkout, path, &mut packed);
    }
    fs::write(out.join("sdks.txt"), packed).expect("cannot write to OUT_DIR");
}

fn add(checkout: &Path, path: &str, packed: &mut String) {
    let Ok(entries) = checkout.join(path).read_dir() else {
        let text = fs::read_to_string(checkout.join(path)).unwrap_or_else(|error| panic!("{path}: {error}"));
        assert!(!text.contains('\0'), "{path} has a NUL");
        return packed.extend([path, "\0", &text, "\0"]);
    };
    let entries = entries.flatten().filter(|entry| !entry.path().is_symlink());
    let mut names: Vec<_> = entries.map(|entry| entry.file_name().into_string().expect("names are UTF-8")).collect();
    names.retain(|name| name == ".gitignore" || !(name.starts_with('.') || LITTER.contains(&name.as_str())));
    names.sort();
    names.iter().for_each(|name| add(checkout, &format!("{path}/{name}"), packed));
}
