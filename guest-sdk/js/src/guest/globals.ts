// What scripts and packages expect, and QuickJS lacks. It runs before any of them.

import { getRandomBytes, getRandomU64 } from "wasi:random/random@0.2.0";

import { call, host } from "../host.js";
import { debug, error, info, warn } from "../log.js";
import { initialCwd } from "./environment.js";
import { OwnPromise, queueMicrotask } from "./promises.js";
import { prepareStackTrace } from "./stack.js";

// QuickJS's own is seeded at the build, and would give the same numbers in every call.
const seeded = Math.random;
Math.random = () => (host.isReachable ? Number(getRandomU64() >> 11n) / 2 ** 53 : seeded());

function getRandomValues<T extends ArrayBufferView>(array: T): T {
  const random = call(() => getRandomBytes(BigInt(array.byteLength)));
  new Uint8Array(array.buffer, array.byteOffset, array.byteLength).set(random);
  return array;
}

function randomUUID(): string {
  const digits = getRandomValues(new Uint8Array(36));
  const digit = (kind: string, at: number) => ((digits[at] ?? 0) % (kind === "x" ? 16 : 4)) + (kind === "x" ? 0 : 8);
  return "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx".replace(/[xy]/g, (kind, at: number) => digit(kind, at).toString(16));
}

const SILENT = ["clear", "count", "countReset", "groupEnd", "time", "timeEnd", "timeLog"];

Object.assign(Error, { prepareStackTrace, stackTraceLimit: 40 });
Object.assign(globalThis, {
  console: {
    ...Object.fromEntries(SILENT.map((name) => [name, () => undefined])),
    ...{ debug, error, info, warn, log: info, dir: info, group: info, groupCollapsed: info, table: info, trace: debug },
    assert: (holds: unknown, ...values: unknown[]) => (holds ? undefined : error("Assertion failed:", ...values)),
  },
  crypto: { getRandomValues, randomUUID },
  global: globalThis,
  // For packages, which read it without asking.
  process: { env: {}, argv: [], platform: "wasi", version: "", versions: {}, cwd: initialCwd },
  Promise: OwnPromise,
  queueMicrotask,
});
