"""Guards an agent of the OpenAI Agents SDK: `await run(host, agent, prompt)` in place of `Runner.run`.

The SDK has no one place for all tools, and an agent reaches others through handoffs and through tools. So this module
wraps `get_all_tools` of every agent. Outside `run` and `guarded` that changes nothing.
"""

import asyncio
import contextlib
import copy
import inspect
import json
import shlex
from collections.abc import AsyncIterator, Callable
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

from agents import (
    Agent,
    AgentBase,
    ApplyPatchResult,
    ApplyPatchTool,
    CustomTool,
    FunctionTool,
    ItemHelpers,
    LocalShellTool,
    RunConfig,
    Runner,
    RunResult,
    ShellTool,
    ToolOutputText,
    Usage,
)

from ._call import Output
from ._run import Run, Target, current, own_tool, tools_of
from ._steps import Invoke, wait
from ._types import Tokens, Tool

# For each run: extensions' tools, and what it has been told of each of the SDK's running totals.
_offered: "WeakKeyDictionary[Run, list[FunctionTool]]" = WeakKeyDictionary()
_told: "WeakKeyDictionary[Run, dict[int, tuple[Usage, list[int]]]]" = WeakKeyDictionary()


async def _count(run: Run, usage: Usage) -> None:
    cached, reasoning = usage.input_tokens_details.cached_tokens, usage.output_tokens_details.reasoning_tokens
    now, told = [usage.input_tokens, usage.output_tokens, cached or 0, reasoning or 0], _told.setdefault(run, {})
    before, told[id(usage)] = told.get(id(usage), (usage, [0] * 4))[1], (usage, now)
    await wait(run.usage(Tokens(*(max(new - old, 0) for new, old in zip(now, before, strict=True)))))


async def _call(
    run: Run,
    context: Any,
    name: str,
    input: Any,
    function: Callable[[Any], Any],
    read: Callable[[Any], Any],
    mcp: Any = None,
) -> tuple[Output, Any]:
    """Returns what the model may see, and the tool's own result if that can stand."""
    result = None

    async def execute(judged: Any) -> Any:
        nonlocal result
        result = await Invoke(function, judged).wait()
        return read(result)

    if context:
        await _count(run, context.usage)
    output = await wait(run.call(name, input, getattr(context, "tool_call_id", None), execute, mcp=mcp))
    return output, result


def _function(run: Run, tool: FunctionTool | CustomTool) -> FunctionTool | CustomTool:
    async def invoke(context: Any, text: str) -> Any:
        asked: Any = {"input": text}
        if isinstance(tool, FunctionTool):
            try:
                asked = json.loads(text or "{}")
            except ValueError as error:
                return f"The arguments are not valid JSON: {error}"

        def execute(judged: Any) -> Any:
            # Written anew in any case, so that the tool cannot read the text otherwise than the guards did.
            return tool.on_invoke_tool(
                context, json.dumps(judged) if isinstance(tool, FunctionTool) else judged["input"]
            )

        mcp = (getattr(tool, "_mcp_tool_binding", None) or ())[:2] or None
        output, result = await _call(run, context, tool.name, asked, execute, ItemHelpers._convert_tool_output, mcp)
        if isinstance(output.value, str):
            return output.text if output.is_changed or output.note else result
        parts = [{**part, "type": part["type"].removeprefix("input_")} for part in output.value]
        if output.is_changed or output.note:
            return parts + ([ToolOutputText(text=output.note)] if output.note else [])
        return result

    guarded = copy.copy(tool)
    guarded.on_invoke_tool = invoke
    return guarded


def _shell(run: Run, tool: Any) -> Any:
    async def executor(request: Any) -> Any:
        action = request.data.action
        is_local = isinstance(tool, LocalShellTool)
        asked = {"command": shlex.join(action.command) if is_local else "\n".join(action.commands)}
        asked |= {"cwd": action.working_directory} if is_local and action.working_directory else {}

        def execute(judged: Any) -> Any:
            # An executor may start each command by itself, where the guards saw one script.
            if judged["command"] == asked["command"] and (is_local or len(action.commands) == 1):
                return tool.executor(request)
            changed = copy.deepcopy(request.data)
            if is_local:
                changed.action.command = ["sh", "-c", judged["command"]]
            else:
                changed.action.commands = [judged["command"]]
            return tool.executor(replace(request, data=changed))

        def read(result: Any) -> str:
            return "\n".join(it.stdout + it.stderr for it in result.output) if hasattr(result, "output") else result

        output, result = await _call(run, request.ctx_wrapper, tool.name, asked, execute, read)
        return output.text if output.is_changed or output.note else result

    guarded = copy.copy(tool)
    guarded.executor = executor
    return guarded


