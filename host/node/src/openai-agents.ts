/**
 * Guards an agent of the OpenAI Agents SDK: `run(host, agent, prompt)` in place of the SDK's own.
 *
 * The SDK has no one place for all tools, and an agent reaches others through handoffs and through tools. So this
 * module wraps `getAllTools` of every agent. Outside `run` and `guarded` that changes nothing.
 */

import * as sdk from "@openai/agents";

import { asText } from "./link.js";
import { current, lines, ownTool, promptOf, Run, toolsOf, type Target } from "./run.js";
import { messageOf } from "./types.js";

/** For each run: extensions' tools, and what it has been told of each of the SDK's running totals. */
const runs = new WeakMap<Run, { offered: sdk.Tool[]; told: WeakMap<sdk.Usage, number[]> }>();

async function count(run: Run, usage: sdk.Usage): Promise<void> {
  const sum = (details: Record<string, number>[], key: string) => details.reduce((all, it) => all + (it[key] ?? 0), 0);
  const parts = [sum(usage.inputTokensDetails, "cached_tokens"), sum(usage.outputTokensDetails, "reasoning_tokens")];
  const [now, told] = [[usage.inputTokens, usage.outputTokens, ...parts], runs.get(run)?.told];
  const [input, output, cachedInput, reasoning] = now.map((it, at) => Math.max(it - (told?.get(usage)?.[at] ?? 0), 0));
  told?.set(usage, now);
  await run.usage({ input, output, cachedInput, reasoning });
}

/** The run that a tool is called in. It may have been listed outside any, as when a saved state is read. */
function guarding(): Run | undefined {
  const run = current.getStore();
  return run && runs.has(run) ? run : undefined;
}

function guardFunction(tool: sdk.FunctionTool): sdk.FunctionTool {
  const invoke: typeof tool.invoke = async (context, text, details) => {
    const run = guarding();
    if (!run) return tool.invoke(context, text, details);
    let asked: unknown;
    try {
      asked = JSON.parse(text || "{}");
    } catch (error) {
      return `The arguments are not valid JSON: ${messageOf(error)}`;
    }
    await count(run, context.usage);
    // Written anew in any case, so that the tool cannot read the text otherwise than the guards did.
    const execute = (judged: unknown) => tool.invoke(context, JSON.stringify(judged), details);
    const output = await run.call(tool.name, asked, execute, {
      id: details?.toolCall?.callId,
      signal: details?.signal,
    });
    return output.note ? output.text : output.value;
  };
  return Object.create(null, {
    ...Object.getOwnPropertyDescriptors(tool),
    invoke: { value: invoke, enumerable: true, writable: true },
  }) as typeof tool;
}

function guardShell(name: string, shell: sdk.Shell, usage?: sdk.Usage): sdk.Shell {
  return {
    async run(action) {
      const run = guarding();
      if (!run) return shell.run(action);
      const asked = { command: action.commands.join("\n") };
      let result: sdk.ShellResult | undefined;
      const execute = async ({ command }: typeof asked) => {
        // A shell may start each command by itself, where the guards saw one script.
        result = await shell.run({ ...action, commands: [command] });
        return lines(...result.output.map((it) => it.stdout + it.stderr));
      };
      if (usage) await count(run, usage);
      const output = await run.call(name, asked, execute);
      if (result && !output.isChanged && !output.note) return result;
      const outcome = result?.output.at(-1)?.outcome ?? { type: "exit", exitCode: 1 };
      return { output: [{ stdout: output.text, stderr: "", outcome }] };
    },
  };
}

/** Each operation is a call of the tool `create_file`, `update_file` or `delete_file`. */
function guardEditor(editor: sdk.Editor): sdk.Editor {
  const apply = async (operation: sdk.ApplyPatchOperation, perform: () => ReturnType<sdk.Editor["deleteFile"]>) => {
    const {
      type,
      path,
      diff,
      moveTo: file,
    } = operation as { type: string; path: string; diff?: string; moveTo?: string };
    const asked = { path, file, content: diff?.match(/(?<=^\+).*/gm)?.join("\n") };
    let result: sdk.ApplyPatchResult = {};
    const run = guarding();
    if (!run) return perform();
    const output = await run.call(type, asked, async (judged) => {
      const refusal = {
        status: "failed",
        output: "An extension changed this call, and a patch cannot be changed.",
      } as const;
      result = judged === asked ? ((await perform()) ?? {}) : refusal;
      return result.output ?? "";
    });
    return output.isChanged || output.note
      ? { status: output.isError ? "failed" : result.status, output: output.text }
      : result;
  };
  return {
    createFile: (operation, context) => apply(operation, () => editor.createFile(operation, context)),
    updateFile: (operation, context) => apply(operation, () => editor.updateFile(operation, context)),
    deleteFile: (operation, context) => apply(operation, () => editor.deleteFile(operation, context)),
  };
}

