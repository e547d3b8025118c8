//! An agent's settings: their hooks, matchers and command lines, and what would be imported.
#![no_main]

use hookwell_agents::Agent;
use hookwell_agents::hooks::Syntax;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let value = serde_json::from_str(text).unwrap_or_default();
    for &agent in Agent::ALL {
        for listing in [Syntax::Json, Syntax::Toml].into_iter().flat_map(|syntax| agent.list_hooks(text, syntax)) {
            assert!(listing.hooks.iter().all(|hook| (1..=text.len()).contains(&hook.line)));
        }
        agent.handlers(&value).into_iter().flat_map(|handler| handler.hook).for_each(|hook| drop(hook.handler()));
    }
});
