// The lines that the guest logs and replies with.

import { HookwellError } from "hookwell";

/** @typedef {string | number | boolean | undefined} Field */

/** `-` if a value is missing or empty, and its size in UTF-8 if it is long. @param {Field} value */
function field(value = "") {
  const text = String(value);
  const size = encodeURIComponent(text).replace(/%../g, "%").length;
  return size > 1000 ? `<${size} bytes>` : text || "-";
}

/** @param {Field[]} values */
export const fields = (...values) => values.map(field).join("|");

/** An import's error is caught, and the reply is its code. @param {() => unknown} work */
export function reply(work) {
  try {
    const text = work();
    return typeof text === "string" ? text : "done";
  } catch (error) {
    if (error instanceof HookwellError) return { text: error.code, success: false };
    throw error;
  }
}
