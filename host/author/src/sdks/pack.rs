//! Packs the checkout's contract, SDKs and templates into one text. The build script uses this too.

use std::fs;
use std::path::{Path, PathBuf};

/// The guests' workspace has the versions that the Rust SDK inherits and is tested with.
const CARRIED: &[&str] = &["guest-sdk", "sample-guests/Cargo.lock", "sample-guests/Cargo.toml", "wit"];
/// What tools leave behind in a checkout.
const LITTER: &[&str] = &["__pycache__", "dist", "node_modules", "target"];

/// Returns each file's path and its text with a NUL after either, and the paths that it follows from.
pub(crate) fn pack(checkout: &Path) -> (String, Vec<PathBuf>) {
    let mut packed = String::new();
    CARRIED.iter().for_each(|path| add(checkout, path, &mut packed));
    (packed, CARRIED.iter().map(|path| checkout.join(path)).collect())
}

fn add(checkout: &Path, path: &str, packed: &mut String) {
    let place = checkout.join(path);
    let Ok(entries) = place.read_dir() else {
        let text = fs::read_to_string(&place).unwrap_or_else(|error| panic!("{}: {error}", place.display()));
        assert!(!text.contains('\0'), "{path} has a NUL");
        return packed.extend([path, "\0", &text, "\0"]);
    };
    let entries = entries.flatten().filter(|entry| !entry.path().is_symlink());
    let mut names: Vec<_> = entries.map(|entry| entry.file_name().into_string().expect("names are UTF-8")).collect();
    names.retain(|name| name == ".gitignore" || !(name.starts_with('.') || LITTER.contains(&name.as_str())));
    names.sort();
    names.iter().for_each(|name| add(checkout, &format!("{path}/{name}"), packed));
}
