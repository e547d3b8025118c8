import asyncio
import json

from pydantic import BaseModel
from pydantic_ai import (
    Agent,
    BinaryContent,
    ModelResponse,
    RequestUsage,
    TextContent,
    TextPart,
    Tool,
    ToolCallPart,
    ToolOutput,
    ToolReturn,
)
from pydantic_ai.exceptions import ToolFailed
from pydantic_ai.models.function import DeltaToolCall, FunctionModel

import scenario
from hookwell.host.pydantic_ai import Hookwell


def run(command: str):
    try:
        return scenario.run(command)
    except RuntimeError as error:
        raise ToolFailed(str(error)) from None


class Arguments(BaseModel):
    command: str


def run_in_pieces(arguments: Arguments):
    text, image = str(run(arguments.command)), BinaryContent(b"\xff", media_type="image/png")
    return ToolReturn([BinaryContent(text.encode(), media_type="text/plain")], content=[TextContent(text), image])


def respond(messages, info):
    step = scenario.answer(info.instructions, [[vars(part) for part in message.parts] for message in messages])
    part = TextPart(step) if isinstance(step, str) else ToolCallPart(*step)
    return ModelResponse([part], usage=RequestUsage(input_tokens=120, cache_read_tokens=30, output_tokens=15))


async def stream(messages, info):
    [part] = respond(messages, info).parts
    yield part.content if isinstance(part, TextPart) else {0: DeltaToolCall(part.tool_name, json.dumps(part.args))}


async def read_stream(agent):
    async with agent.run_stream(scenario.prompt) as result:
        await result.get_output()


model = FunctionModel(respond, stream_function=stream)

if __name__ == "__main__":
    with scenario.target() as target:
        guards = [Hookwell(target)] if target else []
        own = {"tools": [Tool(run_in_pieces, name="run") if scenario.variant == "pieces" else run]}
        own = {"output_type": [ToolOutput(run, name="run"), str]} if scenario.variant == "output-function" else own
        agent = Agent(model, instructions="MARK-own", capabilities=guards, **own)
        asyncio.run(read_stream(agent)) if scenario.variant == "stream" else agent.run_sync(scenario.prompt)
