import asyncio

from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient, PermissionResultAllow, PermissionResultDeny

import scenario
from hookwell.host.claude_agent_sdk import guard


async def can_use_tool(name, input, context):
    scenario.seen["questions"].append(context.decision_reason)
    return PermissionResultAllow() if "agree" in input["command"] else PermissionResultDeny(message="The user refused.")


async def main(target):
    options = ClaudeAgentOptions(allowed_tools=["Bash"])
    options.can_use_tool = can_use_tool if scenario.variant == "can-use-tool" else None
    async with ClaudeSDKClient(guard(target, options) if target else options) as client:
        await client.query(scenario.prompt)
        async for message in client.receive_response():
            print(message)


with scenario.target() as target:
    asyncio.run(main(target))
