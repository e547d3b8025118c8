//! What the user reads before they consent to an extension, or to a new version of it.

use hookwell_agents::Agent;
use hookwell_host::text::{cut_middle, one_line, plain};
use hookwell_host::{Component, Grant, ToolKind};
use hookwell_runtime::{Record, Source};

use super::wording::{calls, confinements, could_leak, line, occasions, reaches};
use crate::fetch::Fetched;
use crate::signature;

const LEAK: &str = "[COULD LEAK: it can send what it sees or reads to others]";

/// What a component could do, from its real exports and its manifest.
pub(crate) fn screen(fetched: &Fetched) -> String {
    let (component, grants) = (&fetched.component, &fetched.record.grants);
    let manifest = component.manifest();
    let license = manifest.license.as_ref().map_or(String::new(), |license| format!(" ({license})"));
    let head = format!("{} {}{license}: {}", manifest.name(), manifest.version, manifest.description);
    let mut lines = vec![if fetched.record.source.summary().is_some() { wrapped(&head) } else { head }];
    let script = component.summary().script().map(|file| format!(", of the script {file}"));
    lines.push(format!("SHA-256 {}{}", component.summary().sha256(), script.unwrap_or_default()));
    lines.extend(origin(fetched));

    lines.push("\nIt is called:".into());
    lines.extend(occasions(component).iter().map(|occasion| format!("  - {occasion}")));
    if let Some(kinds) = &manifest.tool_kinds {
        let kinds: Vec<_> = kinds.iter().map(|&kind| calls(kind)).collect();
        lines.push(format!("  Of tool calls, only for: {}.", kinds.join(", ")));
    }
    lines.push(if grants.is_empty() { "\nIt asks for no grant." } else { "\nIt asks to:" }.into());
    lines.extend(grants.iter().map(|grant| format!("  - {}", line(grant))));
    lines.extend(confinements(grants).into_iter().chain(unconfined(fetched)).map(|it| format!("\n{it}")));
    lines.extend(could_leak(grants).then(|| format!("\n{LEAK}")));
    lines.push(match grants.iter().any(reaches) {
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

/// Where it comes from. Only the source and the signer are facts.
fn origin(Fetched { component, record }: &Fetched) -> Vec<String> {
    let source = match &record.source {
        Source::Bundled => return vec!["Source: bundled with Hookwell".into()],
        Source::Git { commit, .. } => format!("{}, at commit {commit}", record.location()),
        _ => record.location(),
    };
    let signer = record.signer.as_ref().map(|signer| format!("Signed by {}", signature::describe(signer)));
    let signer = signer.unwrap_or("Not signed, so nothing shows who wrote it.".into());
    let (manifest, mut lines) = (component.manifest(), vec![format!("Source: {}", one_line(&source)), signer]);
    let authors = Some(manifest.authors.join(", ")).filter(|it| !it.is_empty());
    for (what, claim) in [("Authors", &authors), ("Repository", &manifest.repository)] {
        let claimed =
            |claim: &String| format!("{what} (the author's own claim, not checked): {}", cut_middle(claim, 300));
        lines.extend(claim.as_ref().map(claimed).map(|it| wrapped(&it)));
    }
    lines
}

/// Left to a terminal of the usual width, an author's text could start a line as Hookwell's own do.
fn wrapped(text: &str) -> String {
    const WIDTH: usize = 80;
    let (mut all, mut column) = (String::new(), 0);
    let pieces = text.split_inclusive(' ').flat_map(|word| match word.len() < WIDTH / 2 {
        true => vec![word],
        false => word.split_inclusive(|_| true).collect(),
    });
    for piece in pieces {
        // A character that is not ASCII may be two columns wide.
        let width: usize = piece.chars().map(|c| c.len_utf8().min(2)).sum();
        if column + width >= WIDTH {
            (all, column) = (all + "\n  | ", 4);
        }
        (all, column) = (all + piece, column + width);
    }
    all
}

/// Why commands that their manifest confines need full trust, if they do.
fn unconfined(Fetched { component, record }: &Fetched) -> Option<String> {
    let why = hookwell_executor::why_not_confining().filter(|_| component.manifest().grants != record.grants)?;
    Some(format!("Its commands are meant to be confined, but {why}. They would run with all your rights."))
}

/// How a new version differs from what the user consented to.
pub(crate) struct Difference {
    pub text: String,
    /// Whether it needs new consent.
    pub grows: bool,
}

impl Difference {
    pub(crate) fn between(old: &Component, Record { grants: granted, signer, .. }: &Record, fetched: &Fetched) -> Self {
        let (new, wanted) = (&fetched.component, &fetched.record.grants);
        let (before, after) = (old.manifest(), new.manifest());
        let more: Vec<_> = wanted.iter().filter(|grant| !grant.is_covered_by(granted)).collect();
        let mut lines: Vec<_> = more.iter().map(|grant| format!("  + {}", line(grant))).collect();
        // More kinds of call are more to see and to deny.
        let had = |kind: &&ToolKind| before.tool_kinds.as_ref().is_none_or(|kinds| kinds.contains(kind));
        let has = |kind: &&ToolKind| after.tool_kinds.as_ref().is_none_or(|kinds| kinds.contains(kind));
        let kinds = ToolKind::ALL.iter().filter(|kind| has(kind) && !had(kind));
        lines.extend(kinds.map(|&kind| format!("  + be called for {}", calls(kind))));
        let known = occasions(old);
        lines.extend(occasions(new).iter().filter(|it| !known.contains(it)).map(|it| format!("  + be called {it}")));
        let grows = !lines.is_empty();
        let tighter: Vec<_> = wanted.difference(granted).filter(|grant| grant.is_covered_by(granted)).collect();
        let is_kept = |grant: &&Grant| tighter.iter().any(|it| it.unconfined() == **grant);
        lines.extend(granted.difference(wanted).filter(|it| !is_kept(it)).map(|grant| format!("  - {}", line(grant))));
        lines.extend(tighter.iter().map(|grant| format!("  = {}", line(grant))));
        if lines.is_empty() {
            lines.push("  It asks for the same as before.".into());
        }
        lines.extend(confinements(more.into_iter().chain(tighter)));
        lines.extend(unconfined(fetched).filter(|_| grows));
        lines.extend((grows && could_leak(wanted)).then(|| LEAK.into()));
        let was = signer.as_ref().filter(|_| *signer != fetched.record.signer);
        lines.extend(was.map(|was| format!("Your copy is signed by {}.", signature::describe(was))));
        lines.extend(changed_text(old, new));
        let head =
            format!("{} {} -> {}\nSHA-256 {}", after.name(), before.version, after.version, new.summary().sha256());
        Self { text: [vec![head], origin(fetched), lines].concat().join("\n"), grows }
    }
}

/// The difference of two scripts' texts. No line of it can pass for Hookwell's own.
fn changed_text(old: &Component, new: &Component) -> Option<String> {
    let file = new.summary().script().filter(|_| old.summary().sha256() != new.summary().sha256())?;
    let text =
        |it: &Component| Some(String::from_utf8_lossy(&it.summary().script().and(it.bytes().ok())?).into_owned());
    let (before, after) = (text(old).unwrap_or_default(), text(new)?);
    let changes = similar::TextDiff::configure().timeout(std::time::Duration::from_secs(2)).diff_lines(&before, &after);
    let lines: String = changes.unified_diff().to_string().lines().map(|it| format!("\n  | {}", plain(it))).collect();
    Some(format!("\n{file} has changed:{lines}"))
}
