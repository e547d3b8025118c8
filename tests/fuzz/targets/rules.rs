//! A rule's `command` and `host`, in the first line, against the words of the rest.
#![no_main]
#![allow(dead_code, reason = "the extension uses the rest")]

#[path = "../../../sample-guests/rules/src/command/mod.rs"]
mod command;
#[path = "../../../sample-guests/rules/src/remote/mod.rs"]
mod remote;
#[path = "../../../sample-guests/rules/src/rule.rs"]
mod rule;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (pattern, line) = text.split_once('\n').unwrap_or((text, text));
    let words: Vec<String> = line.split(' ').map(Into::into).collect();
    for (program, args) in command::readings(&words[0], &words[1..]) {
        std::hint::black_box((command::fit(pattern, program, args), command::is_excepted(pattern, program, args)));
    }
    std::hint::black_box(remote::host_fit(&[pattern.into()], line));
});
