import { exec, type Stop } from "hookwell";

export function stopCheck(stop: Stop): string | undefined {
  if (!stop.files.length) return;
  const result = exec.run("test");
  if (!result.success) return `The tests fail:\n${result.text()}${result.errorText()}`;
}
