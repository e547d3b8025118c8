//! A reviewer's answer, in prose or structured.
#![no_main]

libfuzzer_sys::fuzz_target!(|answer: &str| hookwell_runners::read_verdict(answer));
