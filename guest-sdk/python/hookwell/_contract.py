"""What each decorator stands for."""

DECISION = ("Deny", "Ask", "None")
NOTHING = ("None",)

# The contributor that the component then exports, the function's parameters, and the types that it may return.
DECORATORS: dict[str, tuple[str, tuple[str, ...] | None, tuple[str, ...]]] = {
    "guard": ("guard", ("call",), DECISION),
    "prompt_guard": ("prompt-guard", ("prompt",), DECISION),
    "approval": ("approval", ("request",), ("Allow", "Abort", *DECISION)),
    "rewriter": ("rewriter", ("call",), ("str", "dict", "None")),
    "output_rewriter": ("output-rewriter", ("call", "output"), ("list", "None")),
    "turn_item": ("turn-item", ("item",), ("str", "None")),
    "thread_start": ("thread-lifecycle", ("config",), NOTHING),
    "thread_resume": ("thread-lifecycle", ("config",), NOTHING),
    "thread_idle": ("thread-lifecycle", (), NOTHING),
    "thread_stop": ("thread-lifecycle", (), NOTHING),
    "turn_start": ("turn-lifecycle", ("turn",), NOTHING),
    "turn_stop": ("turn-lifecycle", ("turn",), NOTHING),
    "turn_abort": ("turn-lifecycle", ("reason",), NOTHING),
    "tool_start": ("tool-lifecycle", ("run",), NOTHING),
    "tool_finish": ("tool-lifecycle", ("run", "outcome"), NOTHING),
    "context": ("context", ("moment",), ("str", "Fragment", "list", "None")),
    "idle_turn": ("idle-turn", ("idle",), ("str", "Item", "None")),
    "confirm_idle_turn": ("idle-turn", ("proposal",), ("bool",)),
    "stop_check": ("stop-check", ("stop",), ("str", "None")),
    "config_changed": ("config", ("change",), NOTHING),
    "token_usage": ("token-usage", ("usage",), NOTHING),
    "event": ("events", ("event",), NOTHING),
    # A tool's parameters are its own.
    "tool": ("tools", None, ("str", "Reply")),
    "command": ("commands", ("arguments",), ("str", "Reply")),
}


def wrong_return(decorator: str, found: str) -> str:
    """Says that a function returns what its decorator does not take."""
    *others, last = DECORATORS[decorator][2]
    return f"a @{decorator} returns {', '.join(others) + ' or ' if others else ''}{last}, not {found}"


def wrong_parameters(decorator: str) -> str:
    """Says that a function cannot be called as its decorator will call it."""
    return f"a @{decorator} is a plain function that takes ({', '.join(DECORATORS[decorator][1] or ['...'])})"
