//! The imports that reach out. Their rules are in `crate::reach`.

use super::{Answer, Data, error};
use crate::Place;
use crate::reach::{CommandOutput, HttpResponse, ReachError, RunnerRequest, RunnerResponse};
use crate::sandbox::bindings::imported::{exec, http, notify, runner, types, workspace};
use crate::sandbox::bindings::no_extra;

impl Data {
    /// A refusal is an ordinary error to the guest, and is in the call's report.
    pub(super) fn answer<T>(&self, result: Result<T, ReachError>) -> Answer<T> {
        result.map_err(|ReachError { code, message, output }| {
            if ["not-granted", "read-only", "limit"].contains(&code.as_str()) {
                self.call.note_refusal(&message);
            }
            let extra = output.map_or_else(no_extra, |output| serde_json::json!({"output": output}).to_string());
            types::Error { extra, ..error(&code, message) }
        })
    }
}

impl workspace::Host for Data {
    async fn read(&mut self, path: String) -> Answer<Vec<u8>> {
        self.answer(self.call.read_file(&path))
    }

    async fn list_entries(&mut self, glob: String) -> Answer<Vec<workspace::Entry>> {
        let entries = self.call.list_files(&glob).await;
        let entry =
            |(path, kind, size): (_, &str, _)| workspace::Entry { path, kind: kind.into(), size, extra: no_extra() };
        Ok(self.answer(entries)?.into_iter().map(entry).collect())
    }

    async fn write(&mut self, path: String, content: Vec<u8>) -> Answer<()> {
        self.answer(self.call.write_file(&path, &content))
    }
}

impl exec::Host for Data {
    async fn run(&mut self, request: exec::Request) -> Answer<exec::Response> {
        let mut values = std::collections::BTreeMap::<_, Vec<_>>::new();
        request.arguments.into_iter().for_each(|it| values.entry(it.name).or_default().extend(it.values));
        let ran = self.call.exec(&request.command, &values, request.cwd.as_deref(), request.input).await;
        let CommandOutput { exit_code, output, error_output, truncated, .. } = self.answer(ran)?;
        Ok(exec::Response { exit_code, output, error_output, truncated, extra: no_extra() })
    }
}

impl http::Host for Data {
    async fn send(&mut self, request: http::Request) -> Answer<http::Response> {
        let response = self.call.fetch(&request.method, &request.url, request.headers, request.body).await;
        let HttpResponse { status, headers, body } = self.answer(response)?;
        Ok(http::Response { status, headers, body, extra: no_extra() })
    }
}

impl notify::Host for Data {
    async fn send(&mut self, notification: notify::Notification) -> Answer<()> {
        let sent = self.call.notify(&notification.channel, &notification.title, &notification.body).await;
        self.answer(sent)
    }
}

impl runner::Host for Data {
    async fn run(&mut self, request: runner::Request) -> Answer<runner::Response> {
        let schema = request.schema.map(|schema| schema.parse()).transpose();
        let mut place = self.call.place().clone();
        place.workspace = Place::new(self.call.workspace()).workspace;
        let request = RunnerRequest {
            runners: Vec::from_iter(request.runner),
            place: place.into(),
            prompt: request.prompt,
            model: request.model,
            schema: schema.map_err(|cause| error("invalid", format!("the schema is not JSON: {cause}")))?,
            other_family: request.other_family,
            time_left: self.call.0.clock.gate_time_left(),
            extra: request.extra,
        };
        let response = self.call.ask_runner(request).await;
        let RunnerResponse { runner, status, model, family, verdict, output, reason, extra, .. } =
            self.answer(response)?;
        let extra = if extra.is_empty() { no_extra() } else { extra };
        Ok(runner::Response { runner, status, model, family, verdict, output, reason, extra })
    }
}
