//! What holds for every language.

use std::fs;

use crate::rig::{Rig, checkout, has};

fn conforms(language: &str) {
    let rig = Rig::conformance(language);
    let printed = rig.ok(&["test"]);
    let scenarios = checkout("tests/conformance/tests").read_dir().unwrap().count();
    has(&printed, &[&format!("{scenarios} scenarios passed, 0 failed")]);
    // Neither a compiler's, nor that of a contributor that no scenario reaches.
    assert!(!printed.contains("warning"), "{printed}");
    // C has only bytes.
    if language != "c" {
        reads_text(&rig);
    }
}

/// A scenario's files can only be UTF-8, so these are real ones.
fn reads_text(rig: &Rig) {
    rig.ok(&["add", "dist/conformance.wasm", "--yes"]);
    rig.ok(&["config", "set", "conformance.limits.tool-time-ms", "120000"]);
    rig.write("data/marked", "\u{feff}gr\u{fc}n \u{fffd}");
    assert!(rig.ok(&["run", "conformance", "do", "read", "data/marked"]).starts_with("gr\u{fc}n \u{fffd}"));
    rig.write("data/latin", b"gr\xfcn");
    has(&rig.fails(&["run", "conformance", "do", "read", "data/latin"]), &["invalid"]);
}

/// Writes each block that follows a file's name, and runs each line of an `sh` block.
fn follow_tutorial(language: &str) {
    let (mut rig, mut printed) = (Rig::empty(), String::new());
    let page = fs::read_to_string(checkout(&format!("docs/guides/tutorial-{language}.md"))).unwrap();
    let pieces: Vec<_> = page.split("```").collect();
    for pair in pieces.chunks_exact(2) {
        let (kind, code) = pair[1].split_once('\n').unwrap();
        let file = pair[0].trim_end().lines().last().and_then(|line| line.strip_prefix('`')?.strip_suffix("`:"));
        match (file, kind) {
            (Some(file), _) => rig.write(file, code),
            (None, "sh") => code.lines().for_each(|line| match words(line)[..] {
                ["cd", folder] => rig.here.push(folder),
                ["hookwell", ref arguments @ ..] => printed += &rig.ok(arguments),
                _ => panic!("cannot run: {line}"),
            }),
            (None, "text") => {}
            _ => panic!("nothing runs this block:\n{code}"),
        }
    }
    has(&printed, &["passed, 0 failed", "Added "]);

    // The first commands are all that a newcomer needs.
    let (first, rig) = (pieces[1].strip_prefix("sh\n").unwrap(), Rig::empty());
    let commands: Vec<_> = first.lines().map(words).collect();
    assert!(commands.len() == 3 && hookwell_host::Language::of(commands[0][2]).is_some(), "{first}");
    has(&commands.iter().map(|words| rig.ok(&words[1..])).collect::<String>(), &["Added ", "\ndeny: "]);
}

/// As a shell splits a line that has only single quotes.
fn words(line: &str) -> Vec<&str> {
    let pieces = line.split('\'').enumerate();
    pieces.flat_map(|(at, piece)| if at % 2 == 1 { vec![piece] } else { piece.split_whitespace().collect() }).collect()
}

macro_rules! for_each {
    ($($language:ident)+) => {$(
        mod $language {
            #[test]
            fn the_conformance_guest_passes_every_scenario() {
                super::conforms(stringify!($language));
            }

            #[test]
            fn the_tutorial_works_as_it_is_written() {
                super::follow_tutorial(stringify!($language));
            }
        }
    )+};
}
for_each!(rust python js c);
