//! A scratch machine. It has no key and no CLI until a test gives it one.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::provider::Provider;

pub(crate) const KEY: &str = "dummy-key-1234";
const TOOLS: [&str; 7] = ["git", "cat", "env", "head", "sleep", "yes", "cp"];

pub(crate) struct Rig {
    folder: TempDir,
    variables: Vec<(String, String)>,
}

#[derive(Debug)]
pub(crate) struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Rig {
    pub(crate) fn new() -> Self {
        let rig = Self { folder: TempDir::new().unwrap(), variables: Vec::new() };
        ["project", "bin"].iter().for_each(|name| fs::create_dir(rig.path(name)).unwrap());
        for tool in TOOLS {
            let folders: Vec<_> = std::env::split_paths(&std::env::var_os("PATH").unwrap()).collect();
            let found = folders.iter().map(|folder| folder.join(tool)).find(|path| path.is_file());
            symlink(found.unwrap(), rig.path("bin").join(tool)).unwrap();
        }
        rig.write("prompt", "Review this.");
        rig
    }

    /// With a key for `ANTHROPIC` or `OPENAI`, which never comes without this server's address.
    pub(crate) fn served(self, name: &str, provider: &Provider) -> Self {
        let base = format!("{}{}/", provider.url, if name == "OPENAI" { "/v1" } else { "" });
        self.with(&format!("{name}_BASE_URL"), &base).with(&format!("{name}_API_KEY"), KEY)
    }

    pub(crate) fn with(mut self, name: &str, value: &str) -> Self {
        self.variables.push((name.into(), value.into()));
        self
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    pub(crate) fn configure(&self, review: &str) {
        self.write("hw/config.toml", format!("[review]\n{review}"));
    }

    /// A script in a CLI's place. It notes each version check in `checks`.
    pub(crate) fn install(&self, name: &str, version: &str, script: &str) {
        let check = format!("[ \"$1\" = --version ] && echo >> ~/checks && echo '{version}' && exit");
        self.write("script", format!("#!/bin/sh\n{check}\n{script}\n"));
        fs::set_permissions(self.path("script"), fs::Permissions::from_mode(0o755)).unwrap();
        // A file that this process wrote may still be open in another test's fork, and could then not be run.
        assert!(self.command("cp").args(["-p", "../script", &format!("../bin/{name}")]).status().unwrap().success());
    }

    /// A `claude` that keeps what it is given, and gives this answer as `model`.
    pub(crate) fn install_claude(&self, answer: &str, model: &str) {
        let result = json!({"type": "result", "subtype": "success", "result": answer, "modelUsage": {model: {}}});
        self.write("answer", result.to_string());
        let script = r#"cat > ~/stdin; env > ~/env; echo "$@" > ~/argv; ulimit -d > ~/limit; cat ~/answer"#;
        self.install("claude", "2.1.0 (Claude Code)", script);
    }

    pub(crate) fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().current_dir(self.path("project")).stdin(Stdio::null());
        command.envs([("HOME", ""), ("PATH", "bin"), ("HOOKWELL_HOME", "hw")].map(|(name, it)| (name, self.path(it))));
        command.env("GIT_CONFIG_NOSYSTEM", "1").envs(self.variables.iter().cloned());
        command
    }

    pub(crate) fn git(&self, line: &str) {
        let identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
        let output = self.command("git").args(identity).args(line.split(' ')).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }

    pub(crate) fn hookwell(&self, line: &str) -> Command {
        let mut command = self.command(&std::env::var("HOOKWELL_BIN").unwrap_or(env!("CARGO_BIN_EXE_hookwell").into()));
        command.args(line.split_whitespace());
        command
    }

    pub(crate) fn run(&self, line: &str) -> Ran {
        self.hookwell(line).output().unwrap().into()
    }

    /// Reviews the file `prompt`, and prints the record.
    pub(crate) fn review(&self, flags: &str) -> Ran {
        self.run(&format!("review --json --prompt ../prompt {flags}"))
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(!err.contains("panicked") && !err.contains(KEY) && !out.contains(KEY), "{out}{err}");
        Self { code: output.status.code().unwrap(), out, err }
    }
}

impl Ran {
    #[track_caller]
    pub(crate) fn record(&self) -> Value {
        self.out.parse().unwrap_or_else(|_| panic!("{self:?}"))
    }

    /// Checks the exit code, the status, the reason and the verdict, with `-` for none. Returns the detail.
    #[track_caller]
    pub(crate) fn ends(&self, expected: &str) -> String {
        let record = self.record();
        let words = ["status", "reason", "verdict"].map(|field| record[field].as_str().unwrap_or("-"));
        assert_eq!(format!("{} {}", self.code, words.join(" ")), expected, "{}{}", self.out, self.err);
        record["detail"].as_str().unwrap_or_default().into()
    }
}

#[track_caller]
pub(crate) fn has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in: {text}");
}
