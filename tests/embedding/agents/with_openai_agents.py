import asyncio
import json
import os

from agents.mcp import MCPServerStdio
from agents.models.interface import Model
from agents.testing import assistant_message, function_call
from openai.types.responses import ResponseFunctionShellToolCall
from openai.types.responses.response_usage import InputTokensDetails

import scenario
from agents import Agent, ModelResponse, Runner, ShellTool, Usage, function_tool, set_tracing_disabled
from hookwell.host import openai_agents

set_tracing_disabled(True)


class Scripted(Model):
    """With a tool's name, it only calls that once."""

    def __init__(self, passes_to=None):
        self.passes_to, self.is_outer = passes_to, bool(passes_to)

    async def get_response(self, system_instructions, input, *_, **__):
        id = f"c{len(scenario.seen['requests'])}"
        if self.is_outer:
            name, self.passes_to = self.passes_to, None
            item = function_call(name, {"input": "Go on."}, call_id="outer") if name else assistant_message("Done.")
            return ModelResponse([item], Usage(), None)
        step = scenario.answer(system_instructions, input)
        if isinstance(step, str):
            item = assistant_message(step)
        elif scenario.variant == "shell-tool":
            action = {"commands": ["true", *step[1]["command"].split(" ;; ")]}
            item = ResponseFunctionShellToolCall(
                id=id, call_id=id, action=action, status="completed", type="shell_call"
            )
        else:
            item = function_call(*step, call_id=id)
        cached = InputTokensDetails.model_construct(cached_tokens=30)
        return ModelResponse(
            [item], Usage(requests=1, input_tokens=120, input_tokens_details=cached, output_tokens=15), None
        )

    def stream_response(self, *_, **__):
        raise NotImplementedError


model, run = Scripted(), function_tool(scenario.run, failure_error_function=lambda _, error: str(error))
shell = ShellTool(lambda request: str([scenario.run(it) for it in request.data.action.commands]))
agent = Agent("worker", instructions="MARK-own", model=model, tools=[run, shell])
if scenario.variant == "handoff":
    agent = Agent("outer", model=Scripted("transfer_to_worker"), handoffs=[agent])
if scenario.variant == "agent-as-tool":
    agent = Agent("outer", model=Scripted("worker"), tools=[agent.as_tool("worker", "Works.", max_turns=30)])


async def with_server(target):
    async with MCPServerStdio(json.loads(os.environ["MCP_SERVER"]), name="rig") as server:
        await openai_agents.run(target, agent.clone(mcp_servers=[server]), scenario.prompt)


async def in_scope(target):
    async with openai_agents.guarded(target, scenario.prompt):
        await Runner.run(agent, scenario.prompt, max_turns=30)


if __name__ == "__main__":
    with scenario.target() as target:
        if not target:
            Runner.run_sync(agent, scenario.prompt)
        elif scenario.variant == "mcp":
            asyncio.run(with_server(target))
        elif scenario.variant == "guarded":
            asyncio.run(in_scope(target))
        else:
            openai_agents.run_sync(target, agent, scenario.prompt, max_turns=30)
