// What a host gives back, and its errors.

export type Json = Record<string, unknown>;
export type Decision = "pass" | "allow" | "ask" | "deny" | "abort";

/** Hookwell cannot answer. At a prompt, a call or an output you get a denial instead. */
export class HostError extends Error {
  override name = "HostError";
}

/** The options of `Host` are wrong, or an extension cannot start. */
export class OptionsError extends HostError {
  override name = "OptionsError";
}

/** The prompt must not go to the model. The message is for the user. */
export class PromptDenied extends Error {
  override name = "PromptDenied";

  /** A framework may wrap it in an error of its own, which keeps its name. */
  static override [Symbol.hasInstance](error: unknown): boolean {
    return error instanceof Error && error.name === "PromptDenied";
  }
}

/** Text that an extension adds to the model's prompt. */
export interface Fragment {
  extension: string;
  /** `user-context` belongs in a user message, and the others in the system prompt. */
  slot: "developer-policy" | "developer-capabilities" | "developer-message" | "user-context";
  text: string;
}

/** `input` includes `cachedInput`, and `output` includes `reasoning`. */
export interface Tokens {
  input?: number;
  output?: number;
  cachedInput?: number;
  reasoning?: number;
}

/** A tool that an extension offers to the model. */
export interface Tool {
  name: string;
  description: string;
  inputSchema: Json;
  readOnly: boolean;
}

/** A command that an extension offers to the user. */
export interface Command {
  name: string;
  usage: string;
  description: string;
}

/** What came of an extension's tool or command. */
export interface Reply {
  text: string;
  success: boolean;
}

/** The server's answer to an event. */
export interface Answer {
  decision: Decision | "continue";
  reason?: string;
  extension?: string;
  rule?: string;
  input?: unknown;
  output?: string[];
  context?: Fragment[];
  text?: string;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : typeof error === "string" ? error : JSON.stringify(error);
}
