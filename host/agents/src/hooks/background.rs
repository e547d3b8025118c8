//! Async hooks: they run beside the agent, and their answers arrive at a later gate.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use hookwell_executor::Cancel;
use hookwell_host::hooks::HookAnswer;
use hookwell_host::lock;
use tokio::sync::Semaphore;
use tokio::task::JoinSet;

use super::Job;

/// Async hooks that run at once.
pub const MAX_RUNNING: usize = 8;
/// Async hooks that wait for their turn. One more is not run, and is reported.
pub const MAX_WAITING: usize = 64;
/// Answers that are kept for threads which do not collect them.
const MAX_KEPT: usize = 1024;

/// Runs async hooks. [`Hooks`](super::Hooks) does so in tasks of this process, unless it is given another.
pub trait Background: Send + Sync + 'static {
    /// Takes a job, or gives the cause of its refusal, which completes "The hook …".
    fn start(&self, job: &Job) -> Result<(), String>;

    /// Hands over a thread's answers. Those with context wait for a call with `with_context`.
    fn take_finished(&self, thread: &str, with_context: bool) -> Vec<HookAnswer>;
}

pub(super) struct Tasks {
    running: Arc<Semaphore>,
    places: Arc<Semaphore>,
    cancel: Cancel,
    tasks: Mutex<JoinSet<()>>,
    /// Held while tasks are joined, so that a second shutdown waits too.
    joining: tokio::sync::Mutex<()>,
    finished: Arc<Mutex<Finished>>,
}

#[derive(Default)]
struct Finished {
    answers: VecDeque<(String, HookAnswer)>,
    dropped: usize,
}

impl Tasks {
    pub(super) fn new(cancel: Cancel) -> Self {
        let [running, places] = [MAX_RUNNING, MAX_RUNNING + MAX_WAITING].map(|count| Arc::new(Semaphore::new(count)));
        let (tasks, joining, finished) = Default::default();
        Self { running, places, cancel, tasks, joining, finished }
    }

    /// Waits for the tasks, which must have been cancelled, and returns every answer that was not collected.
    pub(super) async fn join(&self) -> Vec<HookAnswer> {
        let _joining = self.joining.lock().await;
        let tasks = std::mem::take(&mut *lock(&self.tasks));
        tasks.join_all().await;
        lock(&self.finished).take(|_, _| true)
    }
}

impl Finished {
    fn push(&mut self, thread: &str, answer: HookAnswer) {
        if answer.context.is_some() || !answer.messages.is_empty() || !answer.warnings.is_empty() {
            self.answers.push_back((thread.into(), answer));
        }
        if self.answers.len() > MAX_KEPT {
            self.answers.pop_front();
            self.dropped += 1;
        }
    }

    fn take(&mut self, wanted: impl Fn(&str, &HookAnswer) -> bool) -> Vec<HookAnswer> {
        let (taken, left) = self.answers.drain(..).partition(|(thread, answer)| wanted(thread, answer));
        self.answers = left;
        let notice = |count| {
            let mut notice = HookAnswer::new("async hooks");
            notice.messages.push(format!("{count} answers of async hooks were dropped, as no gate collected them."));
            notice
        };
        let dropped = Some(std::mem::take(&mut self.dropped)).filter(|&count| count > 0).map(notice);
        VecDeque::into_iter(taken).map(|(_, answer)| answer).chain(dropped).collect()
    }
}

impl Background for Tasks {
    fn start(&self, job: &Job) -> Result<(), String> {
        let mut tasks = lock(&self.tasks);
        if self.cancel.is_cancelled() {
            return Err("was cancelled".into());
        }
        let place = self.places.clone().try_acquire_owned().map_err(|_| queue_is_full())?;
        while tasks.try_join_next().is_some() {}
        let (job, running, cancel, finished) =
            (job.clone(), self.running.clone(), self.cancel.clone(), self.finished.clone());
        tasks.spawn(async move {
            let _turn = (place, running.acquire().await);
            let answer = job.run(&cancel).await;
            lock(&finished).push(job.thread(), answer);
        });
        Ok(())
    }

    fn take_finished(&self, thread: &str, with_context: bool) -> Vec<HookAnswer> {
        lock(&self.finished).take(|whose, answer| whose == thread && (with_context || answer.context.is_none()))
    }
}

/// The cause for a job that finds no place.
pub fn queue_is_full() -> String {
    format!("was not run, as {MAX_RUNNING} async hooks are running and {MAX_WAITING} are waiting")
}
