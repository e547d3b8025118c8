//! The config as it is when nothing is set, for `config get`.

use hookwell_host::{Limits, Manifest};
use serde_json::{Map, Value, json};

use super::Config;

pub(crate) fn top() -> Value {
    let (config, most) = (Config::default(), hookwell_agents::Moment::BeforeTool.gate_time());
    json!({
        "mode": "enforce",
        "order": [],
        "gate-time-ms": most.as_millis(),
        "compile-time-ms": null,
        "review": null,
        "keep-threads-days": config.keep_threads().as_secs() / 86_400,
        "agents": {"gemini": {"ask": config.gemini_may_ask()}},
    })
}

/// A setting with no default is null.
pub(crate) fn extension(manifest: &Manifest) -> Value {
    let settings: Map<_, _> = manifest.settings.iter().map(|(name, it)| (name.clone(), json!(it.default))).collect();
    let limits = Limits::default();
    json!({
        "enabled": true,
        "mode": "enforce",
        "on-failure": "deny",
        "revoke": [],
        "only": [],
        "pass-env": [],
        "settings": settings,
        "limits": {
            "time-ms": limits.time.as_millis(),
            "tool-time-ms": limits.tool_time.as_millis(),
            "memory-mib": limits.memory >> 20,
            "result-mib": limits.result >> 20,
            "log-kib": limits.log >> 10,
            "state-mib": limits.state >> 20,
            "context-tokens": limits.context_tokens,
            "idle-prompt-tokens": limits.idle_prompt_tokens,
            "idle-turns": limits.idle_turns,
            "transfer-mib": limits.transfer >> 20,
            "http-time-ms": limits.http_time.as_millis(),
            "notifications": limits.notifications,
            "runner-calls": limits.runner_calls,
        },
    })
}
