"""Where the current call takes place."""

from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from os import PathLike, fspath

from . import _host
from ._types import Item
from ._words import ItemKind, Mode


@dataclass(kw_only=True)
class Place:
    """Paths are absolute, with links resolved. An id is `None` where the call is outside such a scope."""

    extension: str
    """This extension's name."""
    agent: str
    """The agent's name in `hookwell setup`, or the name that an embedder chose."""
    model: str | None
    mode: Mode | None
    session_id: str | None
    thread_id: str | None
    turn_id: str | None
    subagent_id: str | None
    workspace: str
    """The workspace root."""
    home: str | None
    temp: list[str]
    """The folders for temporary files."""
    protected: list[str]
    """The files and folders that keep Hookwell in force: its own, and the agents' hook settings."""


def place() -> Place:
    """Where the current call takes place."""
    fields = vars(_host.interface("call").current())
    del fields["extra"]
    return Place(**fields | {"mode": fields["mode"] and Mode(fields["mode"])})


def resolve_path(path: str | PathLike[str]) -> str:
    """Makes a path absolute, from the workspace root, and resolves `.`, `..` and links as far as they exist."""
    return str(_host.call(_host.interface("call").resolve_path, _host.text(fspath(path))))


def workspace_folders() -> list[str]:
    """Every folder that counts as the workspace: each worktree's root, and the folder in which the agent started."""
    return list(_host.interface("call").workspace_folders())


def is_credential(path: str | PathLike[str]) -> bool:
    """Whether a path is on the host's list of credentials. No link in it is followed."""
    return bool(_host.interface("call").is_credential(_host.text(fspath(path))))


def agent_fact(agent: str | None, key: str) -> str:
    """What the host knows of one agent, or of all, as words separated by spaces. The contract lists the keys."""
    return str(_host.interface("call").agent_fact(None if agent is None else _host.text(agent), _host.text(key)))


def show(message: str) -> None:
    """Shows the user, and not the model, a message."""
    _host.interface("call").show(_host.text(message))


def note(text: str) -> None:
    """Tells the model why a call's input was changed. It counts only in a rewriter that does change it."""
    _host.interface("call").note(_host.text(text))


def cite(rule: str) -> None:
    """Names the rule behind this call's answer, for the log and for the user. The last name counts."""
    _host.interface("call").cite(_host.text(rule))


def recent_messages(count: int = 10) -> list[Item]:
    """The thread's latest messages, oldest first: the user's with `see:prompts`, the model's with `see:messages`."""
    messages = _host.call(_host.interface("call").recent_messages, min(max(count, 0), 2**32 - 1))
    return [Item(id=it.id, kind=ItemKind(it.kind), text=it.text) for it in messages]


def local_time() -> datetime:
    """The time in the user's time zone. `datetime.now()` is in UTC."""
    it = _host.interface("call").local_time()
    return datetime(it.year, it.month, it.day, it.hour, it.minute, it.second, 0, timezone(timedelta(0, it.utc_offset)))
