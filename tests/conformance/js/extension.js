// Does what ../rust/src/lib.rs does.

import { abort, allow, ask, cite, deny, HookwellError, log, note, settings, state } from "hookwell";

import { fields, reply } from "./fields.js";

/** @import { Contributors, File, ToolCall, ToolOutput } from "hookwell" */

export { commands } from "./commands.js";

/** @param {import("./fields.js").Field[]} values */
const trace = (...values) => log.info(fields(...values));

/** @param {File[]} files */
function traceFiles(files) {
  for (const it of files) trace("file", it.path, it.namedPath, it.access, it.text, it.oldText);
}

/** @param {string} name @param {ToolCall} call */
function traceCall(name, call) {
  trace(name, call.id, call.name, call.kind, call.command, call.cwd);
  if (call.mcpServer) trace("mcp", call.mcpServer, call.mcpTool);
  traceFiles(call.files);
}

/** @param {ToolOutput} output */
const traceOutput = (output) => trace("output", output.success, output.parts.length, output.parts.join(","));

/** A text's first word, and what follows the space after it. @param {string} text */
function split(text) {
  const [word = ""] = text.split(" ", 1);
  return { word, rest: text.slice(word.length + 1) };
}

/** @param {string} text */
function decide(text) {
  const { word, rest } = split(text);
  if (word === "error") throw new HookwellError(rest, { code: "custom" });
  if (word === "crash") throw new RangeError(rest);
  return word === "deny" ? deny(rest) : word === "ask" ? ask(rest) : undefined;
}

/** @type {Contributors["guard"]} */
export const guard = (call) => {
  traceCall("guard", call);
  cite("größe");
  return decide(call.command);
};

/** @type {Contributors["promptGuard"]} */
export const promptGuard = async (prompt) => {
  trace("prompt-guard", prompt.text);
  traceFiles(prompt.files);
  return decide(await Promise.resolve(prompt.text));
};

/** @type {Contributors["approval"]} */
export const approval = ({ call, prompt }) => {
  traceCall("approval", call);
  return { allow: allow(), ask: ask(prompt), deny: deny(prompt), abort: abort(prompt) }[call.command];
};

/** @param {import("hookwell").ToolCall} call */
function traceLine(call) {
  for (const it of call.runs) {
    const attached = it.redirections.map(({ kind, target }) => `${kind} ${target}`).join(",");
    const place = it.place && call.command.slice(...it.place);
    trace("run", it.program, it.path, it.args.join(","), it.cwd, it.via, attached, it.unresolved.join(","), place);
  }
  for (const file of call.allFiles) trace("uses", file.access, file.path);
}

/** @type {Contributors["rewriter"]} */
export const rewriter = (call) => {
  traceCall("rewriter", call);
  note("umgeschrieben ✓");
  const { word, rest } = split(call.command);
  if (word.startsWith("runs")) traceLine(call);
  else if (call.command.includes("npm"))
    return call.replace((it) => it.program === "npm" && ["pnpm", ...it.args, "a b"]);
  return word === "replace" ? call.input.replacement : word === "rewrite" ? rest : undefined;
};

/** @type {Contributors["outputRewriter"]} */
export const outputRewriter = (call, output) => {
  traceCall("output-rewriter", call);
  traceOutput(output);
  return call.command === "reverse" ? output.parts.toReversed() : null;
};

/** @type {Contributors["stopCheck"]} */
export const stopCheck = ({ files, retries }) => {
  trace("stop-check", retries, files.map((it) => `${it.access} ${it.path}`).join(","));
  return files.length ? `Fix ${String(files.length)} files ✓` : undefined;
};

/** @type {Contributors["turnItem"]} */
export const turnItem = (item) => {
  trace("turn-item", item.id, item.kind, item.text);
  return item.text.startsWith("edit ") ? split(item.text).rest : undefined;
};

/** @type {Contributors["threadStart"]} */
export const threadStart = (config) => trace("thread-start", config.model, config.mode);

/** @type {Contributors["threadResume"]} */
export const threadResume = (config) => trace("thread-resume", config.model, config.mode);

export const threadIdle = () => trace("thread-idle");

export const threadStop = () => trace("thread-stop");

/** @type {Contributors["turnStart"]} */
export const turnStart = (turn) => {
  state.turn.set("started", true);
  trace("turn-start", turn.startedBy, turn.extension, turn.prompt);
};

/** @type {Contributors["turnStop"]} */
export const turnStop = (turn) => trace("turn-stop", turn.lastMessage);

/** @type {Contributors["turnAbort"]} */
export const turnAbort = (reason) => trace("turn-abort", reason);

/** @type {Contributors["toolStart"]} */
export const toolStart = (run) => trace("tool-start", run.id, run.name, run.kind, run.source);

/** @type {Contributors["toolFinish"]} */
export const toolFinish = (run, end) => trace("tool-finish", run.id, end.status, end.success, end.handlerRan);

/** @type {Contributors["context"]} */
export const context = (moment) => {
  trace("context", moment.name, moment.prompt);
  if (moment.call) traceCall("call", moment.call);
  if (moment.output) traceOutput(moment.output);
  const word = String(settings.get("word"));
  if (moment.name === "thread-start") return [word, { text: "règle", slot: "developer-policy" }];
  return moment.name === "compaction" ? word : undefined;
};

/** @type {Contributors["idleTurn"]} */
export const idleTurn = ({ turnsInARow }) => {
  trace("propose", turnsInARow);
  return ["weiter ✓", { kind: "user-message", text: "roh ✓" }][turnsInARow];
};

/** @type {Contributors["confirmIdleTurn"]} */
export const confirmIdleTurn = (proposal) => {
  if (typeof proposal === "string") trace("confirm", "context", proposal);
  else trace("confirm", proposal.kind, proposal.text);
  return typeof proposal === "string";
};

/** @type {Contributors["configChanged"]} */
export const configChanged = ({ oldConfig, newConfig, oldSettings, newSettings }) => {
  trace("config-old", oldConfig.model, oldConfig.mode);
  trace("config-new", newConfig.model, newConfig.mode);
  trace("settings", oldSettings.word, newSettings.word);
};

/** @type {Contributors["tokenUsage"]} */
export const tokenUsage = ({ last, total, contextWindow }) => {
  for (const [name, it] of Object.entries({ last, total }))
    trace(name, it.input, it.cachedInput, it.output, it.reasoning);
  trace("window", contextWindow);
};

/** @type {Contributors["event"]} */
export const event = (it) => trace("event", it.name, it.detail, it.text);

const inputSchema = { type: "object", properties: { text: { type: "string" } } };

/** Both tools try to store their text, which only `keep` may. @param {{ text?: string }} input */
const run = ({ text = "" }) =>
  reply(() => {
    state.thread.set("kept", text);
    return fields("kept", text);
  });

export const tools = {
  keep: { description: "Behält Text", inputSchema, run },
  peek: { description: "Only looks", inputSchema, readOnly: true, run },
};
