import { ask } from "../../adapter/bridge.js";
import { writeSync } from "node:fs";

/**
 * @typedef {{ role: string, content: { text?: string }[], modelInfo?: { id: string } }} Message
 * @typedef {{ inputTokens: number, outputTokens: number, cacheReadTokens: number, reasoningTokenCount?: number }} Usage
 * @typedef {{ agentId: string, parentAgentId?: string | null, runId: string, messages: Message[], usage: Usage }} Snapshot
 * @typedef {{ snapshot: Snapshot, toolCall: { toolName: string, toolCallId: string }, input: unknown }} Call
 *
 * @typedef {object} Host
 * @property {string} [cwd]
 * @property {{ sessionId?: string }} [session]
 * @property {(name: string, payload: object) => void} [emitEvent]
 * @property {(cleanup: () => Promise<unknown>) => void} [onDispose]
 */

/**
 * Cline goes on without a hook that takes 3 s, which includes copying the conversation to this worker and, after a
 * pause, starting it anew. So a hook asks all its questions at once, and waits only this long.
 */
const DEADLINE_MS = 2000;
const SHELL = "run_commands";
/** A run without a person ends when the model calls this. */
const SUBMIT = "submit_and_exit";
const PROMPT = /<user_input mode="(\w+)">(.*)<\/user_input>/s;
/** The same as Cline's own. */
const HEREDOC = /(?<!<)<<-?\s*(?:"([^"]+)"|'([^']+)'|([\w./-]+))/;

// Each session has a worker of its own, and so its own copy of these.
/** @type {Host} */
let host = {};
/** @type {string | undefined} */
let rootAgent;
/** @type {string | undefined} */
let ownPrompt;
/** @type {string | undefined} */
let submittedRun;
/** @type {Map<string, boolean>} */
const heldBack = new Map();
/** @type {Map<string, Usage>} */
const reported = new Map();
/** @type {Map<string, Record<string, unknown>[]>} For each skipped call, those of its commands that had passed. */
const skipped = new Map();
/** @type {string[]} */
const contexts = [];

const failure = (/** @type {unknown} */ error) => `Hookwell's plugin failed, so this is denied (${String(error)}).`;
const promptIn = (/** @type {Message | undefined} */ message) =>
  message?.role === "user" ? PROMPT.exec(message.content.map((part) => part.text ?? "").join("")) : null;
const isSubagent = (/** @type {Snapshot} */ { agentId, parentAgentId }) =>
  Boolean(parentAgentId) || agentId !== (rootAgent ?? agentId);
