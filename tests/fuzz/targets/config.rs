//! The user's config and a project's file, with their rules, checks and hooks; and path patterns.
#![no_main]

use std::path::Path;

use hookwell_paths::patterns::{Anchors, Manner, PathList};
use hookwell_runtime::{Config, Origin, ProjectFile};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let origin = || Origin { path: "/nowhere/project/config.toml".into(), text: text.into() };
    for error in Config::parse(origin()).err().into_iter().chain(ProjectFile::parse(origin()).err()) {
        assert!(error.to_string().contains("config.toml"), "{error}");
    }
    let (patterns, path) = text.rsplit_once('\n').unwrap_or((text, ""));
    let (start, roots) = (Path::new("/nowhere/project"), ["/nowhere/project".into()]);
    // A pattern may make Hookwell look at the folders that it names.
    let patterns = || patterns.lines().filter(|it| !(it.contains("..") || it.trim_start_matches('!').starts_with('/')));
    for allows in [true, false] {
        let anchors = Anchors { home: Some("/nowhere".as_ref()), start, project: None, roots: &roots };
        let list = PathList::new(patterns(), Manner { allows, anywhere: !allows }, anchors);
        std::hint::black_box(list.has(&format!("/nowhere/project/{path}")));
    }
});
