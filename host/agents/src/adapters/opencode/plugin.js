import { ask } from "../../adapter/bridge.js";
import { isMainThread } from "node:worker_threads";

// opencode 1 calls `server`, and opencode 2 calls `setup`. Neither is told that it can ask: `--auto` says yes to every
// question, and a plugin cannot see that flag.

/**
 * @typedef {{input: number, output: number, reasoning: number, cache: {read: number, write: number}}} Counts
 * @typedef {{parentID?: string, agent?: string, tokens?: Counts}} Info
 * @typedef {{tool_name: string, tool_input: unknown, tool_use_id: string}} Call
 * @typedef {{type?: string, text?: string, resource?: {text?: string}}} Block
 * @typedef {{blocks: Block[], data?: unknown}} Result `data` is what a calling script gets in place of the text.
 *
 * @typedef {object} Session
 * @property {string} root
 * @property {string[]} notes Context that waits for the next prompt or result to carry it.
 * @property {Counts[]} spent What has not been reported.
 * @property {Counts} [total]
 * @property {"startup" | "resume"} [source] Until the start is reported.
 * @property {string} [agent]
 * @property {string} [model]
 */

/**
 * @template T
 * @param {unknown} value
 * @param {T} fallback
 */
const or = (value, fallback) => /** @type {T} */ (value ?? fallback);

/** The user's copy and a project's run in one process. This says which serves a folder. */
const claims = or(Reflect.get(globalThis, Symbol.for("hookwell")), /** @type {Map<string, string>} */ (new Map()));
Reflect.set(globalThis, Symbol.for("hookwell"), claims);
const FILE = import.meta.url.replace(/\?.*/, "");

/** @param {string} folder */
function claim(folder) {
  if (!claims.has(folder)) claims.set(folder, FILE);
  return claims.get(folder) === FILE;
}

/** @param {Counts[]} spent */
function usage(spent) {
  const sum = (/** @type {(it: Counts) => number} */ count) => spent.reduce((total, it) => total + count(it), 0);
  const tokens = {
    input: sum((it) => it.input + it.cache.read + it.cache.write),
    cached_input: sum((it) => it.cache.read),
    output: sum((it) => it.output + it.reasoning),
    reasoning: sum((it) => it.reasoning),
  };
  return tokens.input + tokens.output > 0 ? tokens : undefined;
}

const isInScript = (/** @type {Call} */ call) => /\/\d+$/.test(call.tool_use_id);
const textOf = (/** @type {Block[]} */ blocks) =>
  blocks.flatMap((it) => (it.type === "text" ? [it.text] : [])).join("\n");

/**
 * What both versions share.
 * @param {1 | 2} version
 * @param {string} cwd
 * @param {(id: string) => Promise<Info>} lookUp
 * @param {(notice: string) => void} show
 */
