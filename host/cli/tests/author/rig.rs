//! An author's machine: a scratch folder outside the checkout, and the caches that all tests share.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

const HOOKWELL: &str = env!("CARGO_BIN_EXE_hookwell");
const SHARED: &str = env!("CARGO_TARGET_TMPDIR");

pub(crate) fn checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// Asserts that a text has all of these parts.
#[track_caller]
pub(crate) fn has(text: &str, parts: &[&str]) {
    let missing: Vec<_> = parts.iter().filter(|part| !text.contains(**part)).collect();
    assert!(missing.is_empty(), "{missing:?} are not in:\n{text}");
}

pub(crate) struct Rig {
    scratch: TempDir,
    /// Where commands run, and paths start.
    pub here: PathBuf,
}

impl Rig {
    /// In an empty folder.
    pub(crate) fn empty() -> Self {
        let scratch = TempDir::new().unwrap();
        let (here, cache) = (scratch.path().join("work"), Path::new(SHARED).join("cli-cache"));
        [&here, &cache, &scratch.path().join("hw")].iter().for_each(|folder| fs::create_dir_all(folder).unwrap());
        symlink(cache, scratch.path().join("hw/cache")).unwrap();
        Self { scratch, here }
    }

    /// In the project that `new` has made. Rust projects share a target folder, so each needs a name of its own.
    pub(crate) fn new(language: &str, name: &str) -> Self {
        let mut rig = Self::empty();
        rig.ok(&["new", name, "--lang", language]);
        rig.here.push(name);
        rig
    }

    /// In a project with the conformance guest of this language, and the scenarios that it must pass.
    pub(crate) fn conformance(language: &str) -> Self {
        let rig = Self::new(language, "conformance");
        rig.remove("tests/guard.toml");
        // The Rust guest's own Cargo.toml is for the checkout's linters.
        let sources = if language == "rust" { "src" } else { "" };
        rig.copy(&format!("tests/conformance/{language}/{sources}"), sources);
        ["hookwell.toml", "tests"].iter().for_each(|path| rig.copy(&format!("tests/conformance/{path}"), path));
        rig
    }

    /// Leaves the shared caches for empty ones.
    pub(crate) fn drop_cache(&self) {
        fs::remove_file(self.scratch.path().join("hw/cache")).unwrap();
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.here.join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    #[track_caller]
    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn remove(&self, name: &str) {
        fs::remove_file(self.path(name)).unwrap();
    }

    /// Copies a file or folder of the checkout, but for what a build there has left.
    pub(crate) fn copy(&self, from: &str, to: &str) {
        let Ok(entries) = checkout(from).read_dir() else { return self.write(to, fs::read(checkout(from)).unwrap()) };
        for name in entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()) {
            if ![".hookwell", "__pycache__", "dist", "node_modules"].contains(&name.as_str()) {
                self.copy(&format!("{from}/{name}"), Path::new(to).join(name).to_str().unwrap());
            }
        }
    }

    /// With this machine's environment, which says where its compilers and registries are.
    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(HOOKWELL);
        command.args(arguments).current_dir(&self.here).stdin(Stdio::null());
        command.env("HOOKWELL_HOME", self.scratch.path().join("hw"));
        command.env("CARGO_TARGET_DIR", Path::new(SHARED).join("author-cargo"));
        command
    }

    /// Runs a command that must succeed, and returns all that it printed.
    #[track_caller]
    pub(crate) fn ok(&self, arguments: &[&str]) -> String {
        exits(0, &mut self.command(arguments))
    }

    /// Runs a command that must fail, and returns all that it printed.
    #[track_caller]
    pub(crate) fn fails(&self, arguments: &[&str]) -> String {
        exits(1, &mut self.command(arguments))
    }

    /// What `verb` says when `old` in a file is `new`. It must fail, and the file is then put back.
    #[track_caller]
    pub(crate) fn fails_with(&self, verb: &str, file: &str, old: &str, new: &str) -> String {
        let text = self.read(file);
        assert!(text.contains(old), "{old:?} is not in {file}");
        self.write(file, text.replacen(old, new, 1));
        let printed = self.fails(&[verb]);
        self.write(file, text);
        printed
    }
}

#[track_caller]
pub(crate) fn exits(code: i32, command: &mut Command) -> String {
    let output = command.output().unwrap();
    let printed = String::from_utf8([output.stderr, output.stdout].concat()).unwrap();
    assert_eq!(output.status.code(), Some(code), "{:?}:\n{printed}", command.get_args());
    printed
}
