//! Where an agent lets no hook change an output: denies a call that would show a secret from a file.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};

use hookwell_agents::{HookEvent, Redaction, Spec};
use hookwell_host::files::paths_in;
use hookwell_host::text::quote;
use hookwell_host::{Objection, OutputChange, Place, ToolCall, ToolKind, ToolOutput, ToolRequest};
use hookwell_shell::leaks::{Sources, follow};
use hookwell_shell::{Start, word};
use serde_json::Value;

use super::leaks::{SECRETS, only_secrets};
use crate::configured::ConfiguredHost;

/// For one call, so many names in folders are looked at, and so many bytes are read.
const MAX_NAMES: usize = 1_000;
const MAX_BYTES: u64 = 1 << 20;

/// What a line reads, by the word that names it, with the text of those files that hold secrets.
#[derive(Default)]
struct Files(RefCell<BTreeMap<String, String>>);

impl Sources for Files {
    fn file(&self, path: &str) -> Option<String> {
        Some(self.0.borrow_mut().entry(path.into()).or_default().clone()).filter(|it| !it.is_empty())
    }

    fn has_true_lines(&self) -> bool {
        true
    }
}

/// A shell command that shows as much as the call does.
fn as_line(spec: &Spec, call: &ToolCall, input: &Value) -> Option<String> {
    let paths = call.files.iter().map(|it| quote(&it.path.to_string_lossy())).collect::<Vec<_>>().join(" ");
    match call.kind {
        ToolKind::Read => {
            let [first, count] = spec.lines_of_read.map(|key| input[key].as_i64());
            // Some agents count from 0, and some from 1.
            Some(match (first.unwrap_or(1), count) {
                (last @ ..0, _) => format!("tail -n {} {paths}", last.unsigned_abs()),
                (first, Some(count)) => format!("sed -n {},{}p {paths}", first.max(1), first.saturating_add(count)),
                (first, None) => format!("tail -n +{first} {paths}"),
            })
        }
        ToolKind::Search if input["output_mode"] == "content" => {
            Some(format!("grep -Eie {} {paths}", quote(input["pattern"].as_str()?)))
        }
        _ => call.command.clone(),
    }
}

/// The files that a word names, which may be a glob or a folder. The nearest come first, and hidden ones stay out.
fn named_by(path: &str, names_left: &mut usize) -> Vec<PathBuf> {
    let mut inside = |folder: &Path, pattern: &str| {
        let is_named = |it: &PathBuf| it.file_name().is_some_and(|it| word::matches(pattern, &it.to_string_lossy()));
        let all: Vec<_> = paths_in(folder).take(*names_left).collect();
        *names_left -= all.len();
        all.into_iter().filter(is_named).collect::<Vec<_>>()
    };
    let mut queue = VecDeque::from([PathBuf::from("/")]);
    for part in path.split('/').filter(|it| !it.is_empty()) {
        let step = |at: &PathBuf| if word::is_known(part) { vec![at.join(part)] } else { inside(at, part) };
        queue = queue.iter().flat_map(step).collect();
    }
    let mut files = Vec::new();
    while let Some(path) = queue.pop_front() {
        match path.is_dir() {
            true => queue.extend(inside(&path, &word::STAR.to_string())),
            false => files.push(path),
        }
    }
    files
}

/// The text with a mark for each secret. Each line keeps its number, though one marker may stand for several.
fn stand_in(text: &str, redacted: &str) -> String {
    let (is_aligned, kept) =
        (text.lines().count() == redacted.lines().count(), redacted.lines().collect::<HashSet<_>>());
    let (marker, mut changed) = (format!("[{}", hookwell_secrets::MARKER_STEM), redacted.lines());
    let line = |line| match (changed.next(), kept.contains(line)) {
        (_, true) => format!("{line}\n"),
        // A mark at the start of a line would stand for any text.
        (Some(own), _) if is_aligned && !own.starts_with(&marker) => {
            own.replace(&marker, &word::SECRET.to_string()) + "\n"
        }
        _ => format!(" {}\n", word::SECRET),
    };
    text.lines().map(line).collect()
}

/// An objection to a call whose output would have to be redacted, as far as the files that it names tell.
pub(super) async fn objection(
    host: &ConfiguredHost,
    hook: &HookEvent,
    place: &Place,
    request: &ToolRequest,
) -> Option<Objection> {
    let spec = hook.agent.spec();
    let gates = matches!(spec.redaction, Redaction::Little(_)).then(|| only_secrets(host, place))??;
    let (call, home) = (gates.describe_anyhow(request), std::env::home_dir());
    let line = as_line(spec, &call, &request.input.as_str().parse().unwrap_or_default())?;
    let cwd = call.cwd.as_deref().unwrap_or(place.workspace()).to_string_lossy();
    let (workspace, home) = (&place.workspace().to_string_lossy(), home.as_deref().and_then(Path::to_str));
    let is_shown = |files: &Files| {
        follow(&line, &Start { cwd: &cwd, workspace, home, temp: None, variables: &[] }, files).is_shown
    };
    let words = Files::default();
    is_shown(&words);

    let (mut names_left, mut bytes_left, mut read) = (MAX_NAMES, MAX_BYTES, Vec::new());
    for word in words.0.into_inner().into_keys() {
        for path in named_by(&word, &mut names_left) {
            let size = path.metadata().ok().filter(|it| it.is_file() && it.len() <= bytes_left).map(|it| it.len());
            let Some((size, bytes)) = size.and_then(|size| Some((size, std::fs::read(&path).ok()?))) else { continue };
            bytes_left -= size;
            read.push((word.clone(), path, String::from_utf8_lossy(&bytes).into_owned()));
        }
    }
    let mut output = ToolOutput::new(read.iter().map(|it| it.2.clone()), true);
    (!read.is_empty() && gates.rewrite_output(request, &mut output).await == OutputChange::Rewritten).then_some(())?;

    let with_secrets = read.iter().zip(&output.parts).filter(|(it, redacted)| it.2 != **redacted);
    let mut shown = with_secrets.filter_map(|((word, path, text), redacted)| {
        let text = stand_in(text, redacted);
        let line = text.lines().position(|it| it.contains(word::SECRET))? + 1;
        is_shown(&Files(BTreeMap::from([(word.clone(), text)]).into())).then_some((path, line))
    });
    let (path, line) = shown.next()?;
    let reason = format!(
        "`{}` holds a secret, first in line {line}, and {} cannot hide that in an output. Leave out each line that has one.",
        path.strip_prefix(place.workspace()).unwrap_or(path).display(),
        spec.title
    );
    let mut objection = Objection::of_host(&reason);
    objection.extension = Some(SECRETS.into());
    Some(objection)
}
