//! What a plugin adds to a call, beyond the hook that it starts.

use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::json;

use super::Client;
use crate::machine::{EVERYDAY, Machine, feed};
use crate::measure::{Row, Times};

const ROUNDS: usize = 330;
const MOST: Duration = Duration::from_millis(5);

pub(crate) fn run() -> Vec<Row> {
    let machine = Machine::new();
    let (user, project) = (machine.path("user"), machine.path("project"));
    feed(&machine.argv(&["setup", "pi"]), "", &[("HOME", user.to_str().unwrap())]);
    std::fs::rename(user.join(".pi/agent/extensions/hookwell.js"), machine.path("plugin.mjs")).unwrap();
    std::fs::write(machine.path("agent.mjs"), include_str!("plugin.js")).unwrap();
    let mut node = Command::new("/usr/bin/node");
    node.arg(machine.path("agent.mjs")).arg(machine.path("plugin.mjs")).arg(EVERYDAY).current_dir(&project);
    let mut agent = Client::spawn(node.env_clear().env("HOME", &user));

    let (mut through_plugin, mut direct) = (Vec::new(), Vec::new());
    for round in 0..ROUNDS {
        through_plugin.push(agent.times(&round.to_string())[0]);
        let event = json!({
            "hook_event_name": "PreToolUse", "session_id": "direct", "cwd": project,
            "tool_name": "bash", "tool_input": {"command": EVERYDAY}, "tool_use_id": round.to_string(),
        });
        let started = Instant::now();
        let output = feed(&machine.argv(&["hook", "pi"]), &event.to_string(), &[("HOME", user.to_str().unwrap())]);
        direct.push(started.elapsed());
        assert_eq!(output.stdout, b"{}\n");
    }
    agent.0.wait().unwrap();
    let [through_plugin, direct] = [through_plugin, direct].map(|it| Times::of(it.into_iter().skip(ROUNDS / 11)));
    let added = through_plugin.median().saturating_sub(direct.median());
    let row = Row::new("What pi's plugin adds to a call", format!("{added:.2?}: {through_plugin}, beside {direct}"));
    vec![row.target("≤ 5 ms", added <= MOST)]
}
