import { note } from "hookwell";

/** @param {import("hookwell").ToolCall} call */
export function rewriter(call) {
  note("This project uses pnpm, so that ran in the place of npm.");
  return call.replace((run) => run.program === "npm" && ["pnpm", ...run.args]);
}
