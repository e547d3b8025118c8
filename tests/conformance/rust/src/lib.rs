//! The reference for the conformance guests. Each export logs what it got as one line of fields, and answers as
//! its input says. The commands call the imports.

mod commands;

use hookwell_guest::state::Scope;
use hookwell_guest::*;

struct Conformance;

/// A value as a line shows it: `-` if it is missing or empty, and its size in UTF-8 if it is long.
fn field(value: Option<impl ToString>) -> String {
    match value.map(|value| value.to_string()).unwrap_or_default() {
        text if text.is_empty() => "-".into(),
        text if text.len() > 1000 => format!("<{} bytes>", text.len()),
        text => text,
    }
}

/// Fields, joined by `|`. One after `?` is optional.
macro_rules! fields {
    (@ ? $value:expr) => { $crate::field($value.as_ref()) };
    (@ $value:expr) => { $crate::field(Some(&$value)) };
    ($([$($field:tt)+])+) => { [$($crate::fields!(@ $($field)+)),+].join("|") };
}
use fields;

fn trace(line: String) -> Result<()> {
    log::info(&line);
    Ok(())
}

fn trace_files(files: &[File]) -> Result<()> {
    files
        .iter()
        .try_for_each(|it| trace(fields!(["file"][it.path][it.named_path][it.access.as_str()][?it.text][?it.old_text])))
}

fn trace_call(function: &str, call: &ToolCall) -> Result<()> {
    trace(fields!([function][call.id][call.name][call.kind.as_str()][call.command()][?call.cwd]))?;
    if call.mcp_server.is_some() {
        trace(fields!(["mcp"][?call.mcp_server][?call.mcp_tool]))?;
    }
    trace_files(&call.files)
}

fn trace_output(output: &ToolOutput) -> Result<()> {
    trace(fields!(["output"][output.success][output.parts.len()][output.parts.join(",")]))
}

fn trace_config(function: &str, config: &ThreadConfig) -> Result<()> {
    trace(fields!([function][?config.model][?config.mode.as_ref().map(Mode::as_str)]))
}

/// A text's first word, and what follows the space after it.
fn split(text: &str) -> (&str, &str) {
    text.split_once(' ').unwrap_or((text, ""))
}

fn decide(text: &str) -> Result<Decision> {
    match split(text) {
        ("deny", reason) => Ok(Decision::deny(reason)),
        ("ask", reason) => Ok(Decision::ask(reason)),
        ("error", message) => Err(Error::new("custom", message)),
        ("crash", message) => panic!("{message}"),
        _ => Ok(Decision::Pass),
    }
}

impl Guard for Conformance {
    fn check(call: &ToolCall) -> Result<Decision> {
        trace_call("guard", call)?;
        call::cite("größe");
        decide(call.command())
    }
}

impl PromptGuard for Conformance {
    fn check_prompt(prompt: &Prompt) -> Result<Decision> {
        trace(fields!(["prompt-guard"][prompt.text]))?;
        trace_files(&prompt.files)?;
        decide(&prompt.text)
    }
}

impl Approval for Conformance {
    fn review(request: &ApprovalRequest) -> Result<Claim> {
        trace_call("approval", &request.call)?;
        let reason = request.prompt.clone();
        Ok(match request.call.command() {
            "allow" => Claim::Allow,
            "ask" => Claim::Ask(reason),
            "deny" => Claim::Deny(reason),
            "abort" => Claim::Abort(reason),
            _ => Claim::Abstain,
        })
    }
}

impl Rewriter for Conformance {
    fn rewrite(call: &ToolCall) -> Result<Rewrite> {
        trace_call("rewriter", call)?;
        call::note("umgeschrieben ✓");
        Ok(match split(call.command()) {
            ("rewrite", command) => Rewrite::Command(command.into()),
            ("replace", _) => Rewrite::Input(call.input::<Value>()?["replacement"].take()),
            (word, _) if word.starts_with("runs") => trace_line(call).map(|()| Rewrite::Keep)?,
            _ => {
                let words = |run: &hookwell_guest::Run| [&["pnpm".into()], &run.args[..], &["a b".into()]].concat();
                let is_wanted = call.command().contains("npm");
                let line = is_wanted.then(|| call.replace(|run| (run.program == "npm").then(|| words(run))));
                line.transpose()?.flatten().map_or(Rewrite::Keep, Rewrite::Command)
            }
        })
    }
}

fn trace_line(call: &ToolCall) -> Result<()> {
    for it in call.runs()? {
        let attached: Vec<_> = it.redirections.iter().map(|it| format!("{} {}", it.kind, it.target)).collect();
        let (args, place) = (it.args.join(","), it.place.map(|place| call.command()[place].to_owned()));
        trace(
            fields!(["run"][it.program][it.path][args][?it.cwd][?it.via][attached.join(",")][it.unresolved.join(",")][?place]),
        )?;
    }
    call.all_files()?.into_iter().try_for_each(|file| trace(fields!(["uses"][file.access.as_str()][file.path])))
}

impl OutputRewriter for Conformance {
    fn rewrite_output(call: &ToolCall, output: &ToolOutput) -> Result<Option<Vec<String>>> {
        trace_call("output-rewriter", call)?;
        trace_output(output)?;
        Ok((call.command() == "reverse").then(|| output.parts.iter().rev().cloned().collect()))
    }
}

