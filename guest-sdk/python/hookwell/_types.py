"""What contributors receive. A field that the extension's grants do not cover is empty."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from . import _host, _shell
from ._shell import Run
from ._words import Access, EventName, ItemKind, Mode, MomentName, OutcomeStatus, Source, Starter, ToolKind


@dataclass(kw_only=True)
class File:
    """A file that a tool call or a prompt names."""

    path: str
    """The absolute path, with `.`, `..` and links resolved."""
    named_path: str
    """The absolute path as it was named, with no link followed."""
    access: Access
    text: str | None = None
    """The text that is written: the whole file, or the new lines of an edit."""
    old_text: str | None = None
    """The text that an edit replaces."""


@dataclass(kw_only=True)
class ToolCall:
    """A tool call, in the same shape for every agent. Without `see:tool-input` it has only its id, name and kind."""

    id: str = ""
    name: str = ""
    """The agent's own name for the tool."""
    kind: ToolKind = ToolKind.SHELL
    mcp_server: str | None = None
    """The server of an MCP call. It is the same in every agent, with `_` for whatever is no ASCII letter or digit."""
    mcp_tool: str | None = None
    """That server's name for the tool, in the same form."""
    command: str = ""
    """The command line of a shell call. Empty for any other call."""
    files: list[File] = field(default_factory=list)
    """The files and folders that the input names, those in a patch too. A shell command's are in `all_files`."""
    cwd: str | None = None
    raw_input: str = "null"
    """The input in the agent's own form, as JSON text."""

    @cached_property
    def input(self) -> Any:
        """The input in the agent's own form."""
        return json.loads(self.raw_input)

    @cached_property
    def runs(self) -> list[Run]:
        """Each program that the line would run, through lists, substitutions, wrappers and `sh -c`.

        It is empty for a call that is no shell call. A line that is too complex raises an `Error`.
        """
        runs = _host.call(_host.interface("shell").runs, self.command, self.cwd) if self.command else []
        return [_shell.lift(run, self.command) for run in runs]

    @cached_property
    def all_files(self) -> list[File]:
        """`files`, and those that the line may read, write or delete."""
        files = _host.call(_host.interface("shell").files, self.command, self.cwd) if self.command else []
        return [*self.files, *(File(path=it.path, named_path=it.named_path, access=Access(it.access)) for it in files)]

    def replace(self, change: Callable[[Run], Sequence[str] | None]) -> str | None:
        """The line with new words for each run that `change` gives some for, or `None` if it gives none.

        The words are the program and its arguments. One that the run had keeps its spelling, and any other is quoted
        as needed.
        """
        changed = [(index, words) for index, run in enumerate(self.runs) if (words := change(run))]
        if not changed:
            return None
        if any(isinstance(words, str) for _, words in changed):
            raise TypeError("a run's new words are a list, not a str")
        wit = _host.interface("shell")
        changes = [wit.Change(index, [_host.text(word) for word in words], "") for index, words in changed]
        return str(_host.call(wit.replace, self.command, self.cwd, changes))


@dataclass(kw_only=True)
class ToolOutput:
    """What a tool gave back."""

    parts: list[str]
    """Each piece of text, in order: standard output and standard error, say."""
    success: bool = True
    """False if the tool reported a failure. True if the agent does not tell."""


@dataclass(kw_only=True)
class Prompt:
    """What the user submitted."""

    text: str
    files: list[File] = field(default_factory=list)
    """The files that it attaches, as `@file` does."""


@dataclass(kw_only=True)
class ApprovalRequest:
    """What the agent wants to ask the user."""

    call: ToolCall
    prompt: str = ""
    """The question as the user would see it."""


@dataclass(kw_only=True)
class ThreadConfig:
    """How a thread is configured, as far as it is known."""

    model: str | None = None
    mode: Mode | None = None


@dataclass(kw_only=True)
class TurnStart:
    """The start of a turn."""

    started_by: Starter
    extension: str | None = None
    """The extension whose idle turn this is."""
    prompt: str | None = None
    """The user's prompt. Needs `see:prompts`."""


@dataclass(kw_only=True)
class TurnStop:
    """The end of a turn."""

    last_message: str | None = None
    """The model's last message. Needs `see:messages`."""


@dataclass(kw_only=True)
class ToolRun:
    """A tool call, without its payload."""

    id: str
    name: str
    kind: ToolKind
    source: Source


@dataclass(kw_only=True)
class Outcome:
    """How a tool call ended."""

    status: OutcomeStatus
    success: bool
    """Whether the call completed and the tool reported no failure."""
    handler_ran: bool
    """Whether the tool's handler is known to have run."""


@dataclass(kw_only=True)
class Moment:
    """When context is asked for."""

    name: MomentName
    prompt: str | None = None
    """At the start of a turn, the user's prompt. Needs `see:prompts`."""
    call: ToolCall | None = None
    """After a tool, the call."""
    output: ToolOutput | None = None
    """After a tool, its output. Needs `see:tool-output`."""


@dataclass(kw_only=True)
class ConfigChange:
    """Both versions of the thread's configuration and of the settings. The pair that did not change is equal."""

    old_config: ThreadConfig
    new_config: ThreadConfig
    old_settings: dict[str, Any]
    new_settings: dict[str, Any]


@dataclass(kw_only=True)
class Tokens:
    """Token counts."""

    input: int = 0
    """All input, the cached part included."""
    cached_input: int = 0
    output: int = 0
    """All output, reasoning included."""
    reasoning: int = 0

    @property
    def uncached(self) -> int:
        """Input that was not cached, plus output."""
        return max(self.input - self.cached_input, 0) + self.output


@dataclass(kw_only=True)
class Usage:
    """A usage checkpoint."""

    last: Tokens
    """The model's last response."""
    total: Tokens
    """The whole thread. One checkpoint may cover several responses, so count with this."""
    context_window: int | None = None


@dataclass(kw_only=True)
class Item:
    """One piece of a conversation."""

    kind: ItemKind
    text: str
    id: str | None = None
    """The agent's id for it, if it has one."""


@dataclass(kw_only=True)
class Stop:
    """The work that is to be checked before the agent stops."""

    files: list[File] = field(default_factory=list)
    """What the agent has changed since the user's prompt, or since all checks last passed."""
    retries: int = 0
    """How often this extension has sent the model back since then."""


@dataclass(kw_only=True)
class Idle:
    """An idle thread."""

    turns_in_a_row: int = 0
    """How many idle turns have run since the user's last prompt."""


@dataclass(kw_only=True)
class Event:
    """A rarer event."""

    name: EventName
    detail: str | None = None
    """What triggered a compaction, or the type of a notification or subagent, in the agent's word."""
    text: str | None = None
    """A summary, a notification or a subagent's last message. Needs `see:messages`."""
