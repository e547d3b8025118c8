// What the check of a project and that of a script both know.

import { closest, distance } from "fastest-levenshtein";

/**
 * The contract's name for each thing that an extension may export.
 *
 * @type {Record<keyof import("../src/contributors.js").Contributors, string>}
 */
const CONTRACT = {
  guard: "guard",
  promptGuard: "prompt-guard",
  approval: "approval",
  rewriter: "rewriter",
  outputRewriter: "output-rewriter",
  turnItem: "turn-item",
  stopCheck: "stop-check",
  threadStart: "thread-lifecycle",
  threadResume: "thread-lifecycle",
  threadIdle: "thread-lifecycle",
  threadStop: "thread-lifecycle",
  turnStart: "turn-lifecycle",
  turnStop: "turn-lifecycle",
  turnAbort: "turn-lifecycle",
  toolStart: "tool-lifecycle",
  toolFinish: "tool-lifecycle",
  context: "context",
  idleTurn: "idle-turn",
  confirmIdleTurn: "idle-turn",
  configChanged: "config",
  tokenUsage: "token-usage",
  event: "events",
  tools: "tools",
  commands: "commands",
};
export const CONTRIBUTORS = new Map(Object.entries(CONTRACT));

/** What to use for each of Node's modules that need a system. */
const FOR_MODULE = new Map([
  ["fs", "workspace"],
  ["child_process", "exec"],
  ["http", "http"],
  ["https", "http"],
  ["os", "place"],
  ["process", "settings"],
]);

/** The same for its globals. */
export const FOR_GLOBAL = new Map([
  ["fetch", '; use `http` from "hookwell"'],
  ["process", '; use `settings` or `place` from "hookwell", and return the answer'],
]);

/** The nearest of `names`, as the end of a sentence, if one is near. @param {string} name @param {string[]} names */
export function hint(name, names) {
  const close = closest(name, names);
  return distance(name, close) <= 2 ? `; did you mean \`${close}\`?` : "";
}

/** What to say of a module of Node's. @param {string} id */
export function noModule(id) {
  const instead = FOR_MODULE.get(id.replace(/^node:|\/.*/g, ""));
  return `the sandbox has no "${id}"${instead ? `; use \`${instead}\` from "hookwell"` : ""}`;
}

/** Whether the SDK has something in the place of this module. @param {string} id */
export const isReplaced = (id) => FOR_MODULE.has(id.replace(/\/.*/, ""));

/** What to say of an export that is not in {@link CONTRIBUTORS}. @param {string} name */
export function noContributor(name) {
  const all = [...CONTRIBUTORS.keys()];
  return `\`${name}\` is no contributor${hint(name, all) || `; export only: ${all.join(", ")}`}`;
}

/** What is wrong with a set of exports as a whole, if anything. @param {string[]} names */
export function incomplete(names) {
  if (!names.length) return "it exports no contributor, such as `export function guard(call)`";
  const isAlone = names.includes("confirmIdleTurn") && !names.includes("idleTurn");
  return isAlone ? "it exports `confirmIdleTurn`, and no `idleTurn` for it to confirm" : undefined;
}

/** The contract's names for these exports. @param {string[]} names */
export const contributorsOf = (names) => [...new Set(names.flatMap((name) => CONTRIBUTORS.get(name) ?? []))];
