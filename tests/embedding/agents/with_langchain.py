import asyncio
from typing import Annotated

from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import InjectedToolCallId, StructuredTool, ToolException
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

import scenario
from hookwell.host.langchain import Hookwell

USAGE = {"input_tokens": 120, "output_tokens": 15, "total_tokens": 135, "input_token_details": {"cache_read": 30}}


def execute(command: str, id: Annotated[str, InjectedToolCallId]):
    """Runs a shell command."""
    try:
        output = scenario.run(command)
    except RuntimeError as error:
        raise ToolException(str(error)) from None
    messages = [{"role": "tool", "tool_call_id": id, "content": str(output)}, ("user", str(output))]
    return Command(update={"messages": messages}) if scenario.variant == "command" else output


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
        middleware = [Hookwell(target)] if target else []
        agent = create_agent(
            model, [run], system_prompt="MARK-own", middleware=middleware, checkpointer=InMemorySaver()
        )
        given = {"messages": [scenario.prompt]}, {"configurable": {"thread_id": "a"}}
        try:
            asyncio.run(agent.ainvoke(*given)) if scenario.variant == "async" else agent.invoke(*given)
        finally:
            scenario.seen["stored"] = [it.text for it in agent.get_state(given[1]).values["messages"]]
