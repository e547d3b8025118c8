//! What a native hook prints, by each agent's rules.
#![no_main]

libfuzzer_sys::fuzz_target!(|printed: &str| hookwell_agents::hooks::read_in_every_way(printed));
