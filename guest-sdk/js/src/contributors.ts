import type { Claim, Decision } from "./answers.js";
import type * as types from "./types.js";

/** A function may be `async`, though the host answers at once and there are no timers to wait for. */
type Returns<T> = T | Promise<T>;
// eslint-disable-next-line @typescript-eslint/no-invalid-void-type -- It admits a function with no `return`.
type MayReturn<T> = Returns<T | null | undefined | void>;

/** All that an extension may export. Its helpers stay unexported, or go into other files. */
export interface Contributors {
  /** Judges a tool call before it runs. An exception denies it. Needs `see:tool-input` and `deny`. */
  guard: (call: types.ToolCall) => MayReturn<Decision>;
  /** Judges a prompt before the model sees it. An exception denies it. Needs `see:prompts` and `deny`. */
  promptGuard: (prompt: types.Prompt) => MayReturn<Decision>;
  /** Answers in the user's place when the agent would ask for permission. Needs `see:tool-input`. */
  approval: (request: types.ApprovalRequest) => MayReturn<Claim>;
  /**
   * Gives a shell call a new command line, or any call a whole new input in the agent's own form. Guards judge the
   * result. An exception denies the call. Needs `see:tool-input` and `rewrite-input:KIND`.
   */
  rewriter: (call: types.ToolCall) => MayReturn<string | Record<string, unknown>>;
  /**
   * Gives new text for each part of a tool's output. Parts past the end of the list become empty. An exception
   * withholds the output. Needs `see:tool-output` and `rewrite-output`.
   */
  outputRewriter: (call: types.ToolCall, output: types.ToolOutput) => MayReturn<readonly string[]>;
  /** Gives new text for what the model produced. Needs `see:messages` and `edit-items`. */
  turnItem: (item: types.Item) => MayReturn<string>;
  /** Gives what the model is to fix before it stops. Needs `idle-turns` and `see:file-status`. */
  stopCheck: (stop: types.Stop) => MayReturn<string>;
  /** A new thread begins. */
  threadStart: (config: types.ThreadConfig) => void;
  /** An earlier thread goes on, with its thread state as it was left. */
  threadResume: (config: types.ThreadConfig) => void;
  /** No turn runs and no user work waits. Slow work belongs here, not in `idleTurn`. */
  threadIdle: () => void;
  /** The thread leaves this session. It may be resumed later. */
  threadStop: () => void;
  /** A turn begins. It will end exactly once, by a stop or an abort. */
  turnStart: (turn: types.TurnStart) => void;
  /** The model has answered. */
  turnStop: (turn: types.TurnStop) => void;
  /** The turn ended early. */
  turnAbort: (reason: types.AbortReason) => void;
  /** The guards let a call through. */
  toolStart: (run: types.ToolRun) => void;
  /** Called exactly once for every tool call, even one that never started. */
  toolFinish: (run: types.ToolRun, outcome: types.Outcome) => void;
  /** Adds text to the model's prompt. A plain string goes into the user's slot. Needs `context`. */
  context: (moment: types.Moment) => MayReturn<string | types.Fragment | readonly (string | types.Fragment)[]>;
  /**
   * Proposes a turn when the thread is idle. It may be asked several times, and state is read-only. A string is hidden
   * from the user and labelled, and needs `idle-turns`. An item is sent as it is, and needs `idle-turns:raw`.
   */
  idleTurn: (idle: types.Idle) => MayReturn<string | types.Item>;
  /** Has the last word on this extension's own proposal. Without it, the answer is yes. */
  confirmIdleTurn: (proposal: string | types.Item) => Returns<boolean>;
  /** The thread's model or mode, or this extension's settings, have changed. */
  configChanged: (change: types.ConfigChange) => void;
  /** Called at each usage checkpoint. */
  tokenUsage: (usage: types.Usage) => void;
  /** Hears of a compaction before and after it, a notification, or a subagent's start or stop. */
  event: (event: types.Event) => void;
  /** Tools for the model, which sees each as `EXTENSION_NAME`. Needs the grant `tools`. */
  tools: Record<string, Tool>;
  /** Commands for the user, who runs each with `hookwell run EXTENSION NAME ARGUMENTS`. */
  commands: Record<string, Command>;
}

/** A tool. Its name has lower-case letters, digits, `_` and `-`. */
export interface Tool {
  description: string;
  /** A JSON Schema for an object. By default, one with no properties. */
  inputSchema?: object;
  /** Promises that the tool changes nothing, and makes state read-only. */
  readOnly?: boolean;
  /** The input is what the model sent, and may not fit the schema. */
  run: (input: types.Json) => Returns<string | types.Reply>;
}

/** A command. */
export interface Command {
  description: string;
  /** Its arguments, as a help text shows them: `TEXT [--budget TOKENS]`. */
  usage?: string;
  run: (words: string[]) => Returns<string | types.Reply>;
}
