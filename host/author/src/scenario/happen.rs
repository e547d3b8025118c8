//! Makes a step happen. Each goes through the pipeline, in a thread that is just where the step needs it.

use hookwell_host::{
    Action, Capabilities, EventKind, EventName, Fragment, Gates, IdlePrompt, Item, ItemKind, OpenCall, Opening,
    Pipeline, Prompt, Reply, Response, RunError, ThreadState, ToolOutcome, ToolOutput, Usage,
};
use serde_json::{Map, Value, json};

use super::event::{Ending, Happening};
use super::stage::{Stage, Within};

/// Returns what came of it, by the keys that `expect` may name. Every one is there, if only as null.
pub(super) async fn happen(event: Happening, stage: &mut Stage<'_>) -> anyhow::Result<Value> {
    if let (Happening::ThreadStart {} | Happening::ThreadResume {}, (count, stopped)) = (&event, stage.threads) {
        stage.threads = (count + u32::from(stopped && matches!(event, Happening::ThreadStart {})), false);
    }
    let gates = stage.gates(match event {
        Happening::Tools {} | Happening::Commands {} => Within::Nothing,
        Happening::ThreadStart {} | Happening::ThreadResume {} => Within::Thread,
        Happening::ThreadStop {}
        | Happening::Idle { .. }
        | Happening::StopCheck { .. }
        | Happening::Command { .. }
        | Happening::Prompt { .. } => Within::Session,
        _ => Within::Turn,
    });
    let (name, state) = (stage.name(), &mut ThreadState::at(&gates));
    let reason = |response: &Response| response.objection.as_ref().map(|objection| objection.reason.clone());
    let kind = match event {
        Happening::BeforeTool(call) => {
            let request = stage.tools.request(call);
            let response = run(state, &gates, EventKind::BeforeTool(request.clone())).await;
            let input = response.input.as_ref().unwrap_or(&request.input).parse::<Value>()?;
            let (decision, reason) = (decision(&response), reason(&response));
            let note = response.context.first().map(Fragment::for_model).unwrap_or_default();
            let (command, note) = (&input["command"], unlabelled(name, &note));
            return Ok(
                json!({"decision": decision, "reason": reason, "command": command, "input": input, "note": note, "rule": response.rule()}),
            );
        }
        Happening::Approval { call, prompt, guard_asked } => {
            let (request, guard_asked) = (stage.tools.request(call), guard_asked == Some(true));
            let (key, run_of, started) = (request.id.clone(), gates.tool_run(&request), !guard_asked);
            state.open_calls.push(OpenCall { key, run: run_of, started, guard_asked, ..OpenCall::default() });
            let response = run(state, &gates, EventKind::Permission(request, prompt.unwrap_or_default())).await;
            let word = match (response.action, &response.objection) {
                (Action::Pass, None) => "abstain",
                (Action::Pass, Some(_)) => "ask",
                _ => response.decision(),
            };
            return Ok(json!({"decision": word, "reason": reason(&response)}));
        }
        Happening::AfterTool { call, output, success, outcome } => {
            let (request, output) = (stage.tools.request(call), output.unwrap_or_default());
            let kind = match outcome.unwrap_or(Ending::Completed) {
                Ending::Completed => {
                    EventKind::AfterTool(request, ToolOutput::new(&output, success.unwrap_or(true)).into())
                }
                Ending::Blocked => EventKind::ToolEnded(request, ToolOutcome::Blocked),
                Ending::Failed => EventKind::ToolEnded(request, ToolOutcome::Failed { handler_ran: true }),
                Ending::Aborted => EventKind::ToolEnded(request, ToolOutcome::Aborted),
            };
            let response = run(state, &gates, kind).await;
            return Ok(json!({"context": by_slot(&response), "output": response.output.unwrap_or(output)}));
        }
        Happening::Prompt { text, files } => {
            let prompt = files.into_iter().flatten().fold(Prompt::new(text), Prompt::attach);
            let response = run(state, &gates, EventKind::Prompt(prompt)).await;
            let has_asked = response.reports.iter().any(|report| report.answer == "ask");
            let word = if has_asked { "ask" } else { decision(&response) };
            return Ok(json!({"decision": word, "reason": reason(&response), "context": by_slot(&response)}));
        }
        Happening::Idle { turns_in_a_row } => {
            state.idle_turns = turns_in_a_row.unwrap_or(0);
            let response = run(state, &gates, EventKind::Idle).await;
            let (proposal, kind) = match &response.proposal {
                Some(IdlePrompt::Raw(item)) => (Some(item.text.as_str()), Some(item.kind)),
                context => (context.as_ref().map(|it| unlabelled(name, it.text())), None),
            };
            let (confirmed, context) = (response.action == Action::Continue, by_slot(&response));
            return Ok(json!({"proposal": proposal, "kind": kind, "confirmed": confirmed, "context": context}));
        }
        Happening::StopCheck { files, retries } => {
            *hookwell_host::lock(&stage.changed.0) = files.unwrap_or_default();
            state.unchecked.turns.push("turn-1".into());
            state.unchecked.retries.insert(name.into(), retries.unwrap_or(0));
            let response = run(state, &gates, EventKind::Idle).await;
            let is_sent_back = response.reports.iter().any(|report| report.answer == "continue");
            let problem = response.proposal.as_ref().filter(|_| is_sent_back).map(|it| unlabelled(name, it.text()));
            return Ok(json!({"problem": problem.unwrap_or_default()}));
        }
        Happening::TurnStop { last_message } => EventKind::Stop(last_message),
        Happening::TurnAbort { reason } => EventKind::Abort(reason),
        Happening::ThreadStart {} => EventKind::SessionStart(Opening::Start),
        Happening::ThreadResume {} => EventKind::SessionStart(Opening::Resume),
        Happening::ThreadStop {} => {
            stage.threads.1 = true;
            EventKind::SessionEnd
        }
        Happening::Usage { last, total, context_window } => {
            let mut usage = Usage::new(last.unwrap_or_default().into(), total.into());
            usage.context_window = context_window;
            EventKind::Usage(usage)
        }
        Happening::Event { name, detail, text } => {
            let mut event = hookwell_host::Event::new(name);
            (event.detail, event.text) = (detail, text);
            let _ = run(state, &gates, EventKind::Notice(event)).await;
            if name != EventName::Compaction {
                return Ok(json!({"context": {}}));
            }
            EventKind::SessionStart(Opening::Compaction)
        }
        Happening::Config { model, mode, settings } => {
            stage.configure(model, mode, settings.unwrap_or_default()).await?;
            let gates = stage.gates(Within::Turn);
            state.learn(&gates.place().config);
            let _ = run(state, &gates, EventKind::Other).await;
            return Ok(json!({}));
        }
        other => return call(other, name, &gates).await,
    };
    let has_context = matches!(kind, EventKind::SessionStart(_));
    let response = run(state, &gates, kind).await;
    Ok(if has_context { json!({"context": by_slot(&response)}) } else { json!({}) })
}

