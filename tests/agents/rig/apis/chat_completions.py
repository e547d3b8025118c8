"""OpenAI's Chat Completions API, with Copilot CLI's tools."""

import json

from rig.apis.base import Api, after_last, stream
from rig.script import Call, Edit, Json, Mcp, Read, Reply, Say, Shell, Tool, Write


class ChatCompletions(Api):
    def takes_step(self, path: str, request: Json) -> bool:
        return path.endswith("/chat/completions") and bool(request.get("tools"))

    def news(self, request: Json) -> list[Json]:
        messages = request["messages"]
        return after_last(messages, (message["role"] == "assistant" for message in messages))

    def answer(self, reply: Reply, ident: str, path: str, request: Json) -> Json | str:
        text = "".join(part.text for part in reply.parts if isinstance(part, Say))
        calls = [
            {"index": index, "id": f"call_{ident}_{index}", "type": "function", "function": self._call(call)}
            for index, call in enumerate(part for part in reply.parts if not isinstance(part, Say))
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

    def _call(self, call: Call) -> Json:
        match call:
            case Shell(command, extra):
                return _function("bash", {"command": command, "description": "A command", **extra})
            case Read(path):
                return _function("view", {"path": str(self.work / path)})
            case Write(path, content):
                return _function("create", {"path": str(self.work / path), "file_text": content})
            case Edit(path, old, new):
                return _function("edit", {"path": str(self.work / path), "old_str": old, "new_str": new})
            case Mcp(tool, arguments, server):
                return _function(f"{server}-{tool}", arguments)
            case Tool(name, arguments):
                return _function(name, arguments)
        raise ValueError(f"Copilot CLI has no tool for {call}")


def _function(name: str, arguments: Json) -> Json:
    return {"name": name, "arguments": json.dumps(arguments)}
