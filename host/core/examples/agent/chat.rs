//! The conversation, and where each slot's context goes in it.

use std::collections::BTreeMap;

use hookwell_host::text::plain;
use hookwell_host::{Aftermath, Completion, Event, EventName, Fragment, Mode, Slot, ThreadConfig, Tool, ToolRequest};
use serde_json::{Value, json};

use crate::model::{Model, Response};
use crate::{Result, tools};

const INSTRUCTIONS: &str = "You are a coding agent. You work in the current folder, with the tools that you are given.";
const SUMMARISE: &str = "Summarise this conversation, so that the work can go on from the summary alone. Call no tool.";

pub(crate) struct Chat {
    model: Model,
    tools: Vec<Value>,
    /// Each extension's latest text for the two slots of the system prompt.
    standing: BTreeMap<(Slot, String), String>,
    messages: Vec<Value>,
    /// Context for the next request. No message may come between the results of one response's calls.
    waiting: Vec<Value>,
}

impl Chat {
    pub(crate) fn new(model: Model) -> Self {
        Self { model, tools: Vec::new(), standing: BTreeMap::new(), messages: Vec::new(), waiting: Vec::new() }
    }

    pub(crate) fn config(&self) -> ThreadConfig {
        ThreadConfig::new(&self.model.name, Mode::Default)
    }

    pub(crate) fn switch_to(&mut self, model: String) -> ThreadConfig {
        self.model.name = model;
        self.config()
    }

    pub(crate) fn begin(&mut self, extension_tools: Vec<Tool>, context: Vec<Fragment>) {
        let describe = |tool: Tool| {
            let function = json!({"name": tool.name, "description": tool.description, "parameters": tool.input_schema});
            json!({"type": "function", "function": function})
        };
        self.tools = tools::describe().into_iter().chain(extension_tools).map(describe).collect();
        self.add_context(context);
    }

    pub(crate) fn add_prompt(&mut self, prompt: &str, context: Vec<Fragment>) {
        self.add_context(context);
        self.waiting.push(message("user", prompt));
    }

    /// Adds what the model said, and shows it.
    pub(crate) fn add_answer(&mut self, text: &str, calls: &[ToolRequest]) {
        if !text.is_empty() {
            println!("{}", plain(text));
        }
        let describe = |call: &ToolRequest| {
            let function = json!({"name": call.name, "arguments": call.input.as_str()});
            json!({"id": call.id, "type": "function", "function": function})
        };
        let mut answer = message("assistant", text);
        if !calls.is_empty() {
            answer["tool_calls"] = calls.iter().map(describe).collect();
        }
        self.messages.push(answer);
    }

    pub(crate) fn add_result(&mut self, call: &ToolRequest, result: Result<Completion>) {
        let content = match result {
            Ok(Completion { output, context, .. }) => {
                self.add_context(context);
                output.parts.concat()
            }
            Err(refusal) => format!("The call did not run. {refusal}"),
        };
        self.messages.push(json!({"role": "tool", "tool_call_id": call.id, "content": content}));
    }

    /// The model's next response, or `None` once the user has been told why there is none.
    pub(crate) async fn ask(&mut self) -> Option<Response> {
        self.ask_with(None).await
    }

    /// Replaces the conversation with a summary. `announce` gives the context that follows a compaction.
    pub(crate) async fn compact<F: Future<Output = Aftermath>>(&mut self, announce: impl FnOnce(Event) -> F) {
        let Some(summary) = self.ask_with(Some(message("user", SUMMARISE))).await else { return };
        self.messages = vec![message("user", &format!("The conversation so far:\n{}", summary.text))];
        let mut event = Event::new(EventName::Compaction);
        (event.detail, event.text) = (Some("manual".into()), Some(summary.text));
        self.add_context(announce(event).await.context);
    }

    async fn ask_with(&mut self, aside: Option<Value>) -> Option<Response> {
        self.messages.append(&mut self.waiting);
        let system = self.standing.values().fold(INSTRUCTIONS.to_owned(), |system, text| system + "\n\n" + text);
        let messages = [&[message("system", &system)], &self.messages[..], aside.as_slice()].concat();
        self.model
            .respond(&messages, &self.tools)
            .await
            .inspect_err(|error| eprintln!("The model failed: {error}"))
            .ok()
    }

    fn add_context(&mut self, fragments: Vec<Fragment>) {
        for fragment in fragments {
            let text = fragment.for_model();
            match fragment.slot {
                Slot::DeveloperPolicy | Slot::DeveloperCapabilities => {
                    self.standing.insert((fragment.slot, fragment.extension), text);
                }
                Slot::DeveloperMessage => self.waiting.push(message("system", &text)),
                _ => self.waiting.push(message("user", &text)),
            }
        }
    }
}

fn message(role: &str, content: &str) -> Value {
    json!({"role": role, "content": content})
}
