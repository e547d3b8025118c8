// Joins an extension's functions to the contract's exports.

import { Answer } from "../answers.js";
import type { Command, Contributors, Tool } from "../contributors.js";
import { HookwellError, host, json, kindOf, lift, maybeText, text } from "../host.js";
import type { Fragment, Item, Reply } from "../types.js";
import { LiftedCall } from "./lifted-call.js";
import { shown, write, writeEarly } from "./logging.js";
import { settle } from "./promises.js";
import { origin } from "./stack.js";

/** A record from the bindings. */
type Given = Record<string, unknown>;
type Hook = Exclude<keyof Contributors, "tools" | "commands">;

const extra = "";
const keep = { change: { tag: "keep" }, extra };

/** The function that ran last. An answer that cannot be sent has no line of its own. */
let last: object | undefined;

/** Makes a function fit to be called by the host, which sees an uncaught exception as a bare trap. */
function exported(work: (first: Given, second: Given) => unknown) {
  return (first: Given, second: Given): unknown => {
    host.isReachable = true;
    writeEarly();
    try {
      return work(first, second);
    } catch (error) {
      write("error", [error]);
      const said = [origin(error, last), error instanceof Error ? String(error) : shown(error)];
      const { code, message } =
        error instanceof HookwellError ? error : { code: "failed", message: said.filter(Boolean).join(": ") };
      // eslint-disable-next-line @typescript-eslint/only-throw-error -- The bindings take this as the result's error.
      throw { code: text(shown(code)), message: text(message), extra };
    }
  };
}

function invoke(work: unknown, owner: unknown, ...given: unknown[]): unknown {
  last = work as object;
  return settle(Reflect.apply(work as () => unknown, owner, given)) ?? undefined;
}

function wrong(name: string, wanted: string, found: unknown): never {
  throw new TypeError(`${name} returns ${wanted}, not ${found instanceof Answer ? `${found.kind}()` : kindOf(found)}`);
}

const isRecord = (value: unknown): value is Given =>
  typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Answer);

/** The case of a variant that stands for an answer. */
function decided(name: Hook, answer: unknown, kinds: string[]) {
  if (answer instanceof Answer && kinds.includes(answer.kind as string)) {
    return { tag: answer.kind as string, val: answer.reason };
  }
  return answer === undefined ? undefined : wrong(name, `${kinds.join("(), ")}() or nothing`, answer);
}

const verdict = (name: Hook, answer: unknown) => ({
  decision: decided(name, answer, ["deny", "ask"]) ?? { tag: "pass" },
  extra,
});

function fragment(piece: unknown) {
  if (typeof piece !== "string" && !isRecord(piece)) wrong("context", "strings or { text, slot }", piece);
  const given = (typeof piece === "string" ? { text: piece } : piece) as Partial<Fragment>;
  return { slot: text(given.slot ?? "user-context"), text: text(given.text), extra };
}

function proposal(answer: unknown) {
  if (typeof answer === "string") return { tag: "context", val: text(answer) };
  const item = (isRecord(answer) ? answer : wrong("idleTurn", "a string, an item or nothing", answer)) as Partial<Item>;
  return { tag: "raw", val: { id: maybeText(item.id), kind: text(item.kind), text: text(item.text), extra } };
}

/** The exports for tools or for commands. */
function offers<T extends Tool | Command>(
  all: () => Record<string, T> | undefined,
  describe: (offer: T) => object,
  input: (invocation: Given) => unknown,
) {
  const entries = () => Object.entries(all() ?? {});
  return {
    describe: exported(() =>
      entries().map(([name, it]) => ({ name: text(name), description: text(it.description), ...describe(it), extra })),
    ),
    run: exported((invocation) => {
      const offer = entries().find(([name]) => name === invocation.name)?.[1];
      if (!offer) throw new HookwellError(`there is no \`${String(invocation.name)}\``, { code: "not-found" });
      const answer = invoke(offer.run, offer, input(invocation));
      const reply = (typeof answer === "string" ? { text: answer, success: true } : answer) as
        Partial<Reply> | undefined;
      if (typeof reply?.success !== "boolean") wrong("run", "a string or { text, success }", answer);
      return { text: text(reply.text), success: reply.success, extra };
    }),
  };
}

