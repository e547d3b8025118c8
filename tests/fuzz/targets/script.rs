//! The manifest in a script's first comment.
#![no_main]

use hookwell_host::Script;

libfuzzer_sys::fuzz_target!(|text: &str| {
    for file in ["guard.py", "guard.ts"] {
        let grants = |text: &str| Script::new(file, text).ok().map(|script| script.manifest().grants.clone());
        if !text.contains('\r') {
            assert_eq!(grants(text), grants(&text.replace('\n', "\r\n")));
        }
    }
});
