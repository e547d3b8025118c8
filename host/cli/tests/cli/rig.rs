//! A scratch machine with Hookwell on it.

use std::cell::Cell;
use std::fs;
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use serde_json::Value;
use tempfile::TempDir;

pub(crate) const AGENTS: [&str; 3] = ["claude", "codex", "gemini"];
/// `HOOKWELL_BIN` names another binary to test, such as an earlier release.
pub(crate) static HOOKWELL: LazyLock<&str> =
    LazyLock::new(|| std::env::var("HOOKWELL_BIN").map_or(env!("CARGO_BIN_EXE_hookwell"), |other| other.leak()));
const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");
/// So long that no load on the machine makes a guest miss it.
const AMPLE_MS: i64 = 120_000;

pub(crate) fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../agents/fixtures").join(name)
}

/// Asserts that a text has all of these parts.
#[track_caller]
pub(crate) fn has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in: {text}");
    }
}

/// Waits until something that another process does has happened.
#[track_caller]
pub(crate) fn eventually<T>(mut found: impl FnMut() -> Option<T>) -> T {
    let attempts = (0..6_000).inspect(|_| std::thread::sleep(std::time::Duration::from_millis(10)));
    attempts.filter_map(|_| found()).next().expect("it did not happen in a minute")
}

/// `home` is the user's folder, `project` the current one, `bin` the PATH and `hw` Hookwell's home.
pub(crate) struct Rig {
    _folder: TempDir,
    root: PathBuf,
    /// How many of probe's calls were returned already.
    traced: Cell<usize>,
}

#[derive(Debug)]
pub(crate) struct Ran {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Rig {
    /// As after installing the binary, but with compiled code that all tests share.
    pub(crate) fn fresh() -> Self {
        let folder = TempDir::new_in(SCRATCH).unwrap();
        let rig = Self { root: folder.path().canonicalize().unwrap(), _folder: folder, traced: Cell::new(0) };
        ["home", "project", "bin"].iter().for_each(|name| fs::create_dir(rig.path(name)).unwrap());
        // The search for a repository must end here, and never reach this checkout.
        rig.write(".git", "");
        fs::create_dir(rig.path("project/.git")).unwrap();
        rig.share_cache("hw/cache");
        symlink(*HOOKWELL, rig.path("bin/hookwell")).unwrap();
        rig
    }

    /// With the default guards.
    pub(crate) fn guarded() -> Self {
        let rig = Self::fresh();
        ["shell-guard", "path-guard"].iter().for_each(|name| rig.give_time(name));
        rig
    }

    /// With only these extensions: bundled ones or test guests.
    pub(crate) fn with(extensions: &[&str]) -> Self {
        let rig = Self::fresh();
        rig.write(
            "hw/data/installed.json",
            r#"{"version": 1, "extensions": [], "given": ["shell-guard", "path-guard", "secrets"]}"#,
        );
        extensions.iter().for_each(|name| rig.add(name));
        rig
    }

    /// A log that was empty stays so.
    pub(crate) fn add(&self, name: &str) {
        let log = Some(self.path("hw/data/decisions.jsonl")).filter(|log| !log.exists());
        self.give_time(name);
        if ["probe", "puppet", "counter", "showcase", "reacher", "outsider"].contains(&name) {
            self.ok(&["add", &self.copy_guest(name, &format!("{name}.wasm")), "--yes"]);
        } else {
            self.ok(&["add", name, "--yes"]);
        }
        log.iter().for_each(|log| fs::remove_file(log).unwrap());
    }

    /// Writes a script into the project, after this manifest. Its interpreter is built with this machine's
    /// environment, so the rig's own commands have neither Python nor Node.
    pub(crate) fn write_script(&self, file: &str, manifest: &str, code: &str) {
        let mark = if file.ends_with(".py") { "#" } else { "//" };
        let (start, any) = (self.path("start").with_extension(file.rsplit('.').next().unwrap()), self.path("hw"));
        if !start.exists() {
            for verb in ["new", "inspect"] {
                let done = Command::new(*HOOKWELL).arg("--home").arg(&any).arg(verb).arg(&start).output().unwrap();
                assert!(done.status.success(), "{done:?}");
                drop(fs::remove_file(start.with_extension("test.toml")));
            }
        }
        let manifest = manifest.replace('\n', &format!("\n{mark} "));
        self.write(&format!("project/{file}"), format!("{mark} /// hookwell\n{mark} {manifest}\n{mark} ///\n{code}\n"));
    }

