//! An agent's settings: their hooks, matchers and command lines, and what would be imported.
#![no_main]

use hookwell_agents::hooks::Syntax;
use hookwell_agents::{Agent, Folders};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let value = serde_json::from_str(text).unwrap_or_default();
    for &agent in Agent::ALL {
        for listing in [Syntax::Json, Syntax::Toml].into_iter().flat_map(|syntax| agent.list_hooks(text, syntax)) {
            assert!(listing.hooks.iter().all(|hook| (1..=text.len()).contains(&hook.line)));
        }
        let handlers = agent.handlers(&Folders::find().unwrap(), "settings.json".as_ref(), &value);
        handlers.into_iter().flat_map(|handler| handler.hook).for_each(|hook| drop(hook.handler()));
    }
});
