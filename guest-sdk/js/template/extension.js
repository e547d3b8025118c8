import { deny } from "hookwell";

/** @param {import("hookwell").ToolCall} call */
export function guard(call) {
  if (call.command.includes("forbidden")) {
    return deny("Commands that contain `forbidden` are not allowed.");
  }
}
