// One turn: from a prompt to the model's last answer.

import { addAbortListener } from "node:events";

import { Call, DENIED, outputOf, type Output } from "./call.js";
import { newId, type Entry, type Link } from "./link.js";
import { messageOf, type Answer, type Fragment } from "./types.js";

export const HELD = "Hookwell held this prompt back, as its guards cannot run";
export const REFUSED = "The user refused this call.";

export interface CallOptions {
  /** Unique within the thread. Default: a new one. */
  id?: string;
  /** The folder that it runs in. Default: the workspace. */
  cwd?: string;
  /** The subagent that makes it. */
  subagent?: string;
  /** The MCP server whose tool it is, and that server's name for the tool. */
  mcp?: readonly [string, string];
  signal?: AbortSignal;
}

/** What a turn needs of its thread. */
export interface Holder {
  readonly link: Link<Call>;
  open(): Entry | Promise<Entry>;
}

/** The value of a tool that says that it has failed. */
export class Failed {
  constructor(readonly value: unknown) {}
}

function unlessAborted<T>(answer: T | Promise<T>, signal?: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const listener = signal && addAbortListener(signal, () => reject(signal.reason as Error));
    void Promise.resolve(answer)
      .then(resolve, reject)
      .finally(() => listener?.[Symbol.dispose]());
  });
}

export class Turn implements AsyncDisposable {
  /** What extensions add to the prompt. */
  context: Fragment[] = [];
  readonly #thread: Holder;
  readonly #id = newId();
  /** The thread's entry in the link, while this runs. */
  #entry: Entry | undefined;

  /** @internal */
  constructor(
    thread: Holder,
    /** The user's, or for an idle turn an extension's, which is for the model. */
    public prompt: string,
  ) {
    this.#thread = thread;
  }

  /** @internal */
  async begin(method: "turn/start" | "thread/idle", params: object, signal?: AbortSignal): Promise<Answer> {
    const entry = await this.#thread.open();
    const own = { thread: entry.thread, turn: this.#id };
    const answer = await this.#thread.link.gate(method, { ...own, ...params }, HELD, signal).catch((error: unknown) => {
      this.#thread.link.notify("turn/abort", { ...own, reason: "interrupted" });
      throw error;
    });
    if (answer.decision === (method === "turn/start" ? "pass" : "continue")) {
      [this.#entry, entry.turn, this.context] = [entry, this.#id, answer.context ?? []];
    }
    return answer;
  }

  /** Rewrites and judges a call, and saves the files that it may change. */
  async startTool<Input>(name: string, input: Input, options: CallOptions & { canAsk?: boolean } = {}) {
    const { id = newId(), cwd, subagent, mcp, signal, canAsk } = options;
    const { link } = this.#thread;
    const params = {
      thread: (await this.#thread.open()).thread,
      call: { id, name, input: input ?? {}, cwd, subagent, mcp },
    };
    try {
      return new Call<Input>(
        link,
        params,
        await link.gate("tool/start", { ...params, can_ask: canAsk }, DENIED, signal),
      );
    } catch (error) {
      link.notify("tool/end", { ...params, outcome: "aborted" });
      throw error;
    }
  }

  /**
   * A whole call: judges it, puts a guard's question to the host's `ask`, runs `execute`, and checks its output.
   *
   * An error is thrown again, unless its text had to be changed: that is then the output. `readError` gives the text,
   * or nothing for an error that no model sees.
   */
  async runTool<Input>(
    name: string,
    input: Input,
    execute: (input: Input) => unknown,
    options: CallOptions & { readError?: (error: unknown) => string | undefined } = {},
  ): Promise<Output> {
    const { readError = messageOf } = options;
    const { ask } = this.#thread.link.setup;
    const call = await this.startTool(name, input, { ...options, canAsk: Boolean(ask) });
    try {
      if (ask && call.decision === "ask") {
        const agrees: unknown = await unlessAborted(ask(call), options.signal);
        if (agrees !== true) return await call.refuse().then(() => outputOf(REFUSED, true, true));
      } else if (!call.mayRun) {
        return outputOf(call.reason, true, true);
      }
    } catch (error) {
      call.abort();
      throw error;
    }
    let value: unknown;
    try {
      value = await execute(call.input);
    } catch (error) {
      const text = readError(error);
      const output = text === undefined ? call.abort() : await call.finish(text, false);
      if (output?.isChanged) return output;
      throw error;
    }
    return value instanceof Failed ? call.finish(value.value, false) : call.finish(value);
  }

  /** Lets extensions change what the model produced, before you show it. */
  async editItem(text: string, kind: "message" | "reasoning" | "plan" = "message", id?: string): Promise<string> {
    const { thread } = await this.#thread.open();
    return (await this.#thread.link.event("turn/item", { thread, kind, text, id })).text ?? text;
  }

  /** Ends the turn with the model's last message. */
  stop(message?: string): Promise<void> {
    return this.#end("turn/stop", { message });
  }

  /** Ends the turn early. */
  abort(reason: "interrupted" | "replaced" | "out-of-budget" | "error" = "error"): Promise<void> {
    return this.#end("turn/abort", { reason });
  }

  async #end(method: string, params: object): Promise<void> {
    const entry = this.#entry;
    this.#entry = undefined;
    if (!entry) return;
    await this.#thread.link.event(method, { thread: entry.thread, turn: this.#id, ...params });
    if (entry.turn === this.#id) entry.turn = undefined;
  }

  /** It cannot know of an error, so a turn that was not stopped counts as interrupted. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.abort("interrupted");
  }
}
