//! The manual's tables of what each agent can do. `SNAPSHOTS=overwrite` writes them anew.

use std::fmt::Write;

use hookwell_agents::{Agent, Redaction, Spec};
use hookwell_host::Contributor;
use serde_json::Value;

use crate::references::{checkout, is_current};

const START: &str = "<!-- Generated from the adapters. -->\n";
const END: &str = "<!-- End of the generated part. -->\n";

type Column = (&'static str, fn(&Spec) -> String);

fn yes(is_so: bool) -> String {
    if is_so { "Yes" } else { "No" }.into()
}

const RUN: &[Column] = &[
    ("Set up with", |it| format!("`hookwell setup {}`", it.footprint.name)),
    ("Run in the tests", |it| match it.tested_with {
        [] => "**Never.** Only sample events that a model wrote from its documentation.".into(),
        versions => versions.join(" and "),
    }),
    ("`--project`", |it| yes(it.has_project_hooks)),
    ("`replay`", |it| yes(it.has_transcripts())),
    ("Counts tokens", |it| yes(!it.lacking.contains(&Contributor::TokenUsage))),
];

const OBEYS: &[Column] = &[
    ("Prompts", |_| yes(true)),
    ("Asks", |it| if it.asks_if_allowed { "If you turn it on".into() } else { yes(it.capabilities.ask) }),
    ("Rewrites", |it| yes(it.capabilities.rewrite)),
    ("Redacts", |it| match it.redaction {
        Redaction::All => yes(true),
        Redaction::Most(text) | Redaction::Little(text) => text.into(),
    }),
    ("Approves", |it| yes(!it.lacking.contains(&Contributor::Approval))),
    ("Context", |it| yes(!it.lacking.contains(&Contributor::Context))),
    ("Goes on", |it| match it.capabilities.continuations {
        u32::MAX => yes(true),
        most => format!("{most} times in a row"),
    }),
];

fn table(columns: &[Column]) -> String {
    let heads: Vec<_> = columns.iter().map(|it| it.0).collect();
    let mut text = format!("\n| Agent | {} |\n|---|{}\n", heads.join(" | "), "---|".repeat(heads.len()));
    for spec in Agent::ALL.iter().map(|it| it.spec()) {
        let limit = |head: &str| spec.limits.iter().find(|it| it.0 == head).map(|it| it.1.to_owned());
        let cells: Vec<_> = columns.iter().map(|(head, cell)| limit(head).unwrap_or_else(|| cell(spec))).collect();
        writeln!(text, "| [{}]({}.md) | {} |", spec.title, spec.footprint.name, cells.join(" | ")).unwrap();
    }
    text + "\n"
}

#[test]
fn the_tables_of_agents_are_current() {
    let page = std::fs::read_to_string(checkout("docs/agents/README.md")).unwrap();
    let mut parts = page.split(START);
    let mut fresh = parts.next().unwrap().to_owned();
    for columns in [RUN, OBEYS] {
        fresh.extend([START, &table(columns), END, parts.next().unwrap().split_once(END).unwrap().1]);
    }
    is_current("../agents/README.md", fresh);
    for (column, _) in Agent::ALL.iter().flat_map(|it| it.spec().limits) {
        assert!(OBEYS.iter().any(|it| it.0 == *column), "there is no column {column}");
    }
}

#[test]
fn the_versions_in_the_table_are_those_that_the_tests_install() {
    let package: Value = std::fs::read_to_string(checkout("tests/agents/package.json")).unwrap().parse().unwrap();
    let lists = ["dependencies", "optionalDependencies"].map(|key| package[key].as_object().unwrap());
    let pins = lists.iter().flat_map(|it| it.values()).filter_map(Value::as_str);
    // An alias is an older version, for one test.
    let mut installed: Vec<_> = pins.filter(|it| !it.starts_with("npm:")).collect();
    let mut named: Vec<_> = Agent::ALL.iter().flat_map(|it| it.spec().tested_with).copied().collect();
    installed.sort_unstable();
    named.sort_unstable();
    assert_eq!(named, installed);
}
