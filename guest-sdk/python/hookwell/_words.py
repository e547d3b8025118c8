"""The contract's open sets of strings. A member equals its word, so `call.kind == "shell"` works too."""

from enum import StrEnum
from typing import Self


class Word(StrEnum):
    """An enum that takes any other word too, such as one from a newer host."""

    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        if not isinstance(value, str):
            return None
        other = str.__new__(cls, value)
        other._name_, other._value_ = "OTHER", value
        return other


class ToolKind(Word):
    """What sort of work a tool does."""

    SHELL = "shell"
    READ = "read"
    WRITE = "write"
    SEARCH = "search"
    FETCH = "fetch"
    MCP = "mcp"
    OTHER = "other"


class Access(Word):
    """What happens to a file."""

    READ = "read"
    WRITE = "write"
    DELETE = "delete"


class Mode(Word):
    """How freely the agent may act."""

    DEFAULT = "default"
    PLAN = "plan"
    ACCEPT_EDITS = "accept-edits"
    UNRESTRICTED = "unrestricted"


class Source(Word):
    """Where a tool call came from: the model, or code that it wrote."""

    DIRECT = "direct"
    CODE = "code"


class OutcomeStatus(Word):
    """How a tool call ended."""

    COMPLETED = "completed"
    BLOCKED = "blocked"
    FAILED = "failed"
    ABORTED = "aborted"


class Starter(Word):
    """Who started a turn."""

    USER = "user"
    EXTENSION = "extension"


class AbortReason(Word):
    """Why a turn did not reach its end."""

    INTERRUPTED = "interrupted"
    REPLACED = "replaced"
    OUT_OF_BUDGET = "out-of-budget"
    ERROR = "error"


class MomentName(Word):
    """When context is asked for. `THREAD_START` comes on resume too, and `COMPACTION` after one."""

    THREAD_START = "thread-start"
    COMPACTION = "compaction"
    TURN_START = "turn-start"
    AFTER_TOOL = "after-tool"


class Slot(Word):
    """Where in the prompt a fragment goes. All but `USER_CONTEXT` need the grant `context:developer`."""

    DEVELOPER_POLICY = "developer-policy"
    DEVELOPER_CAPABILITIES = "developer-capabilities"
    USER_CONTEXT = "user-context"
    DEVELOPER_MESSAGE = "developer-message"


class ItemKind(Word):
    """What a piece of a conversation is."""

    MESSAGE = "message"
    REASONING = "reasoning"
    PLAN = "plan"
    USER_MESSAGE = "user-message"
    DEVELOPER_MESSAGE = "developer-message"


class EventName(Word):
    """What a rarer event is."""

    BEFORE_COMPACTION = "before-compaction"
    COMPACTION = "compaction"
    NOTIFICATION = "notification"
    SUBAGENT_START = "subagent-start"
    SUBAGENT_STOP = "subagent-stop"
