// One tool call.

import { inspect } from "node:util";

import { asText, type Link } from "./link.js";
import { messageOf, type Answer, type Decision, type Fragment, type Reply } from "./types.js";

export const DENIED = "Hookwell denied this call, as its guards cannot run";
export const WITHHELD = "The tool ran, but Hookwell cannot check its output";

/** What the model may see of a call. */
export interface Output {
  /** The tool's own value if nothing was changed. Otherwise text, or plain arrays and objects. */
  value: unknown;
  isChanged: boolean;
  /** The call was denied or its output withheld, and `value` says why. Or the tool failed. */
  isError: boolean;
  /** What extensions add after it. */
  context: Fragment[];
  /** That context as one text. */
  note: string;
  /** All of it as one text. */
  readonly text: string;
}

export function outputOf(value: unknown, isChanged: boolean, isError: boolean, context: Fragment[] = []): Output {
  const note = context.map((it) => it.text).join("\n");
  return {
    ...{ value, isChanged, isError, context, note },
    get text() {
      return [textOf(value), note].filter(Boolean).join("\n");
    },
  };
}

function textOf(value: unknown): string {
  try {
    return asText(value);
  } catch {
    return inspect(value, { depth: null, maxArrayLength: null, maxStringLength: null });
  }
}

export interface CallParams {
  thread: string;
  call: { id: string; name: string; input: unknown; cwd?: string; subagent?: string; mcp?: readonly string[] };
}

/** A tool call that Hookwell has judged. Run it only if `mayRun`, with `input`, and then call `finish`. */
export class Call<Input = unknown> {
  /** `pass` is no approval: your own permission check follows. With `ask`, run it only if the user agrees. */
  decision: Decision = "deny";
  /** For the user in a question, and else for the model. */
  reason = "";
  /** The extension that objects. */
  extension: string | undefined;
  /** The rule that it named. */
  rule: string | undefined;
  readonly #link: Link;
  readonly #params: CallParams;
  readonly #notes: Fragment[] = [];

  /** @internal */
  constructor(link: Link, params: CallParams, answer: Answer) {
    this.#link = link;
    this.#params = params;
    this.#take(answer);
  }

  #take(answer: Answer): void {
    this.decision = answer.decision as Decision;
    this.reason = answer.reason ?? "";
    this.extension = answer.extension;
    this.rule = answer.rule;
    if (answer.input !== undefined) this.#params.call.input = answer.input;
    if (answer.context) this.#notes.push(...answer.context);
  }

  get id(): string {
    return this.#params.call.id;
  }

  get name(): string {
    return this.#params.call.name;
  }

  /** What the guards judged. It may differ from the model's input. */
  get input(): Input {
    return this.#params.call.input as Input;
  }

  /** Whether it may run with no question from Hookwell. */
  get mayRun(): boolean {
    return this.decision === "pass" || this.decision === "allow";
  }

  /**
   * Lets extensions answer a question that your agent would put to the user. The new decision is `allow`, `ask` if the
   * user has to answer, `deny`, or `abort` to end the turn too.
   */
  async approve(question = ""): Promise<Decision> {
    if (this.mayRun) {
      const answer = await this.#link.gate("tool/approve", { ...this.#params, question }, DENIED);
      this.#take(answer.decision === "pass" ? { ...answer, decision: "ask", reason: question } : answer);
    }
    return this.decision;
  }

  /** Checks what the tool gave back: text, or anything that can be written as JSON. */
  async finish(output: unknown, success = true): Promise<Output> {
    const params = { ...this.#params, output: [textOf(output)], success };
    const answer = await this.#link.gate("tool/finish", params, WITHHELD);
    const context = [...this.#notes, ...(answer.context ?? [])];
    const [text] = answer.output ?? [];
    if (answer.decision !== "pass") return outputOf(answer.reason, true, true, context);
    if (text === undefined) return outputOf(output, false, !success, context);
    try {
      return outputOf(typeof output === "string" ? text : JSON.parse(text), true, !success, context);
    } catch {
      return outputOf(text, true, !success, context);
    }
  }

  /** Runs the call, if its tool is one of the host's `tools`. */
  async runExtensionTool(signal?: AbortSignal): Promise<Reply> {
    if (this.decision === "deny" || this.decision === "abort") return { text: this.reason, success: false };
    return runExtensionTool(this.#link, { thread: this.#params.thread, name: this.name, input: this.input }, signal);
  }

  /** Ends a call that you or the user did not let run. */
  async refuse(): Promise<void> {
    await this.#link.event("tool/end", { ...this.#params, outcome: "blocked" });
  }

  /** Ends a call that was cut short. It does not wait. */
  abort(): void {
    this.#link.notify("tool/end", { ...this.#params, outcome: "aborted" });
  }
}

export async function runExtensionTool(link: Link, params: object, signal?: AbortSignal): Promise<Reply> {
  try {
    const { text, success } = await link.request<Reply>("tools/run", params, signal);
    return { text, success };
  } catch (error) {
    signal?.throwIfAborted();
    return { text: `Hookwell cannot run this tool: ${messageOf(error)}.`, success: false };
  }
}
