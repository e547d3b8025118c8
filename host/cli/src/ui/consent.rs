//! Says in plain words what an extension could do, and asks the user.

use std::collections::BTreeSet;
use std::io::IsTerminal;

use anyhow::{Result, bail};
use hookwell_agents::Agent;
use hookwell_host::text::plain;
use hookwell_host::{Component, Contributor, Grant, MomentName, ToolKind};

const LEAK: &str = "[COULD LEAK: it can send what it sees or reads to others]";

/// What a component could do, from its real exports and its manifest.
pub(crate) fn screen(component: &Component) -> String {
    let manifest = component.manifest();
    let license = manifest.license.as_ref().map_or(String::new(), |license| format!(" ({license})"));
    let mut lines = vec![format!("{} {}{license}: {}", manifest.name(), manifest.version, manifest.description)];
    let script = component.summary().script().map(|file| format!(", of the script {file}"));
    lines.push(format!("SHA-256 {}{}", component.summary().sha256(), script.unwrap_or_default()));

    lines.push("\nIt is called:".into());
    lines.extend(occasions(component).iter().map(|occasion| format!("  - {occasion}")));
    if let Some(kinds) = &manifest.tool_kinds {
        let kinds: Vec<_> = kinds.iter().map(|&kind| calls(kind)).collect();
        lines.push(format!("  Of tool calls, only for: {}.", kinds.join(", ")));
    }
    lines.push(if manifest.grants.is_empty() { "\nIt asks for no grant." } else { "\nIt asks to:" }.into());
    lines.extend(manifest.grants.iter().map(|grant| format!("  - {}", line(grant))));
    lines.extend(could_leak(&manifest.grants).then(|| format!("\n{LEAK}")));
    lines.push(match manifest.grants.iter().any(reaches) {
        true => "\nIt reaches nothing else outside its sandbox. Text that it sends".into(),
        false => "\nIt cannot read files, run commands or use the network itself. Text that it sends".into(),
    });
    lines.push("to the model is labelled with its name, but could still mislead the model.".into());
    for agent in Agent::ALL {
        let lacking = agent.spec().lacking.iter().filter(|gate| manifest.needs.contains(gate));
        lines.extend(lacking.map(|gate| format!("It cannot work in {agent}, which lacks the `{gate}` gate.")));
    }
    lines.join("\n")
}

/// How a new version differs from what the user consented to.
pub(crate) struct Difference {
    pub text: String,
    /// Whether it needs new consent.
    pub grows: bool,
}

impl Difference {
    pub(crate) fn between(old: &Component, granted: &BTreeSet<Grant>, new: &Component) -> Self {
        let (before, after) = (old.manifest(), new.manifest());
        let (name, sha256) = (after.name(), new.summary().sha256());
        let mut lines = vec![format!("{name} {} -> {}\nSHA-256 {sha256}", before.version, after.version)];
        lines.extend(after.grants.difference(granted).map(|grant| format!("  + {}", line(grant))));
        // More kinds of call are more to see and to deny.
        let had = |kind: &&ToolKind| before.tool_kinds.as_ref().is_none_or(|kinds| kinds.contains(kind));
        let has = |kind: &&ToolKind| after.tool_kinds.as_ref().is_none_or(|kinds| kinds.contains(kind));
        let kinds = ToolKind::ALL.iter().filter(|kind| has(kind) && !had(kind));
        lines.extend(kinds.map(|&kind| format!("  + be called for {}", calls(kind))));
        let known = occasions(old);
        lines.extend(occasions(new).iter().filter(|it| !known.contains(it)).map(|it| format!("  + be called {it}")));
        let grows = lines.len() > 1;
        lines.extend(granted.difference(&after.grants).map(|grant| format!("  - {}", line(grant))));
        if lines.len() == 1 {
            lines.push("  It asks for the same as before.".into());
        }
        lines.extend((grows && could_leak(&after.grants)).then(|| LEAK.into()));
        Self { text: lines.join("\n"), grows }
    }
}

/// Every runner but `api` is an agent that can read files.
fn reads_files(runner: &str) -> bool {
    runner != "api"
}

pub(crate) fn is_full_trust(grant: &Grant) -> bool {
    grant.is_full_trust() || matches!(grant, Grant::Runner(name) if reads_files(name))
}

fn sends(grant: &Grant) -> bool {
    matches!(grant, Grant::Write(_) | Grant::Exec { .. } | Grant::Http(_) | Grant::Runner(_))
}

fn reaches(grant: &Grant) -> bool {
    sends(grant) || matches!(grant, Grant::Read(_) | Grant::Notify)
}

