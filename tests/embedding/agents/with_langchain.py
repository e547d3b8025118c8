import asyncio

from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import StructuredTool, ToolException

import scenario
from hookwell.host.langchain import Hookwell

USAGE = {"input_tokens": 120, "output_tokens": 15, "total_tokens": 135, "input_token_details": {"cache_read": 30}}


def execute(command: str):
    """Runs a shell command."""
    try:
        return scenario.run(command)
    except RuntimeError as error:
        raise ToolException(str(error)) from None


class Model(BaseChatModel):
    _llm_type = "scripted"

    def bind_tools(self, tools, **_):
        return self

    def _generate(self, messages, *_, **__):
        system = [it.content for it in messages if it.type == "system"]
        step = scenario.answer(system, [it.content for it in messages if it.type != "system"])
        calls = [] if isinstance(step, str) else [{"name": step[0], "args": step[1], "id": f"c{len(messages)}"}]
        message = AIMessage("" if calls else step, tool_calls=calls, usage_metadata=USAGE)
        return ChatResult(generations=[ChatGeneration(message=message)])


model, run = Model(), StructuredTool.from_function(execute, name="run", handle_tool_error=True)

if __name__ == "__main__":
    with scenario.target() as target:
        agent = create_agent(model, [run], middleware=[Hookwell(target)] if target else [])
        input = {"messages": [scenario.prompt]}
        asyncio.run(agent.ainvoke(input)) if scenario.variant == "async" else agent.invoke(input)
