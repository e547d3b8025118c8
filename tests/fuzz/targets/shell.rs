//! The reader of shell commands that the guards share.
#![no_main]

use hookwell_shell::{Start, leaks, unreadable, walk};

struct EnvFiles;

impl leaks::Sources for EnvFiles {
    fn file(&self, path: &str) -> Option<String> {
        path.ends_with(".env").then(|| leaks::of_keys(&["", "API_KEY", "DB_URL"].map(String::from)))
    }
}

libfuzzer_sys::fuzz_target!(|source: &str| {
    let start = Start {
        cwd: "/work/project/src",
        workspace: "/work/project",
        home: Some("/home/user"),
        temp: Some("/tmp"),
        variables: &[],
    };
    walk(source, &start, &mut |command| assert!(command.program().len() <= command.argv.concat().len()));
    std::hint::black_box((leaks::follow(source, &start, &EnvFiles), unreadable::plain(source)));
});
