"""Does what ../rust/src/lib.rs does."""

from typing import Any

import commands  # noqa: F401
from fields import fields, reply

import hookwell as hw
from hookwell import log, settings, state


def trace(*values: object) -> None:
    log.info(fields(*values))


def trace_files(files: list[hw.File]) -> None:
    for it in files:
        trace("file", it.path, it.named_path, it.access, it.text, it.old_text)


def trace_call(function: str, call: hw.ToolCall) -> None:
    trace(function, call.id, call.name, call.kind, call.command, call.cwd)
    if call.mcp_server:
        trace("mcp", call.mcp_server, call.mcp_tool)
    trace_files(call.files)


def trace_output(output: hw.ToolOutput) -> None:
    trace("output", output.success, len(output.parts), ",".join(output.parts))


def decide(text: str) -> hw.Decision:
    match text.partition(" "):
        case "deny", _, reason:
            return hw.Deny(reason)
        case "ask", _, reason:
            return hw.Ask(reason)
        case "error", _, message:
            raise hw.Error(message, code="custom")
        case "crash", _, message:
            raise ValueError(message)
    return None


@hw.guard
def guard(call: hw.ToolCall) -> hw.Decision:
    trace_call("guard", call)
    hw.cite("größe")
    return decide(call.command)


@hw.prompt_guard
def prompt_guard(prompt: hw.Prompt) -> hw.Decision:
    trace("prompt-guard", prompt.text)
    trace_files(prompt.files)
    return decide(prompt.text)


@hw.approval
def approval(request: hw.ApprovalRequest) -> hw.Claim:
    trace_call("approval", request.call)
    reason = request.prompt
    claims: dict[str, hw.Claim] = {
        "allow": hw.Allow(),
        "ask": hw.Ask(reason),
        "deny": hw.Deny(reason),
        "abort": hw.Abort(reason),
    }
    return claims.get(request.call.command)


def trace_line(call: hw.ToolCall) -> None:
    for it in call.runs:
        attached = ",".join(f"{each.kind} {each.target}" for each in it.redirections)
        place = it.place and call.command[it.place]
        trace("run", it.program, it.path, ",".join(it.args), it.cwd, it.via, attached, ",".join(it.unresolved), place)
    for file in call.all_files:
        trace("uses", file.access, file.path)


@hw.rewriter
def rewriter(call: hw.ToolCall) -> str | dict[str, Any] | None:
    trace_call("rewriter", call)
    hw.note("umgeschrieben ✓")
    word, _, command = call.command.partition(" ")
    if word.startswith("runs"):
        trace_line(call)
    elif "npm" in call.command:
        return call.replace(lambda run: ["pnpm", *run.args, "a b"] if run.program == "npm" else None)
    return command if word == "rewrite" else call.input["replacement"] if word == "replace" else None


@hw.output_rewriter
def output_rewriter(call: hw.ToolCall, output: hw.ToolOutput) -> list[str] | None:
    trace_call("output-rewriter", call)
    trace_output(output)
    return output.parts[::-1] if call.command == "reverse" else None


@hw.stop_check
def stop_check(stop: hw.Stop) -> str | None:
    trace("stop-check", stop.retries, ",".join(f"{it.access} {it.path}" for it in stop.files))
    return f"Fix {len(stop.files)} files ✓" if stop.files else None


@hw.turn_item
def turn_item(item: hw.Item) -> str | None:
    trace("turn-item", item.id, item.kind, item.text)
    return item.text.removeprefix("edit ") if item.text.startswith("edit ") else None


@hw.thread_start
def thread_start(config: hw.ThreadConfig) -> None:
    trace("thread-start", config.model, config.mode)


@hw.thread_resume
def thread_resume(config: hw.ThreadConfig) -> None:
    trace("thread-resume", config.model, config.mode)


@hw.thread_idle
def thread_idle() -> None:
    trace("thread-idle")


@hw.thread_stop
def thread_stop() -> None:
    trace("thread-stop")


@hw.turn_start
def turn_start(turn: hw.TurnStart) -> None:
    state.turn.set("started", True)
    trace("turn-start", turn.started_by, turn.extension, turn.prompt)


@hw.turn_stop
def turn_stop(turn: hw.TurnStop) -> None:
    trace("turn-stop", turn.last_message)


@hw.turn_abort
def turn_abort(reason: hw.AbortReason) -> None:
    trace("turn-abort", reason)


@hw.tool_start
def tool_start(run: hw.ToolRun) -> None:
    trace("tool-start", run.id, run.name, run.kind, run.source)


@hw.tool_finish
def tool_finish(run: hw.ToolRun, outcome: hw.Outcome) -> None:
    trace("tool-finish", run.id, outcome.status, outcome.success, outcome.handler_ran)


@hw.context
def context(moment: hw.Moment) -> str | list[str | hw.Fragment] | None:
    trace("context", moment.name, moment.prompt)
    if moment.call:
        trace_call("call", moment.call)
    if moment.output:
        trace_output(moment.output)
    word: str = settings.get("word")
    if moment.name is hw.MomentName.THREAD_START:
        return [word, hw.Fragment("règle", slot=hw.Slot.DEVELOPER_POLICY)]
    return word if moment.name is hw.MomentName.COMPACTION else None


@hw.idle_turn
def idle_turn(idle: hw.Idle) -> str | hw.Item | None:
    trace("propose", idle.turns_in_a_row)
    if idle.turns_in_a_row == 1:
        return hw.Item(kind=hw.ItemKind.USER_MESSAGE, text="roh ✓")
    return "weiter ✓" if idle.turns_in_a_row == 0 else None


@hw.confirm_idle_turn
def confirm_idle_turn(proposal: str | hw.Item) -> bool:
    if isinstance(proposal, str):
        trace("confirm", "context", proposal)
        return True
    trace("confirm", proposal.kind, proposal.text)
    return False


@hw.config_changed
def config_changed(change: hw.ConfigChange) -> None:
    trace("config-old", change.old_config.model, change.old_config.mode)
    trace("config-new", change.new_config.model, change.new_config.mode)
    trace("settings", change.old_settings.get("word"), change.new_settings.get("word"))


@hw.token_usage
def token_usage(usage: hw.Usage) -> None:
    for name, it in ("last", usage.last), ("total", usage.total):
        trace(name, it.input, it.cached_input, it.output, it.reasoning)
    trace("window", usage.context_window)


@hw.event
def event(event: hw.Event) -> None:
    trace("event", event.name, event.detail, event.text)


SCHEMA = {"type": "object", "properties": {"text": {"type": "string"}}}


@hw.tool(name="peek", description="Only looks", input_schema=SCHEMA, read_only=True)
@hw.tool(input_schema=SCHEMA)
def keep(given: dict[str, str]) -> str | hw.Reply:
    """Behält Text"""

    def store() -> str:
        state.thread.set("kept", given.get("text", ""))
        return fields("kept", given.get("text"))

    return reply(store)
