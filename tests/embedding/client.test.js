// `hookwell/host`, as it is installed. test_client.py runs this in a repository with an uncommitted change.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { resolve } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";

import { Host, OptionsError, PromptDenied, Read, Shell } from "hookwell/host";

const { probe, puppet, killable } = JSON.parse(process.argv[2]);
const [LS, RESET] = [{ line: "ls" }, { line: "git reset --hard" }];

function optionsOf(extensions = [], more = {}) {
  const names = [
    "shell-guard",
    "path-guard",
    "secrets",
    ...extensions.map((it) => /(\w+)(\.wasm)?$/.exec(it.source)[1]),
  ];
  const config = { extensions: Object.fromEntries(names.map((name) => [name, { limits: { "time-ms": 30_000 } }])) };
  return { tools: { run: Shell("line"), open: Read("name") }, extensions, config, ...more };
}

async function open(context, extensions, more) {
  const host = await Host.open(optionsOf(extensions, { onNotice() {}, ...more }));
  context.after(() => host.close());
  return host;
}

async function trace(thread, pattern = /^(thread-(st|re)|turn-(st|ab)|tool-(st|fi))/) {
  const lines = (await thread.runCommand("probe", "trace")).text.trim().split("\n");
  return lines.map((line) => JSON.parse(line)).filter((it) => pattern.test(it.gate));
}

const gates = async (thread) => (await trace(thread)).map((it) => it.gate).join(" ");
const isGone = (pid) => !existsSync(`/proc/${pid}`) || readFileSync(`/proc/${pid}/stat`, "utf8").includes(") Z ");

async function eventually(isTrue) {
  for (let tries = 0; !(await isTrue()); tries++) {
    assert.ok(tries < 6000, "it did not happen");
    await setTimeout(10);
  }
}

async function kill(host) {
  const { pid } = host;
  process.kill(pid, "SIGKILL");
  await eventually(() => host.pid !== pid);
}

test("the default guards judge described tools, and others by their looks", async (context) => {
  const turn = await (await open(context)).thread().turn("Go");
  const decide = async (name, input) => (await turn.startTool(name, input)).decision;
  assert.equal(await decide("run", LS), "pass");
  assert.equal(await decide("run", RESET), "deny");
  assert.equal(await decide("open", { name: ".env" }), "deny");
  assert.equal(await decide("other", { cmd: RESET.line }), "deny");
  assert.match((await turn.startTool("run", { line: "a".repeat(17 << 20) })).reason, /larger than 16 MiB/);
  assert.equal(await decide("run", { ...LS, count: 1n }), "pass");
  const circle = { password: "Zq8vLx2mPw41Rt", half: "\ud800" };
  circle.self = circle;
  assert.match((await turn.startTool("run", circle)).reason, /cannot be written as JSON/);
  assert.doesNotMatch((await (await turn.startTool("run", LS)).finish(circle)).text, /Zq8/);
});

test("wrong options are an error, and let nothing through", async () => {
  assert.throws(() => new Host({ user_config: true }), /no option `user_config`/);
  await assert.rejects(Host.open({ extensions: ["gaol"] }), OptionsError);
  const host = new Host({ extensions: ["gaol"], onNotice() {} });
  await assert.rejects(host.thread().turn("Go"), PromptDenied);
  await host.close();
});

test("every gate is reached", async (context) => {
  const settings = { "item-suffix": "!", context: "MARK", "idle-prompt": "Again", claim: "allow" };
  const host = await open(context, [{ ...probe, settings }]);
  const thread = host.thread("a", { model: "small" });
  const [turn, work] = [await thread.turn("Go"), await thread.pendingWork()];
  const call = await turn.startTool((await host.tools())[0].name, { text: "hello" });
  assert.equal(await call.approve("May it?"), "allow");
  assert.match((await call.finish((await call.runExtensionTool()).text)).note, /MARK/);
  assert.equal(await turn.editItem("Done"), "Done!");
  await thread.recordUsage({ input: 10, cachedInput: 4 });
  await thread.configure({ mode: "accept-edits" });
  assert.match((await thread.notice("compaction"))[0].text, /MARK/);
  await Promise.all([work.ready(), turn.stop("Done!")]);
  assert.equal(await thread.idle(), undefined);
  await work[Symbol.asyncDispose]();
  assert.match((await thread.idle()).prompt, /Again/);
  assert.ok((await thread.commands("probe")).some((it) => it.name === "trace"));
  const [usage, config] = await trace(thread, /usage|config/);
  assert.deepEqual(usage.total, { input: 10, cached_input: 4, output: 0, reasoning: 0 });
  assert.deepEqual(config.new_config, { model: "small", mode: "accept-edits" });
});