    pub(crate) fn add_script(&self, file: &str, manifest: &str, code: &str) {
        self.write_script(file, manifest, code);
        self.ok(&["add", file, "--yes"]);
        self.give_time(file.split('.').next().unwrap());
    }

    pub(crate) fn copy_guest(&self, name: &str, to: &str) -> String {
        self.write(to, fs::read(hookwell_tests::guest(name)).unwrap());
        self.text_path(to)
    }

    /// Puts this machine's programs on the PATH.
    pub(crate) fn provide(&self, programs: &str) {
        for name in programs.split(' ') {
            let found = std::env::split_paths(&std::env::var_os("PATH").unwrap())
                .map(|it| it.join(name))
                .find(|it| it.exists());
            symlink(found.unwrap_or_else(|| panic!("the tests need {name}")), self.path("bin").join(name)).unwrap();
        }
    }

    /// Makes a shell script that can be run.
    pub(crate) fn script(&self, name: &str, body: &str) {
        self.write(name, format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(self.path(name), PermissionsExt::from_mode(0o755)).unwrap();
    }

    /// Runs git in the project.
    #[track_caller]
    pub(crate) fn git(&self, line: &str) {
        run(&mut self.shell(&format!("git -c user.name=Test -c user.email=test@example.com {line}")), "").ok();
    }

    /// A test guest in which some bytes are replaced by as many others, such as a part of its manifest.
    pub(crate) fn altered_guest(&self, name: &str, to: &str, changes: &[(&str, &str)]) -> String {
        self.write(to, hookwell_tests::altered_guest(name, changes));
        self.text_path(to)
    }

    pub(crate) fn give_time(&self, name: &str) {
        self.set(&format!("extensions.{name}.limits.time-ms"), AMPLE_MS);
    }

    pub(crate) fn share_cache(&self, link: &str) {
        let shared = Path::new(SCRATCH).join("cli-cache");
        fs::create_dir_all(&shared).unwrap();
        fs::create_dir_all(self.path(link).parent().unwrap()).unwrap();
        symlink(shared, self.path(link)).unwrap();
    }

    /// Leaves the shared cache for an empty one.
    pub(crate) fn drop_cache(&self) {
        fs::remove_file(self.path("hw/cache")).unwrap();
    }

    /// Sets a dotted key in the config.
    pub(crate) fn set(&self, key: &str, value: impl Into<toml::Value>) {
        let mut config: toml::Table = self.read_if_any("hw/config.toml").unwrap_or_default().parse().unwrap();
        let mut keys: Vec<_> = key.split('.').collect();
        let last = keys.pop().unwrap();
        let table = keys.into_iter().fold(&mut config, |table, key| {
            table.entry(key).or_insert(toml::Table::new().into()).as_table_mut().unwrap()
        });
        table.insert(last.into(), value.into());
        self.write("hw/config.toml", config.to_string());
    }

    pub(crate) fn probe(&self, setting: &str, value: impl Into<toml::Value>) {
        self.set(&format!("extensions.probe.settings.{setting}"), value);
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    pub(crate) fn text_path(&self, name: &str) -> String {
        self.path(name).to_str().unwrap().into()
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    #[track_caller]
    pub(crate) fn read(&self, name: &str) -> String {
        self.read_if_any(name).unwrap()
    }

    pub(crate) fn read_if_any(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.path(name)).ok()
    }

    /// The files in a folder with this extension.
    pub(crate) fn files(&self, folder: &str, extension: &str) -> Vec<PathBuf> {
        let paths = fs::read_dir(self.path(folder)).unwrap().map(|entry| entry.unwrap().path());
        paths.filter(|path| path.extension().is_some_and(|it| it == extension)).collect()
    }

    /// Puts a file in a folder's place, which stops root too from writing there.
    pub(crate) fn obstruct(&self, folder: &str) {
        if self.path(folder).exists() {
            fs::remove_dir_all(self.path(folder)).unwrap();
        }
        self.write(folder, "");
    }

    fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().current_dir(self.path("project"));
        command.envs([("HOME", "home"), ("PATH", "bin"), ("HOOKWELL_HOME", "hw")].map(|(k, v)| (k, self.path(v))));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(*HOOKWELL);
        command.args(arguments);
        command
    }

    /// A line for `sh`, with no `HOOKWELL_HOME` to help it.
    pub(crate) fn shell(&self, line: &str) -> Command {
        let mut command = self.program("/bin/sh");
        command.args(["-c", line]).env_remove("HOOKWELL_HOME");
        command
    }

    /// Runs a command that must succeed, and returns its output.
    #[track_caller]
    pub(crate) fn ok(&self, arguments: &[&str]) -> String {
        run(&mut self.command(arguments), "").ok()
    }

    /// Runs a command that must fail, and returns its complaint.
    #[track_caller]
    pub(crate) fn fails(&self, arguments: &[&str]) -> String {
        run(&mut self.command(arguments), "").failed()
    }

    #[track_caller]
    pub(crate) fn json(&self, arguments: &[&str]) -> Value {
        self.ok(arguments).parse().unwrap()
    }

    /// Asserts what `try` decides in a folder. Each line is a decision and a command.
    #[track_caller]
    pub(crate) fn decides(&self, folder: &str, variables: &[(&str, &str)], cases: &str) {
        fs::create_dir_all(self.path(folder)).unwrap();
        for (expected, line) in cases.lines().filter_map(|case| case.trim().split_once(' ')) {
            let mut command = self.command(&["try", line, "--json"]);
            command.current_dir(self.path(folder)).envs(variables.iter().map(|(name, path)| (name, self.path(path))));
            let result: Value = run(&mut command, "").ok().parse().unwrap();
            assert_eq!(result["decision"], expected, "{line}: {}", result["reason"]);
        }
    }

    /// Makes the project a real repository, with all its files committed.
    pub(crate) fn commit(&self) {
        if !self.path("bin/git").exists() {
            self.provide("git");
        }
        ["init", "add .", "commit --allow-empty -m Start"].iter().for_each(|line| self.git(line));
    }

    /// Runs the `hookwell VERB` that a message advises, as the user would.
    #[track_caller]
    pub(crate) fn follow(&self, message: &str, verb: &str) {
        let advised = message.split('`').find(|part| part.starts_with(&format!("hookwell {verb} ")));
        let line = advised.unwrap_or_else(|| panic!("no `hookwell {verb}` in: {message}"));
        run(&mut self.shell(&format!("{line}{}", if verb == "add" { " --yes" } else { "" })), "").ok();
    }

    /// The calls that probe has got since this was last asked, but for its commands.
    pub(crate) fn trace(&self) -> Vec<Value> {
        let all = self.ok(&["run", "probe", "trace"]);
        let mut calls: Vec<Value> = all.trim().lines().map(|line| line.parse().unwrap()).collect();
        calls.retain(|call| call["gate"] != "command");
        calls.split_off(self.traced.replace(calls.len()))
    }

    /// As [`trace`](Self::trace), for one gate.
    pub(crate) fn traced(&self, gate: &str) -> Vec<Value> {
        self.trace().into_iter().filter(|call| call["gate"] == gate).collect()
    }

    /// The decision log's entries.
    pub(crate) fn log(&self) -> Vec<Value> {
        self.read("hw/data/decisions.jsonl").lines().map(|line| line.parse().unwrap()).collect()
    }
}

#[track_caller]
pub(crate) fn run(command: &mut Command, input: impl AsRef<[u8]>) -> Ran {
    let mut child = command.spawn().unwrap();
    // An agent that cannot finish writing ignores the answer.
    child.stdin.take().unwrap().write_all(input.as_ref()).expect("the input was not read to its end");
    finish(child)
}

pub(crate) fn finish(child: Child) -> Ran {
    let output = child.wait_with_output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(!err.contains("panicked at host/"), "{err}");
    Ran { code: output.status.code(), out, err }
}

impl Ran {
    /// A hook's JSON. A refusal also has exit code 2 and its reason on standard error, and nothing else has.
    #[track_caller]
    pub(crate) fn answer(&self) -> Value {
        let answer: Value = self.out.parse().unwrap_or_else(|_| panic!("{self:?}"));
        match self.code {
            Some(2) => assert!(self.err.starts_with(crate::thread::refusal(&answer)), "{self:?}"),
            code => assert_eq!((code, self.err.as_str()), (Some(0), ""), "{self:?}"),
        }
        answer
    }

    /// The output of a command that succeeds, or of a hook that refuses.
    #[track_caller]
    pub(crate) fn printed(self) -> String {
        if self.code == Some(2) { self.answer().to_string() } else { self.ok() }
    }

    #[track_caller]
    pub(crate) fn ok(self) -> String {
        assert_eq!(self.code, Some(0), "{self:?}");
        self.out.trim_end().into()
    }

    #[track_caller]
    pub(crate) fn failed(self) -> String {
        assert_eq!(self.code, Some(1), "{self:?}");
        self.err
    }
}
