// One conversation, and the user's work that waits for it.

import type { Call } from "./call.js";
import { newId, type Entry, type Link } from "./link.js";
import { Turn } from "./turn.js";
import { messageOf, PromptDenied, type Answer, type Command, type Fragment, type Reply, type Tokens } from "./types.js";

export interface ThreadOptions {
  /** Default: the host's. */
  workspace?: string;
  /** Whether it is an earlier conversation. */
  resume?: boolean;
  model?: string;
  mode?: "default" | "plan" | "accept-edits" | "unrestricted";
}

/** The user's work that waits for a thread. No idle turn starts until it is withdrawn. */
export interface PendingWork extends AsyncDisposable {
  /** Waits until no turn runs. Without that, a new turn replaces the one that does. */
  ready(signal?: AbortSignal): Promise<void>;
  withdraw(): Promise<void>;
}

const counts = (it?: Tokens) =>
  it && { input: it.input, output: it.output, cached_input: it.cachedInput, reasoning: it.reasoning };

/** It starts when it is first used. One that has ended is resumed by its next use. */
export class Thread implements AsyncDisposable {
  /** What extensions add to the prompt at its start, and after a compaction. */
  context: Fragment[] = [];
  /** @internal Whether an adapter has put that into the conversation. */
  isTold = false;
  /** @internal */
  readonly link: Link<Call>;
  readonly #own: Omit<Entry, "work">;
  readonly #options: ThreadOptions;

  /** @internal */
  constructor(
    link: Link<Call>,
    readonly id: string,
    readonly workspace: string,
    session: string,
    options: ThreadOptions,
  ) {
    this.link = link;
    this.#own = { thread: id, workspace, session, holder: newId() };
    this.#options = options;
  }

  /** @internal */
  open(): Entry | Promise<Entry> {
    return this.link.threads.get(this.#own.holder) ?? this.#start();
  }

  async #start(): Promise<Entry> {
    const { resume, model, mode } = this.#options;
    const [entry, threads] = [{ ...this.#own, work: [] }, this.link.threads];
    try {
      this.context = (await this.link.request("thread/start", { ...this.#own, resume, model, mode })).context ?? [];
      if (!threads.has(entry.holder)) threads.set(entry.holder, entry);
    } catch (error) {
      // What follows is denied, and the next use tries again.
      this.link.tell(`Hookwell: ${messageOf(error)}`);
    }
    return threads.get(entry.holder) ?? entry;
  }

  /** Starts it now, so that it has its `context`. */
  async start(): Promise<this> {
    await this.open();
    return this;
  }

  async #event(method: string, params: object, signal?: AbortSignal): Promise<Answer> {
    await this.open();
    return this.link.event(method, { thread: this.id, ...params }, signal);
  }

  /** @internal */
  async request<T>(method: string, params: object, signal?: AbortSignal): Promise<T> {
    await this.open();
    return this.link.request(method, { thread: this.id, ...params }, signal);
  }

  /** Judges the user's prompt, and starts a turn in place of any that runs. Throws `PromptDenied`. */
  async turn(prompt: string, { files, signal }: { files?: readonly string[]; signal?: AbortSignal } = {}) {
    const turn = new Turn(this, prompt);
    const answer = await turn.begin("turn/start", { prompt, files }, signal);
    if (answer.decision !== "pass") throw new PromptDenied(answer.reason);
    return turn;
  }

  /** Lets an extension start a turn, whose `prompt` is for the model. Call it whenever a turn has ended. */
  async idle(signal?: AbortSignal): Promise<Turn | undefined> {
    const turn = new Turn(this, "");
    const answer = await turn.begin("thread/idle", {}, signal);
    turn.prompt = answer.reason ?? "";
    return answer.decision === "continue" ? turn : undefined;
  }

  /** Call it as soon as the user has queued something. */
  async pendingWork(): Promise<PendingWork> {
    const [entry, work] = [await this.open(), newId()];
    entry.work.push(work);
    await this.#event("work/announce", { work });
    const withdraw = async () => {
      entry.work = entry.work.filter((it) => it !== work);
      if (this.link.threads.has(entry.holder)) await this.#event("work/withdraw", { work });
    };
    const ready = (signal?: AbortSignal) => this.#event("work/ready", {}, signal).then(() => undefined);
    return { ready, withdraw, [Symbol.asyncDispose]: withdraw };
  }

  /** Changes the model or the mode. */
  async configure({ model, mode }: Pick<ThreadOptions, "model" | "mode">): Promise<void> {
    await this.#event("thread/configure", { model, mode });
  }

  /** Tells of the tokens of the model's last response. Without `total`, Hookwell adds them up. */
  async recordUsage(last: Tokens, { total, contextWindow }: { total?: Tokens; contextWindow?: number } = {}) {
    await this.#event("thread/usage", { last: counts(last), total: counts(total), context_window: contextWindow });
  }

  /** Tells of a rarer event, and returns what to add to the prompt. */
  async notice(
    name: "before-compaction" | "compaction" | "notification" | "subagent-start" | "subagent-stop",
    more: { detail?: string; text?: string; subagent?: string } = {},
  ): Promise<Fragment[]> {
    const { context = [] } = await this.#event("thread/notice", { name, ...more });
    if (name === "compaction") this.context = context;
    return context;
  }

  /** An extension's commands. */
  async commands(extension: string): Promise<Command[]> {
    return (await this.request<{ commands: Command[] }>("commands/list", { extension })).commands;
  }

  /** Runs an extension's command for the user, as `hookwell run` does. */
  async runCommand(extension: string, command: string, ...args: string[]): Promise<Reply> {
    const { text, success } = await this.request<Reply>("commands/run", { extension, command, arguments: args });
    return { text, success };
  }

  /** Ends the thread, and what is open in it. Its state stays for a resume. */
  async end(): Promise<void> {
    const { thread, holder } = this.#own;
    if (this.link.threads.has(holder)) await this.link.event("thread/end", { thread, holder });
    this.link.threads.delete(holder);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.end();
  }
}
