//! An agent's transcript, for a replay and for token usage.
#![no_main]

use hookwell_agents::{Agent, History, TranscriptCursor};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    History::open(file.path()).into_iter().flatten().for_each(|past| drop(past.unwrap()));
    Agent::ALL.iter().for_each(|&agent| drop(TranscriptCursor::default().advance(agent, file.path()).unwrap()));
});
