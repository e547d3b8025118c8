"""One turn: from a prompt to the model's last answer."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal, Protocol

from ._call import DENIED, Call, Output
from ._link import Link, new_id
from ._steps import Invoke, Scope, Steps, both
from ._types import Fragment, Json, PromptDenied, context_of

HELD = "Hookwell held this prompt back, as its guards cannot run"
REFUSED = "The user refused this call."

Ask = Callable[[Call], Any]


class Holder(Protocol):
    """What a turn needs of its thread."""

    _link: Link
    _ask: Ask | None

    def _open(self) -> Steps[Json]: ...


class Turn(Scope):
    """It starts when it is entered, which raises `PromptDenied` if the prompt must not go to the model."""

    def __init__(self, thread: Holder, prompt: str, files: Sequence[str | os.PathLike[str]] = ()) -> None:
        self._thread, self._link, self._files = thread, thread._link, files
        self._id = new_id()
        # The thread's entry in the link, once this has started.
        self._entry: Json | None = None
        self._is_over = False
        self.prompt = prompt
        # What extensions add to the prompt.
        self.context: list[Fragment] = []

    def _enter(self) -> Steps[None]:
        """Judges the prompt, and starts the turn in place of any that runs."""
        if not self._entry:
            answer = yield from self._begin("turn/start", {"prompt": self.prompt, "files": self._files}, HELD)
            if answer["decision"] != "pass":
                raise PromptDenied(answer["reason"])

    def _begin(self, method: str, params: Json, lead: str) -> Steps[Json]:
        entry = yield from self._thread._open()
        own = {"thread": entry["thread"], "turn": self._id}
        try:
            answer = yield from self._link.gate(method, own | params, lead)
        except BaseException:
            self._link.notify("turn/abort", {**own, "reason": "interrupted"})
            raise
        if answer["decision"] == ("pass" if method == "turn/start" else "continue"):
            self._entry, entry["turn"], self.context = entry, self._id, context_of(answer)
        return answer

    def _exit(self, error: BaseException | None) -> Steps[None]:
        if error is None:
            yield from self._stop()
        else:
            yield from self._abort("error" if isinstance(error, Exception) else "interrupted")

    def _stop(self, message: str | None = None) -> Steps[None]:
        """Ends the turn with the model's last message. Leaving `with` ends it with none."""
        yield from self._end("turn/stop", {"message": message})

    def _abort(self, reason: Literal["interrupted", "replaced", "out-of-budget", "error"] = "error") -> Steps[None]:
        """Ends the turn early."""
        yield from self._end("turn/abort", {"reason": reason})

    def _end(self, method: str, params: Json) -> Steps[None]:
        entry = self._entry
        # After a fork, the turn is the other process's to end.
        if entry and not self._is_over and self._link.threads.get(entry["holder"]) is entry:
            self._is_over = True
            try:
                yield from self._link.event(method, {"thread": entry["thread"], "turn": self._id, **params})
            finally:
                if entry["turn"] == self._id:
                    entry["turn"] = None

    def _start_tool(
        self,
        name: str,
        input: Any,
        *,
        id: str | None = None,
        cwd: str | os.PathLike[str] | None = None,
        subagent: str | None = None,
        mcp: tuple[str, str] | None = None,
        can_ask: bool = True,
    ) -> Steps[Call]:
        """Rewrites and judges a call, and saves the files that it may change. `mcp` is a server and its tool."""
        if not self._entry:
            yield from self._enter()
        thread = (yield from self._thread._open())["thread"]
        call = {"id": id or new_id(), "name": name, "input": input}
        if cwd or subagent or mcp:
            call |= {"cwd": cwd and Path(cwd), "subagent": subagent, "mcp": mcp}
        params = {"thread": thread, "call": call}
        try:
            answer = yield from self._link.gate("tool/start", {**params, "can_ask": can_ask}, DENIED)
        except BaseException:
            self._link.notify("tool/end", {**params, "outcome": "aborted"})
            raise
        return Call(self._link, thread, call, answer)

    def _run_tool(
        self,
        name: str,
        input: Any,
        function: Callable[[Any], Any],
        *,
        id: str | None = None,
        subagent: str | None = None,
        mcp: tuple[str, str] | None = None,
        read_error: Callable[[Exception], str | None] = str,
    ) -> Steps[Output]:
        """A whole call: judges it, puts a guard's question to the host's `ask`, runs `function`, checks its output.

        An exception is raised again, unless its text had to be changed: that is then the output. `read_error` gives
        the text, or None for an exception that no model sees.
        """
        ask = self._thread._ask
        call = yield from self._start_tool(name, input, id=id, subagent=subagent, mcp=mcp, can_ask=bool(ask))
        try:
            if ask and call.decision == "ask":
                if (yield Invoke(ask, call)) is not True:
                    yield from call._refuse()
                    return Output(REFUSED, True, True, [])
            elif not call.may_run:
                return Output(call.reason, True, True, [])
        except BaseException:
            call.abort()
            raise
        try:
            value = yield Invoke(function, call.input)
        except BaseException as error:
            text = read_error(error) if isinstance(error, Exception) else None
            if text is None:
                call.abort()
            elif (output := (yield from call._finish(text, False))).is_changed:
                return output
            raise
        failed = isinstance(value, Failed)
        return (yield from call._finish(value.value if failed else value, not failed))

    def _edit_item(
        self, text: str, kind: Literal["message", "reasoning", "plan"] = "message", id: str | None = None
    ) -> Steps[str]:
        """Lets extensions change what the model produced, before you show it."""
        thread = (yield from self._thread._open())["thread"]
        answer = yield from self._link.event("turn/item", {"thread": thread, "kind": kind, "text": text, "id": id})
        return str(answer.get("text", text))

    start, astart = both(_enter)
    stop, astop = both(_stop)
    abort, aabort = both(_abort)
    start_tool, astart_tool = both(_start_tool)
    run_tool, arun_tool = both(_run_tool)
    edit_item, aedit_item = both(_edit_item)


class Failed:
    """The value of a tool that says that it has failed."""

    def __init__(self, value: object) -> None:
        self.value = value
