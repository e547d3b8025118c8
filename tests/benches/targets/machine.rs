//! A scratch machine with `hookwell` installed, and the events that an agent sends it.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

/// The system's, not a version manager's shim, which is slower.
pub(crate) const PYTHON: [&str; 3] = ["/usr/bin/python3", "-c", "import json, sys; json.load(sys.stdin); print('{}')"];
/// It only reads, so no snapshot is taken.
pub(crate) const EVERYDAY: &str = "git log --oneline 2>&1 | tail -n 20 && git status --short";

/// `target/`. The benchmark runs from `target/PLATFORM/dist/deps`.
pub(crate) fn target() -> PathBuf {
    std::env::current_exe().unwrap().ancestors().nth(4).unwrap().into()
}

/// The command, as the packages carry it.
pub(crate) fn packaged() -> PathBuf {
    target().join("packages/prefix/bin/hookwell")
}

pub(crate) struct Machine {
    scratch: TempDir,
    program: String,
    home: String,
}

impl Machine {
    /// With the default guards.
    pub(crate) fn new() -> Self {
        Self::of(&packaged())
    }

    /// The same with another program.
    pub(crate) fn of(program: &Path) -> Self {
        let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let [program, home] = [program, &scratch.path().join("home")].map(|it| it.to_str().unwrap().to_owned());
        std::fs::create_dir_all(scratch.path().join("project/.git")).unwrap();
        Self { scratch, program, home }
    }

    pub(crate) fn without_guards() -> Self {
        let machine = Self::new();
        ["shell-guard", "path-guard", "secrets"].iter().for_each(|name| drop(machine.run(&["remove", name])));
        machine
    }

    /// With only so many copies of `shell-guard`, each a component of its own.
    pub(crate) fn with_copies(count: usize) -> Self {
        let machine = Self::without_guards();
        for index in 0..count {
            let (file, name) = (machine.path(&format!("{index}.wasm")), format!("name = \"guard-{index:05}\""));
            std::fs::write(&file, hookwell_tests::altered_guest("shell-guard", &[("name = \"shell-guard\"", &name)]))
                .unwrap();
            machine.add(&file);
        }
        machine
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    pub(crate) fn argv<'a>(&'a self, words: &[&'a str]) -> Vec<&'a str> {
        [&[self.program.as_str(), "--home", &self.home], words].concat()
    }

    /// Runs a command of the user's, with the user's environment.
    pub(crate) fn run(&self, words: &[&str]) -> String {
        let output = Command::new(&self.program)
            .args(&self.argv(words)[1..])
            .current_dir(self.path("project"))
            .output()
            .unwrap();
        assert!(output.status.success(), "{words:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub(crate) fn add(&self, file: &Path) {
        self.run(&["add", "--yes", file.to_str().unwrap()]);
    }

    pub(crate) fn hook(&self, event: &str) {
        answer(&self.argv(&["hook", "claude"]), event);
    }

    pub(crate) fn event(&self, name: &str, tool: &str, input: Value) -> String {
        json!({
            "session_id": "0b9e7a52-61c3-4d0e-9a47-2f5d8c1e3b60",
            "transcript_path": self.path("transcript.jsonl"),
            "cwd": self.path("project"),
            "prompt_id": "5f1c2d84-7e0a-4b39-8c61-d94a3e7b0f25",
            "permission_mode": "default",
            "hook_event_name": name,
            "tool_name": tool,
            "tool_input": input,
            "tool_use_id": "toolu_01",
        })
        .to_string()
    }

    pub(crate) fn shell(&self, command: &str) -> String {
        self.event("PreToolUse", "Bash", json!({"command": command}))
    }
}

/// Runs a program as an agent runs a hook.
pub(crate) fn feed(argv: &[&str], event: &str, variables: &[(&str, &str)]) -> Output {
    let mut command = Command::new(argv[0]);
    command.args(&argv[1..]).env_clear().env("HOME", env!("CARGO_TARGET_TMPDIR")).envs(variables.iter().copied());
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // `true` reads nothing.
    let _ = child.stdin.take().unwrap().write_all(event.as_bytes());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{argv:?}: {output:?}");
    output
}

/// The same, and checks that it lets the event pass, so that no failure is timed.
pub(crate) fn answer(argv: &[&str], event: &str) {
    let output = feed(argv, event, &[]);
    assert!(matches!(output.stdout.trim_ascii(), b"{}" | b""), "{argv:?}: {output:?}");
}
