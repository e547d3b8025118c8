//! Runs one hook for one event.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use hookwell_executor::{Cancel, Command, Environment, Finished, Labels, Outcome, Shell};
use hookwell_host::EventType;
use hookwell_host::hooks::{HookAnswer, HookDecision};
use hookwell_host::text::{cut_middle, plain};
use serde::{Deserialize, Serialize};

use super::{NativeHook, Spill};
use crate::adapter::{Said, excerpt};
use crate::confine::{self, Reach, Scene};
use crate::json::{Fields, without_lone_surrogates};

/// How much more than its input a hook may print. A rewrite repeats the input.
const MAX_OUTPUT: usize = 8 << 20;
const MAX_MESSAGE: usize = 2_000;
const GRACE: Duration = Duration::from_millis(500);

/// One hook with one event: all that is needed to run it, in another process too.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub(super) hook: NativeHook,
    pub(super) title: String,
    pub(super) source: String,
    pub(super) order: usize,
    pub(super) thread: String,
    pub(super) payload: std::sync::Arc<str>,
    /// `None` for this process's own.
    pub(super) cwd: Option<PathBuf>,
    /// Those that the agent sets.
    pub(super) variables: BTreeMap<String, String>,
    pub(super) timeout: Duration,
    pub(super) spill: Spill,
    /// Where the thread started, and the folders that no confined hook gets.
    pub(super) workspace: PathBuf,
    pub(super) private: Vec<PathBuf>,
    pub(super) is_projects: bool,
}

impl Job {
    /// The hook.
    pub fn hook(&self) -> &NativeHook {
        &self.hook
    }

    /// The id of the thread whose event it is, or else nothing.
    pub fn thread(&self) -> &str {
        &self.thread
    }

    /// Which of this process's variables the hook gets.
    pub fn environment(&self) -> Environment {
        let base = match (self.hook.inherit_env, self.hook.confine) {
            (Some(true), _) | (None, None) => Environment::inherit(),
            (_, Some(_)) => confine::environment(),
            (Some(false), None) => Environment::default(),
        };
        self.hook.pass_env.iter().flatten().fold(base, Environment::pass)
    }

    /// Runs the hook, and reads its answer as its agent would.
    pub async fn run(&self, cancel: &Cancel) -> HookAnswer {
        let reach = match self.reach().await {
            Ok(reach) => reach,
            Err(cause) => return self.not_run(&format!("could not be confined: {cause}")),
        };
        let command = reach.iter().fold(self.command(), |command, reach| command.confine(reach.paths.clone()));
        let finished = command.cancel_on(cancel).run().await;
        let mut answer = HookAnswer::new(&self.title);
        if let Err(cause) = self.read(&finished, &mut answer) {
            answer = self.failed(&cause);
        }
        // Most hooks that block by their exit code mean to.
        let is_meant =
            answer.blocks_by_exit && hookwell_host::Confinement::refusal_in(&finished.stderr.text()).is_none();
        if let (Some(cause), Some(reach), false) = (&mut answer.failure, &reach, is_meant) {
            *cause += &format!("\n{}", reach.note("its table"));
        }
        let omitted = finished.stdout.omitted() + finished.stderr.omitted();
        if omitted > 0 {
            answer.warnings.push(format!("printed more than {} MiB, so the middle is left out", MAX_OUTPUT >> 20));
        }
        answer.duration = finished.duration;
        self.finish(answer)
    }

    /// The answer of a hook that could not be run. `cause` completes "The hook …".
    pub fn not_run(&self, cause: &str) -> HookAnswer {
        self.finish(self.failed(cause))
    }

    async fn reach(&self) -> Result<Option<Reach>, String> {
        let (hook, Some(confinement)) = (&self.hook, self.hook.confinement()?) else { return Ok(None) };
        let words = match &hook.args {
            _ if self.is_projects => Vec::new(),
            Some(args) => [std::slice::from_ref(&hook.command), args].concat(),
            None => confine::words_of(&hook.command),
        };
        let cwd = self.cwd.clone().or_else(|| std::env::current_dir().ok()).unwrap_or_default();
        let scene = Scene { private: self.private.clone(), words, ..Scene::around(&self.workspace, &cwd) };
        scene.reach(confinement).await.map(Some)
    }

    fn event_type(&self) -> EventType {
        self.hook.agent.spec().event_type(&self.hook.event)
    }

