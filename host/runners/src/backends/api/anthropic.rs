//! The Messages API.

use serde_json::{Value, json};

use super::Dialect;
use crate::backends::{Job, Received, check_stop, garbled, items, tokens};
use crate::fault::Result;

pub(super) const DIALECT: Dialect = Dialect {
    family: crate::family::ANTHROPIC,
    keys: &[("ANTHROPIC_API_KEY", "x-api-key", ""), ("ANTHROPIC_AUTH_TOKEN", "authorization", "Bearer ")],
    base_variable: "ANTHROPIC_BASE_URL",
    base: "https://api.anthropic.com",
    path: "/v1/messages",
    headers: &[("anthropic-version", "2023-06-01")],
    model: "claude-opus-5-5",
    body,
    read,
};

fn body(job: &Job<'_>, model: &str) -> Value {
    let mut body = json!({"model": model, "max_tokens": 16_384, "messages": [{"role": "user", "content": job.prompt}]});
    if let Some(instructions) = &job.instructions {
        body["system"] = json!(instructions);
    }
    if let Some(schema) = job.schema {
        body["output_config"] = json!({"format": {"type": "json_schema", "schema": schema}});
    }
    body
}

fn read(body: &str, received: &mut Received) -> Result<()> {
    let message = serde_json::from_str::<Value>(body).ok().filter(|message| message["content"].is_array());
    let message = message.ok_or_else(|| garbled("the response is not a message", body))?;
    received.models.extend(message["model"].as_str().map(String::from));
    received.usage = tokens(&message["usage"]);
    received.answer = items(&message["content"]).iter().filter_map(|block| block["text"].as_str()).collect();
    check_stop(&message["stop_reason"])
}
