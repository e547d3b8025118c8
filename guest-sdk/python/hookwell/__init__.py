"""Write a Hookwell extension: decorate a function in `extension.py` for each thing that it contributes.

    from hookwell import Decision, Deny, ToolCall, guard

    @guard
    def check(call: ToolCall) -> Decision:
        if call.command.startswith("npm publish"):
            return Deny("Releases are made by CI. Push a tag instead.")
        return None

The top level runs once, in `hookwell build`, and every call starts from a fresh copy of what it left. So build
tables there, talk to the host only inside a contributor, and keep in `state` whatever must outlast a call.
"""

from . import exec, http, log, notify, runner, settings, state, workspace
from ._answers import Abort, Allow, Ask, Claim, Decision, Deny, Fragment, Reply
from ._call import Place, place, resolve_path, show
from ._contributors import (
    approval,
    config_changed,
    confirm_idle_turn,
    context,
    event,
    guard,
    idle_turn,
    output_rewriter,
    prompt_guard,
    rewriter,
    thread_idle,
    thread_resume,
    thread_start,
    thread_stop,
    token_usage,
    tool_finish,
    tool_start,
    turn_abort,
    turn_item,
    turn_start,
    turn_stop,
)
from ._host import Error
from ._offers import command, tool
from ._types import (
    ApprovalRequest,
    ConfigChange,
    Event,
    File,
    Idle,
    Item,
    Moment,
    Outcome,
    Prompt,
    ThreadConfig,
    Tokens,
    ToolCall,
    ToolOutput,
    ToolRun,
    TurnStart,
    TurnStop,
    Usage,
)
from ._words import AbortReason, Access, EventName, ItemKind, Mode, MomentName, Slot, Source, Starter, Status, ToolKind

__all__ = [
    "Abort",
    "AbortReason",
    "Access",
    "Allow",
    "ApprovalRequest",
    "Ask",
    "Claim",
    "ConfigChange",
    "Decision",
    "Deny",
    "Error",
    "Event",
    "EventName",
    "File",
    "Fragment",
    "Idle",
    "Item",
    "ItemKind",
    "Mode",
    "Moment",
    "MomentName",
    "Outcome",
    "Place",
    "Prompt",
    "Reply",
    "Slot",
    "Source",
    "Starter",
    "Status",
    "ThreadConfig",
    "Tokens",
    "ToolCall",
    "ToolKind",
    "ToolOutput",
    "ToolRun",
    "TurnStart",
    "TurnStop",
    "Usage",
    "approval",
    "command",
    "config_changed",
    "confirm_idle_turn",
    "context",
    "event",
    "exec",
    "guard",
    "http",
    "idle_turn",
    "log",
    "notify",
    "output_rewriter",
    "place",
    "prompt_guard",
    "resolve_path",
    "rewriter",
    "runner",
    "settings",
    "show",
    "state",
    "thread_idle",
    "thread_resume",
    "thread_start",
    "thread_stop",
    "token_usage",
    "tool",
    "tool_finish",
    "tool_start",
    "turn_abort",
    "turn_item",
    "turn_start",
    "turn_stop",
    "workspace",
]
