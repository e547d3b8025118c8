//! Turns the handlers in an agent's settings into hooks that Hookwell runs, and back.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::Path;

use hookwell_executor::Environment;
use hookwell_host::{Confine, OnFailure};
use serde_json::{Map, Value, json};

use super::{NativeHook, command};
use crate::Agent;
use crate::adapter::{Folders, MAX_CONTEXT, Skip, gate_time, is_ours};

/// Fields that change nothing about a run.
const DESCRIPTIVE: [&str; 2] = ["description", "statusMessage"];

/// One handler in an agent's settings.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Handler {
    /// The agent's name for the event.
    pub event: String,
    /// Its group's index in the event's list.
    pub group: usize,
    /// Its index in the group's `hooks`.
    pub index: usize,
    /// Its command, or else its type.
    pub title: String,
    /// The same as a hook of Hookwell's, or why that would not mean the same.
    pub hook: Result<NativeHook, String>,
}

impl Agent {
    /// Every handler in the settings of this file but Hookwell's own, in order.
    pub fn handlers(self, folders: &Folders, file: &Path, settings: &Value) -> Vec<Handler> {
        let list = |value: &Value| value.as_array().cloned().unwrap_or_default().into_iter().enumerate();
        let mut handlers = Vec::new();
        for (event, groups) in settings["hooks"].as_object().into_iter().flatten() {
            for (group, content) in list(groups) {
                for (index, handler) in
                    list(&content["hooks"]).filter(|(_, it)| !it["command"].as_str().is_some_and(is_ours))
                {
                    let title = handler["command"].as_str().or(handler["type"].as_str()).unwrap_or("?").into();
                    let stays = match self.adapter().skips(folders, file, (event, group, index), &handler) {
                        Some(Skip::TurnedOff(_)) => Some(format!("it is turned off in {self}")),
                        _ => (self.spec().hooks.stays)(settings, event, &handler),
                    };
                    let hook = stays.map_or_else(|| self.adopt(event, &content, &handler), Err);
                    handlers.push(Handler { event: event.clone(), group, index, title, hook });
                }
            }
        }
        handlers
    }

    fn adopt(self, event: &str, group: &Value, handler: &Value) -> Result<NativeHook, String> {
        let rules = &self.spec().hooks;
        let (Some("command"), Some(command)) = (handler["type"].as_str(), handler["command"].as_str()) else {
            return Err("it is no command".into());
        };
        let mut hook = NativeHook::new(self, event, command);
        hook.matcher = typed("matcher", &group["matcher"])?;
        let mut kept = BTreeMap::new();
        for (key, value) in handler.as_object().into_iter().flatten() {
            match key.as_str() {
                "type" | "command" => {}
                "timeout" => {
                    let ms = typed::<f64>(key, value)? * rules.timeout_unit.as_millis() as f64;
                    hook.timeout_ms = Some(NonZeroU32::new(ms.round() as u32).ok_or("its timeout is not above 0")?);
                }
                key if DESCRIPTIVE.contains(&key) => drop(kept.insert(key.to_owned(), typed(key, value)?)),
                key if !rules.handler_fields.contains(&key) => {
                    return Err(format!("Hookwell has nothing like its `{key}`"));
                }
                "args" => hook.args = typed(key, value)?,
                "async" => hook.background = typed(key, value)?,
                "name" => hook.name = typed(key, value)?,
                "env" => hook.env = typed(key, value)?,
                "onFailure" => hook.on_failure = (value == "block").then_some(OnFailure::Deny),
                _ => hook.context_tokens = typed(key, value)?,
            }
        }
        hook.kept = Some(kept).filter(|kept| !kept.is_empty());
        let withheld = command::variables(command).filter(|name| !Environment::inherit().passes(name));
        hook.pass_env = Some(withheld.map(String::from).collect::<Vec<_>>()).filter(|names| !names.is_empty());
        hook.can_run()?;
        let most = gate_time(self.spec().event_type(event));
        if !hook.is_background() && hook.timeout() > most {
            let (own, most) = (hook.timeout().as_secs(), most.as_secs());
            return Err(format!("it may take {own} s, and Hookwell has {most} s at {event}; lower its timeout"));
        }
        if hook.context_limit() > MAX_CONTEXT {
            return Err(format!("{self} takes less context from Hookwell than from it"));
        }
        Ok(hook)
    }
}

fn typed<T: serde::de::DeserializeOwned>(key: &str, value: &Value) -> Result<T, String> {
    T::deserialize(value).map_err(|error| format!("its `{key}` is wrong: {error}"))
}

impl NativeHook {
    /// Confines an imported hook. It keeps the variables that its command line names.
    #[must_use]
    pub fn confined_to(mut self, confine: Confine) -> Self {
        let (own, usual) = (&self.agent.spec().hooks, crate::confine::environment());
        let is_set = |name: &str| own.workspace_variables.iter().chain(own.thread_variables).any(|it| *it == name);
        let named = command::variables(&self.command).filter(|it| !(it.is_empty() || usual.passes(it) || is_set(it)));
        self.pass_env = Some(named.map(String::from).collect::<Vec<_>>()).filter(|names| !names.is_empty());
        Self { confine: Some(confine), ..self }
    }

    /// The keys that it has and that [`handler`](Self::handler) cannot carry.
    pub fn keys_without_field(&self) -> Vec<&'static str> {
        let lacks = |field| !self.agent.spec().hooks.handler_fields.contains(&field);
        let keys = [
            ("args", self.args.is_some() && lacks("args")),
            ("async", self.is_background() && lacks("async")),
            ("name", self.name.is_some() && lacks("name")),
            ("env", self.env.is_some() && lacks("env")),
            ("on-failure", self.fails_closed() && lacks("onFailure")),
            ("context-tokens", self.context_tokens.is_some() && lacks("additionalContextLimit")),
            ("confine", self.confine.is_some()),
            ("shell", self.shell.is_some()),
            ("inherit-env", self.inherit_env == Some(false)),
        ];
        keys.into_iter().filter_map(|(key, is_lost)| is_lost.then_some(key)).collect()
    }

    /// The same as a handler in its agent's settings, without what that agent has no field for.
    pub fn handler(&self) -> Value {
        let rules = &self.agent.spec().hooks;
        let mut handler = Map::from_iter([("type".into(), json!("command")), ("command".into(), json!(self.command))]);
        if let Some(ms) = self.timeout_ms.map(NonZeroU32::get) {
            let unit = rules.timeout_unit.as_millis() as u32;
            let timeout = if ms % unit == 0 { json!(ms / unit) } else { json!(f64::from(ms) / f64::from(unit)) };
            handler.insert("timeout".into(), timeout);
        }
        let fields = [
            ("args", json!(self.args)),
            ("async", json!(self.background)),
            ("name", json!(self.name)),
            ("env", json!(self.env)),
            ("onFailure", json!(self.fails_closed().then_some("block"))),
            ("additionalContextLimit", json!(self.context_tokens)),
        ];
        let own = fields.into_iter().filter(|(key, value)| rules.handler_fields.contains(key) && !value.is_null());
        handler.extend(own.map(|(key, value)| (key.into(), value)));
        handler.extend(self.kept.iter().flatten().map(|(key, value)| (key.clone(), json!(value))));
        handler.into()
    }
}
