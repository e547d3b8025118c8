import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { Command, MemorySaver } from "@langchain/langgraph";
import { hookwell } from "hookwell/host/langchain";
import { AIMessage, createAgent, HumanMessage, tool } from "langchain";
import { z } from "zod";

import { answer, prompt, run as execute, seen, variant, withTarget } from "./scenario.js";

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
    const of = (isSystem) =>
      messages
        .filter((it) => (it.type === "system") === isSystem)
        .map((it) => [...new Set([it.content, it.lc_kwargs.content])]);
    const step = answer(of(true), of(false));
    const tool_calls = typeof step === "string" ? [] : [{ name: step[0], args: step[1], id: `c${messages.length}` }];
    const message = new AIMessage({ content: tool_calls.length ? "" : step, tool_calls, usage_metadata });
    return { generations: [{ message, text: message.text }] };
  }
}

export const model = new Model({});
const command = (input, { toolCall }) => {
  const content = JSON.stringify(execute(input));
  return new Command({
    update: { messages: [{ role: "tool", tool_call_id: toolCall.id, content }, new HumanMessage(content)] },
  });
};
export const run = tool(variant === "command" ? command : execute, {
  name: "run",
  schema: z.object({ command: z.string() }),
});

await withTarget(async (target) => {
  const [middleware, checkpointer] = [target ? [await hookwell(target)] : [], new MemorySaver()];
  const agent = createAgent({ model, tools: [run], systemPrompt: "MARK-own", middleware, checkpointer });
  const config = { recursionLimit: 100, configurable: { thread_id: "a" } };
  await agent.invoke({ messages: [prompt] }, config).finally(async () => {
    seen.stored = (await agent.graph.getState(config)).values.messages.map((it) => it.text);
  });
});
