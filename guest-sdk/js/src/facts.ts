// What git and the disk say of a path. Needs the grant `see:file-status`. A path is absolute or starts at the workspace
// root, and must be in the workspace or in a git repository. Where git cannot tell, a `HookwellError` with the code
// `unavailable` is thrown.

import * as wit from "hookwell:extension/facts@1.2.0";

import { call, lift, maybeText, text } from "./host.js";

/** The facts about one path. For a folder, the flags that come from git are true if they are for anything in it. */
export interface Status {
  /** Absolute. */
  path: string;
  /** The root of the git worktree that it is in. Without one, only `exists` and `isFolder` say anything. */
  repository?: string;
  exists: boolean;
  isFolder: boolean;
  /** It is in git's index. */
  tracked: boolean;
  /** Git ignores it, or would if it existed. */
  ignored: boolean;
  /** It is not as the last commit has it: edited, staged, deleted, or new and not ignored. */
  changed: boolean;
  /** The index differs from the last commit. */
  staged: boolean;
  /** It is tracked, and differs from the index. */
  unstaged: boolean;
  /** It has a merge conflict. */
  conflict: boolean;
  /** It held no unsaved work before the agent's first write in this turn, so any change is the agent's own. */
  cleanBeforeTurn: boolean;
}

/** The facts about a path. */
export const status = (path: string): Status => lift(call(() => wit.status(text(path)))) as Status;

/** Whether the last commit has this file or folder. */
export const isCommitted = (path: string): boolean => call(() => wit.isCommitted(text(path)));

/** The changed and the ignored paths at or below a path, without build output and package folders. */
export const unsavedBelow = (path: string): Status[] => lift(call(() => wit.unsavedBelow(text(path)))) as Status[];

/** The names in a folder, in byte order, with the hidden ones. */
export const namesIn = (folder: string): string[] => Array.from(call(() => wit.namesIn(text(folder))));

/** Whether a name is a local branch or a remote's, in the repository around `folder` or else the workspace's. */
export const isBranch = (name: string, folder?: string): boolean =>
  call(() => wit.isBranch(text(name), maybeText(folder)));

/** The branch that is checked out there, or `undefined` if the head is detached. */
export const currentBranch = (folder?: string): string | undefined =>
  call(() => wit.currentBranch(maybeText(folder))) ?? undefined;