impl StopCheck for Conformance {
    fn check_stop(stop: &Stop) -> Result<Option<String>> {
        let files: Vec<_> = stop.files.iter().map(|it| format!("{} {}", it.access.as_str(), it.path)).collect();
        trace(fields!(["stop-check"][stop.retries][files.join(",")]))?;
        Ok((!files.is_empty()).then(|| format!("Fix {} files ✓", files.len())))
    }
}

impl TurnItem for Conformance {
    fn edit(item: &Item) -> Result<Option<String>> {
        trace(fields!(["turn-item"][?item.id][item.kind.as_str()][item.text]))?;
        Ok(item.text.strip_prefix("edit ").map(Into::into))
    }
}

impl ThreadLifecycle for Conformance {
    fn thread_start(config: &ThreadConfig) -> Result<()> {
        trace_config("thread-start", config)
    }

    fn thread_resume(config: &ThreadConfig) -> Result<()> {
        trace_config("thread-resume", config)
    }

    fn thread_idle() -> Result<()> {
        trace(fields!(["thread-idle"]))
    }

    fn thread_stop() -> Result<()> {
        trace(fields!(["thread-stop"]))
    }
}

impl TurnLifecycle for Conformance {
    fn turn_start(turn: &TurnStart) -> Result<()> {
        Scope::Turn.set("started", &true)?;
        trace(match &turn.started_by {
            Starter::Extension(name) => fields!(["turn-start"]["extension"][name][?turn.prompt]),
            _ => fields!(["turn-start"]["user"][""][?turn.prompt]),
        })
    }

    fn turn_stop(turn: &TurnStop) -> Result<()> {
        trace(fields!(["turn-stop"][?turn.last_message]))
    }

    fn turn_abort(reason: &AbortReason) -> Result<()> {
        trace(fields!(["turn-abort"][reason.as_str()]))
    }
}

impl ToolLifecycle for Conformance {
    fn tool_start(run: &ToolRun) -> Result<()> {
        trace(fields!(["tool-start"][run.id][run.name][run.kind.as_str()][run.source.as_str()]))
    }

    fn tool_finish(run: &ToolRun, outcome: &Outcome) -> Result<()> {
        let status = match outcome {
            Outcome::Completed { .. } => "completed",
            Outcome::Blocked => "blocked",
            Outcome::Failed { .. } => "failed",
            _ => "aborted",
        };
        let success = *outcome == Outcome::Completed { success: true };
        trace(fields!(["tool-finish"][run.id][status][success][outcome.handler_ran()]))
    }
}

impl Context for Conformance {
    fn context(moment: &Moment) -> Result<Vec<Fragment>> {
        trace(fields!(["context"][moment.name.as_str()][?moment.prompt]))?;
        moment.call.iter().try_for_each(|call| trace_call("call", call))?;
        moment.output.iter().try_for_each(trace_output)?;
        let word: String = settings::get("word")?;
        Ok(match moment.name {
            MomentName::ThreadStart => vec![Fragment::user(word), Fragment::new(Slot::DeveloperPolicy, "règle")],
            MomentName::Compaction => vec![Fragment::user(word)],
            _ => Vec::new(),
        })
    }
}

impl IdleTurn for Conformance {
    fn propose(idle: &Idle) -> Result<Option<Proposal>> {
        trace(fields!(["propose"][idle.turns_in_a_row]))?;
        Ok(match idle.turns_in_a_row {
            0 => Some(Proposal::Context("weiter ✓".into())),
            1 => Some(Proposal::Raw(Item::new(ItemKind::UserMessage, "roh ✓"))),
            _ => None,
        })
    }

    fn confirm(proposal: &Proposal) -> Result<bool> {
        match proposal {
            Proposal::Context(text) => trace(fields!(["confirm"]["context"][text])).map(|()| true),
            Proposal::Raw(item) => trace(fields!(["confirm"][item.kind.as_str()][item.text])).map(|()| false),
        }
    }
}

impl Config for Conformance {
    fn config_changed(change: &ConfigChange) -> Result<()> {
        trace_config("config-old", &change.old_config)?;
        trace_config("config-new", &change.new_config)?;
        trace(fields!(["settings"][?change.old_settings["word"].as_str()][?change.new_settings["word"].as_str()]))
    }
}

impl TokenUsage for Conformance {
    fn token_usage(usage: &Usage) -> Result<()> {
        for (name, it) in [("last", usage.last), ("total", usage.total)] {
            trace(fields!([name][it.input][it.cached_input][it.output][it.reasoning]))?;
        }
        trace(fields!(["window"][?usage.context_window]))
    }
}

impl Events for Conformance {
    fn event(event: &Event) -> Result<()> {
        trace(fields!(["event"][event.name.as_str()][?event.detail][?event.text]))
    }
}

impl Tools for Conformance {
    fn tools() -> Result<Vec<Tool>> {
        let schema = json!({"type": "object", "properties": {"text": {"type": "string"}}});
        Ok(vec![Tool::new("keep", "Behält Text", schema.clone()), Tool::new("peek", "Only looks", schema).read_only()])
    }

    /// Both try to store their text, which only `keep` may.
    fn run_tool(_: &str, input: Value) -> Result<Reply> {
        let text = input["text"].as_str().unwrap_or_default();
        Ok(commands::reply(Scope::Thread.set("kept", &text).map(|()| fields!(["kept"][text]))))
    }
}

export!(
    Conformance: Guard, PromptGuard, Approval, Rewriter, OutputRewriter, TurnItem, ThreadLifecycle, TurnLifecycle,
    ToolLifecycle, Context, IdleTurn, StopCheck, Config, TokenUsage, Events, Tools, Commands,
);