function connect(version, cwd, lookUp, show) {
  /** @type {Map<string, Session>} */
  const sessions = new Map();

  /** @type {(id: string) => Promise<Session>} */
  const session = async (id) => {
    const known = sessions.get(id);
    if (known) return known;
    const { parentID, agent, tokens } = await lookUp(id);
    const root = parentID ? (await session(parentID)).root : id;
    const source = tokens?.output ? "resume" : "startup";
    /** @type {Session} */
    const found = sessions.get(id) ?? { root, agent, source, total: tokens, notes: [], spent: [] };
    sessions.set(id, found);
    return found;
  };

  /** @type {(name: string, id: string, fields?: Record<string, unknown>) => ReturnType<typeof ask>} */
  const send = async (name, id, fields) => {
    const { root, agent, model, notes, spent } = await session(id);
    const answer = await ask(name, {
      opencode_version: version,
      session_id: root,
      ...(root !== id && { agent_id: id, agent_type: agent }),
      cwd,
      model,
      permission_mode: agent && (agent === "plan" ? "plan" : "default"),
      usage: usage(spent.splice(0)),
      ...fields,
    });
    if (answer.notices?.length) show(answer.notices.join("\n"));
    if (answer.context) notes.push(answer.context);
    return answer;
  };

  return {
    sessions,
    session,
    send,

    /** Throws to hold the prompt back, or returns its context. @type {(id: string, prompt: string) => Promise<string>} */
    async prompt(id, prompt) {
      const it = await session(id);
      if (it.root === id) {
        const { source } = it;
        it.source = undefined;
        if (source) await send("SessionStart", id, { source });
        const { decision, reason = "Hookwell held this prompt back." } = await send("UserPromptSubmit", id, { prompt });
        if (decision && decision !== "allow") {
          show(reason);
          throw new Error(reason);
        }
      } else await send("SubagentStart", id);
      return it.notes.splice(0).join("\n\n");
    },

    /** Throws to deny, or returns a new input. @type {(id: string, call: Call) => Promise<object | undefined>} */
    async before(id, call) {
      const { decision, reason = "Hookwell denied this call.", input } = await send("PreToolUse", id, call);
      if (!decision || decision === "allow") return input;
      const notes = isInScript(call) ? [] : (await session(id)).notes.splice(0);
      throw new Error([reason, ...notes].join("\n\n"));
    },

    /**
     * Never throws. Returns nothing if the result stays as it is.
     * @type {(id: string, call: Call, result: Result, success: boolean) => Promise<Result | undefined>}
     */
    async after(id, call, result, success) {
      const block = (/** @type {string} */ text) => ({ type: "text", text });
      try {
        const blocks = structuredClone(result.blocks);
        const texts = blocks.map((it) => it.resource ?? it).filter((it) => it.text !== undefined);
        const given = { text: texts.map((it) => it.text), data: result.data };
        const { decision, reason, output } = await send("PostToolUse", id, { ...call, tool_response: given, success });
        // A script may drop what it gets, so its own result carries the context.
        const notes = isInScript(call) ? [] : (await session(id)).notes.splice(0).map(block);
        if (decision === "deny") return { blocks: [block(reason ?? "Hookwell withheld this output."), ...notes] };
        if (output === undefined && notes.length === 0) return undefined;
        const { text, data } = or(output, given);
        texts.forEach((it, index) => (it.text = text[index] ?? ""));
        return { blocks: [...blocks, ...notes], data };
      } catch (error) {
        return { blocks: [block(`Hookwell failed, so this output is withheld (${String(error)}).`)] };
      }
    },

    /** Returns the next prompt, if any. @type {(id: string, text?: string) => Promise<string | undefined>} */
    async stop(id, text) {
      const name = (await session(id)).root === id ? "Stop" : "SubagentStop";
      const { decision, reason } = await send(name, id, { last_assistant_message: text });
      return decision === "continue" ? reason : undefined;
    },

    async close() {
      claims.delete(cwd);
      const roots = [...sessions].filter(([id, it]) => it.root === id);
      await Promise.allSettled(roots.map(([id]) => send("SessionEnd", id)));
    },
  };
}

const ignore = () => undefined;
const print = (/** @type {string} */ notice) => void process.stderr.write(`${notice}\n`);

/**
 * @typedef {{status: string, error?: string, metadata?: {interrupted?: boolean, output?: string}}} State
 * @typedef {Block & {id: string, sessionID: string, synthetic?: boolean, callID?: string, state?: State, tokens?: Counts}} Part
 * @typedef {{id: string, agent: string, model: {providerID: string, modelID: string, variant?: string}}} Message
 * @typedef {{tool: string, sessionID: string, callID: string}} Tool1
 * @typedef {{output?: string, attachments?: unknown, metadata?: {exit?: number | null}, content?: Block[], structuredContent?: unknown}} Result1
 * @typedef {{type: string, properties: {sessionID?: string, part?: Part, error?: {name: string}}}} Event1
 *
 * @typedef {object} Client
 * @property {{get(request: object): Promise<{data: Info}>, promptAsync(request: object): Promise<unknown>}} session
 * @property {{showToast(request: object): Promise<unknown>}} tui
 */

