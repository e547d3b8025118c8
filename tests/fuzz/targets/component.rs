//! A component's sections, a manifest, and grants with their globs, hosts and argv templates.
#![no_main]

use hookwell_host::{Component, Grant, Manifest};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = Component::from_bytes(bytes.to_vec());
    let Ok(text) = str::from_utf8(bytes) else { return };
    let of_manifest = text.parse::<Manifest>().map(|manifest| manifest.grants).unwrap_or_default();
    for grant in of_manifest.into_iter().chain(text.lines().flat_map(str::parse::<Grant>)) {
        // Consent is stored as this text.
        assert_eq!(grant.to_string().parse(), Ok(grant));
    }
});
