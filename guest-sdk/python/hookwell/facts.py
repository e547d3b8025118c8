"""What git and the disk say of a path. Needs the grant `see:file-status`.

A path is absolute or starts at the workspace root, and must be in the workspace or in a git repository. Where git
cannot tell, an `Error` with the code `unavailable` is raised.
"""

from dataclasses import dataclass, fields
from os import PathLike, fspath
from typing import Any

from . import _host

__all__ = ["Status", "current_branch", "is_branch", "is_committed", "names_in", "status", "unsaved_below"]


@dataclass(kw_only=True)
class Status:
    """The facts about one path. For a folder, the flags that come from git are true if they are for anything in it."""

    path: str
    """Absolute."""
    repository: str | None
    """The root of the git worktree that it is in. Without one, only `exists` and `is_folder` say anything."""
    exists: bool
    is_folder: bool
    tracked: bool
    """It is in git's index."""
    ignored: bool
    """Git ignores it, or would if it existed."""
    changed: bool
    """It is not as the last commit has it: edited, staged, deleted, or new and not ignored."""
    staged: bool
    """The index differs from the last commit."""
    unstaged: bool
    """It is tracked, and differs from the index."""
    conflict: bool
    """It has a merge conflict."""
    clean_before_turn: bool
    """It held no unsaved work before the agent's first write in this turn, so any change is the agent's own."""


def _lift(given: Any) -> Status:
    return Status(**{field.name: getattr(given, field.name) for field in fields(Status)})


def _folder(folder: str | PathLike[str] | None) -> str | None:
    return None if folder is None else _host.text(fspath(folder))


def status(path: str | PathLike[str]) -> Status:
    """The facts about a path."""
    return _lift(_host.call(_host.interface("facts").status, _host.text(fspath(path))))


def is_committed(path: str | PathLike[str]) -> bool:
    """Whether the last commit has this file or folder."""
    return bool(_host.call(_host.interface("facts").is_committed, _host.text(fspath(path))))


def unsaved_below(path: str | PathLike[str]) -> list[Status]:
    """The changed and the ignored paths at or below a path, without build output and package folders."""
    return [_lift(it) for it in _host.call(_host.interface("facts").unsaved_below, _host.text(fspath(path)))]


def names_in(folder: str | PathLike[str]) -> list[str]:
    """The names in a folder, in byte order, with the hidden ones."""
    return list(_host.call(_host.interface("facts").names_in, _host.text(fspath(folder))))


def is_branch(name: str, folder: str | PathLike[str] | None = None) -> bool:
    """Whether a name is a local branch or a remote's, in the repository around `folder` or else the workspace's."""
    return bool(_host.call(_host.interface("facts").is_branch, _host.text(name), _folder(folder)))


def current_branch(folder: str | PathLike[str] | None = None) -> str | None:
    """The branch that is checked out there, or `None` if the head is detached."""
    branch: str | None = _host.call(_host.interface("facts").current_branch, _folder(folder))
    return branch
