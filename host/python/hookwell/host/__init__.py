"""Guard your own agent with Hookwell.

    from hookwell.host import Host, Shell

    with Host(agent="mine", tools={"run": Shell("command")}) as host:
        with host.thread("thread-1", workspace=".") as thread, thread.turn("Tidy up") as turn:
            call = turn.start_tool("run", {"command": "git reset --hard"})
            print(call.decision, call.reason)

Every scope also works with `async with`, and every method that waits has a twin whose name starts with `a`.
"""

from ._call import Call, Output
from ._host import Host, Session
from ._options import Delete, Edit, Extension, Fetch, Mcp, Plain, Read, Search, Shell, ToolShape, Write
from ._thread import PendingWork, Thread
from ._turn import Turn
from ._types import Command, Decision, Fragment, HostError, OptionsError, PromptDenied, Reply, Tokens, Tool

__all__ = [
    "Call",
    "Command",
    "Decision",
    "Delete",
    "Edit",
    "Extension",
    "Fetch",
    "Fragment",
    "Host",
    "HostError",
    "Mcp",
    "OptionsError",
    "Output",
    "PendingWork",
    "Plain",
    "PromptDenied",
    "Read",
    "Reply",
    "Search",
    "Session",
    "Shell",
    "Thread",
    "Tokens",
    "Tool",
    "ToolShape",
    "Turn",
    "Write",
]
