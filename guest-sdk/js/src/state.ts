// Values that outlast a call, private to this extension and stored as JSON.

import wit from "hookwell:extension/state@1.2.0";

import { call, json, text } from "./host.js";
import type { Json } from "./types.js";
import { decode, encode } from "./utf8.js";

/**
 * How long a value lasts, and which calls share it. Each operation is atomic and takes effect at once, even if the call
 * fails later.
 */
export interface Scope {
  /** The value of `key`, or `undefined`. */
  get(key: string): Json;
  /** Stores a value. To change one that other calls may change too, use `update`. */
  set(key: string, value: unknown): void;
  /** Removes a value, if it is there. */
  delete(key: string): void;
  /** The keys that start with `prefix`, in order. */
  keys(prefix?: string): string[];
  /**
   * Stores what `change` makes of the value, and returns it: `update("calls", (calls = 0) => calls + 1)`. No update is
   * lost, however many calls run at once: if another got there first, `change` runs again on the newer value.
   */
  update<T = Json>(key: string, change: (value?: T) => T): T;
}

function scope(name: string): Scope {
  const read = (key: string) => call(() => wit.get(name, text(key)));
  return {
    get(key) {
      const stored = read(key);
      return stored ? (JSON.parse(decode(stored)) as unknown) : undefined;
    },
    set: (key, value) => call(() => wit.set(name, text(key), encode(json(value)))),
    delete: (key) => call(() => wit.delete(name, text(key))),
    keys: (prefix = "") => call(() => wit.listKeys(name, text(prefix))),
    update<T>(key: string, change: (value?: T) => T) {
      for (;;) {
        const stored = read(key);
        const old = stored && decode(stored);
        const value = change(old === null ? undefined : (JSON.parse(old) as T));
        const written = json(value);
        if (written === old || call(() => wit.compareAndSwap(name, text(key), stored, encode(written)))) return value;
      }
    },
  };
}

/** Until the turn ends. */
export const turn = /* @__PURE__ */ scope("turn");
/** With the thread, also when it is resumed. */
export const thread = /* @__PURE__ */ scope("thread");
/** Until the agent's run ends. */
export const session = /* @__PURE__ */ scope("session");
/** For every thread in this workspace. */
export const project = /* @__PURE__ */ scope("project");
/** For all of the user's threads. */
export const user = /* @__PURE__ */ scope("user");
