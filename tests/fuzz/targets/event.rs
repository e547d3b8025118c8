//! An agent's event, its tool's input with any patch, its output, and the answer that replaces that.
#![no_main]

use hookwell_agents::{Agent, Answer, EventKind};
use hookwell_host::Toolset;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for &agent in Agent::ALL {
        let Ok(event) = agent.read_event(bytes) else { continue };
        let mut answer = Answer::default();
        match &event.kind {
            EventKind::BeforeTool(request) => drop(agent.effects(&request.name, &request.input)),
            EventKind::AfterTool(_, ran) => {
                answer.output = Some(ran.output.parts.iter().map(|it| it.to_uppercase()).collect())
            }
            _ => {}
        }
        serde_json::from_str::<serde::de::IgnoredAny>(&answer.encode(&event).json).expect("an answer is JSON");
    }
});
