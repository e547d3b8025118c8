"""One decorator for each function of the contract. Each leaves the function as it is, for unit tests to call."""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar

from . import _host
from ._answers import Claim, Decision, Fragment
from ._contract import DECORATORS, wrong_parameters
from ._types import (
    ApprovalRequest,
    ConfigChange,
    Event,
    Idle,
    Item,
    Moment,
    Outcome,
    Prompt,
    Stop,
    ThreadConfig,
    ToolCall,
    ToolOutput,
    ToolRun,
    TurnStart,
    TurnStop,
    Usage,
)
from ._words import AbortReason

Function = TypeVar("Function", bound=Callable[..., object])

# By decorator, and then by a tool's or command's name. Any other has one function, under "".
defined: dict[str, dict[str, Callable[..., Any]]] = {}


def define(decorator: str, function: Function, name: str = "") -> Function:
    parameters = DECORATORS[decorator][1]
    try:
        if parameters is not None:
            inspect.signature(function).bind(*parameters)
    except TypeError:
        raise TypeError(wrong_parameters(decorator)) from None
    if inspect.iscoroutinefunction(function) or inspect.isgeneratorfunction(function):
        raise TypeError(f"a @{decorator} is a plain function that returns its answer, with no `async` and no `yield`")
    functions = defined.setdefault(decorator, {})
    # A unit test may import several extensions.
    if name in functions and _host.in_sandbox:
        raise TypeError(f"there is already a @{decorator}{name and f' called {name}'}")
    functions[name] = function
    return function


def guard(function: Callable[[ToolCall], Decision]) -> Callable[[ToolCall], Decision]:
    """Judges a tool call before it runs. An exception denies it. Needs `see:tool-input` and `deny`."""
    return define("guard", function)


def prompt_guard(function: Callable[[Prompt], Decision]) -> Callable[[Prompt], Decision]:
    """Judges a prompt before the model sees it. An exception denies it. Needs `see:prompts` and `deny`."""
    return define("prompt_guard", function)


def approval(function: Callable[[ApprovalRequest], Claim]) -> Callable[[ApprovalRequest], Claim]:
    """Answers in the user's place when the agent would ask for permission. Needs `see:tool-input`."""
    return define("approval", function)


Rewriter = Callable[[ToolCall], str | dict[str, Any] | None]


def rewriter(function: Rewriter) -> Rewriter:
    """Gives a shell call a new command line, or any call a whole new input in the agent's own form.

    Guards judge the result. An exception denies the call. Needs `see:tool-input` and `rewrite-input:KIND`.
    """
    return define("rewriter", function)


OutputRewriter = Callable[[ToolCall, ToolOutput], list[str] | None]


def output_rewriter(function: OutputRewriter) -> OutputRewriter:
    """Gives new text for each part of a tool's output. Parts past the end of the list become empty.

    An exception withholds the output. Needs `see:tool-output` and `rewrite-output`.
    """
    return define("output_rewriter", function)


def stop_check(function: Callable[[Stop], str | None]) -> Callable[[Stop], str | None]:
    """Gives what the model is to fix before it stops. Needs `idle-turns` and `see:file-status`."""
    return define("stop_check", function)


def turn_item(function: Callable[[Item], str | None]) -> Callable[[Item], str | None]:
    """Gives new text for what the model produced. Needs `see:messages` and `edit-items`."""
    return define("turn_item", function)


def thread_start(function: Callable[[ThreadConfig], None]) -> Callable[[ThreadConfig], None]:
    """A new thread begins."""
    return define("thread_start", function)


def thread_resume(function: Callable[[ThreadConfig], None]) -> Callable[[ThreadConfig], None]:
    """An earlier thread goes on, with its thread state as it was left."""
    return define("thread_resume", function)


def thread_idle(function: Callable[[], None]) -> Callable[[], None]:
    """No turn runs and no user work waits. Slow work belongs here, not in `idle_turn`."""
    return define("thread_idle", function)


def thread_stop(function: Callable[[], None]) -> Callable[[], None]:
    """The thread leaves this session. It may be resumed later."""
    return define("thread_stop", function)


def turn_start(function: Callable[[TurnStart], None]) -> Callable[[TurnStart], None]:
    """A turn begins. It will end exactly once, by a stop or an abort."""
    return define("turn_start", function)


def turn_stop(function: Callable[[TurnStop], None]) -> Callable[[TurnStop], None]:
    """The model has answered."""
    return define("turn_stop", function)


def turn_abort(function: Callable[[AbortReason], None]) -> Callable[[AbortReason], None]:
    """The turn ended early."""
    return define("turn_abort", function)


def tool_start(function: Callable[[ToolRun], None]) -> Callable[[ToolRun], None]:
    """The guards let a call through."""
    return define("tool_start", function)


def tool_finish(function: Callable[[ToolRun, Outcome], None]) -> Callable[[ToolRun, Outcome], None]:
    """Called exactly once for every tool call, even one that never started."""
    return define("tool_finish", function)


Context = Callable[[Moment], str | Fragment | list[str] | list[Fragment] | list[str | Fragment] | None]


def context(function: Context) -> Context:
    """Adds text to the model's prompt. A plain string goes into the user's slot. Needs `context`."""
    return define("context", function)


def idle_turn(function: Callable[[Idle], str | Item | None]) -> Callable[[Idle], str | Item | None]:
    """Proposes a turn when the thread is idle. It may be asked several times, and state is read-only.

    A string is hidden from the user and labelled, and needs `idle-turns`. An `Item` is sent as it is, and needs
    `idle-turns:raw`.
    """
    return define("idle_turn", function)


def confirm_idle_turn(function: Callable[[str | Item], bool]) -> Callable[[str | Item], bool]:
    """Has the last word on this extension's own proposal. Without it, the answer is yes."""
    return define("confirm_idle_turn", function)


def config_changed(function: Callable[[ConfigChange], None]) -> Callable[[ConfigChange], None]:
    """The thread's model or mode, or this extension's settings, have changed."""
    return define("config_changed", function)


def token_usage(function: Callable[[Usage], None]) -> Callable[[Usage], None]:
    """Called at each usage checkpoint."""
    return define("token_usage", function)


def event(function: Callable[[Event], None]) -> Callable[[Event], None]:
    """Hears of a compaction before and after it, a notification, or a subagent's start or stop."""
    return define("event", function)
