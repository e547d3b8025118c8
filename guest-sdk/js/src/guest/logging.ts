// Turns values into lines of the log.

import * as wit from "hookwell:extension/log@1.2.0";

import { host } from "../host.js";

const DEPTH = 4;
const PLACEHOLDER = /%[sdifoOj]/g;

/** What the top level logged. Each call starts with it, as a script's run would. */
export const early: [level: string, message: string][] = [];

export function write(level: string, values: unknown[]): void {
  const [first, ...rest] = values;
  const filled = (form: string) => form.replace(PLACEHOLDER, (hole) => (rest.length ? shown(rest.shift()) : hole));
  const head = values.length ? [typeof first === "string" ? filled(first) : shown(first)] : [];
  const message = [...head, ...rest.map(shown)].join(" ").toWellFormed();
  if (host.isReachable) wit.write(level, message);
  else early.push([level, message]);
}

export function writeEarly(): void {
  for (const [level, message] of early) wit.write(level, message);
}

export const shown = (value: unknown): string => (typeof value === "string" ? value : inspect(value, DEPTH));

function inspect(value: unknown, depth: number): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "function") return `[Function ${value.name}]`;
  if (typeof value !== "object" || value === null) return String(value);
  if (value instanceof Error) return `${String(value)}\n${value.stack ?? ""}`.trimEnd();
  if (value instanceof Date || value instanceof RegExp) return String(value);
  if (depth === 0) return "…";
  const inner = (item: unknown) => inspect(item, depth - 1);
  if (Symbol.iterator in value && !("next" in value)) return `[${Array.from(value as unknown[], inner).join(", ")}]`;
  const fields = Object.entries(value).map(([name, field]) => `${name}: ${inner(field)}`);
  return fields.length ? `{ ${fields.join(", ")} }` : "{}";
}
