"""Guards a LangChain agent: `create_agent(model, tools, middleware=[Hookwell(host)])`."""

import inspect
from collections import OrderedDict
from collections.abc import Callable
from itertools import takewhile
from typing import Annotated, Any, NotRequired

from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, hook_config
from langchain.agents.middleware.types import PrivateStateAttr, ToolCallRequest
from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    HumanMessage,
    SystemMessage,
    ToolMessage,
    convert_to_messages,
)
from langchain_core.tools import StructuredTool
from langgraph.config import get_config
from langgraph.errors import GraphBubbleUp
from langgraph.types import Command

from ._host import MAX_KEPT
from ._link import as_text, new_id
from ._run import Run, Target, own_tool, tools_of
from ._steps import Invoke, Steps, block, wait
from ._turn import Failed
from ._types import PromptDenied, Tokens, Tool


class _State(AgentState[Any]):
    hookwell_run: NotRequired[Annotated[str, PrivateStateAttr]]
    hookwell_denial: NotRequired[Annotated[str, PrivateStateAttr]]


def _offer(tool: Tool) -> StructuredTool:
    def run(**input: object) -> str:
        return block(own_tool(tool.name, input))

    return StructuredTool(name=tool.name, description=tool.description, args_schema=tool.input_schema, func=run)


def _messages(result: Any) -> list[BaseMessage]:
    """All that a tool adds to the conversation. A command holds that among other updates, in any of its forms."""
    if isinstance(result, list):
        return [message for item in result for message in _messages(item)]
    if isinstance(result, Command) and isinstance(result.update, dict) and "messages" in result.update:
        given = result.update["messages"]
        result.update["messages"] = convert_to_messages(given if isinstance(given, list) else [given])
        return list(result.update["messages"])
    if isinstance(result, Command):
        return _messages(getattr(result.update, "messages", result.update))
    return [result] if isinstance(result, BaseMessage) else []


def _read_error(error: Exception) -> str | None:
    return None if isinstance(error, GraphBubbleUp) else str(error)


class Hookwell(AgentMiddleware[_State, Any]):
    """Give it a host, for a thread for each `thread_id`, or one thread. Put it last, so that it judges what runs."""

    state_schema = _State

    def __init__(self, target: Target) -> None:
        self._target = target
        self._runs: OrderedDict[str, Run] = OrderedDict()
        self.tools = [_offer(tool) for tool in block(tools_of(target))]

    def _run(self, key: str) -> Run:
        """A run that was paused may go on in another process."""
        run = self._runs.pop(key, None) or Run(self._target, get_config().get("configurable", {}).get("thread_id"))
        self._runs[key] = run
        # No hook tells of a run that ends in an exception.
        if len(self._runs) > MAX_KEPT:
            self._runs.popitem(last=False)[1].abandon()
        return run

    def _begin(self, state: _State) -> Steps[dict[str, Any]]:
        key, latest = new_id(), takewhile(lambda it: not isinstance(it, AIMessage), reversed(state["messages"]))
        prompts = [it for it in latest if isinstance(it, HumanMessage)][::-1]
        history = [it.content for it in state["messages"]]
        try:
            note = yield from self._run(key).begin("\n".join(it.text for it in prompts), history)
        except PromptDenied as denial:
            # A checkpointer has the prompt already, and would send it with the next one.
            self._runs.pop(key, None)
            held = [HumanMessage("(Hookwell held this prompt back.)", id=it.id) for it in prompts]
            return {"hookwell_denial": str(denial), "messages": held}
        return {"hookwell_run": key, "hookwell_denial": "", "messages": [HumanMessage(note)] if note else []}

    def _ask_model(self, request: ModelRequest[Any], handler: Callable[..., Any]) -> Steps[Any]:
        if denial := request.state.get("hookwell_denial"):
            raise PromptDenied(denial)
        run = self._run(str(request.state.get("hookwell_run")))
        if run.instructions:
            own = request.system_message.content_blocks if request.system_message else []
            blocks: Any = [*own, {"type": "text", "text": run.instructions}]
            request = request.override(system_message=SystemMessage(content_blocks=blocks))
        response = yield Invoke(handler, request)
        for used in filter(None, (getattr(message, "usage_metadata", None) for message in response.result)):
            cached = used.get("input_token_details", {}).get("cache_read") or 0
            reasoning = used.get("output_token_details", {}).get("reasoning") or 0
            yield from run.usage(Tokens(used["input_tokens"], used["output_tokens"], cached, reasoning))
        return response

    def _call_tool(self, request: ToolCallRequest, handler: Callable[..., Any]) -> Steps[Any]:
        call, results = request.tool_call, []

        def read(result: object) -> object:
            results.append(result)
            contents = [message.content for message in _messages(result)]
            value = contents[0] if len(contents) == 1 else contents
            return Failed(value) if any(getattr(it, "status", "") == "error" for it in _messages(result)) else value

        async def read_later(result: Any) -> object:
            return read(await result)

        def execute(judged: dict[str, Any]) -> object:
            result = handler(request.override(tool_call={**call, "args": judged}))
            return read_later(result) if inspect.isawaitable(result) else read(result)

        run = self._run(str(request.state.get("hookwell_run")))
        output = yield from run.call(call["name"], call["args"], call["id"], execute, _read_error)
        if not results:
            return ToolMessage(output.text, tool_call_id=call["id"], name=call["name"], status="error")
        messages = _messages(results[0])
        is_split = len(messages) > 1 and isinstance(output.value, list)
        for index, message in enumerate(messages):
            if output.is_changed:
                value = output.value[index] if is_split else output.value
                message.content = value if isinstance(value, str | list) else as_text(value)
            if output.is_changed and output.is_error and isinstance(message, ToolMessage):
                message.status = "error"
        if output.note and messages:
            last, note = messages[-1], output.note
            is_text = isinstance(last.content, str)
            last.content = f"{last.content}\n{note}" if is_text else [*last.content, {"type": "text", "text": note}]
        return results[0]

    def _stop(self, state: _State) -> Steps[dict[str, Any] | None]:
        key, last = str(state.get("hookwell_run")), state["messages"][-1]
        run = self._run(key)
        if prompt := (yield from run.stop(last.text if isinstance(last, AIMessage) else None)):
            return {"messages": [HumanMessage(prompt)], "jump_to": "model"}
        self._runs.pop(key, None)
        yield from run.end()
        return None

    def before_agent(self, state: _State, runtime: Any) -> dict[str, Any]:
        return block(self._begin(state))

    async def abefore_agent(self, state: _State, runtime: Any) -> dict[str, Any]:
        return await wait(self._begin(state))

    def wrap_model_call(self, request: ModelRequest[Any], handler: Callable[..., Any]) -> Any:
        return block(self._ask_model(request, handler))

    async def awrap_model_call(self, request: ModelRequest[Any], handler: Callable[..., Any]) -> Any:
        return await wait(self._ask_model(request, handler))

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[..., Any]) -> Any:
        return block(self._call_tool(request, handler))

    async def awrap_tool_call(self, request: ToolCallRequest, handler: Callable[..., Any]) -> Any:
        return await wait(self._call_tool(request, handler))

    @hook_config(can_jump_to=["model"])
    def after_agent(self, state: _State, runtime: Any) -> dict[str, Any] | None:
        return block(self._stop(state))

    @hook_config(can_jump_to=["model"])
    async def aafter_agent(self, state: _State, runtime: Any) -> dict[str, Any] | None:
        return await wait(self._stop(state))
