import { exec } from "hookwell";

/** @param {import("hookwell").Moment} moment */
export function context({ call }) {
  const files = call?.files.filter((file) => file.access === "write") ?? [];
  const results = files.map((file) => exec.run("lint", { file: file.path }));
  return results.filter((it) => !it.success).map((it) => `The linter says:\n${it.text()}${it.errorText()}`);
}
