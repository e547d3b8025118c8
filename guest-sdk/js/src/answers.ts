// What guards and approvals return.

import { text } from "./host.js";

/** A class, so that an object in an agent's own hook format is never taken for one. */
export class Answer<Kind extends string> {
  readonly kind: Kind;
  readonly reason: string;

  constructor(kind: Kind, reason: string) {
    this.kind = kind;
    this.reason = text(reason);
  }
}

/** What a guard decides. If it returns nothing, the agent's own permission check still follows. */
export type Decision = Answer<"deny" | "ask"> | undefined;

/** What an approval does with a request. If it returns nothing, other extensions and then the user decide. */
export type Claim = Answer<"allow" | "ask" | "deny" | "abort"> | undefined;

/** Refuses. The model gets the reason, so say what to do instead. Needs the grant `deny`. */
export const deny = (reason: string): Answer<"deny"> => new Answer("deny", reason);

/** Has the user decide, given the reason. Where nobody can be asked, a guard's `ask` denies. */
export const ask = (reason: string): Answer<"ask"> => new Answer("ask", reason);

/** Allows one request in the user's place. Needs the grant `approve:KIND`. */
export const allow = (): Answer<"allow"> => new Answer("allow", "");

/** Denies a request, and ends the turn. Needs the grant `deny`. */
export const abort = (reason: string): Answer<"abort"> => new Answer("abort", reason);
