//! The reader of shell commands that the guards share.
#![no_main]

use hookwell_shell::{Start, walk};

libfuzzer_sys::fuzz_target!(|source: &str| {
    let start = Start {
        cwd: "/work/project/src",
        workspace: "/work/project",
        home: Some("/home/user"),
        temp: Some("/tmp"),
        variables: &[],
    };
    walk(source, &start, &mut |command| assert!(command.program().len() <= command.argv.concat().len()));
});
