//! An agent's event, its tool's input with any patch, its output, and the answer that replaces that.
#![no_main]

use hookwell_agents::Agent;
use hookwell_host::{EventKind, Response, Toolset};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for hook in Agent::ALL.iter().filter_map(|agent| agent.read_event(bytes).ok()) {
        let mut response = Response::default();
        match &hook.event.kind {
            EventKind::BeforeTool(request) => drop((
                hook.agent.effects(&request.name, &request.input),
                hook.agent.guess(&request.name, &request.input),
            )),
            EventKind::AfterTool(_, result) => {
                response.output = Some(result.output.parts.iter().map(|it| it.to_uppercase()).collect())
            }
            _ => {}
        }
        serde_json::from_str::<serde::de::IgnoredAny>(&hook.encode(&response, None).json).expect("an answer is JSON");
    }
});
