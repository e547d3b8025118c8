"""What the adapters share: one run of a framework's agent, which is a turn and the idle turns that follow it."""

import contextlib
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import Any

from ._call import Output, run_extension_tool
from ._host import Host, list_tools
from ._link import as_text, new_id
from ._steps import Steps
from ._thread import Thread
from ._turn import HELD, Turn
from ._types import Fragment, PromptDenied, Tokens, Tool

Target = Host | Thread
current: ContextVar["Run | None"] = ContextVar("hookwell_run", default=None)


def _join(context: list[Fragment], of_user: bool) -> str:
    return "\n".join(it.text for it in context if (it.slot == "user-context") == of_user)


def thread_of(target: Target, conversation: object) -> Thread:
    if isinstance(target, Thread):
        return target
    return target.thread() if conversation is None else target._keep(str(conversation))


def tools_of(target: Target) -> Steps[list[Tool]]:
    return list_tools(target._link, target.workspace)


def own_tool(name: str, input: object) -> Steps[str]:
    """Runs an extension's tool, inside `Run.call`."""
    run = current.get()
    if not run:
        return "This tool works only in a run that Hookwell guards."
    params = {"thread": run.thread.id, "name": name, "input": input}
    return (yield from run_extension_tool(run.thread._link, params)).text


class Run:
    """With a host and no `conversation`, the run has a thread of its own. One inside another run is a subagent's."""

    def __init__(self, target: Target, conversation: object = None) -> None:
        outer = current.get()
        self._outer = outer if outer and outer.is_open and outer.thread._link is target._link else None
        if self._outer and isinstance(target, Thread) and target is not self._outer.thread:
            self._outer = None
        self.thread: Thread = self._outer.thread if self._outer else thread_of(target, conversation)
        self._owns_thread = not self._outer and isinstance(target, Host) and conversation is None
        self._turn: Turn = self._outer._turn if self._outer else self.thread.turn("")
        self._subagent = new_id() if self._outer else None
        self.is_open: bool = True

    @property
    def instructions(self) -> str:
        """What to add to the system prompt of each request."""
        return _join(self.thread.context + self._turn.context, of_user=False)

    def begin(self, prompt: str, history: object) -> Steps[str]:
        """Judges the prompt. Returns what to add to the conversation after it, as a user message.

        `history` is all that the model is sent, or None if the framework keeps that out of sight.
        """
        try:
            if self._outer:
                params = {"thread": self.thread.id, "turn": "", "prompt": prompt, "subagent": self._subagent}
                answer = yield from self.thread._link.gate("turn/start", params, HELD)
                if answer["decision"] != "pass":
                    raise PromptDenied(answer["reason"])
                return ""
            self._turn = self.thread.turn(prompt)
            yield from self._turn._enter()
        except BaseException as error:
            yield from self.end(error)
            raise
        own = _join(self.thread.context, of_user=True)
        is_told = self.thread._is_told if history is None else not own or as_text(own)[1:-1] in as_text(history)
        self.thread._is_told = True
        return _join(([] if is_told else self.thread.context) + self._turn.context, of_user=True)

    @contextlib.contextmanager
    def as_current(self) -> Iterator[None]:
        token = current.set(self)
        try:
            yield
        finally:
            current.reset(token)

    def call(
        self,
        name: str,
        input: Any,
        id: str | None,
        function: Callable[[Any], Any],
        read_error: Callable[[Exception], str | None] = str,
        mcp: tuple[str, str] | None = None,
    ) -> Steps[Output]:
        with self.as_current():
            # Test models, and some providers, use an id again.
            id = id and f"{id}-{new_id()[:6]}"
            options: Any = {"id": id, "subagent": self._subagent, "mcp": mcp, "read_error": read_error}
            return (yield from self._turn._run_tool(name, input, function, **options))

    def usage(self, last: Tokens) -> Steps[None]:
        if last != Tokens():
            yield from self.thread._record_usage(last)

    def stop(self, message: str | None) -> Steps[str | None]:
        """The model has answered. Returns the prompt with which it is to go on, if any."""
        if self._outer:
            return None
        yield from self._turn._stop(message)
        turn = yield from self.thread._idle()
        if not turn:
            return None
        self._turn = turn
        return "\n".join(filter(None, [turn.prompt, _join(turn.context, of_user=True)]))

    def end(self, error: BaseException | None = None) -> Steps[None]:
        if self.is_open and not self._outer:
            self.is_open = False
            yield from self._turn._exit(error)
            if self._owns_thread:
                yield from self.thread._close()
        self.is_open = False

    def abandon(self) -> None:
        """For a run whose framework never told of its end."""
        if self._owns_thread:
            self.thread._abandon()