    fn command(&self) -> Command {
        let (hook, rules) = (&self.hook, &self.hook.agent.spec().hooks);
        let command = match (&hook.args, hook.shell.as_deref()) {
            (Some(args), _) => {
                // With no shell to do it, the agent fills these in itself.
                let fill = |word: &String| {
                    self.variables
                        .iter()
                        .fold(word.clone(), |word, (name, value)| word.replace(&format!("${{{name}}}"), value))
                };
                Command::new(fill(&hook.command)).args(args.iter().map(fill))
            }
            (None, shell) => {
                let shell = match shell {
                    Some([program, options @ ..]) => Shell::new(program, options),
                    _ if cfg!(windows) => Shell::platform(),
                    _ => Shell::new(rules.shell, ["-c"]),
                };
                Command::shell(&shell, (rules.command_line)(&hook.command, &self.variables))
            }
        };
        let mut labels = Labels::new(&hook.event, "command");
        labels.mode = if hook.is_background() { "async" } else { "sync" }.into();
        let is_of_thread = matches!(self.event_type(), EventType::SessionStart | EventType::SessionEnd);
        labels.scope = if is_of_thread { "thread" } else { "turn" }.into();
        (labels.source, labels.order) = (self.source.clone(), self.order);
        let variables = self.variables.iter().chain(hook.env.iter().flatten());
        let command = variables.fold(command, |command, (name, value)| command.env(name, value));
        self.cwd
            .iter()
            .fold(command, Command::cwd)
            .environment(self.environment())
            .stdin(self.payload.clone())
            .timeout(self.timeout)
            .grace(GRACE)
            .output_limit(self.payload.len() + MAX_OUTPUT)
            .labels(labels)
    }

    fn read(&self, finished: &Finished, answer: &mut HookAnswer) -> Result<(), String> {
        let error = || finished.error.as_ref().map(ToString::to_string).unwrap_or_default();
        let (stdout, stderr) = (finished.stdout.text(), finished.stderr.text());
        match finished.outcome {
            Outcome::Completed => {}
            Outcome::Timeout => {
                let last = if stderr.trim().is_empty() { String::new() } else { format!(": {}", excerpt(&stderr)) };
                return Err(format!("timed out after {} ms{last}", self.timeout.as_millis()));
            }
            Outcome::Cancelled => return Err("was cancelled".into()),
            Outcome::SpawnError => {
                let (hook, usual) = (&self.hook, self.hook.agent.spec().hooks.shell);
                let shell = hook.shell.iter().flatten().next().map_or(usual, String::as_str);
                let with = if hook.args.is_some() { String::new() } else { format!(" with {shell}") };
                return Err(format!("could not be started{with}: {}", error()));
            }
            _ => return Err(format!("failed: {}", error())),
        }
        let (payload, stdout) = (without_lone_surrogates(&self.payload), without_lone_surrogates(&stdout));
        let (event, event_type, payload) = (&self.hook.event, self.event_type(), &Fields::parse(&payload)?);
        let takes_context = self.hook.agent.spec().capabilities.takes_context(event_type);
        let (exit, stdout, stderr) = (finished.exit_code, &*stdout, &*stderr);
        let said = Said { event, event_type, takes_context, payload, exit, stdout, stderr };
        (self.hook.agent.spec().hooks.read)(&said, answer)
    }

    /// Even a hook that fails closed never blocks a stop.
    fn failed(&self, cause: &str) -> HookAnswer {
        let mut answer = HookAnswer::new(&self.title);
        let reason = format!("This needs {}, which {cause}", self.title);
        match self.event_type() {
            _ if !self.hook.fails_closed() => {}
            EventType::Prompt | EventType::BeforeTool => answer.decision = HookDecision::Deny(reason),
            EventType::Permission => answer.decision = HookDecision::Ask(reason),
            EventType::AfterTool => {
                answer.output = Some(vec![format!("The tool ran, but its output is withheld. {reason}")]);
                answer.withholds = true;
            }
            _ => {}
        }
        answer.failure = Some(cause.into());
        answer
    }

    /// Takes out what the hook may not do, and makes its text fit for the model and the user.
    fn finish(&self, mut answer: HookAnswer) -> HookAnswer {
        if self.hook.is_background() {
            let decided = std::mem::take(&mut answer.decision) != HookDecision::Pass;
            let changes = [answer.halt.take().is_some(), answer.input.take().is_some(), answer.output.take().is_some()];
            (answer.response, answer.blocks_by_exit) = (None, false);
            if answer.failure.is_none() && (decided || changes.contains(&true)) {
                answer.warnings.push("runs in the background, so what it decided has no effect".into());
            }
        }
        let fit = |text: &str| self.spill.fit(&plain(text.trim()), self.hook.context_limit());
        answer.context = answer.context.as_deref().filter(|text| !text.trim().is_empty()).map(fit);
        let reasons = match &mut answer.decision {
            HookDecision::Ask(reason) | HookDecision::Deny(reason) => Some(reason),
            _ => None,
        };
        for reason in reasons.into_iter().chain(&mut answer.halt) {
            // Some agents ignore a denial that has no reason.
            *reason =
                if reason.trim().is_empty() { format!("No reason was given by {}.", self.title) } else { fit(reason) };
        }
        let subject = self.title.replacen("the", "The", 1);
        for message in &mut answer.messages {
            *message = plain(&cut_middle(message.trim(), MAX_MESSAGE)).into_owned();
        }
        answer.warnings.iter_mut().for_each(|warning| *warning = format!("{subject} {warning}"));
        if let Some(cause) = &mut answer.failure {
            cause.insert_str(0, if answer.blocks_by_exit { "blocked this, as it " } else { "" });
            let fix = if self.source.is_empty() { "" } else { "\nTo turn it off, add `enabled = false` to it there." };
            answer.messages.push(format!("{subject} {}{fix}", plain(cause)));
        }
        answer
    }
}