test("a new child goes on with the threads and their state", async (context) => {
  const host = await open(context, [{ source: "goal" }, probe]);
  const thread = host.thread("a");
  await thread.runCommand("goal", "set", "Paint the shed");
  const turn = await thread.turn("Go");
  const call = await turn.startTool("run", LS);
  await kill(host);
  assert.equal((await call.finish("out")).text, "out");
  await turn.stop();
  await kill(host);
  assert.match((await thread.idle()).prompt, /Paint the shed/);
  assert.equal(await gates(thread), "thread-start turn-start tool-start tool-finish turn-stop turn-start");
});

test("a child that dies, hangs or is missing denies with the cause", async (context) => {
  const command = resolve("../bin/hookwell");
  symlinkSync(killable, command);
  const host = await open(context, [], { command, timeoutMs: 3000 });
  const turn = await host.thread().turn("Go");
  const reason = async (line) => (await turn.startTool("run", { line })).reason;
  assert.match(await reason("ls die-before"), /was ended by SIGKILL/);
  assert.equal(await reason("ls"), "");
  const stopped = host.pid;
  process.kill(stopped, "SIGSTOP");
  assert.match(await reason("ls"), /did not answer for 3 s/);
  await eventually(() => isGone(stopped));
  rmSync(command);
  assert.match(await reason("ls"), /cannot be started: No such file/);
  symlinkSync(killable, command);
  assert.equal(await reason("ls"), "");
  await host.close();
  assert.match(await reason("ls"), /the host is closed/);
});

test("calls run side by side, and one can be cancelled", async (context) => {
  const thread = (await open(context, [puppet, probe])).thread();
  const [turn, controller] = [await thread.turn("Go"), new AbortController()];
  const slow = turn.startTool("run", { line: "ls puppet:sleep" }, { signal: controller.signal });
  const lines = Array.from({ length: 50 }, (_, index) => `echo puppet:deny ${index}.`);
  const calls = await Promise.all(lines.map((line) => turn.startTool("run", { line })));
  calls.forEach((call, index) => assert.ok(call.reason.includes(lines[index]), call.reason));
  controller.abort();
  await assert.rejects(slow, { name: "AbortError" });
  await eventually(async () => (await trace(thread, /tool-finish/)).length === 51);
});

test("a call that is cancelled while the user is asked does not run", async (context) => {
  const controller = new AbortController();
  const ask = () => (controller.abort(), setTimeout(10, true));
  const turn = await (await open(context, [puppet], { ask })).thread().turn("Go");
  const call = turn.runTool("run", { line: "ls puppet:ask" }, assert.fail, { signal: controller.signal });
  await assert.rejects(call, { name: "AbortError" });
});

test("a host that is dropped leaves no process", async () => {
  const pid = await Host.open().then((host) => host.pid);
  await eventually(() => (globalThis.gc(), isGone(pid)));
});

for (const ending of ["", "process.kill(process.pid, 9)"]) {
  test(`a host that is not closed ends its scopes with the program: ${ending}`, async (context) => {
    const state = resolve(`../state-${ending.length}`);
    const program = `
      import { Host } from ${JSON.stringify(import.meta.resolve("hookwell/host"))};
      const host = new Host(${JSON.stringify(optionsOf([probe], { state }))});
      await (await host.thread("a").turn("Go")).startTool("run", { line: "ls" });
      console.log(host.pid);
      ${ending}`;
    const pid = Number(spawnSync(process.execPath, ["--input-type=module", "-e", program]).stdout);
    assert.ok(pid);
    await eventually(() => isGone(pid));
    const thread = (await open(context, [probe], { state })).thread("a");
    assert.equal(
      await gates(thread),
      "thread-start turn-start tool-start tool-finish turn-abort thread-stop thread-resume",
    );
  });
}
