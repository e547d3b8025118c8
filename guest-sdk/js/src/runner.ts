// Asks an outside model or agent once, through a runner that the user configured. Needs `runner:NAME`.

import * as wit from "hookwell:extension/runner@1.2.0";

import { call, json, lift, maybeText } from "./host.js";
import type { Word } from "./types.js";

/** What to ask, and whom. */
export interface Request {
  /** By default, a review of the working tree's diff. */
  prompt?: string;
  /** By default, the first granted one that is available. */
  runner?: string;
  model?: string;
  /** A JSON Schema for the output. The response then has no verdict. */
  schema?: object;
  /** Refuses unless the model's family is known to differ from the thread's. */
  otherFamily?: boolean;
  /** Skips a review, with the reason `no_changes`, unless one of the diff's files has changed since then. */
  changedSince?: Date;
}

/** One fault that a review found. */
export interface Finding {
  /** P0 is the worst. */
  severity: Word<"P0" | "P1" | "P2" | "P3">;
  title: string;
  file?: string;
  line?: number;
  /** What is wrong, and why. */
  detail: string;
}

/** What a runner answered. */
export interface Response {
  runner: string;
  status: Word<"completed" | "unverified" | "unavailable" | "failed" | "timeout" | "cancelled">;
  model?: string;
  family?: string;
  verdict?: Word<"clean" | "findings" | "unverified" | "unavailable">;
  /** The model's answer; JSON if the request had a schema. */
  output: string;
  /** Why the status is not `completed`. */
  reason?: string;
  /** That reason, for a person. */
  detail?: string;
  /** What a review found, the worst first. */
  findings: Finding[];
}

/** A run that went wrong is a response with that status, not an error. */
export function run(request: Request = {}): Response {
  if (typeof request !== "object") throw new TypeError("runner.run takes an object, such as { prompt }");
  const sent = {
    runner: maybeText(request.runner),
    prompt: maybeText(request.prompt),
    model: maybeText(request.model),
    schema: request.schema ? json(request.schema) : null,
    otherFamily: Boolean(request.otherFamily),
    extra: json({ changed_since_ms: request.changedSince?.getTime() }),
  };
  const response = call(() => wit.run(sent));
  const { detail = null, findings = [] } = JSON.parse(response.extra) as Record<string, unknown>;
  return lift({ ...response, detail, findings }) as Response;
}
