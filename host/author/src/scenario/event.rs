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
pub(crate) enum Happening {
    BeforeTool(Call),
    Approval { call: Call, prompt: Option<String>, guard_asked: Option<bool> },
    AfterTool { call: Call, output: Option<Vec<String>>, success: Option<bool>, outcome: Option<Ending> },
    Prompt { text: String, files: Option<Vec<PathBuf>> },
    TurnStop { last_message: Option<String> },
    TurnAbort { reason: AbortReason },
    ThreadStart {},
    ThreadResume {},
    ThreadStop {},
    Idle { turns_in_a_row: Option<u32> },
    StopCheck { files: Option<Vec<PathBuf>>, retries: Option<u32> },
    Item { id: Option<String>, kind: Option<ItemKind>, text: String },
    Usage { last: Option<Counts>, total: Counts, context_window: Option<u64> },
    Event { name: EventName, detail: Option<String>, text: Option<String> },
    Config { model: Option<String>, mode: Option<Mode>, settings: Option<BTreeMap<Spanned<String>, Value>> },
    Tools {},
    Tool { name: String, input: Option<Map<String, Value>> },
    Commands {},
    Command { name: String, arguments: Option<Vec<String>> },
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Ending {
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
