// Keeps a child running for a host, and brings a new one up to date.

import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { Child, PROTOCOL, Unsent } from "./child.js";
import { HostError, messageOf, type Answer, type Json } from "./types.js";

/** What a new child must know of an open thread. */
export interface Entry {
  thread: string;
  workspace: string;
  session: string;
  holder: string;
  turn?: string;
  work: string[];
}

export interface Setup<Question> {
  argv: string[];
  options: Json;
  timeoutMs: number;
  onNotice: (notice: string) => void;
  ask: ((question: Question) => boolean | Promise<boolean>) | undefined;
}

export const newId = (): string => randomUUID();

/** JSON, with what `JSON.stringify` would refuse or leave empty. */
export function asText(value: unknown): string {
  const plain = (_: string, it: unknown): unknown => {
    if (typeof it === "bigint") return it.toString();
    return it instanceof Map || it instanceof Set ? [...it] : it instanceof Error ? String(it) : it;
  };
  return typeof value === "string" ? value : value === undefined ? "" : JSON.stringify(value, plain);
}

function encode(params: unknown): string {
  try {
    return JSON.stringify(params);
  } catch {
    // With a replacer it takes longer.
  }
  try {
    return asText(params);
  } catch (error) {
    throw new HostError(`it cannot be written as JSON: ${messageOf(error)}`);
  }
}

/** What a new child is asked again, since a scope would else stay open. */
const REPEATABLE = ["turn/stop", "turn/abort", "thread/end", "session/end"];

/** What must not outlast a link. */
class Owned {
  child: Child | undefined;
  state: string | undefined;

  async close(): Promise<void> {
    await this.child?.close();
    if (this.state) rmSync(this.state, { recursive: true, force: true });
  }
}

/** A host that nobody closes ends when its last scope is collected, or with the program. */
const collected = new FinalizationRegistry((owned: Owned) => void owned.close());

export class Link<Question = never> {
  /** The open threads, by their holders. */
  readonly threads = new Map<string, Entry>();
  #isClosed = false;
  readonly #owned = new Owned();

  constructor(readonly setup: Setup<Question>) {
    collected.register(this, this.#owned);
  }

  get child(): Child | undefined {
    return this.#owned.child;
  }

  connect(): Child {
    if (this.#isClosed) throw new HostError("the host is closed");
    if (this.child && !this.child.cause) return this.child;
    const { argv, options, timeoutMs } = this.setup;
    const params = encode({ ...options, ...this.#ownState(), protocol: PROTOCOL, threads: [...this.threads.values()] });
    const child = (this.#owned.child = new Child(argv, timeoutMs));
    // If it is refused, so is every later request.
    child.write("initialize", params);
    return child;
  }

  #ownState(): Json {
    if (this.setup.options.user_config || this.setup.options.state) return {};
    try {
      this.#owned.state ??= mkdtempSync(join(tmpdir(), "hookwell-"));
    } catch (error) {
      this.tell(`Hookwell: state will be lost if \`hookwell serve\` has to be started again: ${messageOf(error)}`);
    }
    return { state: this.#owned.state, temporary: true };
  }

  #send<T>(send: (child: Child) => T): T {
    try {
      return send(this.connect());
    } catch (error) {
      if (!(error instanceof Unsent)) throw error;
      return send(this.connect());
    }
  }

  /** For the end of a scope that nobody waits for. */
  notify(method: string, params: object): void {
    try {
      this.#send((child) => child.write(method, encode(params)));
    } catch {
      // The scope ends with its thread.
    }
  }

  async request<T = Answer>(method: string, params: object, signal?: AbortSignal): Promise<T> {
    const text = encode(params);
    const answer = (await this.#send((child) => child.request(method, text, signal))) as T & { notices?: string[] };
    answer.notices?.forEach((notice) => this.tell(notice));
    return answer;
  }

  /** A request whose failure is a denial. */
  async gate(method: string, params: object, lead: string, signal?: AbortSignal): Promise<Answer> {
    try {
      return await this.request(method, params, signal);
    } catch (error) {
      signal?.throwIfAborted();
      this.tell(`Hookwell: ${messageOf(error)}`);
      return { decision: "deny", reason: `${lead}: ${messageOf(error)}.` };
    }
  }

  /** A request whose failure stops nothing. */
  async event(method: string, params: object, signal?: AbortSignal): Promise<Answer> {
    const first = REPEATABLE.includes(method) ? await this.request(method, params).catch(() => undefined) : undefined;
    return first ?? (this.#isClosed ? { decision: "pass" } : this.gate(method, params, "", signal));
  }

  tell(notice: string): void {
    try {
      this.setup.onNotice(notice);
    } catch (error) {
      console.error(`onNotice failed at: ${notice}`, error);
    }
  }

  async close(): Promise<void> {
    // The scopes of a child that has died are ended by another.
    if (this.threads.size) this.notify("ping", {});
    this.#isClosed = true;
    await this.#owned.close();
  }
}
