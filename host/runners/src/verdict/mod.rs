//! What a reviewer is asked to say, and what its answer amounts to. In doubt, an answer is not clean.

mod prose;
mod structured;
#[cfg(test)]
mod tests;

pub(crate) use structured::schema;

use crate::fault::{Reason, Result};
use crate::{Access, Capabilities, Finding, ReviewVerdict};

const SEVERITIES: &str = "You are an outside reviewer. Change nothing. Give each finding a severity: P0 breaks the \
    product, loses data or opens a security hole; P1 must be fixed before the work is used; P2 should be fixed; P3 is \
    polish. Report only what you can point to.";
const CAN_READ: &str = "Read the repository's files wherever they bear on a finding.";
const CANNOT_READ: &str = "You have no tools: judge what you are given, and do not ask for more.";
const IN_JSON: &str = "Answer in the given schema.";
const IN_PROSE: &str = "Unless you are asked for another format, begin each finding on a line of its own, as in \
    `[P1] title`, and if you have none, end with the line `No findings.` If your tools fail, say `I could not read the \
    repository.` instead.";

pub(crate) fn instructions(has_schema: bool, capabilities: Capabilities) -> String {
    let access = if capabilities.repository == Access::None { CANNOT_READ } else { CAN_READ };
    [SEVERITIES, access, if has_schema { IN_JSON } else { IN_PROSE }].join(" ")
}

/// An answer that is a review.
pub(crate) struct Reading {
    pub findings: Vec<Finding>,
    /// Whether the answer leaves no doubt that these are all.
    is_whole: bool,
}

impl Reading {
    pub(crate) fn verdict(&self) -> Result<ReviewVerdict> {
        if self.findings.iter().any(|finding| finding.severity.blocks()) {
            Ok(ReviewVerdict::Findings)
        } else if self.is_whole {
            Ok(ReviewVerdict::Clean)
        } else {
            Err(Reason::NoVerdict
                .because("the answer neither ranks all its findings P0 to P3 nor says that it has none"))
        }
    }
}

/// Fails for an answer that says that there was no review.
pub(crate) fn read(answer: &str) -> Result<Reading> {
    let answer = crate::without_bom(answer).trim_end();
    let mut reading = structured::read(answer).unwrap_or_else(|| prose::read(answer))?;
    reading.findings.sort_by_key(|finding| finding.severity);
    Ok(reading)
}
