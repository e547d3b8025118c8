//! A host with bundled extensions, and the steps that an agent takes in it.

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use hookwell_host::{
    Admission, BoxError, Component, Effects, Extension, Fragment, Host, Json, Limits, Prompt, Reply, Session, Thread,
    ThreadConfig, Tokens, ToolKind, ToolOutput, ToolRequest, Toolset, Turn, Usage,
};
use serde_json::{Value, json};
use tempfile::TempDir;

pub(crate) struct Rig {
    pub(crate) host: Host,
    pub(crate) session: Session,
    pub(crate) workspace: TempDir,
    shown: Arc<Mutex<Vec<String>>>,
}

pub(crate) struct Tools;

impl Toolset for Tools {
    fn kind(&self, tool: &str) -> ToolKind {
        if tool == "shell" { ToolKind::Shell } else { ToolKind::Other }
    }

    fn effects(&self, _: &str, input: &Json) -> Result<Effects, BoxError> {
        let input: Value = input.parse().unwrap();
        Ok(input["command"].as_str().map(|command| Effects::shell("command", command)).unwrap_or_default())
    }
}

impl Rig {
    /// `extensions` maps each name to its settings.
    pub(crate) async fn new(extensions: Value) -> Self {
        let shown = Arc::new(Mutex::new(Vec::new()));
        let messages = shown.clone();
        let host = Host::builder("test", Tools)
            .cache(Path::new(env!("CARGO_TARGET_TMPDIR")).join("bundled"))
            .pooling(false)
            .observer(move |report| {
                let failure = report.failure.map(|failure| format!("failed: {failure}"));
                messages.lock().unwrap().extend(report.messages.into_iter().chain(failure));
            })
            .build();
        // A busy machine must not fail a test.
        let mut limits = Limits::default();
        limits.time = Duration::from_secs(60);
        for (name, settings) in extensions.as_object().unwrap() {
            let extension = Extension::new(Component::from_file(hookwell_tests::guest(name)).unwrap());
            let settings = settings.as_object().unwrap().clone().into_iter();
            let extension = settings.fold(extension, |extension, (name, value)| extension.setting(name, value));
            host.add(extension.grant_wanted().limits(limits.clone())).await.unwrap();
        }
        Self { session: host.start_session("session"), host, workspace: TempDir::new().unwrap(), shown }
    }

    pub(crate) async fn thread(&self, id: &str) -> Thread {
        self.session.start_thread(id, &self.workspace, ThreadConfig::default()).await.unwrap()
    }

    /// The messages for the user and the failures, since the last call.
    pub(crate) fn shown(&self) -> Vec<String> {
        std::mem::take(&mut self.shown.lock().unwrap())
    }
}

/// Splits `EXTENSION COMMAND ARGUMENTS`.
pub(crate) fn words(line: &str) -> Vec<String> {
    line.split(' ').map(String::from).collect()
}

pub(crate) async fn run(thread: &Thread, line: &str) -> Reply {
    let words = words(line);
    thread.run_command(&words[0], &words[1], &words[2..]).await.unwrap()
}

pub(crate) async fn user_turn(thread: &Thread) -> Turn {
    thread.start_turn(Prompt::new("Go on")).await.unwrap()
}

/// A checkpoint of a thread whose one response so far had this much uncached input.
pub(crate) async fn use_tokens(thread: &Thread, total: u64) {
    let total = Tokens::new(total, 0, 0, 0);
    thread.record_usage(Usage::new(total, total)).await;
}

/// Calls a tool that succeeds. Gives the context that follows it, or the denial.
pub(crate) async fn work(turn: &Turn, tool: &str) -> Result<String, String> {
    match turn.start_tool(ToolRequest::new("call", tool, json!({}))).await {
        Admission::Run(tool) => Ok(text(&tool.complete(ToolOutput::new(["ok"], true)).await.context)),
        Admission::Blocked(objection) => Err(objection.for_model()),
        _ => panic!("{tool} was neither run nor blocked"),
    }
}

pub(crate) async fn extension_tool(turn: &Turn, name: &str, input: Value) -> Reply {
    let Admission::Run(tool) = turn.start_tool(ToolRequest::new("call", name, input)).await else {
        panic!("{name} may not run")
    };
    let reply = tool.run_extension_tool().await.unwrap();
    drop(tool.complete(ToolOutput::new([&reply.text], reply.success)).await);
    reply
}

pub(crate) fn text(fragments: &[Fragment]) -> String {
    Fragment::join(fragments, usize::MAX)
}

/// Asserts that `text` holds each piece, in order.
#[track_caller]
pub(crate) fn assert_has(text: &str, pieces: &[&str]) {
    pieces.iter().fold(text, |rest, piece| match rest.split_once(piece) {
        Some((_, after)) => after,
        None => panic!("{piece:?} is missing or out of order in:\n{text}"),
    });
}
