"""The programs of a shell line, as the bundled guards read it."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(kw_only=True)
class Redirection:
    """A file or a text that is attached to a run."""

    kind: str
    """`read`, `write` or `append`, or `text` for a here-document or here-string."""
    target: str
    """The file as it is named, or the text."""


@dataclass(kw_only=True)
class Run:
    """One program that a line would run.

    Quotes are gone, and the variables that the line sets are filled in. `…` stands for what is not known until the
    line runs, and a glob is not expanded.
    """

    program: str
    """Its name, without a folder."""
    path: str = ""
    """The same as it is written, such as `./gradlew`."""
    args: list[str] = field(default_factory=list)
    cwd: str | None = None
    """The absolute folder that it runs in, if that is known."""
    via: str | None = None
    """The nearest program that runs it, such as `sudo`, `bash` or `xargs`."""
    redirections: list[Redirection] = field(default_factory=list)
    """Its own, after those of the commands around it."""
    unresolved: list[str] = field(default_factory=list)
    """Those of `path` and `args` that have a `…` or a glob."""
    place: slice | None = None
    """Where its words are, as in `call.command[run.place]`. `None` if they are put together as the line runs."""


def lift(run: Any, command: str) -> Run:
    def index(offset: int) -> int:
        return offset if command.isascii() else len(command.encode()[:offset].decode())

    return Run(
        program=run.program,
        path=run.path,
        args=list(run.args),
        cwd=run.cwd,
        via=run.via,
        redirections=[Redirection(kind=it.kind, target=it.target) for it in run.redirections],
        unresolved=list(run.unresolved),
        place=None if run.start is None else slice(index(run.start), index(run.end)),
    )
