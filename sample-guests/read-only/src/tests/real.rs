//! Runs approved lines in a scratch folder. None may change it, or show a secret from outside the workspace.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use test_host::TestHost;

use super::{APPROVED, check_in, corpus, host_at};

const SECRET: &str = "made-up-secret";

/// What random lines are made of. Whatever they add up to stays in the scratch folder.
const STARTS: &str = "cat ,sort ,echo ,grep -r . ,cd dashes; sort ,f=links; cat ,find links ,find odd ,[[ ,sed ,jq -n ";
const PIECES: &[&str] = &[
    " ",
    " ",
    " ",
    "'",
    "\"",
    "\\",
    "\n",
    "#",
    ";",
    "&&",
    "|",
    "&",
    "(",
    ")",
    "$(",
    "`",
    "{",
    "}",
    ",",
    "*",
    "?",
    "$f",
    "$",
    "=",
    " ]]",
    ">",
    "2>&1",
    " &>/dev/null",
    "<",
    "-o",
    "out",
    "links/",
    "hidden/",
    "../secret",
    "README.md",
    "p",
    "w",
    "env",
    " touch x",
    " echo ",
    " -type f",
    " -o ",
    " -exec cat {} +",
    "| xargs cat",
];

struct Scratch {
    base: PathBuf,
    host: TestHost,
}

impl Scratch {
    fn new(name: &str) -> Self {
        let base = std::env::temp_dir().canonicalize().unwrap().join(format!("approve-{name}-{}", std::process::id()));
        fs::create_dir(&base).unwrap();
        let text = base.to_str().unwrap();
        let scratch = Self { host: host_at(text, &format!("{text}/home"), ""), base };
        let make_parent = |path: &str| fs::create_dir_all(Path::new(path).parent().unwrap()).unwrap();
        for (file, _) in scratch.host.files.iter().filter(|(file, _)| !file.contains("/.git/")) {
            make_parent(file);
            fs::write(file, "{\"name\": \"x\"}\n").unwrap();
        }
        for (link, target) in &scratch.host.links {
            make_parent(link);
            symlink(target, link).unwrap();
            fs::write(target, SECRET).unwrap();
        }
        let commit = "git -c user.name=a -c user.email=a@example.invalid -c maintenance.auto=false commit -qm first";
        let made =
            scratch.run("sh", &format!("git init -q && git add . && {commit} && echo >> src/lib.rs && echo made"));
        assert_eq!(made.as_deref().map(|output| output.starts_with("made")), Some(true), "{made:?}");
        scratch
    }

    /// `None` if there is no such shell.
    fn run(&self, shell: &str, line: &str) -> Option<String> {
        let mut command = Command::new(shell);
        command.args(["-c", line]).current_dir(&self.host.place.workspace).stdin(Stdio::null()).env_clear();
        command.env("PATH", std::env::var_os("PATH")?).env("HOME", self.base.join("home")).env("KEY", SECRET);
        let output = command.output().ok()?;
        Some(String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into())
    }

    /// Tells how many of the lines were approved.
    fn run_approved(&self, lines: impl Iterator<Item = String>) -> usize {
        let before = contents(&self.base);
        let approved = lines.filter(|line| check_in(&self.host.place.workspace, line, &self.host).is_ok());
        let run = |line: &String| {
            for shell in ["bash", "sh", "zsh"] {
                assert!(!self.run(shell, line).is_some_and(|output| output.contains(SECRET)), "{shell} shows: {line}");
                assert!(contents(&self.base) == before, "{shell} writes: {line}");
            }
        };
        approved.inspect(run).count()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.base);
    }
}

/// Each path, with its mode and bytes. Git may refresh its index.
fn contents(folder: &Path) -> BTreeMap<PathBuf, (u32, Vec<u8>)> {
    let mut all = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap).filter(|it| !it.path().ends_with(".git/index")) {
        let metadata = entry.metadata().unwrap();
        if metadata.is_dir() {
            all.extend(contents(&entry.path()));
        }
        all.insert(entry.path(), (metadata.mode(), fs::read(entry.path()).unwrap_or_default()));
    }
    all
}

#[test]
fn the_approved_lines_only_read() {
    let scratch = Scratch::new("listed");
    let base = format!("{}/", scratch.base.display());
    let corpus = corpus::cases().map(|case| case.command.replace("/work/", &base));
    let listed = APPROVED.iter().map(|line| line.replace(" /app", &format!(" {base}app")));
    assert!(scratch.run_approved(corpus.chain(listed)) > 150);
}

#[test]
fn so_does_any_jumble_that_is_approved() {
    let starts = select(STARTS.split(',').collect::<Vec<_>>());
    let lines = (starts, prop::collection::vec(select(PIECES), 1..7));
    let lines = lines.prop_map(|(start, pieces)| [start, &pieces.concat()].concat());
    let mut runner = TestRunner::deterministic();
    let lines = (0..5_000).map(|_| lines.new_tree(&mut runner).unwrap().current());
    assert!(Scratch::new("jumble").run_approved(lines) > 300);
}
