// What contributors receive and return. A field that the extension's grants do not cover is empty.

/** One of the contract's open sets of strings. Expect other words too, such as from a newer host. */
export type Word<Known extends string> = Known | (string & {});

/** JSON, whose shape only its user knows, as from `JSON.parse`. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any -- `unknown` would need a cast at every use.
export type Json = any;

/** What sort of work a tool does. */
export type ToolKind = Word<"shell" | "read" | "write" | "search" | "fetch" | "mcp" | "other">;

/** How freely the agent may act. */
export type Mode = Word<"default" | "plan" | "accept-edits" | "unrestricted">;

/** Why a turn did not reach its end. */
export type AbortReason = Word<"interrupted" | "replaced" | "out-of-budget" | "error">;

/** A file that a tool call or a prompt names. */
export interface File {
  /** The absolute path, with `.`, `..` and links resolved. */
  path: string;
  /** The absolute path as it was named, with no link followed. */
  namedPath: string;
  access: Word<"read" | "write" | "delete">;
  /** The text that is written: the whole file, or the new lines of an edit. */
  text?: string;
  /** The text that an edit replaces. */
  oldText?: string;
}

/** A tool call, in the same shape for every agent. Without `see:tool-input` it has only its id, name and kind. */
export interface ToolCall {
  id: string;
  /** The agent's own name for the tool. */
  name: string;
  kind: ToolKind;
  /** The server of an MCP call. It is the same in every agent, with `_` for whatever is no ASCII letter or digit. */
  mcpServer?: string;
  /** That server's name for the tool, in the same form. */
  mcpTool?: string;
  /** The command line of a shell call. Empty for any other call. */
  command: string;
  /** The files and folders that the input names, those in a patch too. A shell command's are in `allFiles`. */
  files: File[];
  /** The absolute folder that the call runs in, if known. */
  cwd?: string;
  /** The input in the agent's own form. */
  readonly input: Json;
  /** The same, as JSON text. */
  rawInput: string;
  /**
   * Each program that the line would run, through lists, substitutions, wrappers and `sh -c`. It is empty for a call
   * that is no shell call. A line that is too complex throws a `HookwellError`.
   */
  readonly runs: Run[];
  /** `files`, and those that the line may read, write or delete. */
  readonly allFiles: File[];
  /**
   * The line with new words for each run that `change` gives some for, or `undefined` if it gives none. The words are
   * the program and its arguments. One that the run had keeps its spelling, and any other is quoted as needed.
   */
  replace(change: (run: Run) => string[] | false | null | undefined): string | undefined;
}

/**
 * One program that a line would run. Quotes are gone, and the variables that the line sets are filled in. `…` stands
 * for what is not known until the line runs, and a glob is not expanded.
 */
export interface Run {
  /** Its name, without a folder. */
  program: string;
  /** The same as it is written, such as `./gradlew`. */
  path: string;
  args: string[];
  /** The absolute folder that it runs in, if that is known. */
  cwd?: string;
  /** The nearest program that runs it, such as `sudo`, `bash` or `xargs`. */
  via?: string;
  /** Its own, after those of the commands around it. `target` is the file as it is named, or the text. */
  redirections: { kind: Word<"read" | "write" | "append" | "text">; target: string }[];
  /** Those of `path` and `args` that have a `…` or a glob. */
  unresolved: string[];
  /** Where its words are, as in `command.slice(...place)`. Missing if they are put together as the line runs. */
  place?: [start: number, end: number];
}

/** What a tool gave back. */
export interface ToolOutput {
  /** Each piece of text, in order: standard output and standard error, say. */
  parts: string[];
  /** False if the tool reported a failure. True if the agent does not tell. */
  success: boolean;
}

/** What the user submitted. */
export interface Prompt {
  text: string;
  /** The files that it attaches, as `@file` does. */
  files: File[];
}

/** What the agent wants to ask the user. */
export interface ApprovalRequest {
  call: ToolCall;
  /** The question as the user would see it. */
  prompt: string;
}

/** How a thread is configured, as far as it is known. */
export interface ThreadConfig {
  model?: string;
  mode?: Mode;
}

/** The start of a turn. */
export interface TurnStart {
  startedBy: Word<"user" | "extension">;
  /** The extension whose idle turn this is. */
  extension?: string;
  /** The user's prompt. Needs `see:prompts`. */
  prompt?: string;
}

/** The end of a turn. */
export interface TurnStop {
  /** The model's last message. Needs `see:messages`. */
  lastMessage?: string;
}

/** A tool call, without its payload. */
export interface ToolRun {
  id: string;
  name: string;
  kind: ToolKind;
  /** `code` for a call from code that the model wrote. */
  source: Word<"direct" | "code">;
}

/** How a tool call ended. */
export interface Outcome {
  status: Word<"completed" | "blocked" | "failed" | "aborted">;
  /** Whether the call completed and the tool reported no failure. */
  success: boolean;
  /** Whether the tool's handler is known to have run. */
  handlerRan: boolean;
}

/** When context is asked for. */
export interface Moment {
  /** `thread-start` comes on resume too, and `compaction` after one. */
  name: Word<"thread-start" | "compaction" | "turn-start" | "after-tool">;
  /** At the start of a turn, the user's prompt. Needs `see:prompts`. */
  prompt?: string;
  /** After a tool, the call. */
  call?: ToolCall;
  /** After a tool, its output. Needs `see:tool-output`. */
  output?: ToolOutput;
}

/** Text for one slot of the prompt. */
export interface Fragment {
  text: string;
  /** By default `user-context`. The others need `context:developer`. */
  slot?: Word<"user-context" | "developer-policy" | "developer-capabilities" | "developer-message">;
}

/** Both versions of the thread's configuration and of the settings. The pair that did not change is equal. */
export interface ConfigChange {
  oldConfig: ThreadConfig;
  newConfig: ThreadConfig;
  oldSettings: Record<string, Json>;
  newSettings: Record<string, Json>;
}

/** Token counts. */
export interface Tokens {
  /** All input, the cached part included. */
  input: number;
  cachedInput: number;
  /** All output, reasoning included. */
  output: number;
  reasoning: number;
}

/** A usage checkpoint. */
export interface Usage {
  /** The model's last response. */
  last: Tokens;
  /** The whole thread. One checkpoint may cover several responses, so count with this. */
  total: Tokens;
  contextWindow?: number;
}

/** One piece of a conversation. */
export interface Item {
  /** The agent's id for it, if it has one. */
  id?: string;
  kind: Word<"message" | "reasoning" | "plan" | "user-message" | "developer-message">;
  text: string;
}

/** The work that is to be checked before the agent stops. */
export interface Stop {
  /** What the agent has changed since the user's prompt, or since all checks last passed. */
  files: File[];
  /** How often this extension has sent the model back since then. */
  retries: number;
}

/** An idle thread. */
export interface Idle {
  /** How many idle turns have run since the user's last prompt. */
  turnsInARow: number;
}

/** A rarer event. */
export interface Event {
  name: Word<"before-compaction" | "compaction" | "notification" | "subagent-start" | "subagent-stop">;
  /** What triggered a compaction, or the type of a notification or subagent, in the agent's word. */
  detail?: string;
  /** A summary, a notification or a subagent's last message. Needs `see:messages`. */
  text?: string;
}

/** What a tool or command gives back. A plain string is a success. */
export interface Reply {
  text: string;
  /** False if the text says why the request cannot be met. An exception is for the extension's own faults. */
  success: boolean;
}
