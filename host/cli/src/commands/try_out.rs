//! `hookwell try`: a dry run, with scratch state and no log.

use std::fs::File;
use std::mem::replace;
use std::path::PathBuf;

use anyhow::{Context, Result};
use hookwell_agents::{Agent, HookEvent};
use hookwell_host::text::plain;
use hookwell_host::{
    Action, AgentEvent, Capabilities, EventKind, Fragment, Host, Pipeline, Place, Report, Response, ThreadState,
    ToolRequest,
};
use hookwell_runtime::managed::{self, Occasion, Policy};
use hookwell_runtime::{ConfiguredHost, Dirs, HostOptions, pause};
use serde_json::json;

use crate::fetch::Fetched;
use crate::ui::{agent_parser, painted, print_json};

/// How much of the log of a call that succeeded is shown without `--verbose`.
const FIRST_LINES: usize = 5;

#[derive(clap::Args)]
#[command(after_help = crate::ui::examples("  hookwell try 'git reset --hard'\n  hookwell try --with my-guard.py -v 'npm publish'\n  hookwell try --event event.json --agent AGENT --json"))]
pub(crate) struct Args {
    /// A shell command, in quotes. It is judged as if the agent ran it in this folder
    #[arg(required_unless_present = "event", conflicts_with = "event")]
    command: Option<String>,
    /// A file with one hook event, or - for standard input
    #[arg(long, value_name = "FILE", requires = "agent")]
    event: Option<PathBuf>,
    /// The agent whose event or command it is [default for a command: the first of the possible values]
    #[arg(long, value_parser = agent_parser(|_| true))]
    agent: Option<Agent>,
    /// Add this extension for the one try, in the place of any with the same name
    #[arg(long, value_name = "NAME|FILE|SOURCE")]
    with: Option<String>,
    /// Exit with 1 if the decision is another
    #[arg(long, value_parser = ["pass", "ask", "deny"], value_name = "DECISION")]
    expect: Option<String>,
    /// Show all that each extension logs, and not only the first lines
    #[arg(long, short)]
    verbose: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(crate) async fn run(dirs: &Dirs, args: Args) -> Result<()> {
    let (mut agent, mut place) = (args.agent.unwrap_or(Agent::ALL[0]), Place::new("."));
    let mut kind =
        EventKind::BeforeTool(ToolRequest::new("try", agent.spec().tools.first(), json!({"command": args.command})));
    let hook = args.event.as_ref().map(|path| read(agent, path).with_context(|| path.display().to_string()));
    let hook = hook.transpose()?;
    if let Some(hook) = &hook {
        let AgentEvent { workspace, cwd, config, kind: its_kind, .. } = hook.event.clone();
        (agent, kind, place) = (hook.agent, its_kind, Place::new(cwd.or(workspace).unwrap_or_else(|| ".".into())));
        place.config = config;
        if matches!(kind, EventKind::Other) {
            eprintln!("warning: Hookwell knows no {:?} event of {agent}, and lets it pass.", hook.name);
        }
    }
    let (workspace, transcript_of) = (Some(place.workspace()), hook.as_ref());
    let options = HostOptions { workspace, transcript_of, ..HostOptions::dry_run(Some(agent)) };
    let configured = ConfiguredHost::load(dirs, options)?;
    let paused = pause::left(dirs).map(|left| pause::notice(dirs, left));
    configured.all_notices().chain(&paused).for_each(|notice| eprintln!("note: {notice}"));
    configured.check_examples().await?;
    // So that the times are the calls' own. An extension that cannot load fails at its gate too.
    configured.warm_up().await;
    if let Some(named) = &args.with {
        let add = async { Fetched::to_try(dirs, named).await?.check(&configured).await };
        add.await.with_context(|| format!("cannot try {named}"))?;
    }

    // The thread is just where it would be at such an event.
    let scopes = match kind {
        EventKind::SessionStart(opening) if opening != hookwell_host::Opening::Compaction => 1,
        EventKind::Prompt(_) | EventKind::SessionEnd => 2,
        _ => 3,
    };
    [place.thread_id, place.session_id, place.turn_id] = [0, 1, 2].map(|depth| (depth < scopes).then(|| "try".into()));
    let is_fixed =
        if let EventKind::AfterTool(_, it) = &mut kind { !replace(&mut it.replaceable, true) } else { false };
    let (gates, event) = (configured.gates(place), AgentEvent::from(kind));
    let mut response = Pipeline::run(&mut ThreadState::at(&gates), &gates, &event, Capabilities::ALL).await;
    if let Some(policy) = Policy::load()? {
        let host = || Host::builder(agent.name(), agent).sharing_code_with(&configured.host).dry_run(true);
        policy.check(&host().build()).await?;
        let occasion =
            Occasion { event: &event, place: gates.place().clone(), obeyed: Capabilities::ALL, host: host() };
        managed::dry_run(&policy, dirs, occasion, &mut response).await?;
    }
    let rule = response.rule().map(String::from);
    let Response { action, reason, objection, input, output, context, reports, hooks, .. } = response;
    let decision = match action {
        Action::Pass if objection.is_some() => "ask",
        Action::Pass if !reports.iter().all(|it| it.is_evaluated() || it.shadow) => Report::NOT_EVALUATED,
        Action::Abort => "deny",
        action => Response::new(action, "").decision(),
    };
    let as_expected = || {
        let expected = args.expect.as_ref().filter(|expected| *expected != decision);
        expected.map_or(Ok(()), |expected| Err(anyhow::anyhow!("expected {expected}, and the decision is {decision}")))
    };
    if is_fixed && output.is_some() {
        eprintln!("note: this agent lets no hook change this output.");
    }
    let can_ask = agent.spec().capabilities.ask || agent.capabilities(configured.config.lets_ask(agent)).ask;
    if action == Action::Ask && !can_ask && !args.json {
        eprintln!("note: {agent} cannot ask about this, so its hook denies it.");
    }
    let (objection, output) = (objection.as_ref(), output.filter(|_| action != Action::Deny));
    let (fix, continuation) =
        (objection.and_then(|it| configured.advice_for(it)), (action == Action::Continue).then_some(reason));
    let context: Vec<_> = context.iter().map(Fragment::for_model).collect();
    if args.json {
        let reason = objection.map(|it| [it.reason.clone()].into_iter().chain(fix).collect::<Vec<_>>().join(" "));
        let extension = objection.and_then(|objection| objection.extension.as_ref());
        let calls: Vec<_> = reports.iter().map(call_json).collect();
        let result = json!({"decision": decision, "extension": extension, "rule": rule, "reason": reason, "input": input, "output": output, "context": context, "continuation": continuation, "calls": calls});
        print_json(&result)?;
        return as_expected();
    }
    print_calls(&reports, !hooks.is_empty(), args.verbose)?;
    for hook in &hooks {
        say!("{} ran, as it is confined to reading.", hook.hook.replacen("the", "The", 1))?;
        hook.messages.iter().flat_map(|it| it.lines()).try_for_each(|line| say!("  | {line}"))?;
    }
    if let Some(input) = input {
        say!("new input: {}", plain(input.as_str()))?;
    }
    for part in output.iter().flatten() {
        say!("new output: {}", plain(part))?;
    }
    context.iter().try_for_each(|text| say!("for the model: {text}"))?;
    continuation.iter().try_for_each(|prompt| say!("next prompt: {prompt}"))?;
    match objection {
        Some(objection) => say!("\n{}: {objection}", painted(decision))?,
        None => say!("\n{}", painted(&decision.replace('-', " ")))?,
    }
    fix.iter().try_for_each(|fix| say!("{fix}"))?;
    as_expected()
}

fn read(agent: Agent, path: &std::path::Path) -> Result<HookEvent> {
    Ok(if path.as_os_str() == "-" { agent.read_event(std::io::stdin()) } else { agent.read_event(File::open(path)?) }?)
}

fn call_json(report: &Report) -> serde_json::Value {
    json!({
        "extension": report.extension,
        "contributor": report.contributor,
        "answer": report.answer,
        "reason": report.reason,
        "rule": report.rule,
        "micros": report.duration.as_micros(),
        "log": report.log,
        "messages": report.messages,
        "shadow": report.shadow,
    })
}

fn print_calls(reports: &[Report], has_hooks: bool, verbose: bool) -> std::io::Result<()> {
    if reports.is_empty() && !has_hooks {
        say!("No extension judges this.")?;
    }
    let width = |column: fn(&Report) -> &str| reports.iter().map(|report| column(report).len()).max().unwrap_or(0);
    let (name, contributor, answer) =
        (width(|it| &it.extension), width(|it| it.contributor.as_str()), width(|it| it.answer));
    for report in reports {
        let (millis, gap) = (report.duration.as_secs_f64() * 1e3, " ".repeat(answer - report.answer.len()));
        let (answer, shadow) = (painted(report.answer), if report.shadow { "  (shadow)" } else { "" });
        let rule = report.rule.as_ref().map_or(String::new(), |rule| format!("  rule `{rule}`"));
        say!(
            "{:name$}  {:contributor$}  {answer}{gap}  {millis:.2} ms{shadow}{rule}",
            report.extension,
            report.contributor
        )?;
        let unknown =
            report.reason.iter().filter(|_| !report.is_evaluated()).map(|why| format!("Not evaluated: {why}."));
        let failure = report.failure.iter().map(ToString::to_string).chain(unknown);
        let mut log: Vec<_> = report.log.lines().map(String::from).collect();
        if !verbose && report.failure.is_none() && log.len() > FIRST_LINES + 1 {
            let more = log.split_off(FIRST_LINES).len();
            log.push(format!("[{more} more lines, which -v shows]"));
        }
        let notes = failure.chain(report.messages.iter().cloned()).chain(log);
        notes.collect::<Vec<_>>().iter().flat_map(|note| note.lines()).try_for_each(|line| say!("  | {line}"))?;
    }
    Ok(())
}
