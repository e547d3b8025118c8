//! Native contributors, for tests that control order and timing.

use std::sync::{Arc, Mutex};

use hookwell_host::native::*;
use hookwell_host::*;
use tokio::sync::Semaphore;
use tokio::task::yield_now;

use super::limits;

/// A native extension with the grants that these tests use, and ample time.
pub(crate) fn native(name: &str, contributors: Contributors) -> Extension {
    native_with(name, "", contributors)
}

/// As [`native`], with more lines in its manifest.
pub(crate) fn native_with(name: &str, lines: &str, contributors: Contributors) -> Extension {
    let manifest = format!(
        r#"name = "{name}"
        version = "1.0.0"
        description = "d"
        grants = [
            "see:prompts", "see:tool-input", "see:tool-output", "see:messages", "deny", "rewrite-input:shell",
            "rewrite-input:write", "rewrite-output", "approve:shell", "context", "context:developer", "edit-items",
            "tools", "idle-turns", "idle-turns:raw", "see:file-status",
        ]
        {lines}"#
    );
    Extension::native(manifest.parse().unwrap(), contributors).limits(limits(|_| {}))
}

/// Gives the same answer every time.
pub(crate) struct Says<T>(pub Result<T, Failure>);

pub(crate) fn says<T>(answer: T) -> Arc<Says<T>> {
    Arc::new(Says(Ok(answer)))
}

pub(crate) fn fails<T>() -> Arc<Says<T>> {
    Arc::new(Says(Err(Failure::error("no"))))
}

macro_rules! says {
    ($($contributor:ident::$function:ident($($input:ty),*) -> $answer:ty;)+) => {$(
        #[async_trait]
        impl $contributor for Says<$answer> {
            async fn $function(&self, _: &Call, $(_: $input),*) -> Result<$answer, Failure> {
                self.0.clone()
            }
        }
    )+};
}

