//! `hookwell try`: a dry run, with scratch state and no log.

use std::fs::File;
use std::path::PathBuf;

use anyhow::{Context, Result};
use hookwell_agents::{Agent, EventKind, HookEvent, Moment, Opening};
use hookwell_host::text::plain;
use hookwell_host::{Fragment, Gates, Json, Outcome, OutputChange, Place, Report, Ruling, ToolRequest, Verdict};
use serde_json::json;

use super::output::{painted, print_json, say};
use crate::args::agent_parser;
use crate::dirs::Dirs;
use crate::embedded::{Embedded, Purpose};
use crate::pause;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookwell try 'git reset --hard'
  hookwell try --event event.json --agent codex --json")]
pub(crate) struct Args {
    /// A shell command, in quotes. It is judged as if the agent ran it in this folder
    #[arg(required_unless_present = "event", conflicts_with = "event")]
    command: Option<String>,
    /// A file with one hook event, or - for standard input
    #[arg(long, value_name = "FILE", requires = "agent")]
    event: Option<PathBuf>,
    /// The agent whose event or command it is [default for a command: claude]
    #[arg(long, value_parser = agent_parser())]
    agent: Option<Agent>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(crate) async fn run(dirs: &Dirs, args: Args) -> Result<()> {
    let agent = args.agent.unwrap_or(Agent::Claude);
    let (kind, mut place) = match &args.event {
        Some(path) => {
            let event = read(agent, path).with_context(|| path.display().to_string())?;
            if event.moment == Moment::Other {
                eprintln!("warning: Hookwell knows no {:?} event of {agent}, and lets it pass.", event.name);
            }
            let mut place = Place::new(event.cwd.unwrap_or_else(|| ".".into()));
            place.config = event.config;
            (event.kind, place)
        }
        None => {
            let request = ToolRequest::new("try", agent.shell_tool(), json!({"command": args.command}));
            (EventKind::BeforeTool(request), Place::new("."))
        }
    };
    [place.session_id, place.thread_id, place.turn_id] = ["try"; 3].map(|id| Some(id.into()));

    let embedded =
        Embedded::load(dirs, Purpose { workspace: Some(place.workspace()), ..Purpose::dry_run(Some(agent)) })?;
    let paused = pause::left(dirs).map(|left| pause::notice(dirs, left));
    embedded.notices.iter().chain(&paused).for_each(|notice| eprintln!("note: {}", plain(notice)));
    // So that the times are the calls' own. An extension that cannot load fails at its gate too.
    embedded.warm_up().await;
    let can_ask = match kind {
        EventKind::Prompt(_) => false,
        // Claude Code asks whenever somebody is there.
        EventKind::BeforeTool(_) => agent == Agent::Claude || agent.can_ask(embedded.config.gemini_may_ask()),
        _ => true,
    };
    let Judged { verdict, input, output, context, continuation, is_approved } =
        judge(&embedded.host.gates(place), kind).await;
    let reports = embedded.take_reports();
    let (decision, objection) = match &verdict {
        Verdict::Pass if continuation.is_some() => ("continue", None),
        Verdict::Pass if is_approved => ("allow", None),
        Verdict::Pass if !reports.iter().all(|it| it.is_evaluated() || it.shadow) => (Report::NOT_EVALUATED, None),
        Verdict::Pass => ("pass", None),
        Verdict::Ask(objection) => ("ask", Some(objection)),
        Verdict::Deny(objection) => ("deny", Some(objection)),
    };
    let remedy = objection.and_then(|objection| embedded.remedy_for(objection));

    if args.json {
        let reason = objection.map(|it| [it.reason.clone()].into_iter().chain(remedy).collect::<Vec<_>>().join(" "));
        let extension = objection.and_then(|objection| objection.extension.as_ref());
        let calls: Vec<_> = reports.iter().map(call_json).collect();
        let result = json!({"decision": decision, "extension": extension, "reason": reason, "input": input, "output": output, "context": context, "continuation": continuation, "calls": calls});
        return Ok(print_json(&result)?);
    }
    print_calls(&reports)?;
    if let Some(input) = input {
        say!("new input: {}", plain(input.as_str()))?;
    }
    for part in output.iter().flatten() {
        say!("new output: {}", plain(part))?;
    }
    context.iter().try_for_each(|text| say!("for the model: {text}"))?;
    continuation.iter().try_for_each(|prompt| say!("next prompt: {prompt}"))?;
    if decision == "ask" && !can_ask {
        eprintln!("note: {agent} cannot ask about this, so its hook denies it.");
    }
    match objection {
        Some(objection) => say!("\n{}: {objection}", painted(decision))?,
        None => say!("\n{}", painted(&decision.replace('-', " ")))?,
    }
    Ok(remedy.iter().try_for_each(|remedy| say!("{remedy}"))?)
}

fn read(agent: Agent, path: &std::path::Path) -> Result<HookEvent> {
    Ok(if path.as_os_str() == "-" { agent.read_event(std::io::stdin()) } else { agent.read_event(File::open(path)?) }?)
}

/// The verdict, what was rewritten, and what the model would get.
struct Judged {
    verdict: Verdict,
    input: Option<Json>,
    output: Option<Vec<String>>,
    context: Vec<String>,
    continuation: Option<String>,
    is_approved: bool,
}

async fn judge(gates: &Gates, kind: EventKind) -> Judged {
    let (mut input, mut output, mut context, mut continuation, mut is_approved) = (None, None, Vec::new(), None, false);
    let verdict = match kind {
        EventKind::BeforeTool(mut request) => {
            let before = request.input.clone();
            let verdict = gates.before_tool(&mut request).await;
            input = Some(request.input).filter(|input| *input != before);
            verdict
        }
        EventKind::Prompt(prompt) => {
            let verdict = gates.check_prompt(&prompt).await;
            if verdict == Verdict::Pass {
                context = gates.context_at_turn_start(Some(&prompt.text)).await;
            }
            verdict
        }
        EventKind::AfterTool(request, mut ran) => {
            gates.tool_finish(&gates.tool_run(&request), Outcome::Completed { success: ran.output.success }).await;
            let change = gates.rewrite_output(&request, &mut ran.output).await;
            context = gates.context_after_tool(&request, &ran.output).await;
            if change != OutputChange::Kept && !ran.replaceable {
                eprintln!("note: this agent lets no hook change a failed tool's output.");
            }
            output = (change == OutputChange::Rewritten).then_some(ran.output.parts);
            if let OutputChange::Withheld(objection) = change { Verdict::Deny(objection) } else { Verdict::Pass }
        }
        EventKind::Permission(mut request, question) => match gates.review(&mut request, &question, false).await {
            Ruling::Deny(objection) | Ruling::Abort(objection) => Verdict::Deny(objection),
            Ruling::Ask(objection) => objection.map_or(Verdict::Pass, Verdict::Ask),
            Ruling::Allow => {
                is_approved = true;
                Verdict::Pass
            }
        },
        other => {
            (context, continuation) = notify(gates, other).await;
            Verdict::Pass
        }
    };
    Judged {
        verdict,
        input,
        output,
        context: context.iter().map(Fragment::for_model).collect(),
        continuation,
        is_approved,
    }
}

/// Calls the gates of an event that nothing can deny. Returns the context, and the prompt of an idle turn.
async fn notify(gates: &Gates, kind: EventKind) -> (Vec<Fragment>, Option<String>) {
    match kind {
        EventKind::SessionStart(Opening::Compaction) => return (gates.context_after_compaction().await, None),
        EventKind::SessionStart(opening) => {
            if opening == Opening::Resume {
                gates.thread_resume().await
            } else {
                gates.thread_start().await
            }
            return (gates.context_at_thread_start().await, None);
        }
        EventKind::Stop(last_message) => {
            gates.turn_stop(last_message.as_deref()).await;
            gates.thread_idle().await;
            if let Some(offer) = gates.propose(0).await
                && gates.confirm(&offer).await
            {
                return (Vec::new(), Some(offer.prompt().text().into()));
            }
        }
        EventKind::Abort(reason) => gates.turn_abort(reason).await,
        EventKind::Notice(notice) => gates.event(&notice).await,
        EventKind::SessionEnd => gates.thread_stop().await,
        _ => {}
    }
    (Vec::new(), None)
}

fn call_json(report: &Report) -> serde_json::Value {
    json!({
        "extension": report.extension,
        "contributor": report.contributor,
        "answer": report.answer,
        "reason": report.reason,
        "micros": report.duration.as_micros(),
        "log": report.log,
        "messages": report.messages,
        "shadow": report.shadow,
    })
}

fn print_calls(reports: &[Report]) -> std::io::Result<()> {
    if reports.is_empty() {
        say!("No extension judges this.")?;
    }
    let width = |column: fn(&Report) -> &str| reports.iter().map(|report| column(report).len()).max().unwrap_or(0);
    let (name, contributor, answer) =
        (width(|it| &it.extension), width(|it| it.contributor.as_str()), width(|it| it.answer));
    for report in reports {
        let (millis, gap) = (report.duration.as_secs_f64() * 1e3, " ".repeat(answer - report.answer.len()));
        say!(
            "{:name$}  {:contributor$}  {}{gap}  {millis:.2} ms{}",
            report.extension,
            report.contributor,
            painted(report.answer),
            if report.shadow { "  (shadow)" } else { "" }
        )?;
        let unknown =
            report.reason.iter().filter(|_| !report.is_evaluated()).map(|why| format!("Not evaluated: {why}."));
        let failure = report.failure.iter().map(ToString::to_string).chain(unknown);
        let notes = failure.chain(report.messages.iter().cloned()).chain([report.log.clone()]);
        notes.collect::<Vec<_>>().iter().flat_map(|note| note.lines()).try_for_each(|line| say!("  | {line}"))?;
    }
    Ok(())
}
