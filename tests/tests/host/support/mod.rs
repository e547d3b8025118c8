//! A host to test, and what the tests put into it.

pub(crate) mod child;
pub(crate) mod native;
pub(crate) mod steps;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use hookwell_host::*;
use serde_json::{Value, json};
use tempfile::TempDir;

/// So long that no load on the machine makes a well-behaved call miss it.
pub(crate) const AMPLE: Duration = Duration::from_secs(120);
/// For calls that never end.
pub(crate) const BRIEF: Duration = Duration::from_millis(100);

/// A host with its own workspace, whose reports are kept.
pub(crate) struct Rig {
    pub host: Host,
    reports: Arc<Mutex<Vec<Report>>>,
    workspace: TempDir,
}

impl Rig {
    pub(crate) fn new() -> Self {
        Self::with(|builder| builder)
    }

    pub(crate) fn with(set_up: impl FnOnce(HostBuilder) -> HostBuilder) -> Self {
        let reports = Arc::new(Mutex::new(Vec::new()));
        let kept = reports.clone();
        let builder = Host::builder("tester", Tools)
            .pooling(false)
            .cache(Path::new(env!("CARGO_TARGET_TMPDIR")).join("host-cache"))
            .observer(move |report| kept.lock().unwrap().push(report));
        Self { host: set_up(builder).build(), reports, workspace: tempfile::tempdir().unwrap() }
    }

    pub(crate) async fn of(extensions: impl IntoIterator<Item = Extension>) -> Self {
        let rig = Self::new();
        for extension in extensions {
            rig.add(extension).await;
        }
        rig
    }

    pub(crate) async fn add(&self, extension: Extension) {
        self.host.add(extension).await.unwrap();
    }

    pub(crate) fn root(&self) -> PathBuf {
        self.workspace.path().canonicalize().unwrap()
    }

    /// A place inside every scope.
    pub(crate) fn place(&self) -> Place {
        let mut place = Place::new(self.root());
        [place.session_id, place.thread_id, place.turn_id] = ["session", "thread", "turn"].map(|id| Some(id.into()));
        place
    }

    pub(crate) fn gates(&self) -> Gates {
        self.host.gates(self.place())
    }

    pub(crate) async fn thread(&self) -> Thread {
        self.host.start_session("session").start_thread("thread", self.root(), ThreadConfig::default()).await.unwrap()
    }

    pub(crate) async fn judge(&self, command: &str) -> Verdict {
        self.gates().before_tool(&mut shell(command)).await
    }

    /// The reports since this was last called.
    pub(crate) fn reports(&self) -> Vec<Report> {
        std::mem::take(&mut self.reports.lock().unwrap())
    }

    pub(crate) fn last_report(&self) -> Report {
        self.reports().pop().expect("an extension was called")
    }

    /// What `probe` was given since reports were last taken.
    pub(crate) fn trace(&self) -> Vec<Value> {
        let entry = |report: &Report| report.log.lines().next()?.strip_prefix("info: ")?.parse().ok();
        self.reports().iter().filter_map(entry).collect()
    }
}

/// `shell` takes a `command`, `write` a `path` and a `text`, and any other tool anything.
struct Tools;

impl Toolset for Tools {
    fn kind(&self, tool: &str) -> ToolKind {
        tool.parse().unwrap_or(ToolKind::Other)
    }

    fn effects(&self, tool: &str, input: &Json) -> Result<Effects, BoxError> {
        let input: Value = input.parse()?;
        let field = |name: &str| input[name].as_str().ok_or(format!("no `{name}`"));
        Ok(match tool {
            "shell" => Effects::shell("command", field("command")?),
            "write" => Effects::files([File::write(field("path")?, field("text")?)]),
            _ => Effects::default(),
        })
    }
}

pub(crate) fn shell(command: &str) -> ToolRequest {
    ToolRequest::new(command.chars().take(20).collect::<String>(), "shell", json!({"command": command}))
}

pub(crate) fn write(path: &str, text: &str) -> ToolRequest {
    ToolRequest::new("write", "write", json!({"path": path, "text": text}))
}

pub(crate) fn words(line: &str) -> Vec<String> {
    line.split_whitespace().map(Into::into).collect()
}

pub(crate) fn component(name: &str) -> Component {
    Component::from_file(hookwell_tests::guest(name)).unwrap()
}

/// A test guest, with all that it asks for and ample time.
pub(crate) fn guest(name: &str) -> Extension {
    trusted(component(name))
}

pub(crate) fn trusted(component: Component) -> Extension {
    Extension::new(component).grant_wanted().limits(limits(|_| {}))
}

/// The default limits with ample time, after `change`.
pub(crate) fn limits(change: impl FnOnce(&mut Limits)) -> Limits {
    let mut limits = Limits::default();
    (limits.time, limits.tool_time) = (AMPLE, AMPLE);
    change(&mut limits);
    limits
}

#[track_caller]
pub(crate) fn denial(verdict: Verdict) -> Objection {
    let Verdict::Deny(objection) = verdict else { panic!("expected a denial, got {verdict:?}") };
    objection
}

#[track_caller]
pub(crate) fn failure(verdict: Verdict) -> Failure {
    let objection = denial(verdict);
    objection.failure.clone().unwrap_or_else(|| panic!("expected a failure, got {objection}"))
}

#[track_caller]
pub(crate) fn running(admission: Admission) -> RunningTool {
    let Admission::Run(tool) = admission else { panic!("the call may not run") };
    tool
}

#[track_caller]
pub(crate) fn question(admission: Admission) -> Question {
    let Admission::Ask(question) = admission else { panic!("the user is not asked") };
    question
}

#[track_caller]
pub(crate) fn assert_has(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "{part:?} is not in {text:?}");
}
