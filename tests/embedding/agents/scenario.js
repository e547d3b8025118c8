// What the Node agents share. Each takes a scenario as its argument, and prints what came of it.

import { spawnSync } from "node:child_process";

import { Host, PromptDenied, Shell } from "hookwell/host";

const scenario = JSON.parse(process.argv[2]);
export const { variant, prompt } = scenario;
export const seen = { requests: [], questions: [], notices: [] };

/** The model's next step: a text, or a tool's name and input. */
export function answer(system, rest) {
  seen.requests.push({ system: JSON.stringify(system ?? ""), rest: JSON.stringify(rest) });
  return scenario.script.shift() ?? "Done.";
}

export function run({ command }) {
  const { status, stdout } = spawnSync(command, { shell: true, encoding: "utf8" });
  if (status) throw new Error(stdout);
  return command.includes("as-json") ? { lines: stdout.split("\n") } : stdout;
}

function ask(call) {
  seen.questions.push(call.reason);
  return Promise.resolve(JSON.stringify(call.input).includes("agree"));
}

/** `work` gets what the adapter is given, or nothing in a control. A guide's example only borrows the model and tool. */
export async function withTarget(work) {
  if (variant === "guide") return;
  if (scenario.host) {
    const tools = { run: Shell("command"), shell: Shell("command") };
    const onNotice = (notice) => seen.notices.push(notice);
    const host = await Host.open({ ...scenario.host, tools, onNotice, ask: scenario.asks ? ask : undefined });
    const thread = host.thread("the-thread");
    for (const words of scenario.before) await thread.runCommand(...words);
    await work(scenario.before.length ? thread : host).catch((error) => {
      if (!(error instanceof PromptDenied)) throw error;
      seen.denied = error.message;
    });
    seen.after = [];
    for (const words of scenario.after) seen.after.push((await thread.runCommand(...words)).text);
    await host.close();
  } else {
    await work();
  }
  console.log(JSON.stringify({ seen }));
}
