//! What can happen in a step. Each event reaches the gates that it would in an agent, in the same order.

use std::collections::BTreeMap;
use std::path::PathBuf;

use hookwell_host::{
    AbortReason, EventName, Fragment, Gates, IdlePrompt, Item, ItemKind, Mode, Objection, Outcome, Prompt, Reply,
    Ruling, RunError, Starter, Tokens, ToolOutput, Usage, Verdict,
};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use toml::Spanned;

use super::call::Call;
use super::stage::{Stage, Within};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", rename_all_fields = "kebab-case")]
pub(super) enum Event {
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
pub(super) enum Ending {
    #[default]
    Completed,
    Blocked,
    Failed,
    Aborted,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Counts {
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

impl Event {
    fn within(&self) -> Within {
        match self {
            Self::Tools {} | Self::Commands {} => Within::Nothing,
            Self::ThreadStart {} | Self::ThreadResume {} | Self::ThreadStop {} => Within::Thread,
            Self::Idle { .. } | Self::Command { .. } => Within::Thread,
            _ => Within::Turn,
        }
    }

    /// Returns what came of it, by the keys that `expect` may name. Every one is there, if only as null.
    pub(super) async fn happen(self, stage: &mut Stage<'_>) -> anyhow::Result<Value> {
        let gates = stage.gates(self.within());
        let name = stage.name();
        Ok(match self {
            Self::BeforeTool(call) => {
                let mut request = stage.tools.request(call);
                let (run, verdict) = (gates.tool_run(&request), gates.before_tool(&mut request).await);
                match verdict {
                    Verdict::Pass => gates.tool_start(&run).await,
                    Verdict::Ask(_) => {}
                    Verdict::Deny(_) => gates.tool_finish(&run, Outcome::Blocked).await,
                }
                let ((decision, reason), input) = (decided(verdict), request.input.parse::<Value>()?);
                json!({"decision": decision, "reason": reason, "command": input["command"], "input": input})
            }
            Self::Approval { call, prompt, guard_asked } => {
                let (decision, objection) =
                    match gates.review(&mut stage.tools.request(call), &prompt, guard_asked).await {
                        Ruling::Ask(None) => ("abstain", None),
                        Ruling::Allow => ("allow", None),
                        Ruling::Ask(objection) => ("ask", objection),
                        Ruling::Deny(objection) => ("deny", Some(objection)),
                        Ruling::Abort(objection) => ("abort", Some(objection)),
                    };
                json!({"decision": decision, "reason": objection.map(|objection| objection.reason)})
            }
            Self::AfterTool { call, output, success, outcome } => {
                let (request, success) = (stage.tools.request(call), success.unwrap_or(true));
                let (mut output, mut context) = (ToolOutput::new(output, success), Vec::new());
                let outcome = match outcome {
                    Ending::Completed => {
                        gates.rewrite_output(&request, &mut output).await;
                        Outcome::Completed { success }
                    }
                    Ending::Blocked => Outcome::Blocked,
                    Ending::Failed => Outcome::Failed { handler_ran: true },
                    Ending::Aborted => Outcome::Aborted,
                };
                gates.tool_finish(&gates.tool_run(&request), outcome).await;
                if matches!(outcome, Outcome::Completed { .. }) {
                    context = gates.context_after_tool(&request, &output).await;
                }
                json!({"output": output.parts, "context": by_slot(context)})
            }
            Self::Prompt { text, files } => {
                let prompt = files.into_iter().fold(Prompt::new(text), Prompt::attach);
                let (decision, reason) = decided(gates.check_prompt(&prompt).await);
                let start = start_turn(&gates, Starter::User, Some(&prompt.text));
                let context = if decision == "pass" { start.await } else { json!({}) };
                json!({"decision": decision, "reason": reason, "context": context})
            }
            Self::TurnStop { last_message } => nothing(gates.turn_stop(last_message.as_deref())).await,
            Self::TurnAbort { reason } => nothing(gates.turn_abort(reason)).await,
            Self::ThreadStart {} => {
                let gates = stage.open_thread(true);
                gates.thread_start().await;
                json!({"context": by_slot(gates.context_at_thread_start().await)})
            }
            Self::ThreadResume {} => {
                stage.open_thread(false).thread_resume().await;
                json!({"context": by_slot(gates.context_at_thread_start().await)})
            }
            Self::ThreadStop {} => {
                gates.thread_stop().await;
                stage.close_thread();
                nothing(gates.session_end()).await
            }
            Self::Idle { turns_in_a_row } => {
                gates.thread_idle().await;
                let Some(offer) = gates.propose(turns_in_a_row).await else {
                    return Ok(json!({"proposal": null, "kind": null, "confirmed": false, "context": {}}));
                };
                let (proposal, kind) = match offer.prompt() {
                    IdlePrompt::Raw(item) => (item.text, Some(item.kind)),
                    context => (unlabelled(name, context.text()).to_owned(), None),
                };
                let (confirmed, turn) = (gates.confirm(&offer).await, stage.gates(Within::Turn));
                let start = start_turn(&turn, Starter::Extension(name.into()), None);
                let context = if confirmed { start.await } else { json!({}) };
                json!({"proposal": proposal, "kind": kind, "confirmed": confirmed, "context": context})
            }
            Self::Item { id, kind, text } => {
                let mut item = Item::new(kind.unwrap_or(ItemKind::Message), text);
                item.id = id;
                json!({"text": gates.edit_item(item).await.text})
            }
            Self::Usage { last, total, context_window } => {
                let mut usage = Usage::new(last.into(), total.into());
                usage.context_window = context_window;
                nothing(gates.token_usage(&usage)).await
            }
            Self::Notice { name, detail, text } => {
                let mut event = hookwell_host::Event::new(name);
                (event.detail, event.text) = (detail, text);
                gates.event(&event).await;
                let compacted = name == EventName::Compaction;
                json!({"context": by_slot(if compacted { gates.context_after_compaction().await } else { Vec::new() })})
            }
            Self::Config { model, mode, settings } => {
                let before = gates.config_snapshot();
                stage.configure(model, mode, settings).await?;
                nothing(stage.gates(Within::Turn).config_changed(&before)).await
            }
            Self::Tools {} => {
                let mut tools = Map::new();
                for tool in gates.tools().await {
                    let (description, schema) =
                        (unlabelled(name, &tool.description), tool.input_schema.parse::<Value>()?);
                    let described = json!({"description": description, "schema": schema, "read-only": tool.read_only});
                    tools.insert(tool.name[name.len() + 1..].into(), described);
                }
                json!({"tools": tools})
            }
            Self::Tool { name: tool, input } => {
                let reply = gates.run_tool(&format!("{name}_{tool}"), &Value::Object(input).into()).await;
                replied(reply.map(|reply| Reply::new(unlabelled(name, &reply.text), reply.success)))
            }
            Self::Commands {} => {
                let commands = gates.commands(name).await.unwrap_or_default().into_iter();
                let commands = commands.map(|it| (it.name, json!({"usage": it.usage, "description": it.description})));
                json!({"commands": commands.collect::<Map<_, _>>()})
            }
            Self::Command { name: command, arguments } => replied(gates.run_command(name, &command, &arguments).await),
        })
    }
}

async fn nothing(gate: impl Future<Output = ()>) -> Value {
    gate.await;
    json!({})
}

async fn start_turn(gates: &Gates, starter: Starter, prompt: Option<&str>) -> Value {
    gates.turn_start(&starter, prompt).await;
    by_slot(gates.context_at_turn_start(prompt).await)
}

fn decided(verdict: Verdict) -> (&'static str, Option<String>) {
    match verdict {
        Verdict::Pass => ("pass", None),
        Verdict::Ask(Objection { reason, .. }) => ("ask", Some(reason)),
        Verdict::Deny(Objection { reason, .. }) => ("deny", Some(reason)),
    }
}

fn replied(reply: Result<Reply, RunError>) -> Value {
    match reply {
        Ok(reply) => json!({"text": reply.text, "success": reply.success}),
        // It has no report, as a failure of the extension does.
        Err(unknown @ RunError::Unknown(_)) => json!({"text": null, "success": null, "failure": unknown.to_string()}),
        Err(_) => json!({"text": null, "success": null}),
    }
}

fn by_slot(fragments: Vec<Fragment>) -> Value {
    let entry = |it: &Fragment| (it.slot.to_string(), Value::from(unlabelled(&it.extension, &it.for_model())));
    Value::Object(fragments.iter().map(entry).collect())
}

/// Text as the model gets it, but without the markers around it.
fn unlabelled<'a>(extension: &str, text: &'a str) -> &'a str {
    let inner = text.strip_prefix(&format!("<extension name=\"{extension}\">"));
    inner.and_then(|inner| inner.strip_suffix("</extension>")).unwrap_or(text)
}
