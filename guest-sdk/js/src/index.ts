/**
 * Write a Hookwell extension: export a function for each thing that it contributes. {@link Contributors} lists them.
 *
 * ```js
 * import { deny } from "hookwell";
 *
 * export function guard(call) {
 *   if (call.runs.some((run) => run.program === "npm" && run.args.includes("publish"))) {
 *     return deny("Releases are made by CI. Push a tag instead.");
 *   }
 * }
 * ```
 *
 * The top level runs once, when the extension is built or added, and every call starts from a fresh copy of what it
 * left. So build tables there, talk to the host only inside a contributor, and keep in `state` what must outlast a call.
 *
 * @module
 */

export { abort, allow, ask, deny, type Claim, type Decision } from "./answers.js";
export { agentFact, cite, isCredential, localTime, note, place, recentMessages, resolvePath, show } from "./call.js";
export { workspaceFolders, type DateTime, type Place } from "./call.js";
export type { Command, Contributors, Tool } from "./contributors.js";
export * as exec from "./exec.js";
export * as facts from "./facts.js";
export { HookwellError } from "./host.js";
export * as http from "./http.js";
export * as log from "./log.js";
export * as notify from "./notify.js";
export * as runner from "./runner.js";
export * as secrets from "./secrets.js";
export * as settings from "./settings.js";
export * as state from "./state.js";
export type * from "./types.js";
export * as workspace from "./workspace.js";
