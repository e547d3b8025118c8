//! One run, from the request to the record. What differs between runners is in `backends`.

use std::borrow::Cow;
use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use tracing::Instrument;

use crate::backends::{self, Backend, Job, MAX_ANSWER, Received};
use crate::deadline::Deadline;
use crate::fault::{Fault, Reason, Result};
use crate::redact::Keys;
use crate::{Cancel, Input, Kind, MARKER, Options, Record, Request, changes, record, verdict};

const ATTEMPTS: u32 = 4;
const FIRST_WAIT: Duration = Duration::from_secs(1);
const CHECK_TIME: Duration = Duration::from_secs(60);

/// An outside reviewer, as its user set it up.
#[derive(Clone, Debug)]
pub struct Runner {
    kind: Kind,
    options: Options,
}

impl Runner {
    /// This does no work.
    pub fn new(kind: Kind, options: Options) -> Self {
        Self { kind, options }
    }

    /// Says what would be used, or why nothing can be. No model is asked, so a key may still be rejected.
    pub async fn availability(&self) -> std::result::Result<String, Fault> {
        let (request, deadline) = (Request::new(Input::Changes, "."), Deadline::new(CHECK_TIME, &Cancel::new()));
        let check = async {
            let backend = self.open(&request, &deadline).await?;
            backend.check_login(&deadline).await.map(|()| backend.describe())
        };
        let keys = Keys::find(&[]);
        check.await.map(|found| keys.detail(&found)).map_err(|fault| fault.reason.because(keys.detail(&fault.detail)))
    }

    /// Asks once, and again after a rate limit. When this returns after a timeout or a cancellation, all that it
    /// started is dead.
    pub async fn run(&self, request: &Request) -> Record {
        let deadline = Deadline::new(request.timeout, &request.cancel);
        let (mut record, mut keys) = (Record::begun(self.kind), Keys::find(&[]));
        record.model = self.model(request).map(String::from);
        let span = tracing::info_span!("review", runner = %self.kind, status = tracing::field::Empty);
        if let Err(fault) = self.fill(request, &deadline, &mut record, &mut keys).instrument(span.clone()).await {
            record.fail(fault.reason.because(keys.detail(&fault.detail)));
        }
        span.record("status", tracing::field::display(record.status));
        record.model = record.model.map(|model| keys.detail(&model));
        record.family = record.model.as_deref().and_then(|model| request.families.of(model)).map(String::from);
        record.verdict = record.verdict.filter(|_| request.schema.is_none());
        record.ended_at = record::now();
        record.wall_s = deadline.elapsed().as_millis() as f64 / 1000.0;
        record
    }

    fn model<'a>(&'a self, request: &'a Request) -> Option<&'a str> {
        request.model.as_deref().or(self.options.model.as_deref())
    }

    async fn open(&self, request: &Request, deadline: &Deadline) -> Result<Box<dyn Backend>> {
        if std::env::var_os(MARKER).is_some() {
            return Err(Reason::Nested.because(format!("a reviewer cannot start another review ({MARKER} is set)")));
        }
        backends::open(self.kind, &self.options, self.model(request), request, deadline).await
    }

