//! `config`, `token-usage` and `events`.

use super::{call_export, no_extra, thread_config};
use crate::native::{Call, Config, ConfigChange, Events, TokenUsage, async_trait};
use crate::sandbox::Guest;
use crate::sandbox::bindings::exported::{config, events, token_usage};
use crate::{Event, Failure, Tokens, Usage};

#[async_trait]
impl Config for Guest {
    async fn config_changed(&self, call: &Call, change: &ConfigChange) -> Result<(), Failure> {
        let change = config::Change {
            old_config: thread_config(&change.old_config),
            new_config: thread_config(&change.new_config),
            old_settings: change.old_settings.as_str().into(),
            new_settings: change.new_settings.as_str().into(),
            extra: no_extra(),
        };
        call_export!(self, call, 0, config.call_changed(change))
    }
}

fn tokens(Tokens { input, cached_input, output, reasoning }: Tokens) -> token_usage::Tokens {
    token_usage::Tokens { input, cached_input, output, reasoning, extra: no_extra() }
}

#[async_trait]
impl TokenUsage for Guest {
    async fn token_usage(&self, call: &Call, usage: &Usage) -> Result<(), Failure> {
        let (last, total) = (tokens(usage.last), tokens(usage.total));
        let usage = token_usage::Usage { last, total, context_window: usage.context_window, extra: no_extra() };
        call_export!(self, call, 0, token_usage.call_checkpoint(usage))
    }
}

#[async_trait]
impl Events for Guest {
    async fn event(&self, call: &Call, event: &Event) -> Result<(), Failure> {
        let Event { name, detail, text } = event.clone();
        let size = text.as_ref().map_or(0, String::len);
        let event = events::Event { name: name.to_string(), detail, text, extra: no_extra() };
        call_export!(self, call, size, events.call_notice(event))
    }
}
