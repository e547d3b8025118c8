//! What finds and masks keys: in `secrets`, and before the log.
#![no_main]
#![allow(dead_code, reason = "the extension and the command use the rest")]

#[path = "../../../sample-guests/secrets/src/alphabet.rs"]
mod alphabet;
#[path = "../../../sample-guests/secrets/src/formats.rs"]
mod formats;
#[path = "../../../sample-guests/secrets/src/marker.rs"]
mod marker;
#[path = "../../../sample-guests/secrets/src/placeholder.rs"]
mod placeholder;
#[path = "../../../sample-guests/secrets/src/private_key.rs"]
mod private_key;
#[path = "../../../sample-guests/secrets/src/scan.rs"]
mod scan;
#[path = "../../../host/runtime/src/log/scrub.rs"]
mod scrub;
#[path = "../../../sample-guests/secrets/src/settings.rs"]
mod settings;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let settings = serde_json::from_value(serde_json::json!({
        "print-secret": "deny", "write-key": "deny", "write-marker": "deny", "redact-output": true,
        "extra-prefixes": if text.len() % 2 == 0 { vec!["é_"] } else { vec![] },
        "allow-paths": [], "allow-keys": [], "ignore-kinds": [],
    }))
    .unwrap();
    assert!(scan::keys(text, &settings).windows(2).all(|pair| pair[0].span.end <= pair[1].span.start));
    std::hint::black_box((
        marker::redact(&[text.into()], "", &settings),
        marker::find(text),
        marker::unbracketed(text),
    ));
    assert!(hookwell_secrets::logins::find(text).into_iter().all(|span| text.get(span).is_some()));
    assert!(hookwell_secrets::env_file::secrets(text).iter().all(|secret| !secret.value.is_empty()));
    assert!(scrub::scrub(text).len() <= 400);
});
