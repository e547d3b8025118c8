"""Guards a Pydantic AI agent: `Agent(model, capabilities=[Hookwell(host)])`."""

from dataclasses import dataclass, field, replace
from typing import Any

from pydantic_ai import (
    BinaryContent,
    DeferredToolRequests,
    FunctionToolset,
    ModelRequest,
    ModelResponse,
    ModelRetry,
    RunContext,
    TextContent,
    Tool,
    ToolReturn,
    UserPromptPart,
)
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.exceptions import ApprovalRequired, CallDeferred, ToolFailed
from pydantic_ai.toolsets import AbstractToolset, ToolsetTool, WrapperToolset
from pydantic_core import to_jsonable_python
from pydantic_graph import End

from . import _types
from ._run import Run, Target, own_tool, tools_of
from ._steps import wait
from ._types import Tokens


def _plain(value: object) -> Any:
    return to_jsonable_python(value, bytes_mode="utf8" if isinstance(value, bytes) else "base64", fallback=str)


def _items(value: object) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _read(item: object) -> Any:
    """The text in one piece of a result."""
    if isinstance(item, BinaryContent):
        return None if item.is_image or item.is_audio or item.is_video else item.data.decode(errors="replace")
    return item.content if isinstance(item, TextContent) else _plain(item)


def _mend(value: object, seen: list[Any]) -> Any:
    """Only the pieces that were changed lose their types."""
    items = [old if _read(old) == new else new for old, new in zip(_items(value), seen, strict=True)]
    return items if isinstance(value, list | tuple) else items[0]


def _read_error(error: Exception) -> str | None:
    return None if isinstance(error, ApprovalRequired | CallDeferred) else str(error)


@dataclass
class _Guarded(WrapperToolset[Any]):
    """A toolset, since other capabilities can still change the arguments after `wrap_tool_execute`."""

    run: Run

    async def call_tool(
        self, name: str, tool_args: dict[str, Any], ctx: RunContext[Any], tool: ToolsetTool[Any]
    ) -> Any:
        asked, result = _plain(tool_args), ToolReturn[Any](None)
        # A lone argument that is a model has its fields at the top of the schema.
        if len(asked) == 1 and isinstance(inner := next(iter(asked.values())), dict):
            is_lifted = inner.keys() <= tool.tool_def.parameters_json_schema.get("properties", {}).keys()
            asked = inner if is_lifted and inner.keys() != asked.keys() else asked
        given: Any = None

        async def execute(judged: dict[str, Any]) -> Any:
            nonlocal given, result
            arguments = tool_args if judged == asked else tool.args_validator.validate_python(judged)
            given = await self.wrapped.call_tool(name, arguments, ctx, tool)
            result = given if isinstance(given, ToolReturn) else ToolReturn(given)
            parts = [[_read(it) for it in _items(part)] for part in (result.return_value, result.content)]
            return given if isinstance(given, str) else parts

        output = await wait(self.run.call(name, asked, ctx.tool_call_id, execute, _read_error))
        if output.is_error:
            raise ToolFailed(output.text)
        if output.is_changed and isinstance(output.value, list):
            value, content = map(_mend, (result.return_value, result.content), output.value)
            result = replace(result, return_value=value, content=content)
        elif output.is_changed:
            result = replace(result, return_value=output.value, content=None)
        if output.note:
            return replace(result, content=[*(_items(result.content) if result.content else []), output.note])
        return result if isinstance(given, ToolReturn) else result.return_value


def _offer(tool: _types.Tool) -> Tool[Any]:
    async def run(**input: object) -> str:
        return await wait(own_tool(tool.name, input))

    return Tool.from_schema(run, tool.name, tool.description, tool.input_schema)


@dataclass
class Hookwell(AbstractCapability[Any]):
    """Give it a host, for a thread for each conversation, or one thread."""

    target: Target
    _run: Run | None = field(default=None, repr=False)
    _tools: list[_types.Tool] = field(default_factory=list, repr=False)
    _note: str = field(default="", repr=False)

    @classmethod
    def get_serialization_name(cls) -> None:
        return None

    async def for_run(self, ctx: RunContext[Any]) -> "Hookwell":
        return replace(self, _run=Run(self.target, ctx.conversation_id), _tools=await wait(tools_of(self.target)))

    def get_toolset(self) -> AbstractToolset[Any] | None:
        return FunctionToolset([_offer(tool) for tool in self._tools]) if self._tools else None

    def get_wrapper_toolset(self, toolset: AbstractToolset[Any]) -> AbstractToolset[Any] | None:
        return _Guarded(toolset, self._run) if self._run else None

    def get_instructions(self) -> Any:
        return lambda: self._run.instructions if self._run else ""

    async def wrap_run(self, ctx: RunContext[Any], *, handler: Any) -> Any:
        assert self._run
        parts = [ctx.prompt] if isinstance(ctx.prompt, str) else ctx.prompt or ()
        texts = (part if isinstance(part, str) else getattr(part, "content", None) for part in parts)
        history = [getattr(part, "content", None) for message in ctx.messages for part in message.parts]
        self._note = await wait(self._run.begin("\n".join(text for text in texts if isinstance(text, str)), history))
        try:
            result = await handler()
        except BaseException as error:
            await wait(self._run.end(error))
            raise
        await wait(self._run.end())
        return result

    async def before_model_request(self, ctx: RunContext[Any], request_context: Any) -> Any:
        request, note, self._note = request_context.messages[-1], self._note, ""
        if note and isinstance(request, ModelRequest):
            request.parts = [*request.parts, UserPromptPart(note)]
        return request_context

    async def after_model_request(self, ctx: RunContext[Any], *, request_context: Any, response: ModelResponse) -> Any:
        assert self._run
        it = response.usage
        used = Tokens(it.input_tokens, it.output_tokens, it.cache_read_tokens, it.output_reasoning_tokens)
        await wait(self._run.usage(used))
        return response

    async def wrap_output_process(self, ctx: RunContext[Any], *, output_context: Any, output: Any, handler: Any) -> Any:
        """An output function is a tool whose result goes to the caller, and not to the model."""
        call, results = output_context.tool_call, []
        if not (self._run and call and output_context.has_function):
            return await handler(output)

        async def execute(judged: object) -> str:
            if judged != call.args_as_dict():
                raise ModelRetry("An extension changed this call, and an output function cannot be given other input.")
            results.append(await handler(output))
            return ""

        said = await wait(self._run.call(call.tool_name, call.args_as_dict(), call.tool_call_id, execute, _read_error))
        if not results:
            raise ModelRetry(said.text)
        return results[0]

    async def after_node_run(self, ctx: RunContext[Any], *, node: Any, result: Any) -> Any:
        assert self._run
        if isinstance(result, End) and not isinstance(output := result.data.output, DeferredToolRequests):
            prompt = await wait(self._run.stop(output if isinstance(output, str) else None))
            if prompt:
                ctx.enqueue(prompt, priority="when_idle")
        return result
