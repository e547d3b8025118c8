"""The host, and its sessions."""

import asyncio
import contextlib
import os
from collections import OrderedDict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ._link import Link, new_id, own_command
from ._options import Extension, ToolShape
from ._steps import Scope, Steps, both
from ._thread import Mode, Thread
from ._turn import Ask
from ._types import HostError, Json, OptionsError, Tool

Folder = str | os.PathLike[str]
# So many of a framework's conversations stay open. An older one is resumed when it is next used.
MAX_KEPT = 1000


def _absolute(path: Folder) -> str:
    return str(Path(path).expanduser().absolute())


class Session(Scope):
    """Threads that share extensions' session state. A host has one of its own."""

    def __init__(self, link: Link, ask: Ask | None, workspace: str) -> None:
        self._link, self._ask, self._session = link, ask, new_id()
        self.workspace = workspace

    def thread(
        self,
        id: str | None = None,
        workspace: Folder | None = None,
        *,
        resume: bool = False,
        model: str | None = None,
        mode: Mode | None = None,
    ) -> Thread:
        """A conversation. Extensions' state is stored under its `id`."""
        folder = self.workspace if workspace is None else _absolute(workspace)
        if not Path(folder).is_dir():
            raise NotADirectoryError(f"the workspace {folder} is no folder")
        start = {"resume": resume, "model": model, "mode": mode}
        id = new_id() if id is None else str(id)
        return Thread(self._link, self._ask, id, folder, self._session, start)

    def _exit(self, error: BaseException | None) -> Steps[None]:
        session = f"{self._session}@{os.getpid()}" if self._link.forks else self._session
        yield from self._link.event("session/end", {"session": session})
        for holder, entry in list(self._link.threads.items()):
            if entry["session"] == session:
                self._link.threads.pop(holder, None)


class Host(Session):
    """Hookwell for one agent, in a child process. Any number of threads and tasks may use it at once.

    With no arguments it has the default guards and undo, and leaves the user's own config alone.

    Args:
        agent: Your agent's name, which extensions and the log are told.
        tools: What each of your tools does, by its name. Any other is judged by what its input looks like.
        workspace: The folder in which the agent works, unless a thread names another.
        extensions: More extensions. A string is the `source` of an `Extension`.
        rules: Calls to deny, to ask about or to approve, with the keys of `[[rules]]`.
        config: More keys of a `config.toml`, such as `{"undo": {"enabled": False}}`.
        default_guards: Whether `shell-guard`, `path-guard` and `secrets` run.
        user_config: Uses all that the user has set up with the `hookwell` command, in place of the last four.
        state: A folder that keeps threads' state for later hosts. Default: it lasts as long as this one.
        ask: Puts a guard's question about a `Call` to the user, and returns True to let it run. It may be async.
            Without it, `Turn.run_tool` and the adapters deny such a call.
        on_notice: Shows the user a message, which the model must not get. Default: the logger `hookwell`.
        home: The folder with Hookwell's files. Default: `HOOKWELL_HOME`, or the platform's folders.
        command: The `hookwell` program. Default: the one in this package.
        timeout: After so many seconds with no sign of life, the child counts as hung.
    """

    def __init__(
        self,
        agent: str = "python",
        *,
        tools: Mapping[str, ToolShape] | None = None,
        workspace: Folder = ".",
        extensions: Sequence[Extension | Folder] = (),
        rules: Sequence[Mapping[str, object]] = (),
        config: Mapping[str, object] | None = None,
        default_guards: bool = True,
        user_config: bool = False,
        state: Folder | None = None,
        ask: Ask | None = None,
        on_notice: Callable[[str], object] | None = None,
        home: Folder | None = None,
        command: Folder | None = None,
        timeout: float = 10,
    ) -> None:
        if isinstance(extensions, str) or isinstance(rules, Mapping):
            raise TypeError("`extensions` and `rules` are lists")
        if wrong := [name for name, shape in (tools or {}).items() if not isinstance(shape, ToolShape)]:
            raise TypeError(f'describe the tool {wrong[0]!r} with a value such as Shell("command")')
        keys: Json = dict(config or {})
        options = {
            "agent": agent,
            "tools": {name: shape._json() for name, shape in (tools or {}).items()},
            "extensions": [(it if isinstance(it, Extension) else Extension(it))._json() for it in extensions],
            "config": keys | ({"rules": [*keys.get("rules", ()), *rules]} if rules else {}),
            "default_guards": default_guards,
            "user_config": user_config,
            "state": state and _absolute(state),
        }
        program = own_command() if command is None else os.fspath(command)
        argv = [_absolute(program) if "/" in program else program, *(["--home", _absolute(home)] if home else [])]
        super().__init__(Link([*argv, "serve"], options, timeout, on_notice), ask, _absolute(workspace))
        self._kept: OrderedDict[str, Thread] = OrderedDict()
        # It starts up while the agent does. A failure is told at the first request.
        with contextlib.suppress(HostError):
            self._link.connect()

    @property
    def pid(self) -> int | None:
        """The id of the child process, if one runs."""
        child = self._link.child
        return child.process.pid if child and not child.cause and child.process.poll() is None else None

    def session(self) -> Session:
        """A session beside the host's own."""
        return Session(self._link, self._ask, self.workspace)

    def _keep(self, id: str, workspace: Folder | None = None) -> Thread:
        """The thread of a framework's conversation, which does not tell of its end."""
        known = self._kept.pop(id, None)
        thread = self._kept.setdefault(id, known or self.thread(id, workspace or None))
        if len(self._kept) > MAX_KEPT:
            self._kept.popitem(last=False)[1]._abandon()
        return thread

    def _enter(self) -> Steps[None]:
        """Waits until the child is ready. Raises `OptionsError` if it refuses the options."""
        try:
            yield from self._link.request("tools/list", {"workspace": self.workspace})
        except OptionsError:
            yield _Closing(self._link.close)
            raise
        except HostError as error:
            self._link.tell(f"Hookwell: {error}")

    def _exit(self, error: BaseException | None) -> Steps[None]:
        yield _Closing(self._link.close)

    def _shut(self) -> Steps[None]:
        """Ends every scope, and the child."""
        yield from self._exit(None)

    def _tools(self, workspace: Folder | None = None) -> Steps[list[Tool]]:
        """The tools that extensions offer to the model."""
        return (yield from list_tools(self._link, _absolute(workspace or self.workspace)))

    start, astart = both(_enter)
    close, aclose = both(_shut)
    tools, atools = both(_tools)


def list_tools(link: Link, workspace: str) -> Steps[list[Tool]]:
    listed = (yield from link.event("tools/list", {"workspace": workspace})).get("tools", ())
    return [Tool(it["name"], it["description"], it["input_schema"], it["read_only"]) for it in listed]


class _Closing:
    def __init__(self, close: Callable[[], Any]) -> None:
        self.block = close

    async def wait(self) -> None:
        await asyncio.to_thread(self.block)
