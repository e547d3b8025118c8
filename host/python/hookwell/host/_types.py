"""What a host gives back, and its errors."""

from dataclasses import dataclass
from typing import Any, Literal

Json = dict[str, Any]
Decision = Literal["pass", "allow", "ask", "deny", "abort"]


class HostError(Exception):
    """Hookwell cannot answer. At a prompt, a call or an output you get a denial instead."""


class OptionsError(HostError):
    """The options of `Host` are wrong, or an extension cannot start."""


class PromptDenied(Exception):
    """The prompt must not go to the model. The message is for the user."""


@dataclass(frozen=True)
class Fragment:
    """Text that an extension adds to the model's prompt."""

    extension: str
    # `user-context` belongs in a user message, and the others in the system prompt.
    slot: Literal["developer-policy", "developer-capabilities", "developer-message", "user-context"]
    text: str


@dataclass(frozen=True)
class Tokens:
    """`input` includes `cached_input`, and `output` includes `reasoning`."""

    input: int = 0
    output: int = 0
    cached_input: int = 0
    reasoning: int = 0


@dataclass(frozen=True)
class Tool:
    """A tool that an extension offers to the model."""

    name: str
    description: str
    input_schema: Json
    read_only: bool


@dataclass(frozen=True)
class Command:
    """A command that an extension offers to the user."""

    name: str
    usage: str
    description: str


@dataclass(frozen=True)
class Reply:
    """What came of an extension's tool or command."""

    text: str
    success: bool


def context_of(answer: Json) -> list[Fragment]:
    return [Fragment(it["extension"], it["slot"], it["text"]) for it in answer.get("context", ())]
