// A tool call from the bindings, as the SDK has it.

import { lift } from "../host.js";
import { allFiles, replace, runs } from "../shell.js";
import type { File, Run, ToolCall } from "../types.js";

/** Spelt out, as most calls take this way, and each page of memory that a call touches is copied. */
export class LiftedCall implements ToolCall {
  declare id: string;
  declare name: string;
  declare kind: string;
  declare mcpServer?: string;
  declare mcpTool?: string;
  declare command: string;
  declare files: File[];
  declare cwd?: string;
  declare rawInput: string;

  constructor(given: unknown) {
    const call = given as Record<"id" | "name" | "kind" | "input" | "extra", string> &
      Record<string, unknown> & { files: unknown[] };
    this.id = call.id;
    this.name = call.name;
    this.kind = call.kind;
    if (call.kind === "mcp") {
      const extra = JSON.parse(call.extra) as Record<string, string | undefined>;
      if (extra["mcp-server"] !== undefined) this.mcpServer = extra["mcp-server"];
      if (extra["mcp-tool"] !== undefined) this.mcpTool = extra["mcp-tool"];
    }
    this.command = (call.command ?? "") as string;
    this.files = (call.files.length ? lift(call.files) : call.files) as File[];
    if (call.cwd !== null) this.cwd = call.cwd as string;
    this.rawInput = call.input;
  }

  get input(): unknown {
    return Object.defineProperty(this, "input", { value: JSON.parse(this.rawInput) }).input;
  }

  get runs(): Run[] {
    return Object.defineProperty(this, "runs", { value: runs(this) }).runs;
  }

  get allFiles(): File[] {
    return Object.defineProperty(this, "allFiles", { value: allFiles(this) }).allFiles;
  }

  replace(change: (run: Run) => unknown): string | undefined {
    return replace(this, change);
  }
}
