//! Unit tests on the author's own Python and Node, with the SDKs' stand-in hosts.

use std::path::Path;
use std::process::Command;

use crate::rig::{Rig, exits, has};

fn unit_test(rig: &Rig, program: &str, arguments: &[&str]) -> String {
    let own = Path::new(env!("CARGO_BIN_EXE_hookwell")).parent().unwrap();
    let path = format!("{}:{}", own.display(), std::env::var("PATH").unwrap());
    let variables = [("PATH", &*path), ("PYTHONPATH", ".hookwell/sdk"), ("TZ", "CET-1")];
    exits(0, Command::new(program).args(arguments).current_dir(&rig.here).envs(variables))
}

fn project(language: &str) -> Rig {
    let rig = Rig::new(language, "unit");
    let settings = "settings.word = { type = 'string', default = 'a' }\nsettings.most.type = 'integer'\n";
    rig.write("hookwell.toml", rig.read("hookwell.toml") + settings);
    rig
}

#[test]
fn python_has_a_stand_in_host() {
    let script = r#"
from datetime import datetime
import extension, hookwell as h
from hookwell.testing import StandIn

def error(work):
    try: work()
    except Exception as it: return it

given = dict(settings={"most": 2}, files={"a.txt": "ä"}, state={"user": {"n": 1}}, now=datetime(2027, 1, 1, 17))
commands = {"test": h.exec.Output(exit_code=1, stdout=b"bad"), "slow": h.Error("late", code="timeout", output="so")}
said = [h.Item(kind=h.ItemKind.MESSAGE, text=it) for it in "ab"]
with StandIn(**given, commands=commands, responses={"https://a/": h.http.Response(body=b"[1]")}, messages=said) as host:
    assert extension.check(h.ToolCall(command="bash -c forbidden")).reason
    assert extension.check(h.ToolCall(command="echo forbidden")) is None
    call = h.ToolCall(command="cd ü && npm i > log")
    assert (call.runs[1].cwd, call.command[call.runs[1].place]) == ("/workspace/ü", "npm i")
    assert ("/workspace/ü/log", "write") in [(it.named_path, it.access) for it in call.all_files]
    assert call.replace(lambda run: ["pnpm", "a b"] if run.program == "npm" else None) == "cd ü && pnpm 'a b' > log"
    assert h.settings.all() == {"most": 2, "word": "a"} and h.settings.get("other") is None
    h.state.user.update("n", lambda n: n + 1, default=0), h.state.turn.set("a", [1]), h.state.turn.delete("a")
    h.workspace.write("b/c", h.workspace.read_text("/workspace/a.txt"))
    assert h.exec.run("test", {"file": "a"}).text == "bad" and error(lambda: h.exec.run("slow")).output == "so"
    assert h.http.post("https://a/", json=2).json() == [1] and error(lambda: h.workspace.read("x")).code == "not-found"
    assert h.local_time().isoformat() == "2027-01-01T17:00:00+01:00" and h.recent_messages(1)[0].text == "b"
    assert (h.place().workspace, h.facts.current_branch()) == ("/workspace", "main")
    h.show("s"), h.note("n"), h.log.info("l"), h.notify.send("t", "b")
    assert "test that in a scenario" in str(error(h.runner.run))
assert (host.state["user"], host.state["turn"], host.files["b/c"]) == ({"n": 2}, {}, "ä")
assert (host.ran[0], host.sent) == (("test", {"file": ["a"]}), [("POST", "https://a/", b"2")])
assert (host.shown, host.notes, host.log, host.notifications) == (["s"], ["n"], ["info: l"], [("t", "b")])
print(error(h.settings.all), error(StandIn(settings={"most": "2"}).__enter__))
"#;
    has(
        &unit_test(&project("python"), "python3", &["-c", script]),
        &["needs `hookwell.testing`", "expected an integer"],
    );
}

#[test]
fn javascript_has_a_stand_in_host() {
    let rig = project("js");
    let script = r#"
import { deepEqual, equal, ok, throws } from "node:assert/strict";
import { test } from "node:test";
import * as h from "hookwell";
import { StandIn } from "hookwell/testing";
import { guard } from "../extension.js";

test("all", () => {
  const host = new StandIn({
    settings: { most: 2 }, files: { "a.txt": "ä" }, state: { user: { n: 1 } }, now: new Date("2027-01-01T16:00:00Z"),
    commands: { test: { exitCode: 1, stdout: "bad" }, slow: new h.HookwellError("late", { code: "timeout", output: "so" }) },
    responses: { "https://a/": { body: "[1]" } },
    messages: ["a", "b"].map((text) => ({ kind: "message", text })),
  });
  equal(guard(host.shell("bash -c forbidden")).kind, "deny");
  equal(guard(host.shell("echo forbidden")), undefined);
  const call = host.shell("cd ü && npm i > log");
  deepEqual([call.runs[1].cwd, call.command.slice(...call.runs[1].place)], ["/workspace/ü", "npm i"]);
  ok(call.allFiles.some((it) => it.namedPath === "/workspace/ü/log" && it.access === "write"));
  equal(call.replace((run) => run.program === "npm" && ["pnpm", "a b"]), "cd ü && pnpm 'a b' > log");
  deepEqual([h.settings.all(), h.settings.get("other")], [{ most: 2, word: "a" }, undefined]);
  h.state.user.update("n", (n) => n + 1), h.state.turn.set("a", [1]), h.state.turn.delete("a");
  h.workspace.write("b/c", h.workspace.readText("/workspace/a.txt"));
  equal(h.exec.run("test", { file: "a" }).text(), "bad");
  throws(() => h.exec.run("slow"), { output: "so" });
  deepEqual(h.http.post("https://a/", { json: 2 }).json(), [1]);
  throws(() => h.workspace.read("x"), { code: "not-found" });
  deepEqual([h.localTime().hour, h.localTime().weekday, h.localTime().utcOffset], [17, 5, 3600]);
  deepEqual([h.recentMessages(1)[0].text, h.place().workspace, h.facts.currentBranch()], ["b", "/workspace", "main"]);
  h.show("s"), h.note("n"), h.log.info("l"), h.notify.send("t", "b");
  throws(() => h.runner.run(), /test that in a scenario/);
  deepEqual([host.state.user, host.state.turn, host.files["b/c"]], [{ n: 2 }, {}, "ä"]);
  deepEqual([host.ran[0].holes, host.sent[0].body], [{ file: ["a"] }, "2"]);
  deepEqual([host.shown, host.notes, host.log, host.notifications[0].title], [["s"], ["n"], ["info: l"], "t"]);
  throws(() => new StandIn({ settings: { most: "2" } }), /expected an integer/);
});
"#;
    rig.write("tests/unit.test.js", script);
    rig.ok(&["build"]);
    has(&unit_test(&rig, "node", &["--test"]), &["pass 1", "fail 0"]);
}
