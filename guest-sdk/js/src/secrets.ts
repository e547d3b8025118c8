// Which keys hold a secret. Needs the grant `see:secret-names`, and never tells a value.

import * as wit from "hookwell:extension/secrets@1.2.0";

import { call, text } from "./host.js";

/**
 * The keys of a file that hold a secret. The empty name stands for a secret on a line with no key. The file must be in
 * the workspace, or have a name that is usual for credentials. If there is no such file, a `HookwellError` with the
 * code `not-found` is thrown.
 */
export const inFile = (path: string): string[] => Array.from(call(() => wit.inFile(text(path))));

/** The variables of the agent's environment that hold a secret. */
export const inEnvironment = (): string[] => Array.from(call(() => wit.inEnvironment()));
