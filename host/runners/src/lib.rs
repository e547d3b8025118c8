//! Asks an outside model or agent once, for a review or for structured output. It knows no WebAssembly.
//!
//! Every run gives one [`Record`], which says whether the reviewer really ran, what it could see and which model
//! answered. Runs need a tokio runtime with I/O and time.
//!
//! ```no_run
//! use hookwell_runners::{Input, Kind, Options, Request, Runner, ReviewVerdict};
//!
//! # async fn review() {
//! let mut request = Request::new(Input::Changes, "/work/project");
//! request.model = Some("gpt-6.1-sol".into());
//! request.native_model = Some("claude-opus-5-5".into());
//! let record = Runner::new(Kind::CodexCli, Options::default()).run(&request).await;
//! if record.verdict != Some(ReviewVerdict::Clean) {
//!     println!("{:?} {:?}", record.reason, record.findings);
//! }
//! # }
//! ```

mod backends;
mod changes;
mod deadline;
mod family;
mod fault;
mod kind;
mod record;
mod redact;
mod request;
mod runner;
mod schema;
mod verdict;

pub use family::Families;
pub use fault::{Fault, Reason};
pub use hookwell_executor::Cancel;
pub use kind::{Access, Capabilities, Kind, UnknownKind};
pub use record::{Auth, Finding, Record, ReviewVerdict, Severity, Status, Usage};
pub use request::{Input, Options, Provider, Request};
pub use runner::Runner;
pub use schema::Schema;

/// Set for every reviewer. Where it is set, no runner is available.
const MARKER: &str = "HOOKWELL_REVIEWER";

/// A variable of this process, unless it is blank.
fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

fn sha256(text: &str) -> String {
    use sha2::Digest;
    format!("{:x}", sha2::Sha256::digest(text))
}

fn without_bom(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

/// Reads a reviewer's answer, and checks that none with a blocking finding is clean.
#[cfg(fuzzing)]
pub fn read_verdict(answer: &str) {
    if let Ok(reading) = verdict::read(answer) {
        let blocks = reading.findings.iter().any(|finding| finding.severity.blocks());
        assert!(!(blocks && reading.verdict().is_ok_and(|verdict| verdict == ReviewVerdict::Clean)));
    }
}

/// Shows an enum by the name that it has in JSON.
macro_rules! display_as_serialized {
    ($($name:ty),*) => {$(
        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                serde::Serialize::serialize(self, f)
            }
        }
    )*};
}
display_as_serialized!(Access, Auth, Kind, Reason, Severity, Status, ReviewVerdict);

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