function guardTool(tool: sdk.Tool, usage?: sdk.Usage): sdk.Tool {
  if (tool.type === "function") return guardFunction(tool);
  if (tool.type === "apply_patch") return { ...tool, editor: guardEditor(tool.editor) };
  if (tool.type === "shell" && tool.shell) return { ...tool, shell: guardShell(tool.name, tool.shell, usage) };
  const search = sdk.getClientToolSearchExecutor(tool);
  if (!search || tool.type !== "hosted_tool") return tool;
  return sdk.attachClientToolSearchExecutor({ ...tool }, async (request) =>
    [(await search(request)) ?? []].flat().map((found) => guardTool(found, usage)),
  );
}

// eslint-disable-next-line @typescript-eslint/unbound-method -- it is called with its agent
const { getAllTools } = sdk.Agent.prototype;

sdk.Agent.prototype.getAllTools = async function (this: sdk.Agent, context: sdk.RunContext, parent) {
  const [tools, run] = [(await getAllTools.call(this, context, parent)) as sdk.Tool[], guarding()];
  if (run) await count(run, context.usage);
  const offered = (run && runs.get(run)?.offered.filter((own) => tools.every((it) => it.name !== own.name))) ?? [];
  return [...tools, ...offered].map((tool) => guardTool(tool, context.usage));
};

async function runOf(target: Target, conversation?: string): Promise<Run> {
  const offered = (await toolsOf(target)).map(({ name, description, inputSchema }) => {
    const parameters = { properties: {}, required: [], additionalProperties: true, ...inputSchema } as never;
    return sdk.tool({ name, description, parameters, strict: false, execute: (input) => ownTool(name, input) });
  });
  const run = new Run(target, conversation);
  runs.set(run, { offered, told: new WeakMap() });
  return run;
}

/** Judges the prompt, and guards the tools of every run that `work` starts, such as one with `stream: true`. */
export async function guarded<T>(target: Target, prompt: string, work: () => Promise<T>): Promise<T> {
  return (await runOf(target)).during([prompt, ""], work);
}

/** As the SDK's `run`, or that of `runner`. Give it a host, for a thread for each conversation, or one thread. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any -- as the SDK declares it
export async function run<Agent extends sdk.Agent<any, any>, Context = undefined>(
  target: Target,
  agent: Agent,
  input: string | sdk.AgentInputItem[] | sdk.RunState<Context, Agent>,
  { runner, ...options }: sdk.NonStreamRunOptions<Context, Agent> & { runner?: sdk.Runner } = {},
): Promise<sdk.RunResult<Context, Agent>> {
  if ((options.stream as unknown) === true) throw new TypeError("to stream, put the SDK's own `run` inside `guarded`");
  const conversation = (await options.session?.getSessionId()) ?? options.conversationId;
  const [run, ownFilter] = [await runOf(target, conversation), options.callModelInputFilter];
  options.callModelInputFilter = async (data) => {
    const sent = (await ownFilter?.(data)) ?? data.modelData;
    return { ...sent, instructions: lines(sent.instructions, run.instructions) || undefined };
  };
  const given = input instanceof sdk.RunState ? undefined : input;
  const history = (conversation ?? options.previousResponseId) ? undefined : given;
  return run.during([promptOf(given ?? ""), history, options.signal], async (note) => {
    if (note && !(input instanceof sdk.RunState)) {
      input = [...(typeof input === "string" ? [sdk.user(input)] : input), sdk.user(note)];
    }
    for (;;) {
      const result = await (runner ? runner.run(agent, input, options) : sdk.run(agent, input, options));
      await count(run, result.state.usage);
      const prompt = result.interruptions.length
        ? undefined
        : await run.stop(asText(result.finalOutput), options.signal);
      if (!prompt) return result;
      options.previousResponseId &&= result.lastResponseId;
      agent = result.lastAgent ?? agent;
      input = [...((conversation ?? options.previousResponseId) ? [] : result.history), sdk.user(prompt)];
    }
  });
}
