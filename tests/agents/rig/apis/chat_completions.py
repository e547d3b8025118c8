"""OpenAI's Chat Completions API. Many agents speak it, each with tools of its own."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from rig.apis.base import Api, after_last, stream
from rig.script import Call, Edit, Json, Mcp, Read, Reply, Say, Shell, Tool, Write

Function = tuple[str, Json]


@dataclass(frozen=True)
class Tools:
    """From the fields of a step to the name and the arguments of the agent's tool."""

    shell: Callable[[str], Function]
    read: Callable[[str], Function]
    write: Callable[[str, str], Function]
    edit: Callable[[str, str, str], Function]
    mcp: Callable[[str, str, Json], Function]


class ChatCompletions(Api):
    tools: Tools

    def takes_step(self, path: str, request: Json) -> bool:
        return path.endswith("/chat/completions") and bool(request.get("tools"))

    def news(self, request: Json) -> list[Json]:
        messages = request["messages"]
        return after_last(messages, (message["role"] == "assistant" for message in messages))

    def answer(self, reply: Reply, ident: str, path: str, request: Json) -> Json | str:
        text = "".join(part.text for part in reply.parts if isinstance(part, Say))
        functions = (self._call(part) for part in reply.parts if not isinstance(part, Say))
        calls = [
            {
                "index": index,
                "id": f"call_{ident}_{index}",
                "type": "function",
                "function": {"name": name, "arguments": json.dumps(arguments)},
            }
            for index, (name, arguments) in enumerate(functions)
        ]
        message: Json = {"role": "assistant", "content": text or None, **({"tool_calls": calls} if calls else {})}
        choice = {"index": 0, "finish_reason": "tool_calls" if calls else "stop"}
        usage = {
            "prompt_tokens": reply.usage.input,
            "prompt_tokens_details": {"cached_tokens": reply.usage.cached},
            "completion_tokens": reply.usage.output,
            "completion_tokens_details": {"reasoning_tokens": reply.usage.reasoning},
            "total_tokens": reply.usage.input + reply.usage.output,
        }
        body = {"id": f"chatcmpl_{ident}", "created": 0, "model": request["model"], "usage": usage}
        if not request.get("stream"):
            return {**body, "object": "chat.completion", "choices": [{**choice, "message": message}]}
        chunk = {**body, "object": "chat.completion.chunk", "choices": [{**choice, "delta": message}]}
        return stream([chunk]) + "data: [DONE]\n\n"

    def housekeeping(self, path: str, request: Json) -> Json | str | None:
        """Some agents ask for a title."""
        return self.answer(Reply([Say("A title")]), "title", path, request) if "messages" in request else None

    def _call(self, call: Call) -> Function:
        match call:
            case Shell(command, extra):
                name, arguments = self.tools.shell(command)
                return name, {**arguments, **extra}
            case Read(path):
                return self.tools.read(str(self.work / path))
            case Write(path, content):
                return self.tools.write(str(self.work / path), content)
            case Edit(path, old, new):
                return self.tools.edit(str(self.work / path), old, new)
            case Mcp(tool, arguments, server):
                return self.tools.mcp(server, tool, arguments)
            case Tool(name, arguments):
                return name, arguments
        raise ValueError(f"this agent has no tool for {call}")
