//! Runs requests side by side.
//!
//! The thread that reads a request also answers it, while another goes on reading. To hand the request over would
//! cost as much as the pipe does.

use std::collections::{HashMap, VecDeque};
use std::io::{BufReader, Stdin};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, OnceLock};

use hookwell_executor::Cancel;
use hookwell_host::lock;
use hookwell_runtime::Dirs;
use hookwell_runtime::serve::protocol::{CancelRequest, Done, Greeting, VERSION};
use hookwell_runtime::serve::{Fault, Server, parse};
use serde_json::value::{RawValue, to_raw_value};
use tokio::runtime::Handle;
use tokio::sync::watch;

use super::message::{self, Message};

const MAX_AT_ONCE: usize = 128;
/// The size of the requests that may wait for their turn.
const MAX_WAITING: usize = 256 << 20;
/// A burst's other threads end, and give their memory back.
const MAX_SPARE: usize = 4;
/// As much as a main thread has.
const STACK: usize = 8 << 20;

pub(super) struct Pool {
    dirs: Dirs,
    runtime: Handle,
    input: Mutex<BufReader<Stdin>>,
    /// Set once `initialize` is answered.
    pub server: OnceLock<Result<Server, Fault>>,
    /// Given when the client has gone. It gives up every request.
    pub end: Cancel,
    /// How many requests have no answer yet.
    pub unanswered: watch::Sender<usize>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    is_greeted: bool,
    /// The threads that run a request, and those that are free to read.
    busy: usize,
    spare: usize,
    waiting: VecDeque<Job>,
    waiting_size: usize,
    /// By the JSON of their requests' ids.
    signals: HashMap<String, Cancel>,
}

struct Job {
    message: Message,
    signal: Cancel,
}

impl Job {
    fn size(&self) -> usize {
        self.message.params.get().len() + 1024
    }
}

fn json(value: impl serde::Serialize) -> Box<RawValue> {
    to_raw_value(&value).expect("the keys are strings")
}

impl Pool {
    pub(super) fn start(dirs: Dirs) -> std::io::Result<Arc<Self>> {
        let (input, (server, end, unanswered, state)) =
            (BufReader::with_capacity(64 << 10, std::io::stdin()), Default::default());
        let pool =
            Arc::new(Self { dirs, runtime: Handle::current(), input: input.into(), server, end, unanswered, state });
        pool.add_thread(&mut lock(&pool.state))?;
        Ok(pool)
    }

    fn add_thread(self: &Arc<Self>, state: &mut State) -> std::io::Result<()> {
        let pool = self.clone();
        std::thread::Builder::new().stack_size(STACK).spawn(move || pool.work())?;
        state.spare += 1;
        Ok(())
    }

    fn work(self: Arc<Self>) {
        while let Some(mut job) = self.next_job() {
            loop {
                let result = catch_unwind(AssertUnwindSafe(|| self.runtime.block_on(self.run(&job))));
                self.finish(&job, result.unwrap_or_else(|_| Err(Fault::Failed("Hookwell panicked".into()))));
                let mut state = lock(&self.state);
                let Some(next) = state.waiting.pop_front() else {
                    state.busy -= 1;
                    if state.spare >= MAX_SPARE {
                        return;
                    }
                    state.spare += 1;
                    break;
                };
                state.waiting_size -= next.size();
                job = next;
            }
        }
        self.end.cancel();
    }

    /// Reads until there is a request for this thread to run. What must keep its order is done here.
    fn next_job(self: &Arc<Self>) -> Option<Job> {
        let mut input = lock(&self.input);
        loop {
            let job = match message::read(&mut *input).filter(|_| !self.end.is_cancelled())? {
                Ok(message) => Job { message, signal: self.end.child_token() },
                Err((id, fault)) => {
                    message::answer(&id, Err(fault));
                    continue;
                }
            };
            let Message { id, method, params } = &job.message;
            let mut state = lock(&self.state);
            let key = id.as_ref().map(ToString::to_string);
            let refused = |cause: &str| Err(Fault::Request(cause.into()));
            let at_once = match method.as_str() {
                "ping" => Some(Ok(json(Done {}))),
                "$/cancelRequest" => Some(parse(params).map(|CancelRequest { id }| {
                    state.signals.get(&id.to_string()).inspect(|signal| signal.cancel());
                    json(Done {})
                })),
                _ if key.as_ref().is_some_and(|key| state.signals.contains_key(key)) => {
                    Some(refused("a request with this id is under way"))
                }
                "initialize" => {
                    std::mem::replace(&mut state.is_greeted, true).then(|| refused("`initialize` comes once"))
                }
                _ if !state.is_greeted => Some(refused("`initialize` comes first")),
                _ => (state.waiting_size > MAX_WAITING)
                    .then(|| Err(Fault::Failed("too many requests are waiting".into()))),
            };
            if let Some(result) = at_once {
                drop(state);
                id.iter().zip([result]).for_each(|(id, result)| message::answer(id, result));
                continue;
            }
            state.signals.extend(key.map(|key| (key, job.signal.clone())));
            self.unanswered.send_modify(|count| *count += 1);
            if method == "work/ready" && self.server.get().is_some() {
                self.wait(job);
            } else if state.busy < MAX_AT_ONCE
                && (state.spare > 1 || self.add_thread(&mut state).is_ok() || state.busy == 0)
            {
                (state.busy, state.spare) = (state.busy + 1, state.spare - 1);
                return Some(job);
            } else {
                state.waiting_size += job.size();
                state.waiting.push_back(job);
            }
        }
    }

    /// If waiting took a thread, there might be none left for the request that ends the wait.
    fn wait(self: &Arc<Self>, job: Job) {
        let pool = self.clone();
        self.runtime.spawn(async move {
            let result = pool.ready(&job).await;
            // The main thread drives every timer, and must not wait for the client to read.
            tokio::task::spawn_blocking(move || pool.finish(&job, result));
        });
    }

    async fn ready(&self, job: &Job) -> Result<Box<RawValue>, Fault> {
        self.opened()?.wait(&job.message.params, job.signal.clone()).await.map(json)
    }

    fn opened(&self) -> Result<&Server, Fault> {
        self.server.wait().as_ref().map_err(Clone::clone)
    }

    async fn run(&self, job: &Job) -> Result<Box<RawValue>, Fault> {
        let Message { method, params, .. } = &job.message;
        match method.as_str() {
            "initialize" => {
                let opening = futures_util::FutureExt::catch_unwind(AssertUnwindSafe(super::open(&self.dirs, params)));
                let opened = Box::pin(opening).await.unwrap_or_else(|_| Err(Fault::Failed("Hookwell panicked".into())));
                self.server.get_or_init(|| opened);
                self.opened().map(|_| json(Greeting { protocol: VERSION, version: env!("CARGO_PKG_VERSION") }))
            }
            "work/ready" => self.ready(job).await,
            _ => self.opened()?.answer(method, params, job.signal.clone()).await,
        }
    }

    fn finish(&self, job: &Job, result: Result<Box<RawValue>, Fault>) {
        if let Some(id) = &job.message.id {
            lock(&self.state).signals.remove(&id.to_string());
            message::answer(id, result);
        }
        self.unanswered.send_modify(|count| *count -= 1);
    }
}
