//! `new`, `build` and `pack`, whatever the language.

use std::fs;
use std::process::Stdio;

use hookwell_host::Component;

use crate::rig::{Rig, has};

#[test]
fn new_refuses_a_bad_name_and_a_taken_one_and_leaves_nothing() {
    let rig = Rig::empty();
    rig.write("mine/notes.txt", "kept");
    for name in ["../up", "Caps", "a_b", "", "x\"\nlicense = \"MIT", &"a".repeat(33)] {
        has(&rig.fails(&["new", name, "--lang", "c"]), &["is no name"]);
    }
    has(&rig.fails(&["new", "secrets", "--lang", "c"]), &["a bundled extension is called `secrets`"]);
    has(&rig.fails(&["new", "mine", "--lang", "c"]), &["./mine exists"]);
    assert_eq!((rig.here.read_dir().unwrap().count(), rig.path("mine").read_dir().unwrap().count()), (1, 1));
}

#[test]
fn a_bad_manifest_fails_the_build_and_the_last_component_stays() {
    let rig = Rig::new("c", "guard");
    rig.ok(&["build"]);
    let built = fs::read(rig.path("dist/guard.wasm")).unwrap();
    for (old, new, part) in [
        ("grants", "grant", "hookwell.toml, line 5: unknown field `grant`"),
        ("\"deny\"", "\"denny\"", "hookwell.toml, line 5: unknown grant \"denny\""),
        ("\"shell\"]", "\"shell\"]\nneeds = [\"gaurd\"]", "hookwell.toml, line 5: unknown variant `gaurd`"),
        ("\"0.1.0\"", "0.1.0", "hookwell.toml, line 2"),
        (", \"deny\"", "", "hookwell.toml: `guard` cannot work without \"deny\""),
    ] {
        has(&rig.fails_with("build", "hookwell.toml", old, new), &[part]);
    }
    assert!(fs::read(rig.path("dist/guard.wasm")).unwrap() == built);
}

#[test]
fn a_tool_that_no_provider_would_take_fails_the_build() {
    let rig = Rig::conformance("c");
    has(&rig.fails_with("build", "src/extension.c", "{\"keep\"", "{\"Keep it\""), &["cannot be offered", "Keep it"]);
}

#[test]
fn the_project_is_found_from_below_and_by_a_flag() {
    let mut rig = Rig::new("c", "guard");
    rig.here.push("src");
    has(&rig.ok(&["test"]), &["1 scenario passed"]);
    has(&rig.fails(&["build", "-C", "."]), &["has no hookwell.toml", "hookwell new"]);
    rig.here.push("../..");
    has(&rig.ok(&["build", "-C", "guard"]), &["Built guard/dist/guard.wasm"]);
}

#[test]
fn a_project_has_one_language() {
    let rig = Rig::new("c", "guard");
    rig.write("src/lib.rs", "");
    has(&rig.fails(&["build"]), &["both src/lib.rs and src/extension.c"]);
    ["src/lib.rs", "src/extension.c"].iter().for_each(|file| rig.remove(file));
    has(&rig.fails(&["build"]), &["cannot tell the language", "hookwell pack"]);
}

#[test]
fn files_saved_on_windows_in_an_odd_folder_work_the_same() {
    let mut rig = Rig::new("c", "guard");
    rig.write("tests/lines.toml", "[[step]]\nbefore-tool.command = '''a\nb'''\nexpect.command = \"a\\nb\"\n");
    for file in ["hookwell.toml", "src/extension.c", "tests/guard.toml", "tests/lines.toml"] {
        rig.write(file, format!("\u{feff}{}", rig.read(file).replace('\n', "\r\n")));
    }
    let odd = rig.here.with_file_name("-my 'ü' $folder");
    fs::rename(&rig.here, &odd).unwrap();
    rig.here = odd;
    has(&rig.ok(&["test"]), &["2 scenarios passed"]);
}

#[test]
fn a_linked_folder_is_built_and_a_circle_of_links_is_no_trouble() {
    let rig = Rig::new("c", "guard");
    rig.write("../shared/idle.c", "#include <hookwell.h>\nvoid hw_thread_idle(void) {}\n");
    for (target, link) in [("../../shared", "src/shared"), ("..", "src/up"), ("gone", "src/broken.c")] {
        std::os::unix::fs::symlink(target, rig.path(link)).unwrap();
    }
    has(&rig.ok(&["build"]), &["guard, thread-lifecycle"]);
}

#[test]
fn a_slow_build_is_skipped_until_a_source_changes() {
    let rig = Rig::new("js", "guard");
    let builds = || rig.ok(&["test"]).contains("Building with");
    assert!(builds());
    rig.write("tests/more.toml", rig.read("tests/guard.toml"));
    assert!(!builds());
    rig.ok(&["pack", hookwell_tests::guest("no-publish").to_str().unwrap()]);
    has(&rig.ok(&["test"]), &["Packing", "2 scenarios passed"]);
    rig.write("hookwell.toml", rig.read("hookwell.toml").replace("0.1.0", "0.2.0"));
    assert!(!builds());
    assert_eq!(Component::from_file(rig.path("dist/guard.wasm")).unwrap().manifest().version, "0.2.0");
    has(&rig.fails_with("test", "extension.js", "forbidden", "other"), &["decision differs"]);
}

#[test]
fn builds_at_once_all_succeed() {
    let rig = Rig::new("c", "guard");
    let start = |_| rig.command(&["test"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    for build in (0..4).map(start).collect::<Vec<_>>() {
        let output = build.wait_with_output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
}

#[test]
fn pack_gives_a_component_this_manifest_in_place_of_any_other() {
    let rig = Rig::new("c", "guard");
    rig.ok(&["pack", hookwell_tests::guest("no-publish").to_str().unwrap()]);
    let once = fs::read(rig.path("dist/guard.wasm")).unwrap();
    rig.ok(&["pack", "dist/guard.wasm"]);
    assert!(fs::read(rig.path("dist/guard.wasm")).unwrap() == once);

    rig.write("hookwell.toml", rig.read("hookwell.toml").replace("0.1.0", "2.0.0"));
    rig.ok(&["pack", "dist/guard.wasm"]);
    assert_eq!(Component::from_file(rig.path("dist/guard.wasm")).unwrap().manifest().version, "2.0.0");
    rig.write("tests/guard.toml", "step = [{ before-tool.command = 'npm publish', expect.decision = 'deny' }]");
    rig.ok(&["test", "--no-build"]);
}

#[test]
fn pack_refuses_what_add_would() {
    let rig = Rig::new("c", "guard");
    let whole = fs::read(hookwell_tests::guest("no-publish")).unwrap();
    for (bytes, part) in [
        (&b""[..], "not a WebAssembly component"),
        (b"\0asm\x01\0\0\0", "core module"),
        (&whole[..8], "exports no contributor"),
        (&whole[..whole.len() / 2], "not a WebAssembly component"),
    ] {
        rig.write("other.wasm", bytes);
        has(&rig.fails(&["pack", "other.wasm"]), &["cannot pack other.wasm", part]);
    }
    fs::File::create(rig.path("other.wasm")).unwrap().set_len(1 << 30).unwrap();
    has(&rig.fails(&["pack", "other.wasm"]), &["128 MiB"]);
    has(&rig.fails(&["test", "--no-build"]), &["`hookwell pack` first"]);
}
