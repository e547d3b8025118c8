import { workspace, type Tool } from "hookwell";

export const tools: Record<string, Tool> = {
  count_lines: {
    description: "Counts the lines of a Markdown file in the workspace.",
    inputSchema: { type: "object", properties: { path: { type: "string" } }, required: ["path"] },
    readOnly: true,
    run: ({ path }: { path: string }) => String(workspace.readText(path).split("\n").length - 1),
  },
};
