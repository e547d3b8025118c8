import { deny } from "hookwell";

/** @param {import("hookwell").ToolCall} call */
export function guard(call) {
  if (call.runs.some((run) => run.program === "forbidden")) {
    return deny("Running `forbidden` is not allowed.");
  }
}