/** @param {{client: Client, directory: string}} context */
function server({ client, directory }) {
  if (!claim(directory)) return {};
  const lookUp = async (/** @type {string} */ id) =>
    (await client.session.get({ path: { id }, throwOnError: true })).data;
  const hookwell = connect(1, directory, lookUp, (message) => {
    // The terminal UI runs plugins in a worker.
    if (isMainThread) print(message);
    // A toast replaces the last one, and opencode shows one of its own for a prompt that is held back.
    const body = { message, variant: "warning", duration: 15_000 };
    setTimeout(() => void client.tui.showToast({ body }).catch(ignore), 500).unref();
  });
  /** @type {Map<string, {message: Message, text?: string, error?: string}>} */
  const turns = new Map();
  /** @type {Map<string, Call>} */
  const running = new Map();
  /** @type {Map<string, Promise<Result | undefined>>} */
  const failures = new Map();
  /** @type {Promise<unknown>} */
  let events = Promise.resolve();
  let isClosed = false;

  /** @param {string} id */
  async function idle(id) {
    const turn = turns.get(id);
    if (!turn) return;
    turns.delete(id);
    if (turn.error) {
      await hookwell.send(turn.error === "MessageAbortedError" ? "Interrupt" : "StopFailure", id);
      return;
    }
    const text = await hookwell.stop(id, turn.text);
    // A subagent's caller has its answer by now.
    if (!text || isClosed || turns.has(id) || hookwell.sessions.get(id)?.root !== id) return;
    // Without these, the turn would leave plan mode.
    const { agent, model } = turn.message;
    const body = { agent, model, variant: model.variant, parts: [{ type: "text", text, synthetic: true }] };
    await client.session.promptAsync({ path: { id }, body });
  }

  return {
    /** @type {(input: {sessionID: string}, output: {message: Message, parts: Part[]}) => Promise<void>} */
    async "chat.message"({ sessionID }, { message, parts }) {
      Object.assign(await hookwell.session(sessionID), { agent: message.agent, model: message.model.modelID });
      const typed = parts.filter((it) => !it.synthetic);
      const text = typed.length > 0 && (await hookwell.prompt(sessionID, textOf(typed)));
      // Parts are sorted by id.
      const id = `${parts.at(-1)?.id ?? "prt"}0`;
      if (text) parts.push({ id, sessionID, type: "text", text, synthetic: true, ...{ messageID: message.id } });
      turns.set(sessionID, { message });
    },

    /** @type {(input: Tool1, output: {args: object}) => Promise<void>} */
    async "tool.execute.before"({ tool, sessionID, callID }, { args }) {
      const call = { tool_name: tool, tool_input: args, tool_use_id: callID };
      const input = await hookwell.before(sessionID, call);
      if (input) {
        // A new object would be ignored.
        for (const key of Object.keys(args)) Reflect.deleteProperty(args, key);
        Object.assign(args, input);
      }
      if (!isInScript(call)) running.set(sessionID + callID, call);
    },

    /** @type {(input: Tool1 & {args: object}, result?: Result1) => Promise<void>} */
    async "tool.execute.after"({ tool, sessionID, callID, args }, result) {
      if (!result) return;
      running.delete(sessionID + callID);
      const call = { tool_name: tool, tool_input: args, tool_use_id: callID };
      const isMcp = result.output === undefined;
      const blocks = isMcp ? (result.content ?? []) : [{ type: "text", text: result.output }];
      const success = result.metadata?.exit === undefined || result.metadata.exit === 0;
      const changed = await hookwell.after(sessionID, call, { blocks, data: result.structuredContent }, success);
      if (!changed) return;
      if (isMcp) Object.assign(result, { content: changed.blocks, structuredContent: changed.data });
      else result.output = textOf(changed.blocks);
      if (!("data" in changed)) result.attachments = undefined;
    },

    /**
     * No hook follows a call that throws, so its error is judged on its way to the model. Each request reads the stored
     * error again.
     * @type {(input: unknown, output: {messages: {parts: Part[]}[]}) => Promise<void>}
     */
    async "experimental.chat.messages.transform"(_, { messages }) {
      for (const { id, sessionID, callID = "", state } of messages.flatMap((it) => it.parts).reverse()) {
        if (state?.status !== "error") continue;
        const call = running.get(sessionID + callID);
        if (call && !failures.has(id)) {
          running.delete(sessionID + callID);
          const text = (state.metadata?.interrupted ? state.metadata.output : undefined) ?? state.error;
          failures.set(id, hookwell.after(sessionID, call, { blocks: [{ type: "text", text }] }, false));
        }
        const changed = await failures.get(id);
        if (changed) Object.assign(state, { error: textOf(changed.blocks), metadata: undefined });
      }
    },

    /** @param {{sessionID: string}} input */
    async "experimental.session.compacting"({ sessionID }) {
      await hookwell.send("PreCompact", sessionID).catch(ignore);
    },

    /** @param {{event: Event1}} input */
    event({ event: { type, properties } }) {
      const { sessionID: id = "", part, error } = properties;
      const turn = turns.get(id);
      if (part?.type === "step-finish" && part.tokens) hookwell.sessions.get(id)?.spent.push(part.tokens);
      // A turn goes on after some errors, such as a full context.
      if (turn && part?.type === "step-start") Object.assign(turn, { text: undefined, error: undefined });
      if (turn && part?.type === "text" && "time" in part) turn.text = part.text;
      if (turn && type === "session.error") turn.error = error?.name ?? type;
      if (type === "session.idle") events = Promise.allSettled([events, idle(id)]).then(ignore);
      if (type === "session.compacted") hookwell.send("SessionStart", id, { source: "compact" }).catch(ignore);
    },

    async dispose() {
      isClosed = true;
      // `opencode run` does not wait for events.
      await events;
      await hookwell.close();
    },
  };
}

