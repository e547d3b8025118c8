//! What can happen in a step, as a scenario writes it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use hookwell_host::{AbortReason, EventName, ItemKind, Mode, Tokens};
use serde::Deserialize;
use serde_json::{Map, Value};
use toml::Spanned;

use super::call::Call;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", rename_all_fields = "kebab-case")]
pub(crate) enum Event {
    BeforeTool(Call),
    Approval {
        call: Call,
        #[serde(default)]
        prompt: String,
        #[serde(default)]
        guard_asked: bool,
    },
    AfterTool {
        call: Call,
        #[serde(default)]
        output: Vec<String>,
        success: Option<bool>,
        #[serde(default)]
        outcome: Ending,
    },
    Prompt {
        text: String,
        #[serde(default)]
        files: Vec<PathBuf>,
    },
    TurnStop {
        last_message: Option<String>,
    },
    TurnAbort {
        reason: AbortReason,
    },
    ThreadStart {},
    ThreadResume {},
    ThreadStop {},
    Idle {
        #[serde(default)]
        turns_in_a_row: u32,
    },
    Item {
        id: Option<String>,
        kind: Option<ItemKind>,
        text: String,
    },
    Usage {
        #[serde(default)]
        last: Counts,
        total: Counts,
        context_window: Option<u64>,
    },
    #[serde(rename = "event")]
    Notice {
        name: EventName,
        detail: Option<String>,
        text: Option<String>,
    },
    Config {
        model: Option<String>,
        mode: Option<Mode>,
        #[serde(default)]
        settings: BTreeMap<Spanned<String>, Value>,
    },
    Tools {},
    Tool {
        name: String,
        #[serde(default)]
        input: Map<String, Value>,
    },
    Commands {},
    Command {
        name: String,
        #[serde(default)]
        arguments: Vec<String>,
    },
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Ending {
    #[default]
    Completed,
    Blocked,
    Failed,
    Aborted,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Counts {
    input: u64,
    cached_input: u64,
    output: u64,
    reasoning: u64,
}

impl From<Counts> for Tokens {
    fn from(counts: Counts) -> Self {
        Self::new(counts.input, counts.cached_input, counts.output, counts.reasoning)
    }
}
