//! A gate from Python and from Node, beside the Rust runtime's and a bare pipe.

pub(crate) mod plugin;

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use hookwell_runtime::{AgentEvent, EventKind, Runtime, ToolSpec};

use crate::measure::{Row, Times};
use crate::rig;

/// It only reads, so no snapshot hides the rest.
const COMMAND: &str = "git status";
const ROUNDS: usize = 110;
const BATCH: usize = 100;

struct Client(Child, BufReader<ChildStdout>);

impl Client {
    fn start(command: &mut Command, home: &Path) -> Self {
        command.arg(COMMAND).env("HOOKWELL_HOME", home.join("hookwell")).current_dir(home.join("work"));
        Self::spawn(command)
    }

    fn spawn(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        Self(child, output)
    }

    fn numbers(&mut self, work: &str) -> Vec<u64> {
        let mut line = String::new();
        writeln!(self.0.stdin.as_mut().unwrap(), "{work}").unwrap();
        self.1.read_line(&mut line).unwrap();
        line.trim().split(' ').map(|it| it.parse().unwrap()).collect()
    }

    fn times(&mut self, work: &str) -> Vec<Duration> {
        self.numbers(work).into_iter().map(Duration::from_nanos).collect()
    }
}

pub(crate) fn run() -> Vec<Row> {
    let (home, checkout) = (tempfile::tempdir().unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")).join(".."));
    let (home, installed) = (home.path(), checkout.join("target/peers/clients"));
    std::fs::create_dir(home.join("work")).unwrap();
    std::fs::write(installed.join("client.py"), include_str!("client.py"))
        .expect("scripts/bench installs the packages");
    std::fs::write(installed.join("client.mjs"), include_str!("client.js")).unwrap();
    let tokio = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let builder = Runtime::builder("bench").tool(ToolSpec::shell("shell", "command")).home(home.join("hookwell"));
    let runtime = tokio.block_on(builder.open()).unwrap();
    let in_rust = async || {
        let (mut times, work) = (Vec::new(), home.join("work"));
        for _ in 0..BATCH {
            let started = Instant::now();
            let event = AgentEvent::new("thread", &work, EventKind::BeforeTool(rig::shell(COMMAND)));
            assert!(runtime.handle(event).await.may_proceed());
            times.push(started.elapsed());
        }
        times
    };
    let mut clients = [
        Client::start(Command::new("/usr/bin/python3").arg(installed.join("client.py")), home),
        Client::start(Command::new("/usr/bin/node").arg("--expose-gc").arg(installed.join("client.mjs")), home),
    ];

    let ways = [(0, "", "Python"), (0, "async ", "async Python"), (1, "", "Node")];
    let (mut rust, mut times) = (Vec::new(), ways.map(|_| [Vec::new(), Vec::new()]));
    for _ in 0..ROUNDS {
        rust.extend(tokio.block_on(in_rust()));
        for ((client, prefix, _), [gate, pipe]) in ways.iter().zip(&mut times) {
            gate.extend(clients[*client].times(&format!("{prefix}gate")));
            pipe.extend(clients[*client].times(&format!("{prefix}pipe")));
        }
    }
    let warm = |times: Vec<Duration>| Times::of(times.into_iter().skip(ROUNDS / 11 * BATCH));
    let rust = warm(rust);
    let mut rows = vec![Row::new("A gate with the default guards, in Rust", &rust)];
    for ((.., name), times) in ways.into_iter().zip(times) {
        let [gate, pipe] = times.map(warm);
        let most = rust.median() + 2 * pipe.median();
        let row = Row::new(format!("The same from {name}"), format!("{gate}; a bare round trip {:.2?}", pipe.median()));
        rows.push(row.target(format!("≤ Rust + 2 round trips, {most:.0?}"), gate.median() <= most));
    }
    rows.push(Row::memory("The child with 1,000 open threads", clients[0].numbers("threads")[0], 100));
    for (mut client, name) in clients.into_iter().zip(["Python", "Node"]) {
        let start = Times::of(client.times("start"));
        let row = Row::new(format!("From `Host()` to the first decision, in {name}"), &start);
        rows.push(row.target("< 50 ms", start.median() < Duration::from_millis(50)));
        let sizes = client.numbers("growth");
        let [child, own] = [0, 1].map(|at| sizes[at + 2].saturating_sub(sizes[at]));
        let gained =
            format!("{:.1} MiB in the child, {:.1} MiB in the client", child as f64 / 1024.0, own as f64 / 1024.0);
        let row = Row::new(format!("Memory gained over 100,000 calls from {name}, after the first tenth"), gained);
        rows.push(row.target("< 1 MiB", child.max(own) < 1024));
        client.0.wait().unwrap();
    }
    rows
}
