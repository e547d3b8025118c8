// Notes for whoever debugs the extension. `console` and uncaught exceptions go here too.

import { write } from "./guest/logging.js";

/** Logs a detail. */
export const debug = (...values: unknown[]): void => write("debug", values);

/** Logs a fact. */
export const info = (...values: unknown[]): void => write("info", values);

/** Logs something that may be wrong. */
export const warn = (...values: unknown[]): void => write("warn", values);

/** Logs something that is wrong. */
export const error = (...values: unknown[]): void => write("error", values);
