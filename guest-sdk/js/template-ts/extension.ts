import { deny, type Decision, type ToolCall } from "hookwell";

export function guard(call: ToolCall): Decision {
  if (call.runs.some((run) => run.program === "forbidden")) {
    return deny("Running `forbidden` is not allowed.");
  }
}
