//! A thread's recent messages, from the end of its agent's transcript.

use std::path::PathBuf;

use hookwell_host::reach::{Conversation, ReachError};
use hookwell_host::{Item, Place};

use crate::adapter::end_of;
use crate::history::parse;
use crate::json::text_of;
use crate::{Agent, HookEvent};

/// The transcript that an event names. Give it to `HostBuilder::conversation`.
pub struct Transcript(Agent, Option<PathBuf>);

impl Transcript {
    /// It is read only if an extension asks.
    pub fn of(event: &HookEvent) -> Self {
        Self(event.agent, event.transcript.clone())
    }
}

impl Conversation for Transcript {
    fn recent(&self, _: &Place) -> Result<Vec<Item>, ReachError> {
        let Self(agent, path) = self;
        let (Some(format), Some(path)) = (&agent.spec().transcripts, path) else {
            return Err(ReachError::new("unavailable", format!("{agent} names no transcript that Hookwell can read")));
        };
        let mut messages: Vec<Item> = Vec::new();
        // There is no file before the first message.
        for line in end_of(path).unwrap_or_default().split(|&byte| byte == b'\n').filter_map(parse) {
            let Some((kind, content, id)) = (format.message)(&line) else { continue };
            let mut message = Item::new(kind, text_of(content));
            message.id = id.as_str().map(String::from);
            match messages.iter_mut().rev().find(|known| known.id.is_some() && known.id == message.id) {
                // It comes again as it grows.
                Some(known) => *known = message,
                None => messages.extend((!message.text.trim().is_empty()).then_some(message)),
            }
        }
        Ok(messages)
    }
}
