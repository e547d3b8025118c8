// What the interpreter needs to run a script's top level.

import { text } from "../host.js";
import { early, shown } from "./logging.js";
import { runJobsHere, settle } from "./promises.js";
import { origin, script } from "./stack.js";

export { decode, encode } from "../utf8.js";

/** Waits for it to end. An exception is thrown on as a text that starts with its file and line. */
export function runTopLevel(file: string, work: () => unknown): void {
  script.file = file;
  runJobsHere();
  try {
    settle(work());
  } catch (error) {
    const summary = `${origin(error) ?? file}: ${error instanceof Error ? String(error) : shown(error)}`;
    const stack = error instanceof Error ? (error.stack ?? "") : "";
    // eslint-disable-next-line @typescript-eslint/only-throw-error -- The bindings take this as the result's error.
    throw text([summary, ...early.map(([, message]) => message), stack].join("\n").trimEnd());
  }
}
