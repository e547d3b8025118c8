//! Each grant and each gate in plain words.

use std::collections::{BTreeMap, BTreeSet};

use hookwell_host::text::plain;
use hookwell_host::{Component, Confinement, Contributor, Grant, MomentName, ToolKind};

/// Every runner but `api` is an agent that can read files.
fn reads_files(runner: &str) -> bool {
    runner != "api"
}

pub(crate) fn is_full_trust(grant: &Grant) -> bool {
    grant.is_full_trust() || matches!(grant, Grant::Runner(name) if reads_files(name))
}

fn sends(grant: &Grant) -> bool {
    let only_reads = confinement(grant).is_some_and(Confinement::only_reads);
    !only_reads && matches!(grant, Grant::Write(_) | Grant::Exec { .. } | Grant::Http(_) | Grant::Runner(_))
}

fn confinement(grant: &Grant) -> Option<&Confinement> {
    if let Grant::Exec { confinement, .. } = grant { confinement.as_deref() } else { None }
}

/// A sentence for each way in which these commands are confined.
pub(super) fn confinements<'a>(grants: impl IntoIterator<Item = &'a Grant>) -> Vec<String> {
    let mut names = BTreeMap::<_, Vec<_>>::new();
    for grant in grants {
        if let Grant::Exec { name, confinement: Some(confinement), .. } = grant {
            names.entry(confinement).or_default().push(format!("exec:{name}"));
        }
    }
    names.into_iter().map(|(how, names)| format!("Confined ({}): {how}.", names.join(", "))).collect()
}

pub(super) fn reaches(grant: &Grant) -> bool {
    sends(grant) || matches!(grant, Grant::Read(_) | Grant::Notify | Grant::Exec { .. })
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
        || grants.iter().filter_map(confinement).any(|it| it.network)
}

/// One grant, on one line.
pub(super) fn line(grant: &Grant) -> String {
    let of_confined = confinement(grant).map(|it| it.why_full_trust().map(|why| format!("  [FULL TRUST: {why}]")));
    let mark = match grant {
        _ if let Some(mark) = &of_confined => mark.as_deref().unwrap_or_default(),
        Grant::Runner(name) if reads_files(name) => {
            "  [FULL TRUST: it can read your files and send them to its provider]"
        }
        _ if grant.names_protected_file() => "  [FULL TRUST: that is a credential, or a file that controls what runs]",
        Grant::Write(_) | Grant::Exec { .. } => "  [FULL TRUST: that can lead to anything being run]",
        _ if grant.is_full_trust() => "  [FULL TRUST: it could make the agent run anything]",
        _ => "",
    };
    let word = if let Grant::Exec { name, .. } = grant { format!("exec:{name}") } else { grant.to_string() };
    let confined = if of_confined.is_some() { ", confined" } else { "" };
    plain(&format!("{}{confined} ({word}){mark}", what(grant))).replace(['\n', '\t'], "\u{fffd}")
}

/// When it is called.
pub(super) fn occasions(component: &Component) -> Vec<&'static str> {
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

pub(super) fn calls(kind: ToolKind) -> &'static str {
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
