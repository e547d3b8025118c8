import asyncio
import json

from pydantic_ai import Agent, ModelResponse, RequestUsage, TextPart, ToolCallPart
from pydantic_ai.exceptions import ToolFailed
from pydantic_ai.models.function import DeltaToolCall, FunctionModel

import scenario
from hookwell.host.pydantic_ai import Hookwell


def run(command: str):
    try:
        return scenario.run(command)
    except RuntimeError as error:
        raise ToolFailed(str(error)) from None


def respond(messages, info):
    step = scenario.answer(info.instructions, [message.parts for message in messages])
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
        agent = Agent(model, tools=[run], capabilities=guards)
        asyncio.run(read_stream(agent)) if scenario.variant == "stream" else agent.run_sync(scenario.prompt)
