//! A scratch home folder with a repository in it, and an agent that works there.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");
/// No load on the machine makes a guard or a snapshot miss these times.
const CONFIG: &str = "[extensions.shell-guard.limits]\ntime-ms = 120000\n\
    [extensions.path-guard.limits]\ntime-ms = 120000\n[extensions.secrets.limits]\ntime-ms = 120000\n[undo]\n";

/// Each path with its kind, mode and content, and what git says of each repository.
pub(crate) type Picture = BTreeMap<PathBuf, String>;

/// `home/app` is the workspace, and `hw` is Hookwell's home.
pub(crate) struct Desk {
    _folder: TempDir,
    pub root: PathBuf,
    /// Where the agent and the user are.
    pub cwd: PathBuf,
    /// Comes before each command, to run it in other namespaces.
    pub prefix: Vec<String>,
    /// More of the agent's environment.
    pub variables: BTreeMap<String, String>,
    pub thread: Cell<&'static str>,
    count: Cell<u32>,
    turn: Cell<u32>,
}

#[derive(Debug)]
pub(crate) struct Ran {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

/// A hook's answer.
#[derive(Debug)]
pub(crate) struct Answer {
    pub decision: String,
    pub reason: String,
    pub told: String,
}

#[track_caller]
pub(crate) fn has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "{part:?} is not in: {text}"));
}

/// The paths in which two pictures differ.
pub(crate) fn differences(before: &Picture, after: &Picture) -> Vec<String> {
    let paths: std::collections::BTreeSet<_> = before.keys().chain(after.keys()).collect();
    let differing = paths.into_iter().filter(|path| before.get(*path) != after.get(*path));
    differing.map(|path| format!("{path:?}: was {:.400?}, is {:.400?}", before.get(path), after.get(path))).collect()
}

impl Desk {
    /// With an empty folder for a workspace.
    pub(crate) fn bare() -> Self {
        let folder = TempDir::new_in(SCRATCH).unwrap();
        let root = folder.path().canonicalize().unwrap();
        let (cwd, cache) = (root.join("home/app"), Path::new(SCRATCH).join("cli-cache"));
        [&cwd, &cache, &root.join("hw/data"), &root.join("tmp")].iter().for_each(|it| fs::create_dir_all(it).unwrap());
        symlink(cache, root.join("hw/cache")).unwrap();
        // The search for a repository must end here, and never reach this checkout.
        fs::write(root.join(".git"), "").unwrap();
        let git = "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n";
        fs::write(root.join("home/.gitconfig"), git).unwrap();
        let (prefix, variables, count, turn) = Default::default();
        let desk = Self { _folder: folder, root, cwd, prefix, variables, thread: "first".into(), count, turn };
        desk.configure("");
        desk
    }

    /// With a repository of one commit, in which the user has then run a script.
    pub(crate) fn new(setup: &str) -> Self {
        let desk = Self::bare();
        desk.sh(&format!("git init -q && git commit -q --allow-empty -m start\n{setup}"));
        desk
    }

    /// Sets keys of `[undo]`.
    pub(crate) fn configure(&self, undo: &str) {
        let time = if undo.contains("time-ms") { "" } else { "time-ms = 120000\n" };
        fs::write(self.root.join("hw/config.toml"), [CONFIG, time, undo].concat()).unwrap();
    }

