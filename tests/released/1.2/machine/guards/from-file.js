// /// hookwell
// version = "1.0.0"
// description = "Denies one program"
// tool-kinds = ["shell"]
// grants = ["see:tool-input", "deny"]
// settings.reason = { type = "string", default = "by the file script" }
// ///
import { deny, settings } from "hookwell";

/** @param {import("hookwell").ToolCall} call */
export function guard(call) {
  return call.command === "for-file" ? deny(String(settings.get("reason"))) : undefined;
}
