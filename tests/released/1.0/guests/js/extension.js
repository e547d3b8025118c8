import { deny, settings, state, workspace } from "hookwell";

/** @param {import("hookwell").ToolCall} call */
export function guard(call) {
  state.thread.set("word", settings.get("word"));
  return call.command === "publish" ? deny("Not publish.") : undefined;
}

export function context() {
  return workspace.readText("note.txt");
}