async fn run(state: &mut ThreadState, gates: &Gates, kind: EventKind) -> Response {
    Pipeline::run(state, gates, &kind.into(), Capabilities { idles_at_stop: false, ..Capabilities::ALL }).await
}

/// The steps that are one call, and have no order.
async fn call(event: Happening, name: &str, gates: &Gates) -> anyhow::Result<Value> {
    Ok(match event {
        Happening::Item { id, kind, text } => {
            let mut item = Item::new(kind.unwrap_or(ItemKind::Message), text);
            item.id = id;
            json!({"text": gates.edit_item(item).await.text})
        }
        Happening::Tool { name: tool, input } => {
            let reply =
                gates.run_tool(&format!("{name}_{tool}"), &Value::Object(input.unwrap_or_default()).into()).await;
            replied(reply.map(|reply| Reply::new(unlabelled(name, &reply.text), reply.success)))
        }
        Happening::Command { name: command, arguments } => {
            replied(gates.run_command(name, &command, &arguments.unwrap_or_default()).await)
        }
        Happening::Commands {} => {
            let commands = gates.commands(name).await.unwrap_or_default().into_iter();
            let commands = commands.map(|it| (it.name, json!({"usage": it.usage, "description": it.description})));
            json!({"commands": commands.collect::<Map<_, _>>()})
        }
        _ => {
            let mut tools = Map::new();
            for tool in gates.tools().await {
                let (description, schema) = (unlabelled(name, &tool.description), tool.input_schema.parse::<Value>()?);
                let described = json!({"description": description, "schema": schema, "read-only": tool.read_only});
                tools.insert(tool.name[name.len() + 1..].into(), described);
            }
            json!({"tools": tools})
        }
    })
}

/// A rewrite is no decision here.
fn decision(response: &Response) -> &'static str {
    if response.action == Action::Pass { "pass" } else { response.decision() }
}

fn replied(reply: Result<Reply, RunError>) -> Value {
    match reply {
        Ok(reply) => json!({"text": reply.text, "success": reply.success}),
        // It has no report, as a failure of the extension does.
        Err(unknown @ RunError::Unknown(_)) => json!({"text": null, "success": null, "failure": unknown.to_string()}),
        Err(_) => json!({"text": null, "success": null}),
    }
}

fn by_slot(response: &Response) -> Value {
    let entry = |it: &Fragment| (it.slot.to_string(), Value::from(unlabelled(&it.extension, &it.for_model())));
    Value::Object(response.context.iter().map(entry).collect())
}

/// Text as the model gets it, but without the markers around it.
fn unlabelled<'a>(extension: &str, text: &'a str) -> &'a str {
    let inner = text.strip_prefix(&format!("<extension name=\"{extension}\">"));
    inner.and_then(|inner| inner.strip_suffix("</extension>")).unwrap_or(text)
}
