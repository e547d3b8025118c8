/** Guards a LangChain agent: `createAgent({ model, tools, middleware: [await hookwell(host)] })`. */

import { AIMessage, createMiddleware, HumanMessage, tool, ToolMessage, type AgentMiddleware } from "langchain";
import { z } from "zod";

import { renew } from "./host.js";
import { asText, newId } from "./link.js";
import { lines, ownTool, Run, toolsOf, type Target } from "./run.js";
import { Failed } from "./turn.js";
import { PromptDenied } from "./types.js";

interface Message {
  content: string | object[];
  status?: string;
  lc_kwargs?: object;
}

/** All that a tool adds to the conversation. A command holds that among other updates, in any of its forms. */
function messagesOf(result: unknown): Message[] {
  if (Array.isArray(result)) return result.flatMap(messagesOf);
  if (typeof result !== "object" || !result) return [];
  const { update, messages } = result as { update?: unknown; messages?: unknown };
  return "content" in result ? [result as Message] : messagesOf(update ?? messages);
}

const isPause = (error: unknown) => Boolean((error as { is_bubble_up?: boolean } | undefined)?.is_bubble_up);

/** Give it a host, for a thread for each `thread_id`, or one thread. Put it last, so that it judges what runs. */
export async function hookwell(target: Target): Promise<AgentMiddleware> {
  const runs = new Map<string, Run>();
  // A run that was paused may go on in another process. No hook tells of one that ends in an error.
  const runOf = (key = "", { configurable }: { configurable?: { thread_id?: string | number } }) => {
    const run = runs.get(key) ?? new Run(target, configurable?.thread_id?.toString());
    void renew(runs, key, run)?.end();
    return run;
  };
  return createMiddleware({
    name: "Hookwell",
    stateSchema: z.object({ _hookwellRun: z.string().optional(), _hookwellDenial: z.string().optional() }),
    tools: (await toolsOf(target)).map(({ name, description, inputSchema: schema }) =>
      tool((input) => ownTool(name, input), { name, description, schema }),
    ),

    async beforeAgent({ messages }, runtime) {
      const [key, since] = [newId(), messages.slice(messages.findLastIndex((it) => AIMessage.isInstance(it)) + 1)];
      const prompts = since.filter((it) => HumanMessage.isInstance(it));
      try {
        const [prompt, history] = [lines(...prompts.map((it) => it.text)), messages.map((it) => it.content)];
        const note = await runOf(key, runtime).begin(prompt, history, runtime.signal);
        return { _hookwellRun: key, _hookwellDenial: "", messages: note ? [new HumanMessage(note)] : [] };
      } catch (error) {
        runs.delete(key);
        if (!(error instanceof PromptDenied)) throw error;
        // A checkpointer has the prompt already, and would send it with the next one.
        const held = prompts.map(({ id }) => new HumanMessage({ id, content: "(Hookwell held this prompt back.)" }));
        return { _hookwellDenial: error.message, messages: held };
      }
    },

    async wrapModelCall(request, handler) {
      if (request.state._hookwellDenial) throw new PromptDenied(request.state._hookwellDenial);
      const run = runOf(request.state._hookwellRun, request.runtime);
      const systemMessage = run.instructions ? request.systemMessage.concat(`\n${run.instructions}`) : undefined;
      const response = await handler(systemMessage ? { ...request, systemMessage } : request);
      const used = response.usage_metadata;
      const [cachedInput, reasoning] = [used?.input_token_details?.cache_read, used?.output_token_details?.reasoning];
      await run.usage({ input: used?.input_tokens, output: used?.output_tokens, cachedInput, reasoning });
      return response;
    },

    async wrapToolCall(request, handler) {
      const { name, args, id = "" } = request.toolCall;
      const failure = (content: string) => new ToolMessage({ content, name, tool_call_id: id, status: "error" });
      let result: Awaited<ReturnType<typeof handler>> | undefined;
      const execute = async (judged: typeof args) => {
        try {
          result = await handler({ ...request, toolCall: { ...request.toolCall, args: judged } });
        } catch (error) {
          if (isPause(error) || request.runtime.signal?.aborted) throw error;
          // LangChain does this itself only for an agent with no such middleware.
          result = failure(`${String(error)}\n Please fix your mistakes.`);
        }
        const contents = messagesOf(result).map((it) => it.content);
        const value = contents.length === 1 ? contents[0] : contents;
        return messagesOf(result).some((it) => it.status === "error") ? new Failed(value) : value;
      };
      const options = { id, signal: request.runtime.signal, readError: () => undefined };
      const output = await runOf(request.state._hookwellRun, request.runtime).call(name, args, execute, options);
      const messages = messagesOf(result);
      for (const [index, message] of messages.entries()) {
        const value: unknown = messages.length > 1 && Array.isArray(output.value) ? output.value[index] : output.value;
        let content = !output.isChanged ? message.content : Array.isArray(value) ? (value as []) : asText(value);
        if (output.note && index === messages.length - 1) {
          const text = output.note;
          content = typeof content === "string" ? lines(content, text) : [...content, { type: "text", text }];
        }
        const changed = { content, ...(output.isError && "tool_call_id" in message && { status: "error" }) };
        // A message is stored and copied from the arguments that it was made with.
        for (const it of [message, message.lc_kwargs ?? {}]) Object.assign(it, changed);
      }
      return result ?? failure(output.text);
    },

    afterAgent: {
      canJumpTo: ["model"],
      async hook({ messages, _hookwellRun: key = "" }, runtime) {
        const [run, last] = [runOf(key, runtime), messages.at(-1)];
        const prompt = await run.stop(AIMessage.isInstance(last) ? last.text : undefined, runtime.signal);
        if (prompt) return { messages: [new HumanMessage(prompt)], jumpTo: "model" };
        runs.delete(key);
        return run.end().then(() => undefined);
      },
    },
  });
}
