// The settings that the manifest declares, with the user's values over the defaults.

import * as wit from "hookwell:extension/settings@1.2.0";

import { call, text } from "./host.js";
import type { Json } from "./types.js";

/** Every setting that has a value. */
export const all = (): Record<string, Json> => JSON.parse(call(wit.all)) as Record<string, Json>;

/** One setting, or `undefined` if it has no value. */
export function get(name: string): Json {
  const value = call(() => wit.get(text(name)));
  return value === null ? undefined : JSON.parse(value);
}

/** Whether a setting of the type `path-list` names this path, or a folder above it. */
export const listsPath = (name: string, path: string): boolean => call(() => wit.listsPath(text(name), text(path)));

/** Whether such a setting names anything that an absolute glob matches. `/a/**` asks about all that `/a` holds. */
export const listsAny = (name: string, glob: string): boolean => call(() => wit.listsAny(text(name), text(glob)));
