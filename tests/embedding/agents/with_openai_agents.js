import * as sdk from "@openai/agents";
import { assistantMessage, functionCall } from "@openai/agents/testing";
import * as hookwell from "hookwell/host/openai-agents";
import { z } from "zod";

import { answer, prompt, run as execute, seen, variant, withTarget } from "./scenario.js";

sdk.setTracingDisabled(true);

export const model = {
  getResponse({ systemInstructions, input }) {
    if (variant === "tool-search" && !JSON.stringify(input).includes("tool_search_call")) {
      const providerData = { execution: "client", call_id: "search" };
      return {
        output: [{ type: "tool_search_call", status: "completed", arguments: {}, providerData }],
        usage: new sdk.Usage(),
      };
    }
    const [step, callId] = [answer(systemInstructions, input), `c${seen.requests.length}`];
    let item = typeof step === "string" ? assistantMessage(step) : functionCall(...step, { callId });
    if (variant === "shell-tool" && typeof step !== "string") {
      item = {
        type: "shell_call",
        callId,
        status: "completed",
        action: { commands: ["true", ...step[1].command.split(" ;; ")] },
      };
    }
    const usage = new sdk.Usage({ inputTokens: 120, outputTokens: 15, inputTokensDetails: [{ cached_tokens: 30 }] });
    return { output: [item], usage };
  },
};

/** A model that calls this tool once. */
function passingTo(name) {
  const items = [functionCall(name, { input: "Go on." }, { callId: "outer" }), assistantMessage("Done.")];
  return { getResponse: () => ({ output: [items.shift()], usage: new sdk.Usage() }) };
}

const parameters = z.object({ command: z.string() });
const outcome = { type: "exit", exitCode: 0 };
const each = (command) => ({ stdout: JSON.stringify(execute({ command })), stderr: "", outcome });
const shell = { run: ({ commands }) => ({ output: commands.map(each) }) };
const needsApproval = variant === "saved-state";
const errorFunction = (_, error) => String(error);
export const run = sdk.tool({ name: "run", description: "Runs.", parameters, execute, errorFunction, needsApproval });
const search = { execution: "client", description: "Finds.", parameters: { type: "object" }, execute: () => [run] };
const tools = variant === "tool-search" ? [sdk.toolSearchTool(search)] : [run, sdk.shellTool({ shell })];
const options = { maxTurns: 30 };
let agent = new sdk.Agent({ name: "worker", instructions: "MARK-own", model, tools });
if (variant === "handoff") {
  agent = new sdk.Agent({ name: "outer", model: passingTo("transfer_to_worker"), handoffs: [agent] });
} else if (variant === "agent-as-tool") {
  const worker = agent.asTool({ toolName: "worker", toolDescription: "Works.", runOptions: options });
  agent = new sdk.Agent({ name: "outer", model: passingTo("worker"), tools: [worker] });
}

await withTarget(async (target) => {
  if (!target) return sdk.run(agent, prompt);
  if (variant === "guarded") return hookwell.guarded(target, prompt, () => sdk.run(agent, prompt, options));
  let result = await hookwell.run(target, agent, prompt, options);
  while (result.interruptions.length) {
    const state = await sdk.RunState.fromString(agent, result.state.toString());
    state.getInterruptions().forEach((call) => state.approve(call));
    result = await hookwell.run(target, agent, state, options);
  }
});
