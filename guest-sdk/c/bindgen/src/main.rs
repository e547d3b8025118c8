//! Writes the C SDK's `generated/` folder, which is in git so that a user needs no generator.

use std::path::{Path, PathBuf};

use wit_bindgen_core::Files;
use wit_bindgen_core::wit_parser::{Interface, Resolve};

/// Each file's path and content.
fn generate() -> Vec<(PathBuf, Vec<u8>)> {
    let sdk = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let (mut resolve, mut files) = (Resolve::default(), Files::default());
    resolve.push_dir(sdk.join("../../wit")).expect("the contract is valid");
    let package = resolve.push_file(sdk.join("libc.wit")).expect("libc.wit is valid");
    let world = resolve.select_world(&[package], Some("wit")).expect("libc.wit has this world");
    // Names such as `wit_guard_check`, with no package before them.
    let short = |(id, interface): (_, &Interface)| {
        let (full, name) = resolve.id_of(id).zip(interface.name.as_ref())?;
        full.starts_with("hookwell:").then(|| (full, format!("wit_{}", name.replace('-', "_"))))
    };
    let options = wit_bindgen_c::Opts {
        // Nothing is freed in an instance that lives for one call.
        no_helpers: true,
        // `hookwell build` describes the component itself, as only it knows which contributors there are.
        no_object_file: true,
        no_sig_flattening: true,
        rename: resolve.interfaces.iter().filter_map(short).collect(),
        ..Default::default()
    };
    options.build().generate(&mut resolve, world, &mut files).expect("cannot generate bindings");
    files.iter().map(|(name, content)| (sdk.join("generated").join(name), content.to_vec())).collect()
}

fn main() -> std::io::Result<()> {
    generate().into_iter().try_for_each(|(path, content)| std::fs::write(path, content))
}

#[test]
fn the_bindings_are_current() {
    for (path, content) in generate() {
        let is_current = std::fs::read(&path).is_ok_and(|kept| kept == content);
        assert!(is_current, "{} is stale: in sample-guests/, run `cargo run -p c-bindgen`", path.display());
    }
}
