//! The small program has no compiler, no network and no reviewers. For each use of one it starts the whole program, as
//! `hookwell assist TASK`, with the request on standard input and the answer on standard output.

use std::time::Duration;

use hookwell_executor::{Environment, Outcome};
use hookwell_host::native::async_trait;
use hookwell_host::reach::{HttpRequest, HttpResponse, Internet, Network, ReachError, RunnerResponse};
use hookwell_host::{HostBuilder, Machine, precompile};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::reviewers::Question;
use crate::{Config, Dirs, Package, Result};

/// The callers have their own deadlines, at which they drop the run.
const PATIENCE: Duration = Duration::from_hours(24);
/// The whole program needs a second to end a reviewer that ignores SIGTERM.
const GRACE: Duration = Duration::from_secs(3);
const MAX_ANSWER: usize = 2 << 30;

const COMPILE: &str = "compile";
const HTTP: &str = "http";
const REVIEW: &str = "review";

#[derive(Clone)]
pub(super) struct Assistant(Dirs);

/// Gives a host the machine code of this program's package, and what the small program lacks.
pub fn equip(host: HostBuilder, dirs: &Dirs) -> HostBuilder {
    let Some(package) = Package::own() else { return host };
    let host = host.shipped_code(package.compiled());
    let Some(assistant) = Assistant::if_needed(dirs) else { return host };
    // A host compiles on a blocking thread of its runtime.
    let wait = tokio::runtime::Handle::current;
    host.network(assistant.clone()).compiler(move |wasm| wait().block_on(assistant.ask(COMPILE, wasm.into())))
}

impl Assistant {
    pub(super) fn if_needed(dirs: &Dirs) -> Option<Self> {
        Package::own().is_some_and(Package::is_small).then(|| Self(dirs.clone()))
    }

    pub(super) async fn review(&self, question: &Question) -> Result<RunnerResponse, ReachError> {
        self.ask_in_json(REVIEW, question).await
    }

    async fn ask_in_json<T: DeserializeOwned>(&self, task: &str, request: &impl Serialize) -> Result<T, ReachError> {
        let failed = |cause: &dyn ToString| ReachError::new("failed", cause.to_string());
        let request = serde_json::to_vec(request).map_err(|error| failed(&error))?;
        let answer = self.ask(task, request).await.map_err(|cause| failed(&cause))?;
        serde_json::from_slice(&answer).map_err(|error| failed(&error))?
    }

    async fn ask(&self, task: &str, request: Vec<u8>) -> Result<Vec<u8>, String> {
        // It is as much Hookwell as this process is, and picks the variables for a reviewer itself.
        let environment = Environment::allow(std::env::vars_os().map(|(name, _)| name));
        let command = self.0.own_command("assist").map_err(|error| error.to_string())?.arg(task).stdin(request);
        let finished =
            command.environment(environment).timeout(PATIENCE).grace(GRACE).output_limit(MAX_ANSWER).run().await;
        match (finished.outcome, finished.exit_code, finished.error) {
            (Outcome::Completed, Some(0), _) if finished.stdout.omitted() == 0 => Ok(finished.stdout.bytes().into()),
            (Outcome::SpawnError, _, Some(error)) => Err(format!("cannot start Hookwell's whole program: {error}")),
            (Outcome::Completed, Some(1), _) => Err(finished.stderr.text().trim().trim_start_matches("error: ").into()),
            _ => Err(format!("`hookwell assist {task}` ended without an answer")),
        }
    }
}

#[async_trait]
impl Network for Assistant {
    async fn send(&self, request: HttpRequest) -> Result<HttpResponse, ReachError> {
        self.ask_in_json(HTTP, &request).await
    }
}

/// `hookwell assist`: answers one request.
#[cfg(not(hookwell_small))]
pub async fn assist(dirs: &Dirs, task: &str, request: &[u8]) -> Result<Vec<u8>> {
    fn read<T: DeserializeOwned>(request: &[u8]) -> std::io::Result<T> {
        Ok(serde_json::from_slice(request)?)
    }
    let answer = match task {
        COMPILE => return Ok(precompile(request, Machine::This)?.1),
        HTTP => serde_json::to_vec(&Internet.send(read(request)?).await),
        REVIEW => serde_json::to_vec(&read::<Question>(request)?.ask(&Config::load(dirs)?.review, dirs).await),
        _ => return Err(crate::Error::Options(format!("there is no task {task:?}"))),
    };
    Ok(answer.map_err(std::io::Error::from)?)
}