/// Whether it both learns something private and has a way out.
pub(crate) fn could_leak(grants: &BTreeSet<Grant>) -> bool {
    use Grant::{
        Exec, Read, Runner, SeeFileStatus, SeeMessages, SeePrompts, SeeSecretNames, SeeToolInput, SeeToolOutput,
    };
    let learns = |grant: &Grant| {
        matches!(
            grant,
            SeePrompts
                | SeeToolInput
                | SeeToolOutput
                | SeeMessages
                | SeeFileStatus
                | SeeSecretNames
                | Read(_)
                | Exec { .. }
                | Grant::Env { value: None, .. }
                | Runner(_)
        )
    };
    grants.iter().any(|learnt| learns(learnt) && grants.iter().any(|way| sends(way) && way != learnt))
}

/// One grant, on one line.
fn line(grant: &Grant) -> String {
    let mark = match grant {
        Grant::Runner(name) if reads_files(name) => {
            "  [FULL TRUST: it can read your files and send them to its provider]"
        }
        _ if grant.names_protected_file() => "  [FULL TRUST: that is a credential, or a file that controls what runs]",
        Grant::Write(_) | Grant::Exec { .. } => "  [FULL TRUST: that can lead to anything being run]",
        _ if grant.is_full_trust() => "  [FULL TRUST: it could make the agent run anything]",
        _ => "",
    };
    let word = if let Grant::Exec { name, .. } = grant { format!("exec:{name}") } else { grant.to_string() };
    plain(&format!("{} ({word}){mark}", what(grant))).replace(['\n', '\t'], "\u{fffd}")
}

/// Fails unless the user agrees, now or by `--yes`.
pub(crate) fn require(yes: bool, question: &str, otherwise: &str) -> Result<()> {
    require_for(&[], yes, question, otherwise)
}

/// The same about extensions. The user is offered the text of those that are scripts.
pub(crate) fn require_for(about: &[&Component], yes: bool, question: &str, otherwise: &str) -> Result<()> {
    if yes {
        return Ok(());
    }
    let texts = about.iter().filter_map(|it| script_text(it).transpose()).collect::<Result<Vec<_>>>()?;
    let choices = if texts.is_empty() { "y/N" } else { "y/N, or s to show the text" };
    loop {
        match prompt(question, choices)?.as_deref() {
            Some("s" | "show") if !texts.is_empty() => eprintln!("\n{}\n", texts.join("\n\n")),
            Some("y" | "yes") => return Ok(()),
            Some(_) => bail!("{otherwise}"),
            None => {
                texts.iter().for_each(|text| eprintln!("{text}\n"));
                bail!("there is no terminal to ask for your consent on; read the above, and run this again with --yes")
            }
        }
    }
}

/// A script's name, and its lines with their numbers. None can pass for Hookwell's own, or hide anything.
pub(crate) fn script_text(component: &Component) -> Result<Option<String>> {
    let Some(file) = component.summary().script() else { return Ok(None) };
    let text = String::from_utf8_lossy(&component.bytes()?).into_owned();
    let lines = (1..).zip(text.lines()).map(|(number, line)| format!("\n{number:4} | {}", plain(line)));
    Ok(Some(format!("{file}:{}", lines.collect::<String>())))
}

/// Asks a question whose default is no. `None` if there is no terminal to ask on.
pub(crate) fn ask(question: &str) -> Result<Option<bool>> {
    Ok(prompt(question, "y/N")?.map(|answer| matches!(answer.as_str(), "y" | "yes")))
}

/// `None` if there is no terminal.
pub(crate) fn prompt(question: &str, choices: &str) -> Result<Option<String>> {
    if !(std::io::stdin().is_terminal() && std::io::stderr().is_terminal()) {
        return Ok(None);
    }
    eprint!("{question} [{choices}] ");
    let mut answer = String::new();
    // The end of the input is no answer, and must not count as Enter.
    if std::io::stdin().read_line(&mut answer)? == 0 {
        answer = "no".into();
    }
    Ok(Some(answer.trim().to_lowercase()))
}

/// When it is called.
fn occasions(component: &Component) -> Vec<&'static str> {
    let moments = MomentName::ALL.iter().filter(|&&moment| component.manifest().wants_moment(moment));
    let for_context = moments.map(|moment| match moment {
        MomentName::ThreadStart => "when a thread starts, for context",
        MomentName::Compaction => "after a compaction, for context",
        MomentName::TurnStart => "when a turn starts, for context",
        _ => "after a tool call, for context",
    });
    let all =
        |&it: &Contributor| if it == Contributor::Context { for_context.clone().collect() } else { vec![when(it)] };
    component.contributors().iter().flat_map(all).collect()
}

