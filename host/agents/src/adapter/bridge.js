// What every plugin shares: it hands an event to `hookwell hook`, and gets the answer. It decides nothing itself.

import { spawn } from "node:child_process";

/** `setup` puts the hook's shell command here. */
const COMMAND = "hookwell";
const GUARDED = ["UserPromptSubmit", "PreToolUse", "PostToolUse"];

/**
 * @typedef {object} Tokens
 * @property {number} input All input, the cached part included.
 * @property {number} cached_input
 * @property {number} output All output, reasoning included.
 * @property {number} reasoning
 *
 * @typedef {object} Answer
 * @property {"ask" | "deny" | "allow" | "continue"} [decision] Without one, things go on as they would.
 * @property {string} [reason] With `continue`, the prompt of the next turn.
 * @property {Record<string, unknown>} [input] What the tool is to run with.
 * @property {unknown} [output] What the model is to get, in the shape of the event's `tool_response`.
 * @property {string} [context] For the model.
 * @property {string[]} [notices] For the user, and never the model.
 */

/**
 * Never throws. If there is no answer in time, a prompt or a call is denied and an output withheld.
 * @param {string} name
 * @param {Record<string, unknown>} event
 * @returns {Promise<Answer>}
 */
export function ask(name, event, timeoutMs = name === "SessionEnd" ? 3000 : 660_000) {
  /** @type {Promise<Answer>} */
  const answer = new Promise((resolve, reject) => {
    const text = JSON.stringify({ hook_event_name: name, timeout_ms: timeoutMs, ...event });
    const child = spawn("/bin/sh", ["-c", COMMAND], { stdio: ["pipe", "pipe", "ignore"] });
    const timer = setTimeout(() => {
      child.kill();
      reject(new Error(`it did not answer in ${timeoutMs / 1000} s`));
    }, timeoutMs);
    let printed = "";
    child.stdout.setEncoding("utf8").on("data", (/** @type {string} */ data) => (printed += data));
    child.stdin.on("error", () => undefined).end(text);
    child.on("error", reject).on("close", (code, signal) => {
      clearTimeout(timer);
      if (code !== 0) reject(new Error(`it ended with ${code ?? signal ?? "no code"}`));
      else if (!printed.startsWith("{")) reject(new Error("it gave no answer"));
      else resolve(Promise.resolve(printed).then(JSON.parse));
    });
  });
  return answer.catch((/** @type {unknown} */ error) => {
    const reason = `Hookwell is missing or failed, so this is denied (${String(error)}). Run \`hookwell doctor\`.`;
    return GUARDED.includes(name) ? { decision: "deny", reason } : {};
  });
}