/**
 * @typedef {{message: string, error?: unknown}} Failure
 * @typedef {{content?: string | Block[], output?: unknown, metadata?: {exit?: number, error?: boolean}}} Result2
 * @typedef {{tool: string, sessionID: string, id: string, input: object}} Tool2
 * @typedef {{type: string, data: {sessionID?: string}}} Event2
 *
 * @typedef {object} Hooks
 * @property {{sessionID: string, prompt: {text: string}, delivery: string}} prompt
 * @property {{sessionID: string, kind: string, agent: string, model: {id: string}}} request
 * @property {Tool2 & ({status: "completed", result: Result2} | {status: "error", error: Failure})} after
 * @property {{sessionID: string, source?: {id: string}, effect: string, message?: string}} evaluate
 *
 * @typedef {{hook(name: string, callback: (event: never) => unknown): Promise<unknown>}} Domain
 * @typedef {object} Sessions
 * @property {(request: object) => Promise<Info>} get
 * @property {(request: object) => Promise<{type: string, content?: Block[]}[]>} context
 * @property {(request: object) => Promise<unknown>} synthetic
 *
 * @typedef {object} Context
 * @property {{directory: string}} location
 * @property {Domain} [tool]
 * @property {Domain} permission
 * @property {Domain & Sessions} session
 * @property {{subscribe(options: object): AsyncIterable<Event2>}} event
 */

/**
 * The model reads the innermost cause of a tool's error.
 * @type {(failure: Failure) => string}
 */
function messageOf({ message, error }) {
  if (!(error instanceof Error)) return typeof error === "string" ? error : message;
  const inner = "_tag" in error && String(error._tag).includes("Tool") ? messageOf(error) : error.message;
  return ("feedback" in error ? String(error.feedback) : inner) || message;
}