fn when(contributor: Contributor) -> &'static str {
    match contributor {
        Contributor::Guard => "before a tool call, to judge it",
        Contributor::PromptGuard => "on your prompts, to judge them",
        Contributor::Rewriter => "before a tool call, to change its input",
        Contributor::OutputRewriter => "after a tool call, to change its output",
        Contributor::Approval => "when the agent would ask for your permission",
        Contributor::ThreadLifecycle => "when a thread starts, is idle or stops",
        Contributor::TurnLifecycle => "when a turn starts or ends",
        Contributor::ToolLifecycle => "when a tool call starts or ends, with only its name and outcome",
        Contributor::Config => "when the model, the mode or its own settings change",
        Contributor::TokenUsage => "with the count of tokens used",
        Contributor::Tools => "when the model uses one of its tools",
        Contributor::TurnItem => "on each thing that the model says",
        Contributor::IdleTurn => "when the agent stops, to keep it going",
        Contributor::StopCheck => "before the agent stops, to check its work",
        Contributor::Events => "on compactions, notifications and subagents",
        Contributor::Commands => "when you run one of its commands",
        other => other.as_str(),
    }
}

fn what(grant: &Grant) -> String {
    let files = |glob: &str| match grant.setting() {
        Some(name) => format!("the workspace's files that you name in its setting `{name}`"),
        None => format!("the workspace's files that match {glob}"),
    };
    match grant {
        Grant::SeePrompts => "see your prompts".into(),
        Grant::SeeToolInput => "see tools' input: commands, paths and the text that is written".into(),
        Grant::SeeToolOutput => "see tools' output, with the content of files that are read".into(),
        Grant::SeeMessages => "see what the model says".into(),
        Grant::Deny => "deny what it judges, or have you asked".into(),
        Grant::RewriteInput(kind) => format!("rewrite {}", calls(*kind)),
        Grant::RewriteOutput => "change tools' output before the model sees it".into(),
        Grant::Approve(kind) => format!("approve {} in your place", calls(*kind)),
        Grant::SeeFileStatus => {
            "see the names of files and branches, and what is unsaved, in the workspace and your git repositories"
                .into()
        }
        Grant::SeeSecretNames => "see which keys in your files and your environment hold a secret, but no value".into(),
        Grant::RedactSecrets => "have Hookwell take your secrets out of tools' output".into(),
        Grant::Context => "add text to the model's prompt".into(),
        Grant::DeveloperContext => "add text with a developer's authority".into(),
        Grant::EditItems => "change what the model says before you see it".into(),
        Grant::Tools => "offer tools to the model".into(),
        Grant::IdleTurns => "start turns without you, which costs tokens".into(),
        Grant::RawIdleTurns => "start them with text that passes for yours".into(),
        Grant::Read(glob) => format!("read {}", files(glob)),
        Grant::Write(glob) => format!("write {}", files(glob)),
        Grant::Http(host) => match grant.setting() {
            Some(name) => format!("send requests to the URL that you put into its setting `{name}`"),
            None => format!("send requests to {host}"),
        },
        Grant::Exec { argv, .. } => {
            let word = |word: &String| {
                if word.is_empty() || word.contains(char::is_whitespace) { format!("{word:?}") } else { word.clone() }
            };
            let words = |from| argv.iter().skip(from).map(word).collect::<Vec<_>>().join(" ");
            match grant.setting() {
                Some(name) if argv.len() == 1 => format!("run the command that you put into its setting `{name}`"),
                Some(name) => format!("run the command that you put into its setting `{name}`, with `{}`", words(1)),
                None => format!("run `{}`", words(0)),
            }
        }
        Grant::Env { name, value: None, .. } => {
            format!("give its commands your variable {name}, which it can then read")
        }
        Grant::Env { name, value: Some(value), .. } => format!("set {name} to {value:?} for its commands"),
        Grant::Secret { name, host, .. } => format!("have your secret `{name}` sent to {host}, without seeing it"),
        Grant::Repository => "do so in the whole repository, and not only in the folder where the agent starts".into(),
        Grant::Notify => "send desktop notifications, and ring the terminal's bell".into(),
        Grant::Runner(name) => format!("send your changes to the reviewer {name}, if you configured it, at your cost"),
        other => other.to_string(),
    }
}

fn calls(kind: ToolKind) -> &'static str {
    match kind {
        ToolKind::Shell => "shell commands",
        ToolKind::Read => "file reads",
        ToolKind::Write => "file writes",
        ToolKind::Search => "searches",
        ToolKind::Fetch => "web requests",
        ToolKind::Mcp => "MCP calls",
        _ => "other tools' calls",
    }
}
