import { query } from "@anthropic-ai/claude-agent-sdk";
import { guard } from "hookwell/host/claude-agent-sdk";

import { prompt, seen, variant, withTarget } from "./scenario.js";

function canUseTool(_, input, { decisionReason }) {
  seen.questions.push(decisionReason);
  const agrees = input.command.includes("agree");
  return agrees ? { behavior: "allow", updatedInput: input } : { behavior: "deny", message: "The user refused." };
}

await withTarget(async (target) => {
  const options = { allowedTools: ["Bash"], canUseTool: variant === "can-use-tool" ? canUseTool : undefined };
  for await (const message of query({ prompt, options: target ? await guard(target, options) : options })) {
    console.log(message.type, JSON.stringify(message));
  }
});
