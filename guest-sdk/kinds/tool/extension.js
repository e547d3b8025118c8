import { workspace } from "hookwell";

export const tools = {
  count_lines: {
    description: "Counts the lines of a Markdown file in the workspace.",
    inputSchema: { type: "object", properties: { path: { type: "string" } }, required: ["path"] },
    readOnly: true,
    /** @param {{ path: string }} input */
    run: ({ path }) => String(workspace.readText(path).split("\n").length - 1),
  },
};
