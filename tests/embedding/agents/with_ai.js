import * as ai from "ai";
import { convertArrayToReadableStream, MockLanguageModelV4 } from "ai/test";
import { generateText, streamText } from "hookwell/host/ai";
import { z } from "zod";

import { answer, prompt, run as execute, variant, withTarget } from "./scenario.js";

const usage = { inputTokens: { total: 120, cacheRead: 30 }, outputTokens: { total: 15 } };

function doGenerate({ prompt }) {
  const of = (isSystem) => prompt.filter((it) => (it.role === "system") === isSystem);
  const step = answer(of(true), of(false));
  const call = {
    type: "tool-call",
    toolCallId: `c${prompt.length}`,
    toolName: step[0],
    input: JSON.stringify(step[1]),
  };
  const [unified, part] = typeof step === "string" ? ["stop", { type: "text", text: step }] : ["tool-calls", call];
  return { content: [part], finishReason: { unified }, usage, warnings: [] };
}

function doStream(request) {
  const { content, finishReason } = doGenerate(request);
  const calls = content.filter((it) => it.type === "tool-call");
  return { stream: convertArrayToReadableStream([...calls, { type: "finish", finishReason, usage }]) };
}

const inputSchema = z.object({ command: z.string() });
const tool = {
  parts: {
    async *execute(input) {
      yield "Working";
      yield await execute(input);
    },
    toModelOutput: ({ output }) => ({ type: "json", value: { output } }),
  },
}[variant] ?? { execute };
export const run = ai.tool({ inputSchema, ...tool });
export const model = new MockLanguageModelV4({ doGenerate, doStream });
const options = { model, prompt, system: "MARK-own", tools: { run }, stopWhen: ai.stepCountIs(30) };

await withTarget(async (target) => {
  if (variant === "stream") await (await streamText(target, options)).steps;
  else await (target ? generateText(target, options) : ai.generateText(options));
});
