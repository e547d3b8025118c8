// Stands in for pi: loads the plugin that `setup` wrote, and times one call for each line of input.

import { createInterface } from "node:readline";

const [file, command] = process.argv.slice(2);
const handlers = {};
(await import(file)).default({ on: (name, handler) => (handlers[name] = handler) });
const sessionManager = { getSessionId: () => "plugin", getSessionFile: () => undefined };
// Starting a process costs more the larger its parent is, and an agent is about this large.
const ballast = Buffer.alloc(150 << 20, 1);

for await (const toolCallId of createInterface({ input: process.stdin })) {
  const call = { toolName: "bash", toolCallId, input: { command } };
  const started = process.hrtime.bigint();
  const answer = await handlers.tool_call(call, { cwd: process.cwd(), hasUI: false, sessionManager });
  if (answer?.block) throw new Error(answer.reason);
  console.log(String(process.hrtime.bigint() - started), ballast.length);
}