const takeContext = () => (contexts.length > 0 ? { appendContext: contexts.splice(0).join("\n\n") } : {});
const quoted = (/** @type {string} */ word) => (/^[\w./:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** @param {string} text */
function tell(text) {
  try {
    // Cline discards a worker's `process.stderr`, and has no way for a plugin to show anything.
    writeSync(2, `${text}\n`);
  } catch {
    // A decision does not depend on stderr.
  }
}

/** @param {Snapshot} snapshot */
function takeUsage({ runId, usage }) {
  const before = reported.get(runId);
  reported.set(runId, usage);
  const since = (/** @type {keyof Usage} */ key) => (usage[key] ?? 0) - (before?.[key] ?? 0);
  if (since("inputTokens") <= 0 && since("outputTokens") <= 0) return undefined;
  return {
    input: since("inputTokens"),
    cached_input: since("cacheReadTokens"),
    output: since("outputTokens"),
    reasoning: since("reasoningTokenCount"),
  };
}

/**
 * @param {string} name
 * @param {Snapshot | undefined} snapshot
 * @param {Record<string, unknown>} fields
 */
async function send(name, snapshot, fields = {}) {
  const mode = promptIn(snapshot?.messages.findLast(promptIn))?.[1];
  const event = {
    session_id: host.session?.sessionId,
    agent_id: snapshot && isSubagent(snapshot) ? snapshot.agentId : undefined,
    cwd: host.cwd ?? process.cwd(),
    model: snapshot?.messages.findLast((message) => message.modelInfo)?.modelInfo?.id,
    permission_mode: mode && (mode === "plan" ? "plan" : "default"),
    usage: snapshot && takeUsage(snapshot),
    ...fields,
  };
  const answer = await ask(name, event, DEADLINE_MS);
  for (const notice of answer.notices ?? []) tell(notice);
  if (answer.context) contexts.push(answer.context);
  return answer;
}

/**
 * The shell lines in each of the forms that Cline accepts.
 * @param {unknown} input
 * @returns {string[]}
 */
function linesIn(input) {
  if (typeof input === "string") return [input];
  if (Array.isArray(input)) return input.flatMap(linesIn);
  const { commands, command, args, cmd } = /** @type {Record<string, unknown>} */ (input ?? {});
  if (commands) return linesIn(commands);
  const line = command ?? cmd;
  if (typeof line !== "string") throw new Error("the call has no command");
  return [Array.isArray(args) ? [line, ...args.map(String)].map(quoted).join(" ") : line];
}

/**
 * Like Cline, joins a here-document that the model spread over several commands.
 * @param {unknown} input
 */
function commandsIn(input) {
  const lines = linesIn(input);
  const commands = [];
  while (lines.length > 0) {
    const mark = HEREDOC.exec(lines[0] ?? "")
      ?.slice(1)
      .join("");
    const end = lines.findIndex((line, at) => at > 0 && line.trim() === mark);
    commands.push(lines.splice(0, Math.max(end, 0) + 1).join("\n"));
  }
  return commands;
}

/**
 * @param {Call["toolCall"]} call
 * @param {unknown} input
 * @param {(input: unknown) => string[]} split
 */
function eventsFor({ toolName, toolCallId }, input, split) {
  if (toolName !== SHELL) return [{ tool_name: toolName, tool_input: input, tool_use_id: toolCallId }];
  return split(input).map((command, at) => ({
    tool_name: toolName,
    tool_input: /** @type {unknown} */ ({ command }),
    tool_use_id: `${toolCallId}#${at}`,
  }));
}

/**
 * @param {Snapshot} snapshot
 * @param {string} prompt
 */
async function judgePrompt(snapshot, prompt) {
  const isOwn = prompt === ownPrompt;
  if (isOwn) ownPrompt = undefined;
  heldBack.set(prompt, !isOwn);
  if (isOwn) return;
  const answer = await send("UserPromptSubmit", snapshot, { prompt });
  heldBack.set(prompt, answer.decision === "deny");
  if (answer.decision === "deny") tell(answer.reason ?? "");
  return answer;
}

/** @param {{ snapshot: Snapshot }} event */
async function beforeRun({ snapshot }) {
  const prompt = snapshot.parentAgentId ? undefined : promptIn(snapshot.messages.at(-1))?.[2];
  if (prompt === undefined) {
    if (isSubagent(snapshot)) await send("SubagentStart", snapshot);
    return takeContext();
  }
  rootAgent = snapshot.agentId;
  const answer = await judgePrompt(snapshot, prompt);
  return answer?.decision === "deny" ? { stop: true, reason: answer.reason } : takeContext();
}

/**
 * Cline keeps a prompt that was held back in the conversation, so it is left out of each request. An unanswered prompt
 * that is new here was typed during the run, or may have been held back before this worker started.
 * @param {{ snapshot: Snapshot, request: { messages: Message[] } }} event
 */
async function beforeModel({ snapshot, request: { messages } }) {
  if (isSubagent(snapshot)) return undefined;
  const said = messages.filter((message) => message.role === "assistant" || promptIn(message));
  await Promise.all(
    said.map(async (message, at) => {
      const prompt = promptIn(message)?.[2];
      if (prompt === undefined || heldBack.has(prompt) || said[at + 1]?.role === "assistant") return;
      await judgePrompt(snapshot, prompt);
    }),
  );
  const kept = messages.filter((message) => !heldBack.get(promptIn(message)?.[2] ?? ""));
  return kept.length < messages.length ? { messages: kept } : undefined;
}

/** @param {Call} event */
async function beforeSubmit({ snapshot, toolCall, input }) {
  if (isSubagent(snapshot)) return undefined;
  const { summary } = /** @type {{ summary?: unknown }} */ (input);
  const answer = await send("Stop", snapshot, { last_assistant_message: summary });
  submittedRun = answer.decision === "continue" ? undefined : snapshot.runId;
  if (submittedRun) return undefined;
  skipped.set(toolCall.toolCallId, []);
  return { skip: true, reason: answer.reason };
}

/** @param {Call} event */
async function beforeTool(event) {
  const { snapshot, toolCall, input } = event;
  if (toolCall.toolName === SUBMIT) return beforeSubmit(event).catch(() => undefined);
  const calls = eventsFor(toolCall, input, commandsIn);
  const answers = await Promise.all(calls.map((call) => send("PreToolUse", snapshot, call)));
  const refusals = answers.filter(({ decision }) => decision === "deny" || decision === "ask");
  if (refusals.length > 0) {
    skipped.set(
      toolCall.toolCallId,
      calls.filter((_, at) => answers[at]?.decision !== "deny"),
    );
    const reasons = new Set(refusals.map(({ reason }) => reason));
    if (calls.length > 1) reasons.add("None of the commands in this call was run.");
    return { skip: true, reason: [...reasons].join("\n") || "Hookwell denied this.", ...takeContext() };
  }
  const inputs = calls.map((call, at) => answers[at]?.input ?? call.tool_input);
  if (toolCall.toolName !== SHELL) return { input: inputs[0], ...takeContext() };
  // Cline never joins a command in an object to its neighbours.
  const commands = linesIn(inputs).map((command) => (HEREDOC.test(command) ? { command } : command));
  return { input: { commands }, ...takeContext() };
}

/** @param {Call & { result: { output: unknown, isError?: boolean } }} event */
async function afterTool({ snapshot, toolCall, input, result }) {
  const passed = skipped.get(toolCall.toolCallId);
  skipped.delete(toolCall.toolCallId);
  if (passed || toolCall.toolName === SUBMIT) {
    await Promise.all((passed ?? []).map((call) => send("ToolEnded", snapshot, call)));
    return undefined;
  }
  const calls = eventsFor(toolCall, input, linesIn);
  const { output } = result;
  const isSplit = toolCall.toolName === SHELL && Array.isArray(output) && output.length === calls.length;
  const outputs = await Promise.all(
    calls.map(async (call, at) => {
      /** @type {unknown} */
      const response = isSplit ? output[at] : output;
      // Cline's own tools report a failure in their output, and so does an MCP server.
      const parts = /** @type {({ success?: boolean, isError?: boolean } | undefined)[]} */ ([response].flat());
      const success = !result.isError && !parts.some((part) => part?.success === false || part?.isError);
      const answer = await send("PostToolUse", snapshot, { ...call, tool_response: response, success });
      return answer.decision === "deny" ? { error: answer.reason, success: false } : (answer.output ?? response);
    }),
  );
  return { result: { ...result, output: isSplit ? outputs : outputs[0] }, ...takeContext() };
}

/** @param {{ snapshot: Snapshot, result: { status: string, outputText: string } }} event */
async function afterRun({ snapshot, result: { status, outputText } }) {
  const wasHeldBack = heldBack.get(promptIn(snapshot.messages.at(-1))?.[2] ?? "");
  if (isSubagent(snapshot)) await send("SubagentStop", snapshot, { last_assistant_message: outputText });
  else if (status === "failed") await send("StopFailure", snapshot);
  else if (status === "aborted" && !wasHeldBack) await send("Interrupt", snapshot);
  else if (status === "completed" && snapshot.runId !== submittedRun) {
    const answer = await send("Stop", snapshot, { last_assistant_message: outputText });
    ownPrompt = answer.decision === "continue" ? answer.reason?.trim() : undefined;
    if (ownPrompt) host.emitEvent?.("queue_message", { prompt: ownPrompt });
  }
  reported.delete(snapshot.runId);
}

/**
 * Cline goes on after a hook that throws, and turns the plugin off after five.
 * @template Event
 * @param {(event: Event) => Promise<unknown>} hook
 * @param {(reason: string) => unknown} instead
 */
const caught = (hook, instead) => (/** @type {Event} */ event) =>
  hook(event).catch((/** @type {unknown} */ error) => instead(failure(error)));

export default {
  name: "hookwell",
  manifest: { capabilities: ["hooks"] },
  /**
   * @param {unknown} _
   * @param {Host} context
   */
  setup(_, context) {
    host = context;
    // Of two plugins with one name, Cline loads both and disposes of one at once.
    context.onDispose?.(async () => rootAgent && (await send("SessionEnd", undefined)));
  },
  hooks: {
    beforeRun: caught(beforeRun, (reason) => ({ stop: true, reason })),
    beforeModel: caught(beforeModel, (reason) => ({ stop: true, reason })),
    beforeTool: caught(beforeTool, (reason) => ({ skip: true, reason })),
    afterTool: caught(afterTool, (error) => ({ result: { output: { error }, isError: true } })),
    afterRun: caught(afterRun, () => undefined),
  },
};
