//! `hookwell serve`, through its pipes. The clients' tests in `tests/embedding` cover each method.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command};

use serde_json::{Value, json};

use crate::rig::{Ran, Rig, eventually, finish, has};

pub(crate) struct Client {
    child: Child,
    output: BufReader<ChildStdout>,
    /// The answers that came before they were asked for.
    early: HashMap<String, Value>,
    last_id: u32,
}

impl Client {
    fn start(command: &mut Command) -> Self {
        let mut child = command.spawn().unwrap();
        Self { output: BufReader::new(child.stdout.take().unwrap()), child, early: HashMap::new(), last_id: 0 }
    }

    /// With the user's config, and the shell tool `Bash`.
    pub(crate) fn open(command: &mut Command) -> Self {
        let (mut client, tools) = (Self::start(command), json!({"Bash": {"kind": "shell", "command": "command"}}));
        let options = json!({"protocol": 1, "agent": "mine", "user_config": true, "tools": tools});
        assert_eq!(client.ok("initialize", options), json!({"protocol": 1, "version": env!("CARGO_PKG_VERSION")}));
        client
    }

    /// The same, in the turn `t` of the thread `a`.
    fn in_turn(rig: &Rig) -> Self {
        let mut client = Self::open(&mut rig.command(&["serve"]));
        client.ok("thread/start", json!({"thread": "a", "workspace": "."}));
        client.ok("turn/start", json!({"thread": "a", "turn": "t", "prompt": "Go."}));
        client
    }

    fn write(&mut self, line: impl AsRef<[u8]>) {
        self.child.stdin.as_mut().unwrap().write_all(&[line.as_ref(), b"\n"].concat()).unwrap();
    }

    fn send(&mut self, method: &str, params: Value) -> u32 {
        self.last_id += 1;
        self.write(json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}).to_string());
        self.last_id
    }

    fn answer(&mut self, id: impl Into<Value>) -> Value {
        let id = id.into().to_string();
        while !self.early.contains_key(&id) {
            let mut line = String::new();
            self.output.read_line(&mut line).unwrap();
            let answer: Value = line.parse().unwrap();
            assert_eq!(answer["jsonrpc"], "2.0");
            assert!(self.early.insert(answer["id"].to_string(), answer).is_none(), "{line}");
        }
        self.early.remove(&id).unwrap()
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        self.answer(id)
    }

    #[track_caller]
    pub(crate) fn ok(&mut self, method: &str, params: Value) -> Value {
        let mut answer = self.call(method, params);
        assert!(answer["result"].is_object(), "{answer}");
        answer["result"].take()
    }

    /// Ends it with no chance to end a scope.
    pub(crate) fn kill(mut self) -> Ran {
        self.child.kill().unwrap();
        finish(self.child)
    }
}

pub(crate) fn shell(id: &str, command: &str) -> Value {
    json!({"thread": "a", "call": {"id": id, "name": "Bash", "input": {"command": command}}})
}

