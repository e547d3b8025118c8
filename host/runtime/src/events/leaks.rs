//! Where an agent lets no hook change an output: keeps a secret out of it, or else tells the user.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use hookwell_agents::{HookEvent, Redaction};
use hookwell_host::{EventKind, Gates, Objection, OutputChange, Place, Response, ToolKind, ToolOutput, ToolRequest};
use hookwell_shell::leaks::{Sources, follow};
use hookwell_shell::{Start, word};

use crate::configured::ConfiguredHost;

pub(super) const SECRETS: &str = "secrets";
const MARKER: &str = "[redacted-by-hookwell";
/// Of a call's files, so many are looked into, each up to this size.
const MAX_FILES: usize = 32;
const MAX_SIZE: u64 = 1 << 20;
const ROTATE: &str = "If it is a real one, rotate it.";

/// What to say of an output whose change the agent ignores.
pub(super) fn of_ignored(response: &Response) -> String {
    match response.reports.iter().any(|it| it.extension == SECRETS && it.answer == "ignored") {
        true => format!("this output holds a secret. {ROTATE}"),
        false => "this output should have been changed or withheld.".into(),
    }
}

/// At a stop, looks through the turn's outputs for which the agent called no hook.
pub(super) async fn unhooked(host: &ConfiguredHost, hook: &HookEvent, place: &Place) -> Option<String> {
    let gates = only_secrets(host, place).filter(|_| matches!(hook.event.kind, EventKind::Stop(_)))?;
    let outputs = hook.agent.unhooked_outputs(hook.transcript.as_ref()?);
    for (request, mut output) in outputs {
        if gates.rewrite_output(&request, &mut output).await == OutputChange::Rewritten {
            let agent = hook.agent.spec().title;
            return Some(format!(
                "a secret reached the model in this turn. {ROTATE} {agent} calls no hook for a failed MCP \
                 call, or for a command that is still running."
            ));
        }
    }
    None
}

/// `None` unless `secrets` is enforced.
fn only_secrets(host: &ConfiguredHost, place: &Place) -> Option<Gates> {
    let others = || host.enabled().map(|it| it.name.as_str()).filter(|name| *name != SECRETS).collect::<Vec<_>>();
    (host.is_enabled(SECRETS) && !host.is_in_shadow(SECRETS)).then(|| host.host.gates(place.clone()).without(&others()))
}

/// The files that a line reads, and for those that hold secrets, their text with a mark for each.
#[derive(Default)]
struct Files(RefCell<BTreeMap<PathBuf, Option<String>>>);

impl Sources for Files {
    fn file(&self, path: &str) -> Option<String> {
        self.0.borrow_mut().entry(path.into()).or_default().clone()
    }
}

/// An objection to a call whose output would have to be redacted, as far as the files that it names tell.
pub(super) async fn foreseen(
    host: &ConfiguredHost,
    hook: &HookEvent,
    place: &Place,
    request: &ToolRequest,
) -> Option<Objection> {
    let gates = matches!(hook.agent.spec().redaction, Redaction::Little(_)).then(|| only_secrets(host, place))??;
    let (call, home) = (gates.describe_anyhow(request), std::env::home_dir());
    let is_shown = |files: &Files| {
        let (cwd, workspace) =
            (call.cwd.as_deref().unwrap_or(place.workspace()).to_string_lossy(), place.workspace().to_string_lossy());
        let start = Start {
            cwd: &cwd,
            workspace: &workspace,
            home: home.as_deref().and_then(Path::to_str),
            temp: None,
            variables: &[],
        };
        match &call.command {
            Some(line) => follow(line, &start, files).is_shown,
            None => {
                call.kind == ToolKind::Read
                    && call.files.iter().any(|it| files.file(&it.path.to_string_lossy()).is_some())
            }
        }
    };
    let mut named = {
        let files = Files::default();
        is_shown(&files);
        files.0.into_inner()
    };
    for (path, stand_in) in named.iter_mut().take(MAX_FILES) {
        let is_small = path.metadata().is_ok_and(|it| it.is_file() && it.len() <= MAX_SIZE);
        let Some(text) = is_small.then(|| std::fs::read_to_string(path).ok()).flatten() else { continue };
        let mut output = ToolOutput::new([text], true);
        if gates.rewrite_output(request, &mut output).await == OutputChange::Rewritten {
            *stand_in = Some(output.parts.concat().replace(MARKER, &word::SECRET.to_string()));
        }
    }
    let file = named.iter().find(|it| it.1.is_some())?.0.file_name()?.to_string_lossy().into_owned();
    let reason = format!(
        "`{file}` holds a secret, and {} cannot hide that in an output. Show only the lines that you need, as with `grep`.",
        hook.agent.spec().title
    );
    let mut objection = Objection::of_host(&reason);
    objection.extension = Some(SECRETS.into());
    is_shown(&Files(named.into())).then_some(objection)
}