says! {
    Guard::check(&ToolCall) -> Decision;
    PromptGuard::check_prompt(&Prompt) -> Decision;
    Approval::review(&ToolCall, &str) -> Claim;
    Rewriter::rewrite(&ToolCall) -> Rewrite;
    OutputRewriter::rewrite_output(&ToolCall, &ToolOutput) -> Option<Vec<String>>;
    TurnItem::edit(&Item) -> Option<String>;
    Context::context(Moment<'_>) -> Vec<(Slot, String)>;
    IdleTurn::propose(u32) -> Option<Proposal>;
}

/// Appends its text to a command, an output or an item.
pub(crate) struct Appends(pub &'static str);

#[async_trait]
impl Rewriter for Appends {
    async fn rewrite(&self, _: &Call, tool: &ToolCall) -> Result<Rewrite, Failure> {
        Ok(Rewrite::Command(tool.command.clone().unwrap_or_default() + self.0))
    }
}

#[async_trait]
impl OutputRewriter for Appends {
    async fn rewrite_output(
        &self,
        _: &Call,
        _: &ToolCall,
        output: &ToolOutput,
    ) -> Result<Option<Vec<String>>, Failure> {
        Ok(Some(output.parts.iter().map(|part| part.clone() + self.0).collect()))
    }
}

#[async_trait]
impl TurnItem for Appends {
    async fn edit(&self, _: &Call, item: &Item) -> Result<Option<String>, Failure> {
        Ok(Some(item.text.clone() + self.0))
    }
}

/// A guard that answers once it is opened.
pub(crate) struct Held(Semaphore, Decision);

impl Held {
    pub(crate) fn new(decision: Decision) -> Arc<Self> {
        Arc::new(Self(Semaphore::new(0), decision))
    }

    pub(crate) fn open(&self) {
        self.0.close();
    }
}

#[async_trait]
impl Guard for Held {
    async fn check(&self, _: &Call, _: &ToolCall) -> Result<Decision, Failure> {
        let _closed = self.0.acquire().await;
        Ok(self.1.clone())
    }
}

/// Follows every scope. Each call awaits before it takes effect, so one that is cut short is missed.
/// It judges a call by the words in its command.
#[derive(Default)]
pub(crate) struct Recorder {
    lines: Mutex<Vec<String>>,
    turns_begun: Mutex<usize>,
}

impl Recorder {
    pub(crate) fn extension(self: &Arc<Self>) -> Extension {
        let lifecycles = Contributors::new()
            .thread_lifecycle(self.clone())
            .turn_lifecycle(self.clone())
            .tool_lifecycle(self.clone());
        native("recorder", lifecycles.guard(self.clone()).prompt_guard(self.clone()).approval(self.clone()))
    }

    pub(crate) fn lines(&self) -> Vec<String> {
        self.lines.lock().unwrap().clone()
    }

    /// Counts a turn as soon as its start gate is entered.
    pub(crate) fn turns_begun(&self) -> usize {
        *self.turns_begun.lock().unwrap()
    }

    pub(crate) fn note(&self, line: impl Into<String>) {
        self.lines.lock().unwrap().push(line.into());
    }

    /// Fails unless each scope that began has ended, once and inside the scope around it.
    #[track_caller]
    pub(crate) fn assert_all_ended(&self, case: &str) {
        let lines = self.lines();
        let (mut thread, mut turn, mut calls) = (false, false, Vec::new());
        for line in &lines {
            let mut words = line.split(' ');
            let (gate, id) = (words.next().unwrap(), words.next());
            let fits = match gate {
                "thread-start" | "thread-resume" => !std::mem::replace(&mut thread, true),
                "thread-stop" => std::mem::take(&mut thread) && !turn,
                "turn-start" => thread && !std::mem::replace(&mut turn, true),
                "turn-stop" | "turn-abort" => std::mem::take(&mut turn) && calls.is_empty(),
                "guard" => {
                    calls.push(id);
                    turn
                }
                "tool-start" => calls.contains(&id),
                "tool-finish" => calls.extract_if(.., |open| *open == id).count() == 1,
                "lost" => false,
                _ => thread,
            };
            assert!(fits, "{case}: `{line}` is out of place in {lines:#?}");
        }
        assert!(!thread, "{case}: the thread never stopped in {lines:#?}");
    }

    async fn record(&self, line: impl Into<String>) -> Result<(), Failure> {
        yield_now().await;
        self.note(line);
        Ok(())
    }

    async fn begin(&self, call: &Call, scopes: &[Scope], line: String) -> Result<(), Failure> {
        for &scope in scopes {
            call.state(scope).set("open", b"").await?;
        }
        self.record(line).await
    }

    async fn end(&self, call: &Call, scopes: &[Scope], line: String) -> Result<(), Failure> {
        self.record(line).await?;
        for &scope in scopes {
            if call.state(scope).get("open").await != Ok(Some(Vec::new())) {
                self.note(format!("lost {scope} state"));
            }
        }
        Ok(())
    }
}

#[async_trait]
impl ThreadLifecycle for Recorder {
    async fn thread_start(&self, call: &Call) -> Result<(), Failure> {
        self.begin(call, &[Scope::Thread, Scope::Session], "thread-start".into()).await
    }

    async fn thread_resume(&self, call: &Call) -> Result<(), Failure> {
        self.begin(call, &[Scope::Thread, Scope::Session], "thread-resume".into()).await
    }

    async fn thread_idle(&self, _: &Call) -> Result<(), Failure> {
        self.record("thread-idle").await
    }

    async fn thread_stop(&self, call: &Call) -> Result<(), Failure> {
        self.end(call, &[Scope::Thread, Scope::Session], "thread-stop".into()).await
    }
}

#[async_trait]
impl TurnLifecycle for Recorder {
    async fn turn_start(&self, call: &Call, starter: &Starter, prompt: Option<&str>) -> Result<(), Failure> {
        *self.turns_begun.lock().unwrap() += 1;
        let by = if let Starter::Extension(name) = starter { name } else { prompt.unwrap_or_default() };
        self.begin(call, &[Scope::Turn], format!("turn-start {by}")).await
    }

    async fn turn_stop(&self, call: &Call, _: Option<&str>) -> Result<(), Failure> {
        self.end(call, &[Scope::Turn], "turn-stop".into()).await
    }

    async fn turn_abort(&self, call: &Call, reason: AbortReason) -> Result<(), Failure> {
        self.end(call, &[Scope::Turn], format!("turn-abort {reason}")).await
    }
}

#[async_trait]
impl ToolLifecycle for Recorder {
    async fn tool_start(&self, _: &Call, run: &ToolRun) -> Result<(), Failure> {
        self.record(format!("tool-start {}", run.id)).await
    }

    async fn tool_finish(&self, call: &Call, run: &ToolRun, outcome: ToolOutcome) -> Result<(), Failure> {
        self.end(call, &[Scope::Turn], format!("tool-finish {} {outcome:?}", run.id)).await
    }
}

#[async_trait]
impl Guard for Recorder {
    async fn check(&self, _: &Call, tool: &ToolCall) -> Result<Decision, Failure> {
        self.note(format!("guard {}", tool.id));
        yield_now().await;
        Ok(match tool.id.split('-').next() {
            Some("ask") => Decision::Ask("asked".into()),
            Some("deny") => Decision::Deny("denied".into()),
            _ => Decision::Pass,
        })
    }
}

#[async_trait]
impl PromptGuard for Recorder {
    async fn check_prompt(&self, _: &Call, prompt: &Prompt) -> Result<Decision, Failure> {
        yield_now().await;
        Ok(if prompt.text == "deny" { Decision::Deny("denied".into()) } else { Decision::Pass })
    }
}

#[async_trait]
impl Approval for Recorder {
    async fn review(&self, _: &Call, _: &ToolCall, prompt: &str) -> Result<Claim, Failure> {
        yield_now().await;
        Ok(match prompt {
            "allow" => Claim::Allow,
            "deny" => Claim::Deny("denied".into()),
            "abort" => Claim::Abort("aborted".into()),
            _ => Claim::Abstain,
        })
    }
}