    pub(crate) fn program(&self, program: &str) -> Command {
        let tools = Path::new(SCRATCH).join("../tools").canonicalize().expect("scripts/get-tools makes this folder");
        let path = format!("{}/bin:{}:{}", self.root.display(), tools.display(), std::env::var("PATH").unwrap());
        let mut words = self.prefix.iter().map(String::as_str).chain([program]);
        let mut command = Command::new(words.next().unwrap());
        command
            .args(words)
            .env_clear()
            .envs(&self.variables)
            .current_dir(&self.cwd)
            .env("PATH", path)
            .env("LANG", "C.UTF-8");
        // Someone is there to be asked.
        command.env("CLAUDE_CODE_SESSION_ATTENDED", "1");
        command
            .envs([("HOME", "home"), ("HOOKWELL_HOME", "hw"), ("TMPDIR", "tmp")].map(|(k, v)| (k, self.root.join(v))));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub(crate) fn start(&self, arguments: &[&str], input: &str) -> Child {
        let mut child = self.program(env!("CARGO_BIN_EXE_hookwell")).args(arguments).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        child
    }

    pub(crate) fn hookwell(&self, arguments: &[&str]) -> Ran {
        finish(self.start(arguments, ""))
    }

    /// Runs a script that must succeed.
    #[track_caller]
    pub(crate) fn sh(&self, script: &str) -> String {
        let ran = finish(self.program("bash").args(["-c", script]).spawn().unwrap());
        assert_eq!(ran.code, Some(0), "{script}: {ran:?}");
        ran.out.trim_end().into()
    }

    /// An undo that must succeed.
    #[track_caller]
    pub(crate) fn undo(&self, arguments: &[&str]) -> String {
        let ran = self.hookwell(&[&["undo", "--yes"], arguments].concat());
        assert_eq!(ran.code, Some(0), "{ran:?}");
        ran.out
    }

    pub(crate) fn list(&self) -> Vec<Value> {
        let listed = self.hookwell(&["undo", "--list", "--all", "--json"]);
        listed.out.parse::<Value>().unwrap_or_else(|_| panic!("{listed:?}"))["snapshots"].as_array().unwrap().clone()
    }

    /// An event of Claude Code's.
    pub(crate) fn event(&self, name: &str, fields: Value) -> String {
        let (thread, id) = (self.thread.get(), self.count.replace(self.count.get() + 1));
        let mut event = json!({"session_id": thread, "prompt_id": format!("turn-{}", self.turn.get()), "cwd": self.cwd,
            "transcript_path": self.root.join("none.jsonl"), "permission_mode": "default", "hook_event_name": name,
            "tool_use_id": format!("call-{id}")});
        event.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        event.to_string()
    }

    pub(crate) fn call_event(&self, tool: &str, input: Value) -> String {
        self.event("PreToolUse", json!({"tool_name": tool, "tool_input": input}))
    }

    pub(crate) fn send(&self, event: &str) -> Answer {
        let ran = finish(self.start(&["hook", "claude"], event));
        let answer: Value = ran.out.parse().unwrap_or_else(|_| panic!("{ran:?}"));
        let (own, text) =
            (&answer["hookSpecificOutput"], |value: &Value| value.as_str().unwrap_or_default().to_owned());
        let decision = own["permissionDecision"].as_str().unwrap_or("pass").into();
        Answer { decision, reason: text(&own["permissionDecisionReason"]), told: text(&answer["systemMessage"]) }
    }

    /// What the model gets of a call's output.
    pub(crate) fn shown(&self, tool: &str, input: Value, output: &str) -> String {
        let (response, place) = match tool {
            "Bash" => (json!({"stdout": output, "stderr": "", "interrupted": false}), "/stdout"),
            "Read" => (json!({"type": "text", "file": {"content": output}}), "/file/content"),
            _ => (json!({"mode": "content", "content": output}), "/content"),
        };
        let event =
            self.event("PostToolUse", json!({"tool_name": tool, "tool_input": input, "tool_response": response}));
        let ran = finish(self.start(&["hook", "claude"], &event));
        let answer: Value = ran.out.parse().unwrap_or_else(|_| panic!("{ran:?}"));
        answer["hookSpecificOutput"]["updatedToolOutput"]
            .pointer(place)
            .and_then(Value::as_str)
            .unwrap_or(output)
            .into()
    }

    pub(crate) fn prompt(&self) {
        self.turn.set(self.turn.get() + 1);
        self.send(&self.event("UserPromptSubmit", json!({"prompt": "Go on"})));
    }

    pub(crate) fn stop(&self) {
        self.send(&self.event("Stop", json!({"stop_hook_active": false})));
    }

    /// What the hook says to a shell command, which is not run.
    pub(crate) fn ask(&self, command: &str) -> Answer {
        self.send(&self.call_event("Bash", json!({"command": command})))
    }

    /// The agent runs a command, which must pass. Returns what the user is told.
    #[track_caller]
    pub(crate) fn agent(&self, command: &str) -> String {
        let answer = self.ask(command);
        assert_eq!(answer.decision, "pass", "{command}: {answer:?}");
        self.sh(command);
        answer.told
    }

    /// The agent runs a script that no guard can see into.
    #[track_caller]
    pub(crate) fn script(&self, script: &str) -> String {
        let answer = self.ask("./tidy.sh");
        assert_eq!(answer.decision, "pass", "{answer:?}");
        self.sh(script);
        answer.told
    }

    /// The files in the home folder, without git's own.
    pub(crate) fn files(&self) -> Picture {
        let mut picture = Picture::new();
        add(&self.root.join("home"), "".as_ref(), &mut picture);
        picture
    }

    /// The same, with each repository's status and index.
    pub(crate) fn picture(&self) -> Picture {
        let mut picture = self.files();
        let roots: Vec<_> = picture.keys().filter(|it| it.ends_with(".git")).map(|it| it.with_file_name("")).collect();
        for root in roots {
            let git = |line: &str| {
                let mut command = self.program("git");
                command
                    .arg("-C")
                    .arg(self.root.join("home").join(&root))
                    .arg("--no-optional-locks")
                    .args(line.split(' '));
                finish(command.spawn().unwrap()).out
            };
            // The mode of a file that is only announced means nothing, and the status has that of any other empty one.
            let index = git("ls-files --stage");
            let index =
                index.split_inclusive('\n').map(|line| if line.contains(" e69de29b") { &line[6..] } else { line });
            picture.insert(root.join(".git"), git("status --porcelain --branch -uall") + &index.collect::<String>());
        }
        picture
    }

    #[track_caller]
    pub(crate) fn is_as(&self, before: &Picture) {
        let differences = differences(before, &self.picture());
        assert!(differences.is_empty(), "\n{}", differences.join("\n"));
    }

    /// Whether any snapshot holds a file with this text in it.
    pub(crate) fn holds(&self, text: &str) -> bool {
        let mut objects = self.root.join("hw/data/snapshots/objects").read_dir().into_iter().flatten().flatten();
        objects.any(|it| String::from_utf8_lossy(&fs::read(it.path()).unwrap()).contains(text))
    }
}

pub(crate) fn add(top: &Path, inside: &Path, picture: &mut Picture) {
    for entry in top.join(inside).read_dir().unwrap().flatten() {
        let (path, found) = (inside.join(entry.file_name()), entry.metadata().unwrap());
        let mode = found.permissions().mode() & 0o7777;
        let text = if path.ends_with(".git") {
            String::new()
        } else if found.is_dir() {
            add(top, &path, picture);
            format!("folder {mode:o}")
        } else if found.is_symlink() {
            format!("link {:?}", entry.path().read_link().unwrap())
        } else {
            format!(
                "file {mode:o} {}",
                hookwell_host::files::fingerprint(&[os_string(fs::read(entry.path()).unwrap())])
            )
        };
        picture.insert(path, text);
    }
}

pub(crate) fn os_string(bytes: Vec<u8>) -> std::ffi::OsString {
    std::os::unix::ffi::OsStringExt::from_vec(bytes)
}

pub(crate) fn finish(child: Child) -> Ran {
    let output = child.wait_with_output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(!err.contains("panicked at"), "{err}");
    Ran { code: output.status.code(), out, err }
}
