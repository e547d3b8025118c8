// What all calls to the host share.

// eslint-disable-next-line @typescript-eslint/triple-slash-reference -- An author's tsconfig.json does not list it.
/// <reference path="./wit.d.ts" />

import { encode } from "./utf8.js";

/** Why the host, or a contributor, did not do its work. */
export class HookwellError extends Error {
  override name = "HookwellError";
  /** From the host: `not-granted`, `invalid`, `not-found`, `limit`, `timeout`, `read-only`, `unavailable` or `failed`. */
  readonly code: string;
  /** What a command had printed when its time ran out. */
  declare readonly output?: string;

  constructor(message: string, options: { code?: string; output?: string } = {}) {
    super(message);
    this.code = options.code ?? "failed";
    if (options.output !== undefined) this.output = options.output;
  }
}

/** The host cannot be called from the top level. */
export const host = { isReachable: false };

/** Calls an import. */
export function call<T>(work: () => T): T {
  if (!host.isReachable) {
    throw new Error("the host works only inside a contributor; the top level runs once, before any call");
  }
  try {
    return work();
  } catch (error) {
    const { payload } = error as { payload?: { code: string; message: string; extra: string } };
    if (!payload) throw error;
    const { output } = JSON.parse(payload.extra || "{}") as { output?: string };
    throw new HookwellError(payload.message, { code: payload.code, output });
  }
}

/** A string that the bindings take. They abort on anything else, half of a surrogate pair included. */
export function text(value: unknown): string {
  if (typeof value !== "string") throw new TypeError(`expected a string, not ${kindOf(value)}`);
  return value.toWellFormed();
}

export const maybeText = (value: unknown): string | null =>
  value === undefined || value === null ? null : text(value);

export const bytes = (value: Uint8Array | string): Uint8Array =>
  value instanceof Uint8Array ? value : encode(text(value));

/** Refuses what `JSON.stringify` would silently write as `{}` or `null`. */
function whole(_key: string, value: unknown): unknown {
  if (typeof value === "number" && !Number.isFinite(value)) throw new TypeError(`JSON cannot hold ${String(value)}`);
  for (const kind of [Map, Set, Promise]) {
    if (value instanceof kind) throw new TypeError(`JSON cannot hold a ${kind.name}`);
  }
  return value;
}

export function json(value: unknown): string {
  const written = JSON.stringify(value, whole) as string | undefined;
  if (written === undefined) throw new TypeError(`JSON cannot hold ${kindOf(value)}`);
  return written;
}

export function kindOf(value: unknown): string {
  if (value === undefined || value === null) return String(value);
  return Array.isArray(value) ? "an array" : typeof value === "object" ? "an object" : `a ${typeof value}`;
}

/** A record from the bindings as the SDK has it: with numbers, no `extra`, and no field that is none. */
export function lift(value: unknown): unknown {
  if (typeof value === "bigint") return Number(value);
  if (Array.isArray(value)) return value.map(lift);
  if (typeof value !== "object" || value === null) return value;
  const fields = Object.entries(value).filter(([name, field]) => name !== "extra" && field !== null);
  return Object.fromEntries(fields.map(([name, field]) => [name, lift(field)]));
}
