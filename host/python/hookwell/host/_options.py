"""What a host is told at its start: what your tools do, and which extensions run."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ._types import Json


@dataclass(frozen=True)
class ToolShape:
    """What a tool does. Each field is the name of one of the tool's arguments."""

    def _json(self) -> Json:
        kind = next(it for it in type(self).__mro__ if ToolShape in it.__bases__)
        return {"kind": kind.__name__.lower(), **vars(self)}


@dataclass(frozen=True)
class Shell(ToolShape):
    """Runs a shell command."""

    command: str
    cwd: str | None = None


@dataclass(frozen=True)
class Read(ToolShape):
    """Reads a file."""

    path: str


@dataclass(frozen=True)
class Write(ToolShape):
    """Writes a whole file."""

    path: str
    content: str


@dataclass(frozen=True)
class Edit(ToolShape):
    """Replaces one text in a file by another."""

    path: str
    old: str
    new: str


@dataclass(frozen=True)
class Delete(ToolShape):
    """Deletes a file."""

    path: str


@dataclass(frozen=True)
class Search(ToolShape):
    """Searches folders, in the files that match a glob."""

    folder: str | None = None
    glob: str | None = None


@dataclass(frozen=True)
class Fetch(ToolShape):
    """Fetches its argument `url`."""


@dataclass(frozen=True)
class Mcp(ToolShape):
    """Is a tool of the MCP server of this name, which rules can then match."""

    server: str


@dataclass(frozen=True)
class Plain(ToolShape):
    """Runs no command and names no file, whatever its input looks like."""


@dataclass(frozen=True)
class Extension:
    """`source` is a bundled extension's name, the path of a script or a component, or `oci://REF`.

    Only a bundled extension can go without `grants`. It then gets what it asks for.
    """

    source: str | os.PathLike[str]
    grants: Sequence[str] | None = None
    settings: Mapping[str, object] = field(default_factory=dict)

    def _json(self) -> Json:
        source = os.fspath(self.source)
        # A child that is started again must find it, wherever this process has gone since.
        is_path = "://" not in source and (not isinstance(self.source, str) or "." in source or "/" in source)
        source = str(Path(source).expanduser().absolute()) if is_path else source
        return {"source": source, "grants": self.grants, "settings": self.settings}
