//! Keys are made at run time, so that no scanner finds one in the repository.

mod calls;
mod output;
mod properties;
mod shown;

use hookwell_guest::{Value, json};
use test_host::TestHost;

use crate::alphabet::{Alphabet, BASE62};
use crate::formats::Format;
use crate::marker;
use crate::settings::Settings;

fn manifest() -> Value {
    toml::from_str(include_str!("../../hookwell.toml")).unwrap()
}

/// With `changes` over the manifest's defaults. A JSON string or list is TOML too.
fn host(changes: Value) -> TestHost {
    let lines: Vec<_> = changes.as_object().unwrap().iter().map(|(name, value)| format!("{name} = {value}")).collect();
    TestHost::new(include_str!("../../hookwell.toml"), &lines.join("\n"), "/project", "/home/me")
}

fn settings(changes: Value) -> Settings {
    host(changes).settings()
}

fn defaults() -> Settings {
    settings(json!({}))
}

fn random(alphabet: &Alphabet, length: usize, mut seed: u64) -> String {
    let bytes = std::iter::repeat_with(|| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (seed >> 57) as u8
    });
    bytes.filter(|&byte| alphabet.has(byte) && byte.is_ascii_alphanumeric()).take(length).map(char::from).collect()
}

fn token(seed: u64) -> String {
    format!("ghp_{}", random(&BASE62, 36, seed))
}

/// The label in front of a key of this format, and the key.
fn sample(format: &Format, seed: u64) -> (String, String) {
    let body = random(format.alphabet, format.shortest, seed);
    if format.labelled {
        (format!("{} = ", format.prefix), body)
    } else {
        (String::new(), format!("{}{body}", format.prefix))
    }
}

/// A header, three full lines, a short one and a footer.
fn block(label: &str) -> Vec<String> {
    let body = [64, 64, 64, 20].into_iter().zip(1..).map(|(length, seed)| random(&BASE62, length, seed));
    [format!("-----BEGIN {label}-----")].into_iter().chain(body).chain([format!("-----END {label}-----")]).collect()
}

fn mark(kind: &str) -> String {
    format!("[redacted-by-hookwell:{kind}]")
}

fn redacted(text: &str, settings: &Settings) -> String {
    marker::redact(&[text.into()], "", settings).map_or(text.into(), |parts| parts.concat())
}
