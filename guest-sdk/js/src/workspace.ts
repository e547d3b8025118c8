// Files inside the workspace, as far as the grants `read:GLOB` and `write:GLOB` go. A path is absolute or starts at the
// workspace root. Neither `..` nor a link leads out.

import * as wit from "hookwell:extension/workspace@1.2.0";

import { bytes, call, HookwellError, lift, text } from "./host.js";
import type { Word } from "./types.js";
import { decode, encode } from "./utf8.js";

/** A file, folder or link. */
export interface Entry {
  /** From the workspace root. */
  path: string;
  kind: Word<"file" | "folder" | "link">;
  /** In bytes. */
  size: number;
}

/** A file's content. A missing one throws a `HookwellError` with the code `not-found`. */
export const read = (path: string): Uint8Array => call(() => wit.read(text(path)));

/** A file's content as UTF-8, without a byte order mark. Any other throws a `HookwellError` with the code `invalid`. */
export function readText(path: string): string {
  const content = read(path);
  const decoded = decode(content);
  if (decoded.includes("\ufffd") && encode(decoded).some((byte, index) => byte !== content[index])) {
    throw new HookwellError(`${path} is not UTF-8`, { code: "invalid" });
  }
  return decoded.replace(/^\ufeff/, "");
}

/** The readable entries that match a glob, in order of path. */
export const list = (glob: string): Entry[] => lift(call(() => wit.listEntries(text(glob)))) as Entry[];

/** Replaces or creates a file, and the folders above it. */
export function write(path: string, content: Uint8Array | string): void {
  call(() => wit.write(text(path), bytes(content)));
}
