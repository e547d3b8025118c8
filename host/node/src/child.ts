// One `hookwell serve` process, and the requests that wait for it.

import { spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import type { Socket } from "node:net";

import { HostError, messageOf, OptionsError } from "./types.js";

export const PROTOCOL = 1;
/** No gate takes longer: the child's own limit is ten minutes. */
export const LONGEST_MS = 660_000;
const MAX_MESSAGE = 16 << 20;
const BAD_OPTIONS = -32001;
const TICK_MS = 500;

/** The child had gone before it could get the request, so another may be asked. */
export class Unsent extends HostError {}

interface Waiting {
  resolve(result: unknown): void;
  reject(error: unknown): void;
  /** By the child's clock. */
  end: number;
}

interface Message {
  id: number;
  result?: unknown;
  error?: { code: number; message: string };
}

/** It keeps Node running only while a request waits. When Node exits, the child sees its input end. */
export class Child {
  /** Why it answers no more. */
  cause: string | undefined;
  readonly process: ChildProcessWithoutNullStreams;
  readonly #gone: Promise<void>;
  readonly #waiting = new Map<number, Waiting>();
  readonly #timer: NodeJS.Timeout;
  readonly #timeoutMs: number;
  #lastId = 0;
  #unread = "";
  /** Time is counted in ticks, which stand still in a suspend and while the event loop is blocked. */
  #clock = 0;
  #silence = 0;

  constructor([program = "", ...args]: readonly string[], timeoutMs: number) {
    // Detached, Ctrl-C in the terminal does not end it before the agent has tidied up.
    const child = (this.process = spawn(program, args, { detached: true }));
    let complaint = "";
    this.#timeoutMs = timeoutMs;
    this.#timer = setInterval(() => this.#tick(), TICK_MS).unref();
    this.#gone = new Promise((resolve) => {
      child.on("error", (error: NodeJS.ErrnoException) => {
        this.#fail(`${program} cannot be started: ${error.code === "ENOENT" ? "No such file" : error.message}`);
        resolve();
      });
      child.on("close", (code, signal) => {
        const how = signal ? `was ended by ${signal}` : `exited with ${code ?? 0}`;
        this.#fail([`\`hookwell serve\` ${how}`, complaint.trim()].filter(Boolean).join(": "));
        resolve();
      });
    });
    if (child.pid === undefined) return;
    child.stdin.on("error", () => undefined);
    child.stdout.setEncoding("utf8").on("data", (data: string) => this.#read(data));
    child.stderr.setEncoding("utf8").on("data", (data: string) => (complaint = (complaint + data).slice(-500)));
    child.unref();
    for (const pipe of [child.stdin, child.stdout, child.stderr]) (pipe as Socket).unref();
  }

  /** Writes a request, or with no id a notification. */
  write(method: string, params: string, id?: number): void {
    const line = `{"jsonrpc":"2.0",${id ? `"id":${id},` : ""}"method":"${method}","params":${params}}\n`;
    if (line.length * 3 > MAX_MESSAGE && Buffer.byteLength(line) > MAX_MESSAGE) {
      throw new HostError(`it is larger than ${MAX_MESSAGE >> 20} MiB`);
    }
    // The cause of a failed start comes a moment later.
    if (this.process.pid === undefined) return;
    const { stdin } = this.process;
    if (!this.cause && stdin.writable) stdin.write(line);
    if (this.cause || !stdin.writable) throw new Unsent((this.cause ??= "`hookwell serve` has ended"));
  }

  request(method: string, params: string, signal?: AbortSignal): Promise<unknown> {
    const id = ++this.#lastId;
    signal?.throwIfAborted();
    this.write(method, params, id);
    const answer = new Promise((resolve, reject) => {
      this.#waiting.set(id, { resolve, reject, end: method === "work/ready" ? Infinity : this.#clock + LONGEST_MS });
      this.#timer.ref();
    });
    if (!signal) return answer;
    const cancel = () => {
      this.#take(id)?.reject(signal.reason);
      this.#tryTo(() => this.write("$/cancelRequest", `{"id":${id}}`));
    };
    signal.addEventListener("abort", cancel);
    return answer.finally(() => signal.removeEventListener("abort", cancel));
  }

  #tryTo(send: () => unknown): void {
    try {
      send();
    } catch {
      // The child has gone, which is noticed by itself.
    }
  }

  #take(id: number): Waiting | undefined {
    const waiting = this.#waiting.get(id);
    this.#waiting.delete(id);
    if (!this.#waiting.size) this.#timer.unref();
    return waiting;
  }

  #read(data: string): void {
    this.#silence = 0;
    this.#unread += data;
    if (!data.includes("\n")) return;
    const lines = this.#unread.split("\n");
    this.#unread = lines.pop() ?? "";
    try {
      for (const line of lines) {
        const { id, result, error } = JSON.parse(line) as Message;
        if (error) this.#take(id)?.reject(new (error.code === BAD_OPTIONS ? OptionsError : HostError)(error.message));
        else if (typeof result === "object" && result) this.#take(id)?.resolve(result);
        else throw new Error("it has no result");
        // It would refuse for ever, and the next one may find the fault fixed.
        if (error?.code === BAD_OPTIONS) this.#fail(error.message);
      }
    } catch (error) {
      this.#fail(`\`hookwell serve\` gave an answer that cannot be read: ${messageOf(error)}`);
    }
  }

  #tick(): void {
    this.#clock += TICK_MS;
    this.#silence = this.#waiting.size ? this.#silence + TICK_MS : 0;
    if (this.#silence > this.#timeoutMs + TICK_MS) {
      this.#fail(`\`hookwell serve\` did not answer for ${this.#timeoutMs / 1000} s`);
    } else if ([...this.#waiting.values()].some(({ end }) => end < this.#clock)) {
      this.#fail(`\`hookwell serve\` took more than ${LONGEST_MS / 1000} s`);
    } else if (this.#silence === TICK_MS) {
      this.#tryTo(() => this.write("ping", "{}", ++this.#lastId));
    }
  }

  #fail(cause: string): void {
    this.cause = cause;
    clearInterval(this.#timer);
    if (this.process.pid !== undefined) this.process.kill("SIGKILL");
    for (const id of [...this.#waiting.keys()]) this.#take(id)?.reject(new HostError(cause));
  }

  /** Waits until the child has ended its scopes, and has gone. */
  async close(): Promise<void> {
    this.cause ??= "the host is closed";
    if (this.process.pid !== undefined) this.process.stdin.end();
    const patience = setTimeout(() => this.#fail("the host is closed"), this.#timeoutMs + 15_000);
    await this.#gone;
    clearTimeout(patience);
  }
}
