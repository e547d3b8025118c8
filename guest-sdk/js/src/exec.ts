// Commands that the manifest names under `[exec.NAME]`. No shell runs, and a value cannot become an option.

import * as wit from "hookwell:extension/exec@1.2.0";

import { bytes, call, maybeText, text } from "./host.js";
import { decode } from "./utf8.js";

/** How a command ended. */
export interface Output {
  /** Missing if a signal ended it. */
  exitCode?: number;
  /** Whether the exit code is 0. */
  success: boolean;
  stdout: Uint8Array;
  stderr: Uint8Array;
  /** Whether the middle of either stream was left out. */
  truncated: boolean;
  /** Standard output, as UTF-8. */
  text(): string;
  /** Standard error, as UTF-8. */
  errorText(): string;
}

/** Runs a command with its holes filled by name. An exit code other than 0 is no error. */
export function run(
  command: string,
  holes: Record<string, string | number | readonly string[]> = {},
  options: { cwd?: string; stdin?: Uint8Array | string } = {},
): Output {
  const request = {
    command: text(command),
    arguments: Object.entries(holes).map(([name, value]) => ({
      name: text(name),
      values: [typeof value === "number" ? String(value) : value].flat().map(text),
      extra: "",
    })),
    cwd: maybeText(options.cwd),
    input: bytes(options.stdin ?? ""),
    extra: "",
  };
  const { exitCode, output, errorOutput, truncated } = call(() => wit.run(request));
  return {
    exitCode: exitCode ?? undefined,
    success: exitCode === 0,
    stdout: output,
    stderr: errorOutput,
    truncated,
    text: () => decode(output),
    errorText: () => decode(errorOutput),
  };
}
