/**
 * Guard your own agent with Hookwell.
 *
 * ```js
 * const host = new Host({ agent: "mine", tools: { run: Shell("command") } });
 * const turn = await host.thread("thread-1").turn("Tidy up");
 * const call = await turn.startTool("run", { command: "git reset --hard" });
 * console.log(call.decision, call.reason);
 * await host.close();
 * ```
 *
 * Every scope can be declared with `await using`.
 */

export { Call, type Output } from "./call.js";
export { Host, Session } from "./host.js";
export { Delete, Edit, Fetch, Mcp, Plain, Read, Search, Shell, Write } from "./options.js";
export type { Extension, HostOptions, ToolShape } from "./options.js";
export { Thread, type PendingWork, type ThreadOptions } from "./thread.js";
export { Turn, type CallOptions } from "./turn.js";
export { HostError, OptionsError, PromptDenied } from "./types.js";
export type { Command, Decision, Fragment, Reply, Tokens, Tool } from "./types.js";