class _Editor:
    """Each operation is a call of the tool `create_file`, `update_file` or `delete_file`."""

    def __init__(self, run: Run, editor: Any) -> None:
        self._run, self._editor = run, editor

    async def _apply(self, operation: Any) -> Any:
        asked = {"path": operation.path}
        if operation.type != "delete_file":
            lines = (operation.diff or "").splitlines()
            asked["content"] = "\n".join(line[1:] for line in lines if line.startswith("+"))
        asked |= {"file": operation.move_to} if operation.move_to else {}

        def execute(judged: Any) -> Any:
            if judged != asked:
                return ApplyPatchResult("failed", "An extension changed this call, and a patch cannot be changed.")
            return getattr(self._editor, operation.type)(operation)

        def read(result: Any) -> Any:
            return getattr(result, "output", result) or ""

        output, result = await _call(self._run, operation.ctx_wrapper, operation.type, asked, execute, read)
        status: Any = "failed" if output.is_error else getattr(result, "status", None)
        return ApplyPatchResult(status, output.text) if output.is_changed or output.note else result

    create_file = update_file = delete_file = _apply


def _guard(run: Run, tool: Any) -> Any:
    if isinstance(tool, FunctionTool | CustomTool):
        return _function(run, tool)
    if isinstance(tool, ShellTool | LocalShellTool) and tool.executor:
        return _shell(run, tool)
    if isinstance(tool, ApplyPatchTool):
        tool = copy.copy(tool)
        tool.editor = _Editor(run, tool.editor)
    return tool


def _offer(tool: Tool) -> FunctionTool:
    async def invoke(_: Any, text: str) -> str:
        return await wait(own_tool(tool.name, json.loads(text)))

    return FunctionTool(tool.name, tool.description, tool.input_schema, invoke, strict_json_schema=False)


_get_all_tools = AgentBase.get_all_tools


async def _get_guarded_tools(self: AgentBase[Any], run_context: Any) -> list[Any]:
    tools, run = await _get_all_tools(self, run_context), current.get()
    if run not in _offered:
        return tools
    assert run
    await _count(run, run_context.usage)
    own = [tool for tool in _offered[run] if all(tool.name != it.name for it in tools)]
    return [_guard(run, tool) for tool in [*tools, *own]]


AgentBase.get_all_tools = _get_guarded_tools  # type: ignore[method-assign]


def _prompt(input: Any) -> str:
    """The user's messages since the model last spoke."""
    texts: list[str] = []
    for item in [{"role": "user", "content": input}] if isinstance(input, str) else input:
        if item.get("role") == "user":
            content = item["content"]
            texts += [content] if isinstance(content, str) else [part["text"] for part in content if "text" in part]
        elif item.get("role") not in ("system", "developer"):
            texts = []
    return "\n".join(texts)


@contextlib.asynccontextmanager
async def _guarded(
    target: Target, prompt: str, conversation: object, history: object
) -> AsyncIterator[tuple[Run, str]]:
    run = Run(target, conversation)
    _offered[run] = [_offer(tool) for tool in await wait(tools_of(target))]
    note = await wait(run.begin(prompt, history))
    try:
        with run.as_current():
            yield run, note
    except BaseException as error:
        await wait(run.end(error))
        raise
    await wait(run.end())


@contextlib.asynccontextmanager
async def guarded(target: Target, prompt: str) -> AsyncIterator[None]:
    """Judges the prompt, and guards the tools of every run inside it, such as one of `Runner.run_streamed`."""
    async with _guarded(target, prompt, None, ""):
        yield


async def run(target: Target, agent: Agent[Any], input: Any, **options: Any) -> RunResult:
    """As `Runner.run`. Give it a host, for a thread for each session or conversation, or one thread."""
    conversation = getattr(options.get("session"), "session_id", None) or options.get("conversation_id")
    is_new = isinstance(input, str | list)
    history = input if is_new and not (conversation or options.get("previous_response_id")) else None
    async with _guarded(target, _prompt(input) if is_new else "", conversation, history) as (run, note):
        config = options.get("run_config") or RunConfig()
        config = RunConfig(**config) if isinstance(config, dict) else config
        own_filter = config.call_model_input_filter

        async def instruct(data: Any) -> Any:
            sent: Any = own_filter(data) if own_filter else data.model_data
            sent = await sent if inspect.isawaitable(sent) else sent
            return replace(sent, instructions="\n".join(filter(None, [sent.instructions, run.instructions])) or None)

        options["run_config"] = replace(config, call_model_input_filter=instruct)
        if note and is_new:
            input = [*ItemHelpers.input_to_new_input_list(input), {"role": "user", "content": note}]
        while True:
            result = await Runner.run(agent, input, **options)
            await _count(run, result.context_wrapper.usage)
            message = result.final_output if isinstance(result.final_output, str) else None
            if result.interruptions or not (prompt := await wait(run.stop(message))):
                return result
            if options.get("previous_response_id") or options.get("auto_previous_response_id"):
                options["previous_response_id"] = result.last_response_id
            is_stored = conversation or options.get("previous_response_id")
            agent = result.last_agent
            input = [*([] if is_stored else result.to_input_list()), {"role": "user", "content": prompt}]


def run_sync(target: Target, agent: Agent[Any], input: Any, **options: Any) -> RunResult:
    """As `Runner.run_sync`."""
    return asyncio.run(run(target, agent, input, **options))
