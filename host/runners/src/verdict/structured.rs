//! A review in JSON.

use serde_json::{Value, json};

use super::{Reading, prose};
use crate::fault::{Reason, Result};
use crate::{Finding, Severity};

const FIELDS: [&str; 3] = ["outcome", "summary", "findings"];

/// It keeps to what both providers can enforce: every field is required, and there are no others.
pub(crate) fn schema() -> Value {
    let object = |properties: Value| {
        let required: Vec<_> = properties.as_object().into_iter().flat_map(|fields| fields.keys()).collect();
        json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
    };
    let outcomes = "`unreadable` if you could not read what you needed, `declined` if you will not review this";
    object(json!({
        "outcome": {"type": "string", "enum": ["reviewed", "unreadable", "declined"], "description": outcomes},
        "summary": {"type": "string"},
        "findings": {"type": "array", "items": object(json!({
            "severity": {"type": "string", "enum": ["P0", "P1", "P2", "P3"]},
            "title": {"type": "string"},
            "file": {"type": ["string", "null"]},
            "line": {"type": ["integer", "null"]},
            "detail": {"type": "string", "description": "When it goes wrong, and how to fix it"},
        }))},
    }))
}

/// `None` unless the whole answer is a JSON object, fenced or not. Not every runner enforces the schema.
pub(super) fn read(answer: &str) -> Option<Result<Reading>> {
    let answer = answer.trim();
    let fenced = answer.strip_prefix("```").and_then(|rest| rest.trim_start_matches("json").strip_suffix("```"));
    let review: Value = serde_json::from_str(fenced.unwrap_or(answer)).ok()?;
    let is_ours = review.as_object()?.keys().all(|name| FIELDS.contains(&name.as_str()));
    let summary = review["summary"].as_str().unwrap_or_default();
    let is_reviewed = match review.get("outcome").map(Value::as_str) {
        Some(Some("unreadable")) => return Some(Err(prose::unreadable(summary))),
        Some(Some("declined")) => {
            return Some(Err(Reason::Refusal.because(format!("the reviewer declined: {summary}"))));
        }
        outcome => matches!(outcome, None | Some(Some("reviewed"))),
    };
    let listed = review["findings"].as_array();
    let findings: Vec<_> = listed.into_iter().flatten().filter_map(finding).collect();
    let are_ranked = listed.is_some_and(|listed| listed.len() == findings.len());
    // A summary may own up to what the fields do not.
    Some(prose::read(summary).map(|said| {
        let agrees = !said.findings.iter().any(|finding| finding.severity.blocks());
        Reading { findings, is_whole: is_ours && is_reviewed && are_ranked && agrees }
    }))
}

fn finding(finding: &Value) -> Option<Finding> {
    let text = |name: &str| finding[name].as_str().map(String::from);
    Some(Finding {
        severity: Severity::of_digit(text("severity")?.trim().strip_prefix(['P', 'p'])?)?,
        title: text("title").unwrap_or_default(),
        file: text("file"),
        line: finding["line"].as_u64(),
        detail: text("detail").unwrap_or_default(),
    })
}
