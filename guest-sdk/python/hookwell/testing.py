"""A stand-in host, for unit tests that run on your own Python.

    from hookwell import ToolCall
    from hookwell.testing import StandIn

    def test_publishing_is_denied():
        with StandIn(settings={"programs": ["npm"]}) as host:
            assert check(ToolCall(command="cd web && npm publish"))
        assert host.state["thread"] == {"tries": 1}

It checks no grant and no limit; a scenario does. The `hookwell` command on the PATH reads shell lines and settings.
"""

import json
import posixpath
import subprocess
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NoReturn, Self

from . import _host, exec, http
from ._types import Item

__all__ = ["StandIn"]

SCOPES = ("turn", "thread", "session", "project", "user")


@dataclass(kw_only=True)
class StandIn:
    """Answers the SDK's imports inside a `with` block. Give it what they are to find, and read what they did."""

    settings: Mapping[str, Any] = field(default_factory=dict)
    """Values over the manifest's defaults."""
    extension: str | Path = "."
    """Whose manifest that is: a script, or a folder in a project."""
    workspace: str = "/workspace"
    files: dict[str, str] = field(default_factory=dict)
    """The workspace's, by their paths from its root."""
    state: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By scope, and then by key."""
    messages: Sequence[Item] = ()
    now: datetime | None = None
    branch: str | None = "main"
    commands: Mapping[str, exec.Output | _host.Error] = field(default_factory=dict)
    """What comes of each of the manifest's commands."""
    responses: Mapping[str, http.Response | _host.Error] = field(default_factory=dict)
    """The same for each URL."""

    ran: list[tuple[str, dict[str, list[str]]]] = field(default_factory=list, init=False)
    """Each command's name, and what filled its holes."""
    sent: list[tuple[str, str, bytes]] = field(default_factory=list, init=False)
    """Each request's method, URL and body."""
    notifications: list[tuple[str, str]] = field(default_factory=list, init=False)
    """Each title and body."""
    shown: list[str] = field(default_factory=list, init=False)
    notes: list[str] = field(default_factory=list, init=False)
    log: list[str] = field(default_factory=list, init=False)

    def __enter__(self) -> Self:
        self.settings = _ask({"settings": [str(Path(self.extension).absolute()), dict(self.settings)]})
        self.state.update({scope: {} for scope in SCOPES if scope not in self.state})
        imports, self._outer = self._imports(), _host.stand_in
        _host.stand_in = lambda name: _Interface(name, imports.get(name, {}))
        return self

    def __exit__(self, *_: object) -> None:
        _host.stand_in = self._outer

    def _imports(self) -> dict[str, dict[str, Callable[..., Any]]]:
        """By the names of the generated bindings. A record that the SDK makes is a tuple here."""
        return {
            "call": {
                "current": self._place,
                "resolve_path": self._absolute,
                "workspace_folders": lambda: [self.workspace],
                "show": self.shown.append,
                "note": self.notes.append,
                "cite": lambda _: None,
                "recent_messages": lambda count: self.messages[max(len(self.messages) - count, 0) :],
                "local_time": self._time,
            },
            "settings": {
                "all": lambda: json.dumps(self.settings),
                "get": lambda name: json.dumps(self.settings.get(name)),
            },
            "state": {
                "get": self._get,
                "set": self._set,
                "delete": self._delete,
                "list_keys": lambda scope, prefix: sorted(key for key in self.state[scope] if key.startswith(prefix)),
                "compare_and_swap": lambda scope, key, _, value: self._set(scope, key, value),
            },
            "log": {"write": lambda level, message: self.log.append(f"{level}: {message}")},
            "shell": {
                "runs": lambda *line: _records(_ask({"runs": [*line, self.workspace]})),
                "files": lambda *line: _records(_ask({"files": [*line, self.workspace]})),
                "replace": self._replace,
            },
            "workspace": {
                "read": lambda path: _found(self.files, self._relative(path), "files").encode(),
                "write": lambda path, content: self.files.update({self._relative(path): content.decode()}),
            },
            "facts": {"current_branch": lambda _: self.branch, "is_branch": lambda name, _: name == self.branch},
            "exec": {"run": self._run},
            "http": {"send": self._send},
            "notify": {"send": lambda notification: self.notifications.append(notification[1:3])},
        }

    def _place(self) -> SimpleNamespace:
        who = {"extension": "test", "agent": "test", "model": None, "mode": None, "subagent_id": None}
        folders = {"workspace": self.workspace, "home": "/home/user", "temp": ["/tmp"], "protected": []}
        return SimpleNamespace(**who, **folders, **{f"{it}_id": f"{it}-1" for it in SCOPES[:3]}, extra="{}")

    def _time(self) -> SimpleNamespace:
        now = self.now if self.now and self.now.tzinfo else (self.now or datetime.now()).astimezone()
        parts = {name: getattr(now, name) for name in ("year", "month", "day", "hour", "minute", "second")}
        return SimpleNamespace(**parts, utc_offset=(now.utcoffset() or timedelta()).total_seconds())

    def _absolute(self, path: str) -> str:
        return posixpath.normpath(posixpath.join(self.workspace, path))

    def _relative(self, path: str) -> str:
        return posixpath.relpath(self._absolute(path), self.workspace)

    def _get(self, scope: str, key: str) -> bytes | None:
        return json.dumps(self.state[scope][key]).encode() if key in self.state[scope] else None

    def _set(self, scope: str, key: str, value: bytes) -> bool:
        self.state[scope][key] = json.loads(value)
        return True

    def _delete(self, scope: str, key: str) -> None:
        self.state[scope].pop(key, None)

    def _replace(self, command: str, cwd: str | None, changes: list[Any]) -> Any:
        return _ask({"replace": [[command, cwd, self.workspace], [change[:2] for change in changes]]})

    def _run(self, request: Any) -> SimpleNamespace:
        self.ran.append((request[0], {name: values for name, values, _ in request[1]}))
        it = _found(self.commands, request[0], "commands")
        return SimpleNamespace(exit_code=it.exit_code, output=it.stdout, error_output=it.stderr, truncated=it.truncated)

    def _send(self, request: Any) -> Any:
        method, url, _, body, _ = request
        self.sent.append((method, url, body))
        return _found(self.responses, url, "responses")


@dataclass
class _Interface:
    name: str
    functions: dict[str, Callable[..., Any]]

    def __getattr__(self, name: str) -> Callable[..., Any]:
        def lacking(*_: object) -> NoReturn:
            raise NotImplementedError(f"the stand-in host has no `{self.name}.{name}`; test that in a scenario")

        return (lambda *fields: fields) if name[0].isupper() else self.functions.get(name, lacking)


def _found(given: Mapping[str, Any], key: str, where: str) -> Any:
    if key not in given:
        raise _host.Error(f"the stand-in's `{where}` has no {key!r}", code="not-found")
    if isinstance(given[key], _host.Error):
        raise given[key]
    return given[key]


def _records(found: Any) -> Any:
    if isinstance(found, dict):
        return SimpleNamespace(**{key.replace("-", "_"): _records(value) for key, value in found.items()})
    return [_records(it) for it in found] if isinstance(found, list) else found


def _ask(question: object) -> Any:
    done = subprocess.run(["hookwell", "stand-in"], input=json.dumps(question).encode(), capture_output=True)
    if done.returncode:
        raise ValueError(done.stderr.decode(errors="replace").strip())
    answer = json.loads(done.stdout)
    if error := answer.get("error"):
        raise _host.Error(error["message"], code=error["code"])
    return answer["ok"]
