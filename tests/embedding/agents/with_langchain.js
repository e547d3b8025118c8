import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { hookwell } from "hookwell/host/langchain";
import { AIMessage, createAgent, tool } from "langchain";
import { z } from "zod";

import { answer, prompt, run as execute, withTarget } from "./scenario.js";

const usage_metadata = { input_tokens: 120, output_tokens: 15, input_token_details: { cache_read: 30 } };

class Model extends BaseChatModel {
  _llmType() {
    return "scripted";
  }

  bindTools() {
    return this;
  }

  async _generate(messages) {
    // As JSON, a message has the arguments that it was made with.
    const of = (isSystem) => messages.filter((it) => (it.type === "system") === isSystem).map((it) => [it.content, it]);
    const step = answer(of(true), of(false));
    const tool_calls = typeof step === "string" ? [] : [{ name: step[0], args: step[1], id: `c${messages.length}` }];
    const message = new AIMessage({ content: tool_calls.length ? "" : step, tool_calls, usage_metadata });
    return { generations: [{ message, text: message.text }] };
  }
}

export const model = new Model({});
export const run = tool(execute, { name: "run", schema: z.object({ command: z.string() }) });

await withTarget(async (target) => {
  const agent = createAgent({ model, tools: [run], middleware: target ? [await hookwell(target)] : [] });
  await agent.invoke({ messages: [prompt] }, { recursionLimit: 100 });
});
