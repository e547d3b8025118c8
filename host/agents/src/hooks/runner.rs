//! Picks the hooks for an event, and runs them.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

use futures_util::future::join_all;
use hookwell_executor::Cancel;
use hookwell_host::hooks::{HookAnswer, NativeHooks, Occasion};
use hookwell_host::native::async_trait;
use hookwell_host::{Place, ToolRequest};

use super::background::Tasks;
use super::{Background, InvalidHook, Job, NativeHook, Spill, Syntax, matcher, payload};
use crate::json::{Fields, without_lone_surrogates};
use crate::{Agent, HookEvent};

/// Runs native hooks on the executor, each in the protocol of the agent that it was written for.
/// Give it to `HostBuilder::hooks`. It needs a tokio runtime with I/O and time.
pub struct Hooks {
    hooks: RwLock<Arc<[NativeHook]>>,
    spill: Spill,
    private: Vec<PathBuf>,
    /// Set if the hooks' agent itself has called.
    caller: Option<Caller>,
    elsewhere: Option<Box<dyn Background>>,
    tasks: Tasks,
    cancel: Cancel,
}

struct Caller {
    agent: Agent,
    /// `None` if another agent runs this one's hooks.
    event: Option<String>,
    payload: Arc<Vec<u8>>,
    settings: Vec<PathBuf>,
}

impl Hooks {
    /// These hooks, in this order. Matchers are held against your tools' names as they are.
    pub fn new(hooks: impl IntoIterator<Item = NativeHook>, spill: Spill) -> Result<Self, InvalidHook> {
        let (hooks, cancel) = (RwLock::new(checked(hooks)?), Cancel::new());
        Ok(Self {
            hooks,
            spill,
            private: Vec::new(),
            caller: None,
            elsewhere: None,
            tasks: Tasks::new(cancel.clone()),
            cancel,
        })
    }

    /// Keeps these folders from every confined hook, whatever its paths say.
    #[must_use]
    pub fn hiding(mut self, folders: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        self.private.extend(folders.into_iter().map(Into::into));
        self
    }

    /// For a process that an agent started for this event. Its hooks get the event as the agent
    /// sent it, but for a rewritten input. One that the agent runs itself, from one of these
    /// settings files, is left out.
    #[must_use]
    pub fn answering(mut self, event: &HookEvent, settings: Vec<PathBuf>) -> Self {
        let (agent, payload) = (event.hook_of, event.payload.clone());
        let name = (event.agent == agent).then(|| event.name.clone());
        self.caller = Some(Caller { agent, event: name, payload, settings });
        self
    }

    /// Who runs async hooks. Default: tasks of this process.
    #[must_use]
    pub fn background(mut self, background: impl Background) -> Self {
        self.elsewhere = Some(Box::new(background));
        self
    }

    /// Replaces the hooks. Those that are under way go on, and their answers still arrive.
    /// After an error the old ones stay.
    pub fn reconfigure(&self, hooks: impl IntoIterator<Item = NativeHook>) -> Result<(), InvalidHook> {
        *self.hooks.write().unwrap_or_else(PoisonError::into_inner) = checked(hooks)?;
        Ok(())
    }

    /// Cancels the hooks that run or wait, and every later one. It returns once the async ones have
    /// ended, with their answers that no gate has collected.
    pub async fn shutdown(&self) -> Vec<HookAnswer> {
        self.cancel.cancel();
        self.tasks.join().await
    }

    fn runs_background(&self) -> &dyn Background {
        self.elsewhere.as_deref().unwrap_or(&self.tasks)
    }

    fn event_name(&self, agent: Agent, occasion: Occasion<'_>) -> Option<&str> {
        match &self.caller {
            Some(caller) if caller.agent != agent => None,
            Some(Caller { event: Some(name), .. }) => Some(name),
            _ => payload::event_name(agent, occasion),
        }
    }

    /// What an agent's hooks are sent, and what their matchers are held against.
    fn payload(&self, hook: &NativeHook, place: &Place, occasion: Occasion<'_>) -> (Arc<str>, Option<String>) {
        let text = match &self.caller {
            Some(caller) => String::from_utf8_lossy(&caller.payload),
            None => payload::payload(hook.agent, &hook.event, place, occasion).to_string().into(),
        };
        let readable = without_lone_surrogates(&text);
        let fields = Fields::parse(&readable).unwrap_or_default();
        let keys = ["tool_name", "source", "trigger", "notification_type", "reason", "error", "agent_type"];
        let subject = keys.iter().find_map(|key| fields.text(key));
        let is_new = |input: &&str| fields.raw("tool_input").is_none_or(|sent| sent.get() != *input);
        let input = request(occasion).map(|request| request.input.as_str()).filter(is_new);
        (input.map_or_else(|| text.as_ref().into(), |input| fields.with("tool_input", input).into()), subject)
    }

