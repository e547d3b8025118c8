// The settings that the manifest declares, with the user's values over the defaults.

import * as wit from "hookwell:extension/settings@1.0.0";

import { call, text } from "./host.js";
import type { Json } from "./types.js";

/** Every setting that has a value. */
export const all = (): Record<string, Json> => JSON.parse(call(wit.all)) as Record<string, Json>;

/** One setting, or `undefined` if it has no value. */
export function get(name: string): Json {
  const value = call(() => wit.get(text(name)));
  return value === null ? undefined : JSON.parse(value);
}
