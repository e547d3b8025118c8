//! The Responses API.

use serde_json::{Value, json};

use super::Dialect;
use crate::backends::{Job, Received, cut_off, garbled, items, text, tokens};
use crate::fault::{Reason, Result};

pub(super) const DIALECT: Dialect = Dialect {
    family: crate::family::OPENAI,
    keys: &[("OPENAI_API_KEY", "authorization", "Bearer ")],
    base_variable: "OPENAI_BASE_URL",
    base: "https://api.openai.com/v1",
    path: "/responses",
    headers: &[],
    model: "gpt-6.1-sol",
    body,
    read,
};

fn body(job: &Job<'_>, model: &str) -> Value {
    let mut body = json!({"model": model, "store": false, "input": [{"role": "user", "content": job.prompt}]});
    if let Some(instructions) = &job.instructions {
        body["instructions"] = json!(instructions);
    }
    if let Some(schema) = job.schema {
        let format = json!({"type": "json_schema", "name": "output", "schema": schema, "strict": job.is_strict});
        body["text"] = json!({"format": format});
    }
    body
}

fn read(body: &str, received: &mut Received) -> Result<()> {
    let response = serde_json::from_str(body).ok().or_else(|| streamed(body));
    let response = response.filter(|response: &Value| response["output"].is_array());
    let response = response.ok_or_else(|| garbled("the response has no output", body))?;
    received.models.extend(response["model"].as_str().map(String::from));
    received.usage = tokens(&response["usage"]);
    let message = items(&response["output"]).iter().rfind(|item| item["type"] == "message");
    let parts = message.map_or(&[][..], |message| items(&message["content"]));
    received.answer = parts.iter().filter_map(|part| part["text"].as_str()).collect();
    if let Some(refusal) = parts.iter().find_map(|part| part["refusal"].as_str()) {
        return Err(Reason::Refusal.because(format!("the model declined to answer: {refusal}")));
    }
    match (response["status"].as_str().unwrap_or("completed"), text(&response["incomplete_details"]["reason"])) {
        ("completed", _) => Ok(()),
        ("incomplete", "content_filter") => Err(Reason::Refusal.because("the provider's filter stopped the answer")),
        ("incomplete", cause) => Err(cut_off(cause)),
        (status, _) => {
            let error = &response["error"];
            let reason =
                if error["code"] == "rate_limit_exceeded" { Reason::RateLimited } else { Reason::ProviderError };
            Err(reason.because(format!("the response is {status}: {}", text(&error["message"]))))
        }
    }
}

/// A gateway that is made for Codex streams, asked or not, and may leave the items out of the last event.
fn streamed(body: &str) -> Option<Value> {
    let events = body.lines().filter_map(|line| serde_json::from_str::<Value>(line.strip_prefix("data:")?).ok());
    let mut output = Vec::new();
    for event in events {
        match text(&event["type"]) {
            "response.output_item.done" => output.push(event["item"].clone()),
            "response.completed" | "response.incomplete" | "response.failed" => {
                let mut response = event["response"].as_object()?.clone();
                if items(&event["response"]["output"]).is_empty() {
                    response.insert("output".into(), output.into());
                }
                return Some(response.into());
            }
            _ => {}
        }
    }
    None
}
