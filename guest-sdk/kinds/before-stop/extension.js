import { exec } from "hookwell";

/** @param {import("hookwell").Stop} stop */
export function stopCheck(stop) {
  if (!stop.files.length) return;
  const result = exec.run("test");
  if (!result.success) return `The tests fail:\n${result.text()}${result.errorText()}`;
}
