import { ask } from "../../adapter/bridge.js";

/**
 * @typedef {{ type: string, text?: string }} Part
 * @typedef {{ content: Part[], structuredContent?: unknown }} Result
 * @typedef {{ toolName: string, toolCallId: string, input: Record<string, unknown> }} Call
 *
 * @typedef {object} Events
 * @property {{ reason: string }} session_start
 * @property {{ reason: string }} session_shutdown
 * @property {unknown} session_before_compact
 * @property {unknown} session_compact
 * @property {{ text: string }} input
 * @property {Call} tool_call
 * @property {Call & Result & { isError: boolean }} tool_result
 * @property {{ message: { content: Part[], usage?: Usage } }} turn_end
 * @property {{ outcome: string, entries: unknown[] }} agent_before_settle
 * @property {{ aborted: boolean }} agent_settled
 *
 * @typedef {{ input: number, output: number, cacheRead: number, cacheWrite: number, reasoning?: number }} Usage
 *
 * @typedef {object} Context
 * @property {string} cwd
 * @property {boolean} hasUI
 * @property {{ id: string }} [model]
 * @property {AbortSignal} [signal]
 * @property {{ getSessionId(): string, getSessionFile(): string | undefined, getEntries(): { type: string }[] }} sessionManager
 * @property {{ notify(text: string, level: string): void, confirm(title: string, text: string, options: object): Promise<boolean> }} ui
 *
 * @typedef {object} Pi
 * @property {<Name extends keyof Events>(name: Name, handler: (event: Events[Name], ctx: Context) => unknown) => void} on
 * @property {(message: object, options: object) => void} sendMessage
 */

const failure = (/** @type {unknown} */ error) => `Hookwell's plugin failed, so this is denied (${String(error)}).`;

const callFields = (/** @type {Call} */ call) => ({
  tool_name: call.toolName,
  tool_input: call.input,
  tool_use_id: call.toolCallId,
});

/** Without `structuredContent`, pi drops the original, so a calling script does not get it either. */
const withheld = (/** @type {string | undefined} */ text) => ({
  content: [{ type: "text", text }],
  details: {},
  isError: true,
});

/**
 * @param {Context} ctx
 * @param {string} text
 */
function tell(ctx, text) {
  if (ctx.hasUI) ctx.ui.notify(text, "warning");
  else process.stderr.write(`${text}\n`);
}

/** @param {Pi} pi */
export default function hookwell(pi) {
  let lastText = "";
  /** @type {{ input: number, cached_input: number, output: number, reasoning: number } | undefined} */
  let unreported;

  /**
   * @param {string} name
   * @param {Context} ctx
   * @param {Record<string, unknown>} fields
   */
  async function send(name, ctx, fields = {}) {
    const usage = unreported;
    unreported = undefined;
    const answer = await ask(name, {
      session_id: ctx.sessionManager.getSessionId(),
      cwd: ctx.cwd,
      model: ctx.model?.id,
      transcript_path: ctx.sessionManager.getSessionFile(),
      usage,
      ...fields,
    });
    for (const notice of answer.notices ?? []) tell(ctx, notice);
    // In a message of its own, as the result of a call from a script may never reach the model.
    if (answer.context) {
      pi.sendMessage({ customType: "hookwell", content: answer.context, display: false }, { triggerTurn: false });
    }
    return answer;
  }

  pi.on("session_start", async ({ reason }, ctx) => {
    if (reason === "reload") return;
    // `pi --continue` gives "startup" as its reason.
    const resumed = ctx.sessionManager.getEntries().some(({ type }) => type === "message");
    await send("SessionStart", ctx, { source: reason === "fork" ? reason : resumed ? "resume" : "startup" });
  });

  pi.on("input", async ({ text }, ctx) => {
    try {
      const answer = await send("UserPromptSubmit", ctx, { prompt: text });
      if (answer.decision !== "deny") return undefined;
      tell(ctx, answer.reason ?? "Hookwell held this prompt back.");
    } catch (error) {
      process.stderr.write(`${failure(error)}\n`);
    }
    return { action: "handled" };
  });

  // pi blocks the call if this throws.
  pi.on("tool_call", async (call, ctx) => {
    const { decision, reason = "", input } = await send("PreToolUse", ctx, { ...callFields(call), can_ask: ctx.hasUI });
    if (decision === "deny") return { block: true, reason };
    if (decision === "ask" && !(await ctx.ui.confirm("Hookwell", reason, { signal: ctx.signal }))) {
      await send("ToolEnded", ctx, callFields(call));
      return { block: true, reason: `The user did not allow this. ${reason}` };
    }
    if (input) {
      // pi runs the tool with this very object.
      for (const key of Object.keys(call.input)) Reflect.deleteProperty(call.input, key);
      Object.assign(call.input, input);
    }
    return undefined;
  });

  pi.on("tool_result", async (call, ctx) => {
    try {
      const answer = await send("PostToolUse", ctx, {
        ...callFields(call),
        tool_response: { content: call.content, structuredContent: call.structuredContent },
        success: !call.isError,
      });
      return answer.decision === "deny" ? withheld(answer.reason) : answer.output;
    } catch (error) {
      return withheld(failure(error));
    }
  });

  pi.on("turn_end", ({ message: { content, usage } }, ctx) => {
    lastText = content.map((part) => part.text ?? "").join("");
    if (!usage || ctx.sessionManager.getSessionFile()) return;
    unreported ??= { input: 0, cached_input: 0, output: 0, reasoning: 0 };
    unreported.input += usage.input + usage.cacheRead + usage.cacheWrite;
    unreported.cached_input += usage.cacheRead;
    unreported.output += usage.output;
    unreported.reasoning += usage.reasoning ?? 0;
  });

  pi.on("agent_before_settle", async ({ outcome, entries }, ctx) => {
    if (outcome === "error") await send("StopFailure", ctx);
    if (outcome !== "completed") return undefined;
    const answer = await send("Stop", ctx, { last_assistant_message: lastText });
    if (answer.decision !== "continue") return undefined;
    const prompt = { type: "custom_message", customType: "hookwell", content: answer.reason, display: true };
    return { entries: [...entries, prompt], continue: true };
  });

  pi.on("agent_settled", async ({ aborted }, ctx) => {
    if (aborted) await send("Interrupt", ctx);
  });

  pi.on("session_before_compact", async (_, ctx) => {
    await send("PreCompact", ctx);
  });

  pi.on("session_compact", async (_, ctx) => {
    await send("SessionStart", ctx, { source: "compact" });
  });

  pi.on("session_shutdown", async ({ reason }, ctx) => {
    if (reason !== "reload") await send("SessionEnd", ctx);
  });
}
