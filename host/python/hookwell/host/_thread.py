"""One conversation, and the user's work that waits for it."""

import os
from collections.abc import Sequence
from typing import Literal

from ._link import Link, new_id
from ._steps import Scope, Steps, both
from ._turn import Ask, Turn
from ._types import Command, Fragment, HostError, Json, Reply, Tokens, context_of

Mode = Literal["default", "plan", "accept-edits", "unrestricted"]
Event = Literal["before-compaction", "compaction", "notification", "subagent-start", "subagent-stop"]


class Thread(Scope):
    """It starts when it is entered or first used. One that has ended is resumed by its next use."""

    def __init__(self, link: Link, ask: Ask | None, id: str, workspace: str, session: str, start: Json) -> None:
        self._link, self._ask, self._session, self._start = link, ask, session, start
        self._holder, self._forks = new_id(), link.forks
        self.id, self.workspace = id, workspace
        # What extensions add to the prompt at its start, and after a compaction.
        self.context: list[Fragment] = []
        # Whether an adapter has put that into the conversation.
        self._is_told = False

    def _open(self) -> Steps[Json]:
        link = self._link
        if entry := link.threads.get(self._holder):
            return entry
        if self._forks != link.forks:
            # The other process goes on with the thread, so this one has a copy.
            self._forks, self.id = link.forks, f"{self.id}@{os.getpid()}"
        session = f"{self._session}@{os.getpid()}" if link.forks else self._session
        own = {"thread": self.id, "workspace": self.workspace, "session": session, "holder": self._holder}
        entry = {**own, "turn": None, "work": set()}
        try:
            self.context = context_of((yield from link.request("thread/start", own | self._start)))
        except HostError as error:
            # What follows is denied, and the next use tries again.
            link.tell(f"Hookwell: {error}")
            return entry
        except BaseException:
            link.threads.setdefault(self._holder, entry)
            raise
        return link.threads.setdefault(self._holder, entry)

    def _enter(self) -> Steps[None]:
        yield from self._open()

    def _exit(self, error: BaseException | None) -> Steps[None]:
        if self._holder in self._link.threads:
            try:
                yield from self._link.event("thread/end", {"thread": self.id, "holder": self._holder})
            finally:
                self._link.threads.pop(self._holder, None)

    def _abandon(self) -> None:
        if self._link.threads.pop(self._holder, None):
            self._link.notify("thread/end", {"thread": self.id, "holder": self._holder})

    def _event(self, method: str, params: Json) -> Steps[Json]:
        yield from self._open()
        return (yield from self._link.event(method, {"thread": self.id, **params}))

    def _request(self, method: str, params: Json) -> Steps[Json]:
        yield from self._open()
        return (yield from self._link.request(method, {"thread": self.id, **params}))

    def turn(self, prompt: str, files: Sequence[str | os.PathLike[str]] = ()) -> Turn:
        """A turn for the user's prompt and the files that are attached to it."""
        return Turn(self, prompt, files)

    def _idle(self) -> Steps[Turn | None]:
        """Lets an extension start a turn, whose `prompt` is for the model. Call it whenever a turn has ended."""
        turn = Turn(self, "")
        answer = yield from turn._begin("thread/idle", {}, "")
        turn.prompt = answer.get("reason", "")
        return turn if answer["decision"] == "continue" else None

    def pending_work(self) -> "PendingWork":
        """Enter it as soon as the user has queued something. No idle turn starts until it is left."""
        return PendingWork(self)

    def _configure(self, *, model: str | None = None, mode: Mode | None = None) -> Steps[None]:
        """Changes the model or the mode."""
        yield from self._event("thread/configure", {"model": model, "mode": mode})

    def _record_usage(
        self, last: Tokens, total: Tokens | None = None, context_window: int | None = None
    ) -> Steps[None]:
        """Tells of the tokens of the model's last response. Without `total`, Hookwell adds them up."""
        yield from self._event("thread/usage", {"last": last, "total": total, "context_window": context_window})

    def _notice(
        self, name: Event, *, detail: str | None = None, text: str | None = None, subagent: str | None = None
    ) -> Steps[list[Fragment]]:
        """Tells of a rarer event, and returns what to add to the prompt."""
        params = {"name": name, "detail": detail, "text": text, "subagent": subagent}
        context = context_of((yield from self._event("thread/notice", params)))
        if name == "compaction":
            self.context = context
        return context

    def _commands(self, extension: str) -> Steps[list[Command]]:
        """An extension's commands."""
        listed = (yield from self._request("commands/list", {"extension": extension}))["commands"]
        return [Command(it["name"], it["usage"], it["description"]) for it in listed]

    def _run_command(self, extension: str, command: str, *arguments: str) -> Steps[Reply]:
        """Runs an extension's command for the user, as `hookwell run` does."""
        params = {"extension": extension, "command": command, "arguments": arguments}
        reply = yield from self._request("commands/run", params)
        return Reply(reply["text"], reply["success"])

    def _close(self) -> Steps[None]:
        """Ends the thread, and what is open in it. Its state stays for a resume."""
        yield from self._exit(None)

    start, astart = both(_enter)
    end, aend = both(_close)
    idle, aidle = both(_idle)
    configure, aconfigure = both(_configure)
    record_usage, arecord_usage = both(_record_usage)
    notice, anotice = both(_notice)
    commands, acommands = both(_commands)
    run_command, arun_command = both(_run_command)


class PendingWork(Scope):
    """The user's work that waits for a thread."""

    def __init__(self, thread: Thread) -> None:
        self._thread, self._id = thread, new_id()

    def _enter(self) -> Steps[None]:
        work = (yield from self._thread._open())["work"]
        work.add(self._id)
        try:
            yield from self._thread._event("work/announce", {"work": self._id})
        except BaseException:
            work.discard(self._id)
            self._thread._link.notify("work/withdraw", {"thread": self._thread.id, "work": self._id})
            raise

    def _exit(self, error: BaseException | None) -> Steps[None]:
        if entry := self._thread._link.threads.get(self._thread._holder):
            entry["work"].discard(self._id)
            yield from self._thread._event("work/withdraw", {"work": self._id})

    def _ready(self) -> Steps[None]:
        """Waits until no turn runs. Without that, a new turn replaces the one that does."""
        yield from self._thread._event("work/ready", {})

    ready, aready = both(_ready)
