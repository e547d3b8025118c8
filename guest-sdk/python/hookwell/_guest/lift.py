"""Turns the bindings' records into the SDK's."""

import json
from typing import Any

from .._types import File, Item, ThreadConfig, Tokens, ToolCall, ToolOutput
from .._words import Access, ItemKind, Mode, ToolKind


def files(records: list[Any]) -> list[File]:
    return [
        File(path=it.path, named_path=it.named_path, access=Access(it.access), text=it.text, old_text=it.old_text)
        for it in records
    ]


def tool_call(call: Any) -> ToolCall:
    extra = {} if call.extra == "{}" else json.loads(call.extra)
    return ToolCall(
        id=call.id,
        name=call.name,
        kind=ToolKind(call.kind),
        mcp_server=extra.get("mcp-server"),
        mcp_tool=extra.get("mcp-tool"),
        command=call.command or "",
        files=files(call.files),
        cwd=call.cwd,
        raw_input=call.input,
    )


def tool_output(output: Any) -> ToolOutput:
    return ToolOutput(parts=output.parts, success=output.success)


def thread_config(config: Any) -> ThreadConfig:
    return ThreadConfig(model=config.model, mode=config.mode and Mode(config.mode))


def item(item: Any) -> Item:
    return Item(id=item.id, kind=ItemKind(item.kind), text=item.text)


def tokens(count: Any) -> Tokens:
    return Tokens(input=count.input, cached_input=count.cached_input, output=count.output, reasoning=count.reasoning)
