// What a host is told at its start: what your tools do, and which extensions run.

import type { Call } from "./call.js";
import type { Json } from "./types.js";

/** What a tool does. Make one with `Shell`, `Read` and the others, from the names of the tool's arguments. */
export interface ToolShape {
  readonly kind: string;
  readonly [argument: string]: string | undefined;
}

/** Runs a shell command, in the folder that another argument may name. */
export const Shell = (command: string, cwd?: string): ToolShape => ({ kind: "shell", command, cwd });
/** Reads a file. */
export const Read = (path: string): ToolShape => ({ kind: "read", path });
/** Writes a whole file. */
export const Write = (path: string, content: string): ToolShape => ({ kind: "write", path, content });
/** Replaces one text in a file by another. */
export const Edit = (path: string, old: string, now: string): ToolShape => ({ kind: "edit", path, old, new: now });
/** Deletes a file. */
export const Delete = (path: string): ToolShape => ({ kind: "delete", path });
/** Searches folders, in the files that match a glob. */
export const Search = (folder?: string, glob?: string): ToolShape => ({ kind: "search", folder, glob });
/** Fetches its argument `url`. */
export const Fetch = (): ToolShape => ({ kind: "fetch" });
/** Is a tool of the MCP server of this name, which rules can then match. */
export const Mcp = (server: string): ToolShape => ({ kind: "mcp", server });
/** Runs no command and names no file, whatever its input looks like. */
export const Plain = (): ToolShape => ({ kind: "plain" });

export interface Extension {
  /** A bundled extension's name, the path of a script or a component, or `oci://REF`. */
  source: string;
  /** Only a bundled extension can go without. It then gets what it asks for. */
  grants?: readonly string[];
  settings?: Json;
}

export type Ask = (call: Call) => boolean | Promise<boolean>;

export interface HostOptions {
  /** Your agent's name, which extensions and the log are told. */
  agent?: string;
  /** What each of your tools does, by its name. Any other is judged by what its input looks like. */
  tools?: Record<string, ToolShape>;
  /** The folder in which the agent works, unless a thread names another. Default: the current one. */
  workspace?: string;
  /** More extensions. A string is the `source` of one. */
  extensions?: readonly (Extension | string)[];
  /** Calls to deny, to ask about or to approve, with the keys of `[[rules]]`. */
  rules?: readonly Json[];
  /** More keys of a `config.toml`, such as `{ undo: { enabled: false } }`. */
  config?: Json & { rules?: readonly Json[] };
  /** Whether `shell-guard`, `path-guard` and `secrets` run. Default: true. */
  defaultGuards?: boolean;
  /** Uses all that the user has set up with the `hookwell` command, in place of the last four. */
  userConfig?: boolean;
  /** A folder that keeps threads' state for later hosts. Default: it lasts as long as this one. */
  state?: string;
  /** Puts a guard's question to the user. Without it, `runTool` and the adapters deny such a call. */
  ask?: Ask;
  /** Shows the user a message, which the model must not get. Default: `console.error`. */
  onNotice?: (notice: string) => void;
  /** The folder with Hookwell's files. Default: `HOOKWELL_HOME`, or the platform's folders. */
  home?: string;
  /** The `hookwell` program. Default: the one in this package. */
  command?: string;
  /** After so long with no sign of life, the child counts as hung. Default: 10,000. */
  timeoutMs?: number;
}
