"""Files inside the workspace, as far as the grants `read:GLOB` and `write:GLOB` go.

A path is absolute or starts at the workspace root. Neither `..` nor a link leads out.
"""

import builtins
from dataclasses import dataclass
from os import PathLike, fspath

from . import _host
from ._words import Word

__all__ = ["Entry", "EntryKind", "list", "read", "read_text", "write"]


class EntryKind(Word):
    """What an entry is."""

    FILE = "file"
    FOLDER = "folder"
    LINK = "link"


@dataclass(kw_only=True)
class Entry:
    """A file, folder or link."""

    path: str
    """From the workspace root."""
    kind: EntryKind
    size: int
    """In bytes."""


def read(path: str | PathLike[str]) -> bytes:
    """A file's content. A missing one raises an `Error` with the code `not-found`."""
    return bytes(_host.call(_host.interface("workspace").read, _host.text(fspath(path))))


def read_text(path: str | PathLike[str]) -> str:
    """A file's content as UTF-8, without a byte order mark. Any other raises an `Error` with the code `invalid`."""
    try:
        return read(path).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise _host.Error(f"{fspath(path)} is not UTF-8", code="invalid") from None


def list(glob: str) -> builtins.list[Entry]:
    """The readable entries that match a glob, in order of path."""
    found = _host.call(_host.interface("workspace").list_entries, _host.text(glob))
    return [Entry(path=entry.path, kind=EntryKind(entry.kind), size=entry.size) for entry in found]


def write(path: str | PathLike[str], content: bytes | str) -> None:
    """Replaces or creates a file, and the folders above it."""
    _host.call(_host.interface("workspace").write, _host.text(fspath(path)), _host.data(content))
