/** Guards the Claude Agent SDK: `query({ prompt, options: await guard(host, options) })`. */

import { isDeepStrictEqual } from "node:util";

import { createSdkMcpServer, tool } from "@anthropic-ai/claude-agent-sdk";
import type { HookCallback, HookInput, Options, SyncHookJSONOutput } from "@anthropic-ai/claude-agent-sdk";
import { z } from "zod";

import { Call, DENIED, runExtensionTool, WITHHELD } from "./call.js";
import { LONGEST_MS } from "./child.js";
import { Host } from "./host.js";
import { toolsOf, type Target } from "./run.js";
import { HELD, REFUSED } from "./turn.js";
import { messageOf, type Tool } from "./types.js";

const SERVER = "hookwell";
const EVENTS = ["UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse", "PostToolUseFailure"] as const;
const NOTICES = ["PreCompact", "PostCompact", "Notification", "SubagentStart", "SubagentStop"] as const;

const deny = (permissionDecisionReason: string): SyncHookJSONOutput => ({
  hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "deny", permissionDecisionReason },
});

/** The same shape with no text, since an output of another shape is ignored. */
const blank = (value: unknown): unknown =>
  JSON.parse(JSON.stringify(value ?? ""), (key, it: unknown) =>
    typeof it === "string" && !["type", "mode", "status"].includes(key) ? "" : it,
  );

function failClosed(event: HookInput, cause: string): SyncHookJSONOutput {
  if (event.hook_event_name === "PreToolUse") return deny(`${DENIED}: ${cause}.`);
  if (event.hook_event_name === "UserPromptSubmit") return { decision: "block", reason: `${HELD}: ${cause}.` };
  if (event.hook_event_name !== "PostToolUse") return {};
  const hookSpecificOutput = { hookEventName: "PostToolUse", updatedToolOutput: blank(event.tool_response) } as const;
  return { decision: "block", reason: `${WITHHELD}: ${cause}.`, hookSpecificOutput };
}

/**
 * The options with Hookwell's hooks and its extensions' tools. Give it a host, or one thread.
 *
 * A guard's question goes to the host's `ask`, or else to the options' `canUseTool`.
 */
export async function guard(target: Target, options: Options = {}): Promise<Options> {
  const { link } = target;
  const { ask } = link.setup;
  // The calls of extensions' tools that are about to run, since MCP does not say whose a call is.
  let callers: { name: string; input: unknown; thread: string }[] = [];

  async function answer(event: HookInput, signal: AbortSignal): Promise<SyncHookJSONOutput> {
    const thread = target instanceof Host ? target.keep(event.session_id, options.cwd) : target;
    const params = { format: "claude", event, can_ask: Boolean(ask ?? options.canUseTool) };
    const { answer } = await thread.request<{ answer: SyncHookJSONOutput }>("hook", params, signal);
    if (event.hook_event_name !== "PreToolUse") return answer;
    const said = answer.hookSpecificOutput?.hookEventName === "PreToolUse" ? answer.hookSpecificOutput : undefined;
    const call = { id: event.tool_use_id, name: event.tool_name, input: said?.updatedInput ?? event.tool_input };
    if (ask && said?.permissionDecision === "ask") {
      const question = new Call(
        link,
        { thread: thread.id, call },
        { decision: "ask", reason: said.permissionDecisionReason },
      );
      const agrees: unknown = await ask(question);
      if (agrees !== true) return question.refuse().then(() => deny(REFUSED));
      said.permissionDecision = "allow";
    }
    if (call.name.startsWith(`mcp__${SERVER}__`) && said?.permissionDecision !== "deny") {
      callers = [...callers.slice(-63), { name: call.name, input: call.input, thread: thread.id }];
    }
    return answer;
  }

  // The SDK runs a call whose hook throws.
  const hook: HookCallback = (event, _, { signal }) =>
    answer(event, signal).catch((error: unknown) => {
      link.tell(`Hookwell: ${messageOf(error)}`);
      return failClosed(event, messageOf(error));
    });

  function offer({ name, description, inputSchema }: Tool) {
    const { shape } = z.fromJSONSchema({ properties: {}, ...inputSchema }) as z.ZodObject;
    return tool(name, description, shape, async (input) => {
      const ofTool = callers.filter((it) => it.name === `mcp__${SERVER}__${name}`);
      // The schema may have filled in defaults.
      const caller =
        ofTool.find((it) => isDeepStrictEqual(it.input, input)) ?? (ofTool.length === 1 ? ofTool[0] : undefined);
      callers = callers.filter((it) => it !== caller);
      const { text, success } = await runExtensionTool(link, { ...caller, name });
      return { content: [{ type: "text", text }], isError: !success };
    });
  }

  const [hooks, tools] = [{ ...options.hooks }, await toolsOf(target)];
  for (const event of [...EVENTS, "Stop", "StopFailure", ...NOTICES] as const) {
    const onFailure = event === "PreToolUse" || event === "UserPromptSubmit" ? "block" : undefined;
    hooks[event] = [...(hooks[event] ?? []), { hooks: [hook], timeout: (2 * LONGEST_MS) / 1000, onFailure }];
  }
  if (!tools.length) return { ...options, hooks };
  const mcpServers = { ...options.mcpServers, [SERVER]: createSdkMcpServer({ name: SERVER, tools: tools.map(offer) }) };
  return { ...options, hooks, mcpServers, allowedTools: [...(options.allowedTools ?? []), `mcp__${SERVER}`] };
}
