// QuickJS runs no job during a call, so promises are a library's, whose jobs run here. The bundler turns `await` into
// calls of `then`.

import "./timers.js";

import Polyfill from "promise-polyfill";

import { host } from "../host.js";

const jobs: (() => void)[] = [];
/** It does run those of the top level. */
const queueAtBuild = (globalThis as unknown as { queueMicrotask: typeof queueMicrotask }).queueMicrotask;

let isScript = false;

/** A script's top level runs in a call too. */
export function runJobsHere(): void {
  isScript = true;
}

export function queueMicrotask(job: () => void): void {
  if (host.isReachable || isScript) jobs.push(job);
  else queueAtBuild(job);
}

export const OwnPromise = Object.assign(Polyfill, { _immediateFn: queueMicrotask });

/** Runs every job, and returns a value or what its promise came to. */
export function settle(value: unknown): unknown {
  let outcome = (): unknown => value;
  if (typeof (value as Partial<PromiseLike<unknown>> | null | undefined)?.then === "function") {
    outcome = () => {
      throw new Error("its promise never settled");
    };
    (value as PromiseLike<unknown>).then(
      (result) => (outcome = () => result),
      (error: unknown) =>
        (outcome = () => {
          throw error;
        }),
    );
  }
  while (jobs.length) for (const job of jobs.splice(0)) job();
  return outcome();
}
