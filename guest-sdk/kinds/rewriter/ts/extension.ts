import { note, type ToolCall } from "hookwell";

export function rewriter(call: ToolCall): string | undefined {
  note("This project uses pnpm, so that ran in the place of npm.");
  return call.replace((run) => run.program === "npm" && ["pnpm", ...run.args]);
}
