"""Guards the Claude Agent SDK: `ClaudeSDKClient(guard(host, options))`."""

from dataclasses import replace
from typing import Any

from claude_agent_sdk import ClaudeAgentOptions, HookMatcher, SdkMcpTool, create_sdk_mcp_server

from ._call import DENIED, WITHHELD, Call, run_extension_tool
from ._child import LONGEST
from ._host import Host
from ._run import Target, tools_of
from ._steps import Invoke, block, wait
from ._thread import Thread
from ._turn import HELD, REFUSED
from ._types import Json, Tool

SERVER = "hookwell"
EVENTS = ("UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse", "PostToolUseFailure", "Stop")
NOTICES = ("PreCompact", "Notification", "SubagentStart", "SubagentStop")


def _decide(decision: str, reason: str) -> Json:
    return {"hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason}


def _blank(value: object) -> object:
    """The same shape with no text, since an output of another shape is ignored."""
    if isinstance(value, dict):
        return {key: it if key in ("type", "mode", "status") else _blank(it) for key, it in value.items()}
    if isinstance(value, list):
        return [_blank(it) for it in value]
    return "" if isinstance(value, str) else value


def _fail_closed(event: Any, cause: object) -> Json:
    match event["hook_event_name"]:
        case "PreToolUse":
            return {"hookSpecificOutput": _decide("deny", f"{DENIED}: {cause}.")}
        case "UserPromptSubmit":
            return {"decision": "block", "reason": f"{HELD}: {cause}."}
        case "PostToolUse":
            hidden = {"hookEventName": "PostToolUse", "updatedToolOutput": _blank(event.get("tool_response"))}
            return {"decision": "block", "reason": f"{WITHHELD}: {cause}.", "hookSpecificOutput": hidden}
    return {}


def guard(target: Target, options: ClaudeAgentOptions | None = None) -> ClaudeAgentOptions:
    """The options with Hookwell's hooks and its extensions' tools. Give it a host, or one thread.

    A guard's question goes to the host's `ask`, or else to the options' `can_use_tool`.
    """
    options, link, ask = options or ClaudeAgentOptions(), target._link, target._ask
    can_ask, workspace = bool(ask or options.can_use_tool), options.cwd
    # The calls of extensions' tools that are about to run, since MCP does not say whose a call is.
    callers: list[tuple[str, object, Thread]] = []

    async def answer(event: Any) -> Json:
        thread = target._keep(event["session_id"], workspace) if isinstance(target, Host) else target
        params = {"format": "claude", "event": event, "can_ask": can_ask}
        answer: Json = (await wait(thread._request("hook", params)))["answer"]
        said = answer.get("hookSpecificOutput", {})
        if event["hook_event_name"] == "PreToolUse":
            input = said.get("updatedInput", event["tool_input"])
            if ask and said.get("permissionDecision") == "ask":
                call = {"id": event["tool_use_id"], "name": event["tool_name"], "input": input}
                question = Call(link, thread.id, call, {"decision": "ask", "reason": said["permissionDecisionReason"]})
                if await Invoke(ask, question).wait() is not True:
                    await question.arefuse()
                    return {"hookSpecificOutput": _decide("deny", REFUSED)}
                said["permissionDecision"] = "allow"
            if event["tool_name"].startswith(f"mcp__{SERVER}__") and said.get("permissionDecision") != "deny":
                callers[:] = [*callers[-63:], (event["tool_name"], input, thread)]
        return answer

    async def hook(event: Any, *_: object) -> Any:
        # The SDK runs a call whose hook raises.
        try:
            return await answer(event)
        except Exception as error:
            link.tell(f"Hookwell: {error}")
            return _fail_closed(event, error)

    def offer(tool: Tool) -> SdkMcpTool[Any]:
        async def run(input: Json) -> Json:
            caller = next(it for it in callers if it[:2] == (f"mcp__{SERVER}__{tool.name}", input))
            callers.remove(caller)
            reply = await wait(run_extension_tool(link, {"thread": caller[2].id, "name": tool.name, "input": input}))
            return {"content": [{"type": "text", "text": reply.text}], "is_error": not reply.success}

        return SdkMcpTool(tool.name, tool.description, {"properties": {}, **tool.input_schema}, run)

    hooks: dict[Any, list[HookMatcher]] = dict(options.hooks or {})
    for event in EVENTS + NOTICES:
        on_failure: Any = "block" if event in ("PreToolUse", "UserPromptSubmit") else None
        hooks[event] = [*hooks.get(event, ()), HookMatcher(hooks=[hook], timeout=2 * LONGEST, on_failure=on_failure)]
    guarded = replace(options, hooks=hooks)
    if tools := block(tools_of(target)):
        if not isinstance(options.mcp_servers, dict):
            raise TypeError("give `mcp_servers` as a dict, so that extensions' tools can be added to it")
        server = create_sdk_mcp_server(SERVER, tools=[offer(tool) for tool in tools])
        guarded.mcp_servers = {**options.mcp_servers, SERVER: server}
        guarded.allowed_tools = [*options.allowed_tools, f"mcp__{SERVER}"]
    return guarded
