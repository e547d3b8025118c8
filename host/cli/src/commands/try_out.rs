//! `hookwell try`: a dry run, with scratch state and no log.

use std::fs::File;
use std::path::PathBuf;

use anyhow::{Context, Result};
use hookwell_agents::{Agent, EventKind, HookEvent, Moment};
use hookwell_host::text::plain;
use hookwell_host::{Gates, Json, OutputChange, Place, Report, Ruling, ToolRequest, Verdict};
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
    let Judged { verdict, input, output } = judge(&embedded.host.gates(place), kind).await;
    let reports = embedded.take_reports();
    let (decision, objection) = match &verdict {
        Verdict::Pass => ("pass", None),
        Verdict::Ask(objection) => ("ask", Some(objection)),
        Verdict::Deny(objection) => ("deny", Some(objection)),
    };
    let remedy = objection.and_then(|objection| embedded.remedy_for(objection));

    if args.json {
        let reason = objection.map(|it| [it.reason.clone()].into_iter().chain(remedy).collect::<Vec<_>>().join(" "));
        let extension = objection.and_then(|objection| objection.extension.as_ref());
        let calls: Vec<_> = reports.iter().map(call_json).collect();
        let result = json!({"decision": decision, "extension": extension, "reason": reason, "input": input, "output": output, "calls": calls});
        return Ok(print_json(&result)?);
    }
    print_calls(&reports)?;
    if let Some(input) = input {
        say!("new input: {}", plain(input.as_str()))?;
    }
    for part in output.iter().flatten() {
        say!("new output: {}", plain(part))?;
    }
    if decision == "ask" && !can_ask {
        eprintln!("note: {agent} cannot ask about this, so its hook denies it.");
    }
    match objection {
        Some(objection) => say!("\n{}: {objection}", painted(decision))?,
        None => say!("\n{}", painted(decision))?,
    }
    Ok(remedy.iter().try_for_each(|remedy| say!("{remedy}"))?)
}

fn read(agent: Agent, path: &std::path::Path) -> Result<HookEvent> {
    Ok(if path.as_os_str() == "-" { agent.read_event(std::io::stdin()) } else { agent.read_event(File::open(path)?) }?)
}

/// The verdict, and what was rewritten.
struct Judged {
    verdict: Verdict,
    input: Option<Json>,
    output: Option<Vec<String>>,
}

async fn judge(gates: &Gates, kind: EventKind) -> Judged {
    let (mut input, mut output) = (None, None);
    let verdict = match kind {
        EventKind::BeforeTool(mut request) => {
            let before = request.input.clone();
            let verdict = gates.before_tool(&mut request).await;
            input = Some(request.input).filter(|input| *input != before);
            verdict
        }
        EventKind::Prompt(prompt) => gates.check_prompt(&prompt).await,
        EventKind::AfterTool(request, mut ran) => match gates.rewrite_output(&request, &mut ran.output).await {
            OutputChange::Withheld(objection) => Verdict::Deny(objection),
            OutputChange::Kept => Verdict::Pass,
            OutputChange::Rewritten => {
                output = Some(ran.output.parts);
                Verdict::Pass
            }
        },
        EventKind::Permission(mut request, question) => match gates.review(&mut request, &question, false).await {
            Ruling::Deny(objection) | Ruling::Abort(objection) => Verdict::Deny(objection),
            Ruling::Ask(objection) => objection.map_or(Verdict::Pass, Verdict::Ask),
            Ruling::Allow => Verdict::Pass,
        },
        _ => Verdict::Pass,
    };
    Judged { verdict, input, output }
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
        let failure = report.failure.iter().map(ToString::to_string);
        let notes = failure.chain(report.messages.iter().cloned()).chain([report.log.clone()]);
        notes.collect::<Vec<_>>().iter().flat_map(|note| note.lines()).try_for_each(|line| say!("  | {line}"))?;
    }
    Ok(())
}
