"""OpenAI's Responses API, with Codex's tools.

Codex offers its default model only the code-mode tool, but also accepts direct
calls of the tools behind it.
"""

import json

from rig.apis.base import Api, after_last, stream
from rig.script import Call, Code, Edit, Json, Mcp, Reply, Say, Shell, Tool, Write


class Responses(Api):
    def takes_step(self, path: str, request: Json) -> bool:
        # Codex's reviewer of approvals is the only one to ask for structured output.
        return path.endswith("/responses") and "format" not in request.get("text", {})

    def news(self, request: Json) -> list[Json]:
        items = request["input"]
        answers = (item.get("role") == "assistant" or item.get("type", "").endswith("_call") for item in items)
        return after_last(items, answers)

    def answer(self, reply: Reply, ident: str, path: str, request: Json) -> str:
        items = [
            {"id": f"msg_{ident}_{index}", **_message(part)}
            if isinstance(part, Say)
            else {"call_id": f"call_{ident}_{index}", **_call(part)}
            for index, part in enumerate(reply.parts)
        ]
        usage = {
            "input_tokens": reply.usage.input,
            "input_tokens_details": {"cached_tokens": reply.usage.cached},
            "output_tokens": reply.usage.output,
            "output_tokens_details": {"reasoning_tokens": reply.usage.reasoning},
            "total_tokens": reply.usage.input + reply.usage.output,
        }
        return stream(
            [
                {"type": "response.created", "response": {"id": f"resp_{ident}"}},
                *({"type": "response.output_item.done", "item": item} for item in items),
                {"type": "response.completed", "response": {"id": f"resp_{ident}", "usage": usage}},
            ]
        )


class ReviewResponses(Responses):
    """For a Codex that is the reviewer, and so asks for structured output itself."""

    def takes_step(self, path: str, request: Json) -> bool:
        return path.endswith("/responses")


def _message(say: Say) -> Json:
    return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": say.text}]}


def _call(call: Call) -> Json:
    match call:
        case Shell(command, extra):
            return _function("exec_command", {"cmd": command, **extra})
        case Write(path, content):
            return _patch(f"*** Add File: {path}", *_signed("+", content))
        case Edit(path, old, new):
            return _patch(f"*** Update File: {path}", "@@", *_signed("-", old), *_signed("+", new))
        case Mcp(tool, arguments, server):
            return {"namespace": f"mcp__{server}", **_function(tool, arguments)}
        case Code(source):
            return {"type": "custom_tool_call", "name": "exec", "input": source}
        case Tool(name, arguments):
            namespace, _, name = name.rpartition(".")
            return _function(name, arguments) | ({"namespace": namespace} if namespace else {})
    raise ValueError(f"Codex has no tool for {call}")


def _function(name: str, arguments: Json) -> Json:
    return {"type": "function_call", "name": name, "arguments": json.dumps(arguments)}


def _patch(*lines: str) -> Json:
    patch = "\n".join(["*** Begin Patch", *lines, "*** End Patch", ""])
    return {"type": "custom_tool_call", "name": "apply_patch", "input": patch}


def _signed(sign: str, text: str) -> list[str]:
    return [sign + line for line in text.splitlines()]