    async fn fill(&self, request: &Request, deadline: &Deadline, record: &mut Record, keys: &mut Keys) -> Result<()> {
        let model = self.model(request);
        model.map_or(Ok(()), check_model)?;
        let prompt = prompt(request, deadline).await?;
        record.input_sha256 = Some(crate::sha256(&prompt));
        let differs = |model: Option<&str>| match &request.native_model {
            Some(native) => request.families.differ(native, model),
            None => Ok(()),
        };
        // Before anything is started, if it can be told by then.
        model.map_or(Ok(()), |model| differs(Some(model)))?;
        let backend = self.open(request, deadline).await?;
        *keys =
            Keys::find(&[backend.key_names(), self.options.pass_env.iter().filter(is_key).cloned().collect()].concat());
        differs(model.or(backend.default_model()))?;

        let is_ours = request.schema.is_none() && !matches!(request.input, Input::Prompt(_));
        let our_schema = is_ours.then(verdict::schema);
        let job = Job {
            prompt: crate::without_bom(&prompt),
            instructions: request.schema.is_none().then(|| verdict::instructions(is_ours, record.capabilities)),
            schema: request.schema.as_ref().map(|schema| &schema.json).or(our_schema.as_ref()),
            is_strict: is_ours,
            model,
            max_turns: request.max_turns.unwrap_or(self.options.max_turns),
            request,
            deadline,
        };
        let (received, outcome) = ask(&*backend, &job, record).await;
        if received.answer.len() > MAX_ANSWER {
            return Err(backends::too_large("the answer", MAX_ANSWER));
        }
        record.output = keys.mask(&received.answer);
        record.output_sha256 = (outcome.is_ok() || !record.output.is_empty()).then(|| crate::sha256(&record.output));
        outcome?;
        // A CLI may change models on the way, and a gateway may serve another than was asked for.
        for reported in &received.models {
            differs(Some(reported)).inspect_err(|_| record.model = Some(reported.clone()))?;
        }
        differs(record.model.as_deref())?;
        if crate::without_bom(&record.output).trim().is_empty() {
            return Err(Reason::EmptyOutput.because("the reviewer's answer is empty"));
        }
        if let Some(schema) = &request.schema {
            return deadline.bound(schema.check(&record.output)).await?;
        }
        if let Some(cause) = received.unreadable {
            return Err(Reason::RepositoryUnreadable.because(format!("the reviewer could not read any file: {cause}")));
        }
        let reading = verdict::read(&record.output)?;
        let verdict = reading.verdict();
        record.findings = reading.findings;
        record.verdict = Some(verdict?);
        Ok(())
    }
}

fn is_key(name: &&String) -> bool {
    ["KEY", "TOKEN", "SECRET", "PASS"].iter().any(|word| name.to_uppercase().contains(word))
}

/// It becomes a CLI's argument, and may come from an extension.
fn check_model(model: &str) -> Result<()> {
    let is_word = (1..=256).contains(&model.len()) && model.chars().all(|c| c.is_ascii_graphic());
    if !is_word || model.starts_with('-') {
        return Err(Reason::InvalidInput.because(format!("{model:?} is not the id of a model")));
    }
    Ok(())
}

async fn prompt<'a>(request: &'a Request, deadline: &Deadline) -> Result<Cow<'a, str>> {
    if !request.workspace.is_dir() {
        return Err(Reason::InvalidInput.because(format!("{} is not a folder", request.workspace.display())));
    }
    let prompt: Cow<_> = match &request.input {
        Input::Prompt(prompt) => prompt.into(),
        Input::Changes => changes::prompt(&request.workspace, None, deadline).await?.into(),
        Input::ChangesSince(since) => changes::prompt(&request.workspace, Some(*since), deadline).await?.into(),
    };
    if prompt.len() > Request::MAX_PROMPT {
        return Err(
            Reason::PromptTooLarge.because(format!("the prompt is larger than {} MiB", Request::MAX_PROMPT >> 20))
        );
    }
    if crate::without_bom(&prompt).trim().is_empty() {
        return Err(Reason::EmptyPrompt.because("the prompt is empty"));
    }
    Ok(prompt)
}

/// Returns the last attempt, and counts them all in the record.
async fn ask(backend: &dyn Backend, job: &Job<'_>, record: &mut Record) -> (Received, Result<()>) {
    loop {
        let mut received = Received::default();
        let outcome = backend.ask(job, &mut received).await;
        record.attempts += 1;
        record.usage.add(received.usage);
        record.model = received.models.last().cloned().or(record.model.take());
        (record.auth, record.exit) = (received.auth, received.exit);

        let wait = backoff(record.attempts).max(received.retry_after.unwrap_or_default());
        let is_limited = outcome.as_ref().is_err_and(|fault| fault.reason == Reason::RateLimited);
        // An attempt with next to no time left would only hide the cause behind a timeout.
        let needed = wait.saturating_add(received.took).saturating_add(FIRST_WAIT / 4);
        if !is_limited || record.attempts == ATTEMPTS || needed >= job.deadline.left() {
            return (received, outcome);
        }
        (job.request.on_retry)(wait);
        if let Err(fault) = job.deadline.bound(tokio::time::sleep(wait)).await {
            return (received, Err(fault));
        }
    }
}

/// Doubles each time, with up to a quarter more so that parallel runs part.
fn backoff(attempts: u32) -> Duration {
    let jitter = (RandomState::new().hash_one(attempts) % 250) as f64 / 1000.0;
    (FIRST_WAIT * (1 << (attempts - 1))).mul_f64(1.0 + jitter)
}