/** Every contributor, by its name in the bindings. The build picks those that the extension defines. */
export function exportsOf(extension: Partial<Contributors>): Record<string, object> {
  const run = (name: Hook, ...given: unknown[]) => extension[name] && invoke(extension[name], undefined, ...given);
  const tell = (name: Hook, given: (first: Given, second: Given) => unknown[] = (first) => [lift(first)]) =>
    exported((first, second) => {
      const answer = run(name, ...given(first, second));
      // An arrow function may return anything in passing, but whoever returns this expects it to count.
      if (answer instanceof Answer) wrong(name, "nothing", answer);
    });

  return {
    guard: { check: exported((call) => verdict("guard", run("guard", new LiftedCall(call)))) },
    promptGuard: { check: exported((prompt) => verdict("promptGuard", run("promptGuard", lift(prompt)))) },
    approval: {
      review: exported(({ call, prompt }) => {
        const answer = run("approval", { call: new LiftedCall(call), prompt });
        return { claim: decided("approval", answer, ["allow", "ask", "deny", "abort"]) ?? { tag: "abstain" }, extra };
      }),
    },
    rewriter: {
      rewrite: exported((call) => {
        const answer = run("rewriter", new LiftedCall(call));
        if (typeof answer === "string") return { change: { tag: "command", val: text(answer) }, extra };
        if (isRecord(answer)) return { change: { tag: "input", val: json(answer) }, extra };
        return answer === undefined ? keep : wrong("rewriter", "a command, an input or nothing", answer);
      }),
    },
    outputRewriter: {
      rewrite: exported((call, output) => {
        const answer = run("outputRewriter", new LiftedCall(call), lift(output));
        if (Array.isArray(answer)) return { change: { tag: "parts", val: Array.from(answer, text) }, extra };
        return answer === undefined ? keep : wrong("outputRewriter", "an array of strings or nothing", answer);
      }),
    },
    turnItem: {
      edit: exported((item) => {
        const answer = run("turnItem", lift(item));
        if (typeof answer === "string") return { change: { tag: "text", val: text(answer) }, extra };
        return answer === undefined ? keep : wrong("turnItem", "a string or nothing", answer);
      }),
    },
    stopCheck: {
      check: exported((stop) => {
        const answer = run("stopCheck", lift(stop));
        const isText = answer === undefined || typeof answer === "string";
        return isText ? { problem: maybeText(answer), extra } : wrong("stopCheck", "a string or nothing", answer);
      }),
    },
    threadLifecycle: {
      start: tell("threadStart", ({ config }) => [lift(config)]),
      resume: tell("threadResume", ({ config }) => [lift(config)]),
      idle: tell("threadIdle", () => []),
      stop: tell("threadStop", () => []),
    },
    turnLifecycle: {
      start: tell("turnStart"),
      stop: tell("turnStop"),
      abort: tell("turnAbort", ({ reason }) => [reason]),
    },
    toolLifecycle: {
      start: tell("toolStart"),
      finish: tell("toolFinish", (call, outcome) => [call, outcome].map(lift)),
    },
    context: {
      contribute: exported(({ call, ...moment }) => {
        const answer = run("context", { ...(lift(moment) as object), ...(call ? { call: new LiftedCall(call) } : {}) });
        return [answer ?? []].flat().map(fragment);
      }),
    },
    idleTurn: {
      propose: exported((idle) => {
        const answer = run("idleTurn", lift(idle));
        return answer === undefined ? null : { input: proposal(answer), extra };
      }),
      confirm: exported(({ input }) => {
        const start = extension.confirmIdleTurn ? run("confirmIdleTurn", lift((input as Given).val)) : true;
        return typeof start === "boolean" ? { start, extra } : wrong("confirmIdleTurn", "a boolean", start);
      }),
    },
    config: {
      changed: tell("configChanged", (change) => {
        const parsed = (name: string) => ({ [name]: JSON.parse(change[name] as string) as unknown });
        return [{ ...(lift(change) as object), ...parsed("oldSettings"), ...parsed("newSettings") }];
      }),
    },
    tokenUsage: { checkpoint: tell("tokenUsage") },
    events: { notice: tell("event") },
    tools: offers(
      () => extension.tools,
      (it) => ({
        inputSchema: json(it.inputSchema ?? { type: "object", properties: {} }),
        readOnly: Boolean(it.readOnly),
      }),
      (invocation) => JSON.parse(invocation.input as string),
    ),
    commands: offers(
      () => extension.commands,
      (it) => ({ usage: text(it.usage ?? "") }),
      (invocation) => invocation.arguments,
    ),
  };
}
