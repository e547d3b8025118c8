// Does the work that each line of its input names, and prints a line of numbers: nanoseconds, or KiB.

import assert from "node:assert";
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

import { Host, Shell } from "hookwell/host";

const INPUT = { command: process.argv[2] };
const LINE = "x".repeat(199) + "\n";

async function start() {
  const host = new Host({ tools: { run: Shell("command") } });
  const turn = await host.thread().turn("Go");
  assert((await turn.startTool("run", INPUT)).mayRun);
  return { host, turn };
}

async function timed(count, work, after) {
  const times = [];
  while (times.length < count) {
    const started = process.hrtime.bigint();
    const result = await work();
    times.push(process.hrtime.bigint() - started);
    await after?.(result);
  }
  return times;
}

const resident = (pid) => /VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1];
const [{ host, turn }, cat] = [await start(), spawn("cat")];
let answered;
cat.stdout.on("data", () => answered());

const WORK = {
  gate: () =>
    timed(
      100,
      () => turn.startTool("run", INPUT),
      (call) => assert(call.mayRun),
    ),
  pipe: () => timed(100, () => new Promise((resolve) => cat.stdin.write(LINE, void (answered = resolve)))),
  start: () => timed(30, start, ({ host }) => host.close()),
  async growth() {
    const sizes = [];
    for (const count of [10_000, 90_000]) {
      for (let done = 0; done < count; done++) await (await turn.startTool("run", INPUT)).finish("out");
      globalThis.gc();
      sizes.push(resident(host.pid), process.memoryUsage().heapUsed >> 10);
    }
    return sizes;
  },
};
for await (const line of createInterface(process.stdin)) console.log((await WORK[line]()).join(" "));
cat.stdin.end();
