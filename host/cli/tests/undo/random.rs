//! Random trees, damaged at random.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::desk::{Desk, differences, os_string};

const NAMES: [&[u8]; 12] = [
    b"a",
    b"b.txt",
    b"with space",
    b"-rf",
    "grüß 語".as_bytes(),
    b"line\nbreak",
    b"tab\t\"quote\"",
    b"*?[x]",
    b"%41\\",
    b"\xff\xfe",
    b":(top)",
    b".hidden",
];
const MODES: [u32; 5] = [0o644, 0o755, 0o600, 0o700, 0o640];

#[derive(Clone, Debug)]
enum Act {
    Write(PathBuf, Vec<u8>),
    Link(PathBuf, PathBuf),
    Folder(PathBuf),
    Remove(PathBuf),
    Mode(PathBuf, u32),
    Rename(PathBuf, PathBuf),
    /// A git command, in the outer repository or the nested one.
    Git(bool, &'static str),
}

fn path() -> impl Strategy<Value = PathBuf> {
    // Few names, so that acts meet.
    let name = prop_oneof![3 => 0..3usize, 1 => 0..NAMES.len()].prop_map(|index| os_string(NAMES[index].into()));
    (prop::bool::weighted(0.25), vec(name, 1..4))
        .prop_map(|(is_nested, names)| is_nested.then(|| "nested".into()).into_iter().chain(names).collect())
}

fn act(git: &'static [&'static str]) -> impl Strategy<Value = Act> {
    prop_oneof![
        6 => (path(), vec(any::<u8>(), 0..40)).prop_map(|(path, content)| Act::Write(path, content)),
        1 => (path(), path()).prop_map(|(path, target)| Act::Link(path, target)),
        1 => path().prop_map(Act::Folder),
        2 => path().prop_map(Act::Remove),
        2 => (path(), prop::sample::select(&MODES[..])).prop_map(|(path, mode)| Act::Mode(path, mode)),
        1 => (path(), path()).prop_map(|(from, to)| Act::Rename(from, to)),
        2 => (any::<bool>(), prop::sample::select(git)).prop_map(|(is_nested, line)| Act::Git(is_nested, line)),
    ]
}

/// Clears the way to a path, so that no act follows a link.
fn clear(root: &Path, path: &Path) -> PathBuf {
    let mut at = root.to_owned();
    for name in path.parent().unwrap() {
        at.push(name);
        if !at.symlink_metadata().is_ok_and(|it| it.is_dir()) {
            let _ = fs::remove_file(&at);
            fs::create_dir(&at).unwrap();
        }
    }
    root.join(path)
}

fn remove(path: PathBuf) -> PathBuf {
    let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
    path
}

fn apply(desk: &Desk, acts: &[Act]) {
    for act in acts {
        let at = |path| clear(&desk.cwd, path);
        match act {
            Act::Write(path, content) if at(path).symlink_metadata().is_ok_and(|it| it.is_file()) => {
                fs::write(at(path), content).unwrap()
            }
            Act::Write(path, content) => fs::write(remove(at(path)), content).unwrap(),
            Act::Link(path, target) => symlink(target, remove(at(path))).unwrap(),
            Act::Folder(path) => fs::create_dir(remove(at(path))).unwrap(),
            Act::Remove(path) => drop(remove(at(path))),
            Act::Mode(path, mode) => match at(path).symlink_metadata() {
                Ok(found) if !found.is_symlink() => {
                    let mode = if found.is_dir() { mode | 0o700 } else { *mode };
                    fs::set_permissions(at(path), fs::Permissions::from_mode(mode)).unwrap();
                }
                _ => {}
            },
            Act::Rename(from, to) => drop(fs::rename(at(from), at(to))),
            Act::Git(is_nested, line) => {
                drop(desk.sh(&format!("cd {} && git {line}; true", if *is_nested { "nested" } else { "." })))
            }
        }
    }
}

const STAGE: &str = "add -A -- . :!nested";
const DISCARDS: &[&str] =
    &["reset -q --hard", "clean -qfd", "checkout -q -- .", "reset -q", STAGE, "rm -rqf -- . :!nested", "stash -qu"];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: crate::rounds(24, 400),
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 120,
        ..Default::default()
    })]

    #[test]
    fn undo_brings_back_the_tree_and_the_index(
        committed in vec(act(&[STAGE]), 0..16),
        unsaved in vec(act(&[STAGE, "add -N -- . :!nested"]), 0..14),
        calls in vec(vec(act(DISCARDS), 1..8), 1..4),
        stops in any::<bool>(),
    ) {
        let desk = Desk::new("git init -q nested");
        apply(&desk, &committed);
        desk.sh(&format!("for name in nested .; do git -C $name {STAGE}; git -C $name commit -q --allow-empty -m files; done"));
        apply(&desk, &unsaved);
        let before = desk.picture();
        desk.prompt();
        for acts in &calls {
            desk.script("");
            apply(&desk, acts);
        }
        if stops {
            desk.stop();
        }
        let damaged = desk.picture();
        if damaged != before {
            let shown = desk.undo(&["--turn"]);
            prop_assert_eq!(differences(&before, &desk.picture()), [""; 0], "{}", shown);
            let shown = desk.undo(&[]);
            prop_assert_eq!(differences(&damaged, &desk.picture()), [""; 0], "{}", shown);
        }
    }
}
