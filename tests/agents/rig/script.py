"""What the scripted model answers, in no agent's dialect. Each request takes the next step."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Say:
    """Text. With no call beside it, it ends the turn."""

    text: str


@dataclass(frozen=True)
class Shell:
    command: str
    # More arguments, in the agent's own form.
    extra: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Read:
    """The agent's tool for reading a file. Codex has none."""

    path: str


@dataclass(frozen=True)
class Write:
    path: str
    content: str


@dataclass(frozen=True)
class Edit:
    """Replaces whole lines."""

    path: str
    old: str
    new: str


@dataclass(frozen=True)
class Mcp:
    tool: str
    input: Json
    server: str = "rig"


@dataclass(frozen=True)
class Code:
    """JavaScript for Codex's code mode."""

    source: str


@dataclass(frozen=True)
class Tool:
    """Any tool, by the agent's own name for it."""

    name: str
    input: Json


Call = Shell | Read | Write | Edit | Mcp | Code | Tool


@dataclass(frozen=True)
class Usage:
    """Tokens. `input` includes `cached`, and `output` includes `reasoning`."""

    input: int = 120
    cached: int = 30
    output: int = 15
    reasoning: int = 0


@dataclass(frozen=True)
class Reply:
    """One whole answer, for parallel calls or a chosen usage."""

    parts: Sequence[Say | Call]
    usage: Usage = Usage()
    # What the user does while the agent waits for this answer.
    meanwhile: Callable[[], object] = lambda: None


@dataclass(frozen=True)
class Fail:
    """An HTTP error in place of an answer."""

    status: int
    message: str = "scripted failure"


@dataclass(frozen=True)
class Hang:
    """No answer, for as long as the run lasts."""

    meanwhile: Callable[[], object] = lambda: None


@dataclass(frozen=True)
class Follow:
    """A call about the command that Codex has left running. It is given that session's number, or else 0."""

    call: Callable[[int], Call]


Step = Say | Call | Reply | Fail | Hang | Follow