fn gates(rig: &Rig) -> String {
    let scopes = ["thread-st", "turn-st", "turn-ab", "tool-st", "tool-fi"];
    let gates: Vec<_> = rig.trace().iter().map(|it| it["gate"].as_str().unwrap().to_owned()).collect();
    gates.into_iter().filter(|gate| scopes.iter().any(|it| gate.starts_with(it))).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_handshake_comes_first_and_once_and_names_both_versions() {
    let rig = Rig::fresh();
    let mut client = Client::start(&mut rig.command(&["serve"]));
    let mut error = |method, params| client.call(method, params)["error"]["message"].to_string();
    has(&error("tools/list", json!({"workspace": "."})), &["`initialize` comes first"]);
    for method in ["initialize", "tools/list"] {
        has(&error(method, json!({"protocol": 2, "newer": true})), &["speaks protocol 1, and the client asks for 2"]);
    }
    has(&error("initialize", json!({"protocol": 1, "agent": "mine"})), &["comes once"]);
    finish(client.child).ok();
}

#[test]
fn a_bad_message_gets_an_error_and_harms_no_other() {
    let rig = Rig::with(&["puppet"]);
    let mut client = Client::in_turn(&rig);
    let slow = client.send("tool/start", shell("slow", "puppet:nap"));
    let request = |rest: &str| format!(r#"{{"jsonrpc": "2.0", "id": "x", "method": {rest}}}"#).into_bytes();
    for (line, id, code, cause) in [
        (b"nonsense".to_vec(), json!(null), -32700, "not JSON"),
        (b"[]".to_vec(), json!(null), -32600, "one request"),
        (br#"{"id": "x", "method": "ping"}"#.to_vec(), json!("x"), -32600, "2.0"),
        (br#"{"jsonrpc": "2.0", "id": [], "method": "ping"}"#.to_vec(), json!(null), -32600, "a number or a string"),
        ([&request(r#""ping", "a": ""#)[..], b"\xff\"}"].concat(), json!("x"), -32700, "not UTF-8"),
        (request(r#""ping", "params": {"#), json!("x"), -32700, "not JSON"),
        (request(&format!(r#""ping", "params": "{}""#, "a".repeat(17 << 20))), json!("x"), -32600, "16 MiB"),
        (request(r#""tool/begin""#), json!("x"), -32601, "tool/begin"),
        (request(r#""thread/end", "params": {"tread": "a"}"#), json!("x"), -32602, "unknown field `tread`"),
        (request(r#""work/ready", "params": {"thread": "b"}"#), json!("x"), -32602, "is not open"),
        (request(r#""thread/start", "params": {"thread": "b", "workspace": "gone"}"#), json!("x"), -32602, "no folder"),
        (request(r#""thread/start", "params": {"thread": "a", "workspace": ".."}"#), json!("x"), -32602, "is open in"),
    ] {
        client.write(line);
        let error = client.answer(id)["error"].take();
        assert_eq!(error["code"], code, "{error}");
        has(error["message"].as_str().unwrap(), &[cause]);
    }
    client.write([b"\r\n\xef\xbb\xbf", &request(r#""ping", "params": {"half": "\ud800"}"#)[..], b"\r"].concat());
    assert_eq!(client.answer("x")["result"], json!({}));
    assert_eq!(client.answer(slow)["result"], json!({"decision": "pass"}));
    finish(client.child).ok();
}

#[test]
fn more_requests_than_run_at_once_can_be_cancelled_and_waiting_takes_no_place() {
    let rig = Rig::with(&["puppet"]);
    let mut client = Client::in_turn(&rig);
    let waits: Vec<_> = (0..200).map(|_| client.send("work/ready", json!({"thread": "a"}))).collect();
    let calls: Vec<_> =
        (0..200).map(|it| client.send("tool/start", shell(&format!("c{it}"), "puppet:sleep"))).collect();
    client.ok("ping", json!({}));
    for id in &calls {
        client.write(json!({"jsonrpc": "2.0", "method": "$/cancelRequest", "params": {"id": id}}).to_string());
    }
    calls.into_iter().for_each(|id| assert_eq!(client.answer(id)["error"]["code"], -32800));
    assert!(client.early.is_empty());
    client.ok("turn/stop", json!({"thread": "a", "turn": "t"}));
    waits.into_iter().for_each(|id| assert_eq!(client.answer(id)["result"], json!({})));
    finish(client.child).ok();
}

#[test]
fn a_turn_whose_start_is_cancelled_is_aborted_and_a_late_stop_ends_no_other() {
    let rig = Rig::with(&["probe"]);
    let mut client = Client::in_turn(&rig);
    assert_eq!(gates(&rig), "thread-start turn-start");
    rig.probe("sleep-in", "context");
    let id = client.send("turn/start", json!({"thread": "a", "turn": "u", "prompt": "Other."}));
    eventually(|| gates(&rig).contains("turn-start").then_some(()));
    client.ok("$/cancelRequest", json!({"id": id}));
    assert_eq!(client.answer(id)["error"]["code"], -32800);
    assert_eq!(gates(&rig), "turn-abort");
    rig.probe("sleep-in", "nothing");
    client.ok("turn/start", json!({"thread": "a", "turn": "v", "prompt": "Third."}));
    client.ok("turn/stop", json!({"thread": "a", "turn": "t"}));
    assert_eq!(gates(&rig), "turn-start");
    finish(client.child).ok();
}

#[test]
fn at_the_end_of_its_input_or_a_signal_it_ends_each_scope_once() {
    for by_signal in [false, true] {
        let rig = Rig::with(&["probe"]);
        let mut client = Client::in_turn(&rig);
        client.ok("tool/start", shell("c1", "ls"));
        if by_signal {
            let pid = nix::unistd::Pid::from_raw(client.child.id().cast_signed());
            nix::sys::signal::kill(pid, nix::sys::signal::SIGTERM).unwrap();
            eventually(|| client.child.try_wait().unwrap());
        }
        finish(client.child).ok();
        assert_eq!(gates(&rig), "thread-start turn-start tool-start tool-finish turn-abort thread-stop");
    }
}

#[test]
fn a_sessions_threads_share_its_state_until_it_ends() {
    let rig = Rig::with(&["probe"]);
    let mut client = Client::open(&mut rig.command(&["serve"]));
    let mut state = |thread: &str, session: &str, words: &[&str]| {
        client.ok("thread/start", json!({"thread": thread, "workspace": ".", "session": session}));
        let command = json!({"thread": thread, "extension": "probe", "command": words[0], "arguments": words[1..]});
        let text = client.ok("commands/run", command)["text"].take();
        client.ok(
            if thread == "last" { "session/end" } else { "thread/end" },
            match thread {
                "last" => json!({"session": session}),
                _ => json!({"thread": thread}),
            },
        );
        text.to_string().contains("kept")
    };
    state("a", "one", &["set", "session", "key", "kept"]);
    let found = [("b", "two"), ("last", "one"), ("c", "one")].map(|it| state(it.0, it.1, &["get", "session", "key"]));
    assert_eq!(found, [false, true, false]);
    finish(client.child).ok();
}

#[test]
fn only_a_folder_that_holds_nothing_else_is_removed_as_temporary() {
    let rig = Rig::fresh();
    rig.write("own/data/notes.txt", "");
    for (folder, stays) in [("new", false), ("own", true)] {
        let mut client = Client::start(&mut rig.command(&["serve"]));
        let options = json!({"protocol": 1, "agent": "mine", "state": rig.path(folder), "temporary": true});
        client.ok("initialize", options);
        client.ok("thread/start", json!({"thread": "a", "workspace": "."}));
        finish(client.child).ok();
        assert_eq!(rig.path(folder).exists(), stays);
    }
    assert!(rig.path("own/data/notes.txt").exists());
}
