// What the adapters share: one run of a framework's agent, which is a turn and the idle turns that follow it.

import { AsyncLocalStorage } from "node:async_hooks";

import { runExtensionTool, type Output } from "./call.js";
import { Host, listTools } from "./host.js";
import { asText, newId } from "./link.js";
import type { Thread } from "./thread.js";
import { HELD, Turn } from "./turn.js";
import { PromptDenied, type Fragment, type Tokens, type Tool } from "./types.js";

export type Target = Host | Thread;
export const current = new AsyncLocalStorage<Run>();

export const lines = (...texts: (string | undefined)[]): string => texts.filter(Boolean).join("\n");
const join = (context: Fragment[], ofUser: boolean) =>
  lines(...context.filter((it) => (it.slot === "user-context") === ofUser).map((it) => it.text));

export const toolsOf = (target: Target): Promise<Tool[]> => listTools(target.link, target.workspace);

/** Runs an extension's tool, inside a run's `call`. */
export async function ownTool(name: string, input: unknown): Promise<string> {
  const thread = current.getStore()?.thread;
  if (!thread) return "This tool works only in a run that Hookwell guards.";
  return (await runExtensionTool(thread.link, { thread: thread.id, name, input })).text;
}

/** The text of the user's messages since the model last spoke. */
export function promptOf(input: string | readonly object[]): string {
  if (typeof input === "string") return input;
  const messages = input as readonly { role?: string; content?: string | { text?: string }[] }[];
  const last = messages.findLastIndex(({ role }) => !["user", "system", "developer"].includes(role ?? ""));
  const contents = messages.slice(last + 1).flatMap(({ role, content = [] }) => (role === "user" ? [content] : []));
  return lines(...contents.flatMap((it) => (typeof it === "string" ? [it] : it.map((part) => part.text))));
}

/** With a host and no `conversation`, the run has a thread of its own. One inside another run is a subagent's. */
export class Run {
  readonly thread: Thread;
  readonly #ownsThread: boolean;
  readonly #subagent: string | undefined;
  #turn: Turn;
  #isOpen = true;

  constructor(target: Target, conversation?: string) {
    const outer = current.getStore();
    const isHost = target instanceof Host;
    if (outer && outer.#isOpen && (isHost ? outer.thread.link === target.link : outer.thread === target)) {
      [this.thread, this.#turn, this.#subagent, this.#ownsThread] = [outer.thread, outer.#turn, newId(), false];
      return;
    }
    this.#ownsThread = isHost && conversation === undefined;
    this.thread = !isHost ? target : conversation === undefined ? target.thread() : target.keep(conversation);
    this.#turn = new Turn(this.thread, "");
  }

  /** What to add to the system prompt of each request. */
  get instructions(): string {
    return join([...this.thread.context, ...this.#turn.context], false);
  }

  /**
   * Judges the prompt. Returns what to add to the conversation after it, as a user message. `history` is all that the
   * model is sent, unless the framework keeps that out of sight.
   */
  async begin(prompt: string, history: unknown, signal?: AbortSignal): Promise<string> {
    const { thread } = this;
    if (this.#subagent) {
      const params = { thread: thread.id, turn: "", prompt, subagent: this.#subagent };
      const answer = await thread.link.gate("turn/start", params, HELD, signal);
      if (answer.decision !== "pass") throw new PromptDenied(answer.reason);
      return "";
    }
    try {
      this.#turn = await thread.turn(prompt, { signal });
    } catch (error) {
      await this.end();
      throw error;
    }
    const own = JSON.stringify(join(thread.context, true)).slice(1, -1);
    const isTold = history === undefined ? thread.isTold : !own || asText([history]).includes(own);
    thread.isTold = true;
    return join([...(isTold ? [] : thread.context), ...this.#turn.context], true);
  }

  /** Begins, does the work as the current run, and ends. */
  async during<T>([prompt, history, signal]: Parameters<Run["begin"]>, work: (note: string) => Promise<T>): Promise<T> {
    const note = await this.begin(prompt, history, signal);
    try {
      return await current.run(this, work, note);
    } catch (error) {
      if (!this.#subagent) await this.#turn.abort(signal?.aborted ? "interrupted" : "error");
      throw error;
    } finally {
      await this.end();
    }
  }

  call<Input>(
    name: string,
    input: Input,
    execute: (input: Input) => unknown,
    options: Parameters<Turn["runTool"]>[3] = {},
  ): Promise<Output> {
    // Test models, and some providers, use an id again.
    const own = { ...options, id: options.id && `${options.id}-${newId().slice(0, 6)}`, subagent: this.#subagent };
    return current.run(this, () => this.#turn.runTool(name, input, execute, own));
  }

  async usage(last: Tokens): Promise<void> {
    if (Object.values(last).some(Boolean)) await this.thread.recordUsage(last);
  }

  /** The model has answered. Returns the prompt with which it is to go on, if any. */
  async stop(message: string | undefined, signal?: AbortSignal): Promise<string | undefined> {
    if (this.#subagent) return undefined;
    await this.#turn.stop(message);
    const turn = await this.thread.idle(signal);
    this.#turn = turn ?? this.#turn;
    return turn && lines(turn.prompt, join(turn.context, true));
  }

  async end(): Promise<void> {
    this.#isOpen = false;
    if (!this.#subagent) await this.#turn.stop();
    if (this.#ownsThread) await this.thread.end();
  }
}
