// Reads a shell call's line as the bundled guards do. A call's `runs`, `allFiles` and `replace` lead here.

import * as wit from "hookwell:extension/shell@1.2.0";

import { call, kindOf, lift, maybeText, text } from "./host.js";
import type { File, Run, ToolCall } from "./types.js";
import { decode, encode } from "./utf8.js";

export function runs({ command, cwd }: ToolCall): Run[] {
  if (!command) return [];
  const bytes = /^[\0-\x7f]*$/.test(command) ? undefined : encode(command);
  const index = (offset: number) => (bytes ? decode(bytes.subarray(0, offset)).length : offset);
  return (lift(call(() => wit.runs(command, maybeText(cwd)))) as (Run & { start?: number; end: number })[]).map(
    ({ start, end, ...run }) => (start === undefined ? run : { ...run, place: [index(start), index(end)] }),
  );
}

export const allFiles = ({ command, cwd, files }: ToolCall): File[] =>
  command ? [...files, ...(lift(call(() => wit.files(command, maybeText(cwd)))) as File[])] : files;

export function replace(tool: ToolCall, change: (run: Run) => unknown): string | undefined {
  const changes = tool.runs.flatMap((it, run) => {
    const words = change(it);
    if (words && !Array.isArray(words)) throw new TypeError(`a run's new words are an array, not ${kindOf(words)}`);
    return words ? [{ run, words: (words as unknown[]).map(text), extra: "" }] : [];
  });
  return changes.length ? call(() => wit.replace(tool.command, maybeText(tool.cwd), changes)) : undefined;
}
