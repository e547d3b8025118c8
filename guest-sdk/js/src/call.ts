// Where the current call takes place.

import * as wit from "hookwell:extension/call@1.2.0";

import { call, lift, text } from "./host.js";
import type { Item, Mode } from "./types.js";

/** Paths are absolute, with links resolved. An id is missing where the call is outside such a scope. */
export interface Place {
  /** This extension's name. */
  extension: string;
  /** The agent's name in `hookwell setup`, or the name that an embedder chose. */
  agent: string;
  model?: string;
  mode?: Mode;
  sessionId?: string;
  threadId?: string;
  turnId?: string;
  subagentId?: string;
  /** The workspace root. */
  workspace: string;
  home?: string;
  /** The folders for temporary files. */
  temp: string[];
  /** The files and folders that keep Hookwell in force: its own, and the agents' hook settings. */
  protected: string[];
}

/** Where the current call takes place. */
export const place = (): Place => lift(call(wit.current)) as Place;

/** Makes a path absolute, from the workspace root, and resolves `.`, `..` and links as far as they exist. */
export const resolvePath = (path: string): string => call(() => wit.resolvePath(text(path)));

/** Every folder that counts as the workspace: each worktree's root, and the folder in which the agent started. */
export const workspaceFolders = (): string[] => call(wit.workspaceFolders);

/** Whether a path is on the host's list of credentials. No link in it is followed. */
export const isCredential = (path: string): boolean => call(() => wit.isCredential(text(path)));

/** What the host knows of one agent, or of all, as words separated by spaces. The contract lists the keys. */
export const agentFact = (agent: string | null, key: string): string =>
  call(() => wit.agentFact(agent == null ? null : text(agent), text(key)));

/** Shows the user, and not the model, a message. */
export function show(message: string): void {
  call(() => wit.show(text(message)));
}

/** Tells the model why a call's input was changed. It counts only in a rewriter that does change it. */
export function note(message: string): void {
  call(() => wit.note(text(message)));
}

/** Names the rule behind this call's answer, for the log and for the user. The last name counts. */
export function cite(rule: string): void {
  call(() => wit.cite(text(rule)));
}

/** The thread's latest messages, the oldest first: the user's with `see:prompts`, the model's with `see:messages`. */
export const recentMessages = (count = 10): Item[] =>
  lift(call(() => wit.recentMessages(Math.min(Math.max(Math.trunc(count) || 0, 0), 2 ** 31 - 1)))) as Item[];

/** A date and a time of day. */
export interface DateTime {
  year: number;
  /** From 1, unlike a `Date`'s. */
  month: number;
  day: number;
  hour: number;
  minute: number;
  second: number;
  /** 1 for Monday, up to 7 for Sunday. */
  weekday: number;
  /** The seconds by which it is ahead of UTC. */
  utcOffset: number;
}

/** The time in the user's time zone. A `Date` knows only UTC. */
export const localTime = (): DateTime => lift(call(wit.localTime)) as DateTime;