    fn jobs(&self, place: &Place, occasion: Occasion<'_>, time: Duration) -> Vec<Job> {
        let hooks = self.hooks.read().unwrap_or_else(PoisonError::into_inner).clone();
        let (mut payloads, mut own, mut jobs) = (BTreeMap::new(), None, Vec::<Job>::new());
        for (order, hook) in hooks.iter().enumerate() {
            if hook.enabled == Some(false) || self.event_name(hook.agent, occasion) != Some(&hook.event) {
                continue;
            }
            let (payload, subject) =
                payloads.entry(hook.agent.name()).or_insert_with(|| self.payload(hook, place, occasion));
            let fires = |text: Option<&str>| matcher::fires(hook.agent, &hook.event, text, subject.as_deref());
            if !fires(hook.matcher.as_deref()) {
                continue;
            }
            let repeats = hook.agent.spec().hooks.runs_duplicates;
            let same = |command: &String, args: &Option<Vec<String>>| (command, args) == (&hook.command, &hook.args);
            let listed_before = |job: &Job| job.hook.does_all_of(hook);
            // An agent that runs a command once for each listing is left only the listing that was imported.
            let run_by_agent = |(file, listed): &(PathBuf, super::Hook)| {
                (!repeats
                    || (hook.imported_from.as_ref().is_some_and(|it| file.ends_with(it))
                        && listed.matcher == hook.matcher))
                    && same(&listed.command, &listed.args)
                    && (!listed.background || hook.is_background())
                    && !hook.fails_closed()
                    && fires(listed.matcher.as_deref())
            };
            if (!repeats && jobs.iter().any(listed_before))
                || own.get_or_insert_with(|| self.agents_own()).iter().any(run_by_agent)
            {
                continue;
            }
            jobs.push(Job {
                hook: hook.clone(),
                title: hook.title(),
                source: hook.source.clone(),
                order,
                thread: place.thread_id.clone().unwrap_or_default(),
                payload: payload.clone(),
                cwd: self.caller.is_none().then(|| folder(hook.agent, place, occasion)),
                variables: self.variables(hook.agent, place),
                timeout: if hook.is_background() { hook.timeout() } else { hook.timeout().min(time) },
                spill: self.spill.clone(),
                workspace: place.workspace().into(),
                private: self.private.clone(),
                is_projects: hook.is_projects,
            });
        }
        jobs
    }

    /// The hooks for this event that the calling agent finds in its own settings.
    fn agents_own(&self) -> Vec<(PathBuf, super::Hook)> {
        let Some(Caller { agent, event: Some(event), settings, .. }) = &self.caller else { return Vec::new() };
        let listed = |path: &PathBuf| {
            let listing = agent.list_hooks(&std::fs::read_to_string(path).ok()?, Syntax::of(path)).ok()?;
            let hooks = listing.problems.iter().all(|problem| !problem.fatal).then_some(listing.hooks)?;
            let runs = |hook: &super::Hook| hook.event == *event && !hook.conditional;
            Some(hooks.into_iter().filter(runs).map(|hook| (path.clone(), hook)).collect::<Vec<_>>())
        };
        settings.iter().filter_map(listed).flatten().collect()
    }

    fn variables(&self, agent: Agent, place: &Place) -> BTreeMap<String, String> {
        let rules = &agent.spec().hooks;
        let workspace = Some(place.workspace().to_string_lossy().into_owned());
        let known = rules.workspace_variables.iter().map(|name| (name, &workspace));
        let known = known.chain(rules.thread_variables.iter().map(|name| (name, &place.thread_id)));
        let value = |(name, ours): (&&str, &Option<String>)| {
            let agents = self.caller.as_ref().and_then(|_| std::env::var(name).ok());
            Some((name.to_string(), agents.or_else(|| ours.clone())?))
        };
        known.filter_map(value).collect()
    }
}

fn checked(hooks: impl IntoIterator<Item = NativeHook>) -> Result<Arc<[NativeHook]>, InvalidHook> {
    hooks.into_iter().map(|hook| hook.check().map(|()| hook)).collect()
}

fn request(occasion: Occasion<'_>) -> Option<&ToolRequest> {
    match occasion {
        Occasion::BeforeTool(request) | Occasion::Permission(request) | Occasion::AfterTool(request, _) => {
            Some(request)
        }
        _ => None,
    }
}

fn folder(agent: Agent, place: &Place, occasion: Occasion<'_>) -> PathBuf {
    let own = request(occasion).and_then(|request| request.cwd.as_ref()).filter(|_| agent.spec().hooks.cwd_moves);
    own.map_or_else(|| place.workspace().into(), |folder| place.workspace().join(folder))
}

#[async_trait]
impl NativeHooks for Hooks {
    async fn run(&self, place: &Place, occasion: Occasion<'_>, time: Duration) -> Vec<HookAnswer> {
        let run = async |job: &Job| match job.hook.is_background() {
            true => self.runs_background().start(job).err().map(|cause| job.not_run(&cause)),
            false => Some(job.run(&self.cancel).await),
        };
        let jobs = self.jobs(place, occasion, time);
        let runs: Vec<_> = jobs.iter().map(run).collect();
        join_all(runs).await.into_iter().flatten().collect()
    }

    fn take_finished(&self, place: &Place, with_context: bool) -> Vec<HookAnswer> {
        self.runs_background().take_finished(place.thread_id.as_deref().unwrap_or_default(), with_context)
    }
}