/** @param {Context} context */
async function setup(context) {
  // opencode 1 calls this too, with no tools to hook.
  if (!context.tool || !claim(context.location.directory)) return undefined;
  const { tool, session, permission } = context;
  const hookwell = connect(2, context.location.directory, (sessionID) => session.get({ sessionID }), print);
  /** @type {Map<string, Call>} */
  const running = new Map();
  /** The calls in a script all have the script's id. @type {WeakMap<object, string>} */
  const innerIds = new WeakMap();
  let innerCalls = 0;

  /** Events about tokens come after the hooks, so this reads the total. @param {string} sessionID */
  async function count(sessionID) {
    const it = await hookwell.session(sessionID);
    const [{ tokens: now, agent }, old] = [await session.get({ sessionID }), it.total];
    Object.assign(it, { total: now, agent: agent ?? it.agent });
    if (!now || !old) return;
    const since = (/** @type {"input" | "output" | "reasoning"} */ key) => Math.max(0, now[key] - old[key]);
    const cached = (/** @type {"read" | "write"} */ key) => Math.max(0, now.cache[key] - old.cache[key]);
    const cache = { read: cached("read"), write: cached("write") };
    it.spent.push({ input: since("input"), output: since("output"), reasoning: since("reasoning"), cache });
  }

  await tool.hook("execute.before", async (/** @type {Tool2} */ event) => {
    const { sessionID, id } = event;
    const isInner = event.tool !== "execute" && running.get(sessionID + id)?.tool_name === "execute";
    const callId = isInner ? `${id}/${++innerCalls}` : id;
    const call = { tool_name: event.tool, tool_input: event.input, tool_use_id: callId };
    await count(sessionID);
    event.input = (await hookwell.before(sessionID, call)) ?? event.input;
    if (!isInner) running.set(sessionID + id, { ...call, tool_input: event.input });
    else if (event.input instanceof Object) innerIds.set(event.input, callId);
  });

  await tool.hook("execute.after", async (/** @type {Hooks["after"]} */ event) => {
    const { sessionID, id, input } = event;
    const isInner = event.tool !== "execute" && running.get(sessionID + id)?.tool_name === "execute";
    const callId = isInner ? (innerIds.get(input) ?? `${id}/0`) : id;
    const call = { tool_name: event.tool, tool_input: input, tool_use_id: callId };
    if (!isInner) running.delete(sessionID + id);
    if (event.status === "error") {
      const blocks = [{ type: "text", text: messageOf(event.error) }];
      const changed = await hookwell.after(sessionID, call, { blocks }, false);
      const ToolError = /** @type {new (fields: Failure) => Failure} */ (event.error.constructor);
      if (changed) event.error = new ToolError({ message: textOf(changed.blocks) });
      return;
    }
    const { content = [], output, metadata } = event.result;
    const blocks = typeof content === "string" ? [{ type: "text", text: content }] : content;
    const data = isInner || blocks.length === 0 ? output : undefined;
    const changed = await hookwell.after(sessionID, call, { blocks, data }, !metadata?.exit && !metadata?.error);
    if (changed) event.result = { content: changed.blocks, output: changed.data, metadata };
  });

  await permission.hook("evaluate", async (/** @type {Hooks["evaluate"]} */ event) => {
    const call = event.source && running.get(event.sessionID + event.source.id);
    // Of a script's calls, it cannot be told which one asks.
    if (event.effect !== "ask" || !call || call.tool_name === "execute") return;
    const answer = await hookwell.send("PermissionRequest", event.sessionID, call).catch(ignore);
    if (answer?.decision !== "allow" && answer?.decision !== "deny") return;
    Object.assign(event, { effect: answer.decision, message: answer.reason });
  });

  await session.hook("prompt", async (/** @type {Hooks["prompt"]} */ { sessionID, prompt, delivery }) => {
    await count(sessionID);
    const text = await hookwell.prompt(sessionID, prompt.text);
    if (text) await session.synthetic({ sessionID, text, delivery, resume: false });
  });

  await session.hook("model.request", async (/** @type {Hooks["request"]} */ { sessionID, kind, agent, model }) => {
    const it = await hookwell.session(sessionID).catch(ignore);
    if (it && kind === "primary") Object.assign(it, { agent, model: model.id });
  });

  await session.hook("compaction", (/** @type {{sessionID: string}} */ { sessionID }) =>
    hookwell.send("PreCompact", sessionID).catch(ignore),
  );

  /** @param {string} sessionID */
  async function idle(sessionID) {
    await count(sessionID);
    const last = (await session.context({ sessionID })).findLast((it) => it.type === "assistant");
    const text = await hookwell.stop(sessionID, textOf(last?.content ?? []));
    if (text) await session.synthetic({ sessionID, text });
  }
  await session.hook("experimental.idle", (/** @type {{sessionID: string}} */ event) =>
    idle(event.sessionID).catch(ignore),
  );

  /** @param {Event2} event */
  async function observe({ type, data: { sessionID: id = "" } }) {
    // The sessions of other folders come here too.
    if (!hookwell.sessions.has(id)) return;
    if (type === "session.moved" || type === "session.deleted") hookwell.sessions.delete(id);
    if (type === "session.compaction.ended") await hookwell.send("SessionStart", id, { source: "compact" });
    if (type !== "session.execution.interrupted" && type !== "session.execution.failed") return;
    await count(id).catch(ignore);
    await hookwell.send(type === "session.execution.failed" ? "StopFailure" : "Interrupt", id);
  }
  const closing = new AbortController();
  /** @type {Promise<unknown>} */
  let events = Promise.resolve();
  (async () => {
    for await (const event of context.event.subscribe({ signal: closing.signal })) {
      events = events.then(() => observe(event)).catch(ignore);
    }
  })().catch(ignore);

  return async () => {
    closing.abort();
    await events;
    await hookwell.close();
  };
}

// opencode 2 reports an error for a second plugin with the same id.
export default { id: `hookwell:${FILE}`, server, setup };
