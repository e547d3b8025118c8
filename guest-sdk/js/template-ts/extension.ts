import { deny, type Decision, type ToolCall } from "hookwell";

export function guard(call: ToolCall): Decision {
  if (call.command.includes("forbidden")) {
    return deny("Commands that contain `forbidden` are not allowed.");
  }
}
