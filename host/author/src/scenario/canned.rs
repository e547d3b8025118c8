//! Stands in for all that is outside the sandbox, with a step's canned answers. The host checks grants as ever.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use hookwell_agents::Executor;
use hookwell_host::reach::{
    CommandOutput, CommandRequest, Conversation, Exec, HttpRequest, HttpResponse, Network, Notification, Notifier,
    ReachError, RunnerRequest, RunnerResponse, Runners,
};
use hookwell_host::{HostBuilder, Item, ItemKind, Place, lock};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::expect::{brief, differences};

/// One step's answers, by import.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Canned {
    exec: Vec<Answer<Ran>>,
    http: Vec<Answer<Served>>,
    notify: Vec<Answer<Shown>>,
    runner: Vec<Answer<Asked>>,
    #[serde(skip)]
    unanswered: Vec<String>,
}

/// For one call. It gives the error if it has one, and else the response.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Answer<R> {
    /// What the call must be like. Without it, any will do.
    request: Option<Value>,
    response: Option<R>,
    error: Option<Refusal>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Refusal {
    code: String,
    #[serde(default)]
    message: String,
    /// What a command had printed.
    output: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Ran {
    exit_code: i32,
    /// A signal ended it, so it has no exit code.
    killed: bool,
    stdout: String,
    stderr: String,
    truncated: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Served {
    status: Option<u16>,
    headers: BTreeMap<String, String>,
    body: String,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Shown {}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Asked {
    runner: Option<String>,
    status: Option<String>,
    model: Option<String>,
    family: Option<String>,
    verdict: Option<String>,
    output: String,
    reason: Option<String>,
}

impl Canned {
    pub(crate) const IMPORTS: &[&str] = &["exec", "http", "notify", "runner"];
}

#[derive(Clone)]
pub(crate) struct Outside {
    canned: Arc<Mutex<Canned>>,
    /// What really runs a command once the step has no answer left for one.
    real_exec: Option<Arc<Executor>>,
}

impl Outside {
    pub(crate) fn new(real_exec: Option<Executor>) -> Self {
        Self { canned: Arc::default(), real_exec: real_exec.map(Arc::new) }
    }

    pub(crate) fn serve(&self, host: HostBuilder) -> HostBuilder {
        host.exec(self.clone()).network(self.clone()).notifier(self.clone()).runners(self.clone())
    }

    pub(crate) fn can(&self, canned: Canned) {
        *lock(&self.canned) = canned;
    }

    /// The calls that had no answer, even if the guest made nothing of that, and the answers that had no call.
    pub(crate) fn take_faults(&self) -> Vec<String> {
        let Canned { exec, http, notify, runner, mut unanswered } = std::mem::take(&mut *lock(&self.canned));
        for (import, left) in Canned::IMPORTS.iter().zip([exec.len(), http.len(), notify.len(), runner.len()]) {
            unanswered.extend((left > 0).then(|| format!("no call used {left} of the canned answers for `{import}`")));
        }
        unanswered
    }

    /// Uses up the first answer whose request fits.
    fn answer<R: Default>(
        &self,
        import: &str,
        answers: fn(&mut Canned) -> &mut Vec<Answer<R>>,
        request: &Value,
    ) -> Result<R, ReachError> {
        let canned = &mut *lock(&self.canned);
        let misfits = |answer: &Answer<R>| -> Vec<_> {
            answer.request.iter().flat_map(|expected| differences("request", expected, request)).collect()
        };
        let left = answers(canned);
        if let Some(index) = left.iter().position(|answer| misfits(answer).is_empty()) {
            let Answer { response, error, .. } = left.remove(index);
            let Some(Refusal { code, message, output }) = error else { return Ok(response.unwrap_or_default()) };
            let mut error = ReachError::new(code, message);
            error.output = output;
            return Err(error);
        }
        let cause = format!("no canned answer for `{import}`");
        let nearest = left.iter().map(misfits).min_by_key(Vec::len).unwrap_or_default();
        canned
            .unanswered
            .push([format!("{cause}: {}", brief(request))].into_iter().chain(nearest).collect::<Vec<_>>().join("\n"));
        Err(ReachError::new("unavailable", cause))
    }
}

#[async_trait]
impl Exec for Outside {
    fn why_not_confining(&self) -> Option<&str> {
        hookwell_executor::why_not_confining().filter(|_| self.real_exec.is_some())
    }

    async fn run(&self, request: CommandRequest) -> Result<CommandOutput, ReachError> {
        if let Some(executor) = self.real_exec.as_ref().filter(|_| lock(&self.canned).exec.is_empty()) {
            return executor.run(request).await;
        }
        let (cwd, stdin) = (request.cwd.to_string_lossy(), String::from_utf8_lossy(&request.input));
        let env: Map<_, _> = request.env.into_iter().map(|(name, value)| (name, value.into())).collect();
        let request = json!({"command": request.name, "argv": request.argv, "cwd": cwd, "stdin": stdin, "env": env});
        let (ran, mut output) = (self.answer("exec", |it| &mut it.exec, &request)?, CommandOutput::default());
        (output.exit_code, output.truncated) = ((!ran.killed).then_some(ran.exit_code), ran.truncated);
        (output.output, output.error_output) = (ran.stdout.into(), ran.stderr.into());
        Ok(output)
    }
}

#[async_trait]
impl Network for Outside {
    async fn send(&self, request: HttpRequest) -> Result<HttpResponse, ReachError> {
        let headers: Map<_, _> = request.headers.into_iter().map(|(name, value)| (name, value.into())).collect();
        let (body, parsed) =
            (String::from_utf8_lossy(&request.body), serde_json::from_slice::<Value>(&request.body).ok());
        let request =
            json!({"method": request.method, "url": request.url, "headers": headers, "body": body, "json": parsed});
        let (served, mut response) = (self.answer("http", |it| &mut it.http, &request)?, HttpResponse::default());
        (response.status, response.body) = (served.status.unwrap_or(200), served.body.into());
        response.headers.extend(served.headers);
        Ok(response)
    }
}

#[async_trait]
impl Notifier for Outside {
    async fn notify(&self, it: Notification) -> Result<(), ReachError> {
        let request = json!({"channel": it.channel, "title": it.title, "body": it.body});
        self.answer("notify", |it| &mut it.notify, &request).map(drop)
    }
}

#[async_trait]
impl Runners for Outside {
    async fn run(&self, request: RunnerRequest) -> Result<RunnerResponse, ReachError> {
        let RunnerRequest { runners, prompt, model, schema, other_family, .. } = request;
        let request = json!({"runners": runners, "prompt": prompt, "model": model, "schema": schema, "other-family": other_family});
        let (asked, mut response) = (self.answer("runner", |it| &mut it.runner, &request)?, RunnerResponse::default());
        response.runner = asked.runner.or(runners.into_iter().next()).unwrap_or_default();
        response.status = asked.status.unwrap_or("completed".into());
        (response.model, response.family, response.verdict) = (asked.model, asked.family, asked.verdict);
        (response.output, response.reason) = (asked.output, asked.reason);
        Ok(response)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Said {
    User(String),
    Model(String),
}

/// A scenario's `messages`.
pub(crate) struct Messages(pub Vec<Said>);

impl Conversation for Messages {
    fn recent(&self, _: &Place) -> Result<Vec<Item>, ReachError> {
        let item = |said: &Said| match said {
            Said::User(text) => Item::new(ItemKind::UserMessage, text),
            Said::Model(text) => Item::new(ItemKind::Message, text),
        };
        Ok(self.0.iter().map(item).collect())
    }
}
