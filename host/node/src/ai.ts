/** Guards the Vercel AI SDK: `generateText(host, options)` in place of the SDK's own. */

import * as ai from "ai";

import { ownTool, promptOf, Run, toolsOf, type Target } from "./run.js";

type Options = Parameters<typeof ai.generateText>[0];

function isStream(value: unknown): value is AsyncIterable<unknown> {
  return typeof value === "object" && value !== null && Symbol.asyncIterator in value;
}

function guardTool(run: Run, name: string, tool: ai.Tool): ai.Tool {
  const { execute, toModelOutput } = tool as ai.Tool<unknown, unknown>;
  // What the model is to get, for each call whose result cannot simply stand.
  const told = new Map<string, string>();
  if (!execute) return tool;
  return {
    ...tool,
    async execute(input: unknown, options: Parameters<typeof execute>[1]) {
      const { toolCallId, abortSignal: signal } = options;
      let result: unknown;
      const runIt = async (judged: unknown) => {
        result = await execute(judged, options);
        // Only the last part of a stream reaches the model.
        if (isStream(result)) for await (const part of result) result = part;
        return toModelOutput ? toModelOutput({ toolCallId, input: judged, output: result }) : result;
      };
      const output = await run.call(name, input, runIt, { id: toolCallId, signal });
      if (output.isError) throw new Error(output.text);
      if (!output.isChanged && !output.note) return result;
      if (!toModelOutput) return output.note ? output.text : output.value;
      told.set(toolCallId, output.text);
      return output.isChanged ? output.text : result;
    },
    toModelOutput:
      toModelOutput &&
      ((call: Parameters<typeof toModelOutput>[0]) => {
        const value = told.get(call.toolCallId);
        return value === undefined ? toModelOutput(call) : { type: "text", value };
      }),
  };
}

/** The options with guarded tools, extensions' tools and context, and a count of tokens. */
async function guardOptions(run: Run, options: Options, messages: ai.ModelMessage[]): Promise<Options> {
  const own = (await toolsOf(run.thread)).map(({ name, description, inputSchema }): [string, ai.Tool] => [
    name,
    ai.tool({ description, inputSchema: ai.jsonSchema(inputSchema), execute: (input) => ownTool(name, input) }),
  ]);
  const all = [...own, ...Object.entries(options.tools ?? {})];
  const given = options.instructions ?? (options as { system?: Options["instructions"] }).system;
  const system = typeof given === "string" ? [{ role: "system" as const, content: given }] : [given ?? []].flat();
  const more = run.instructions ? [{ role: "system" as const, content: run.instructions }] : [];
  return {
    ...options,
    prompt: undefined,
    messages,
    ...(more.length ? { instructions: [...system, ...more] } : { instructions: given }),
    tools: Object.fromEntries(all.map(([name, tool]) => [name, guardTool(run, name, tool)])),
    async onLanguageModelCallEnd(event) {
      const { inputTokens: input, outputTokens: output, inputTokenDetails, outputTokenDetails } = event.usage;
      const [cachedInput, reasoning] = [inputTokenDetails.cacheReadTokens, outputTokenDetails.reasoningTokens];
      await run.usage({ input, output, cachedInput, reasoning });
      await options.onLanguageModelCallEnd?.(event);
    },
  };
}

function messagesOf({ prompt, messages }: Options, note = ""): ai.ModelMessage[] {
  const given = typeof prompt === "string" ? [{ role: "user" as const, content: prompt }] : (prompt ?? messages);
  // The answer to a request for approval must stay last.
  return note && given.at(-1)?.role !== "tool" ? [...given, { role: "user", content: note }] : given;
}

/** As the SDK's `generateText`. Give it a host, for a thread of its own, or one thread. */
export function generateText<Tools extends ai.ToolSet>(
  target: Target,
  given: Parameters<typeof ai.generateText<Tools>>[0],
): ReturnType<typeof ai.generateText<Tools>> {
  const [run, options] = [new Run(target), given as Options];
  return run.during([promptOf(messagesOf(options)), messagesOf(options), options.abortSignal], async (note) => {
    for (let messages = messagesOf(options, note); ;) {
      const result = await ai.generateText(await guardOptions(run, options, messages));
      // Calls that wait for approval, or steps that have run out, are the caller's to go on with.
      const prompt =
        result.finishReason === "tool-calls" ? undefined : await run.stop(result.text, options.abortSignal);
      if (!prompt) return result;
      messages = [...messages, ...result.responseMessages, { role: "user", content: prompt }];
    }
  }) as unknown as ReturnType<typeof ai.generateText<Tools>>;
}

/** As the SDK's `streamText`, once the prompt is judged. It does not go on after a stop. */
export async function streamText<Tools extends ai.ToolSet>(
  target: Target,
  given: Parameters<typeof ai.streamText<Tools>>[0],
): Promise<ReturnType<typeof ai.streamText<Tools>>> {
  const [run, options] = [new Run(target), given as Options];
  const note = await run.begin(promptOf(messagesOf(options)), messagesOf(options), options.abortSignal);
  const guarded = (await guardOptions(run, options, messagesOf(options, note))) as typeof given;
  const result = ai.streamText(guarded);
  const end = () => run.end();
  void result.steps.then(end, end);
  return result;
}
