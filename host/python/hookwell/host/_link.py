"""Keeps a child running for a host, and brings a new one up to date."""

import asyncio
import contextlib
import json
import logging
import os
import random
import shutil
import tempfile
import threading
import weakref
from collections.abc import Callable, Mapping, Set
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

from ._child import PROTOCOL, Child, Deliver, Unsent
from ._steps import Steps
from ._types import HostError, Json

# What a new child is asked again, since a scope would else stay open.
REPEATABLE = ("turn/stop", "turn/abort", "thread/end", "session/end")

_links: "weakref.WeakSet[Link]" = weakref.WeakSet()
# Of its own, so that no seed of the program's makes two processes use the same ids.
_ids = random.Random()
log = logging.getLogger("hookwell")


def _plain(value: Any) -> object:
    if is_dataclass(value):
        return {it.name: getattr(value, it.name) for it in fields(value)}
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Set):
        return list(value)
    if isinstance(value, bytes | bytearray):
        return value.decode(errors="replace")
    return value.model_dump() if hasattr(value, "model_dump") else str(value)


_strict = json.JSONEncoder(separators=(",", ":"), allow_nan=False, default=_plain).encode
as_text = json.JSONEncoder(ensure_ascii=False, default=_plain).encode


def encode(params: Json) -> str:
    try:
        return _strict(params)
    except (ValueError, TypeError, RecursionError) as error:
        raise HostError(f"it cannot be written as JSON: {error}") from error


def new_id() -> str:
    return f"{_ids.getrandbits(96):024x}"


def own_command() -> str:
    """The command that was installed with this package: beside it, or in the `bin` of its environment."""
    packages = Path(__file__).parents[2]
    places = [folder / "bin/hookwell" for folder in (packages, *packages.parents[2:3])]
    return str(next((place for place in places if place.is_file()), places[-1]))


class _Owned:
    """What must not outlast a link."""

    child: Child | None = None
    state: str | None = None

    def close(self) -> None:
        if self.child:
            self.child.close()
        if self.state:
            shutil.rmtree(self.state, ignore_errors=True)


class Link:
    def __init__(
        self, argv: list[str], options: Json, timeout: float, on_notice: Callable[[str], object] | None
    ) -> None:
        self._argv, self._options, self._timeout = argv, options, timeout
        self._on_notice = on_notice or log.warning
        self.is_closed = False
        self.child: Child | None = None
        self._reset()
        self.forks = 0
        _links.add(self)

    def _reset(self) -> None:
        self._lock = threading.RLock()
        self._owned = _Owned()
        self.child = None
        # A host that nobody closes ends when its last scope is collected, or with the program.
        self._finalizer = weakref.finalize(self, self._owned.close)
        # What a new child must know of each open thread, by its holder.
        self.threads: dict[str, Json] = {}

    def connect(self) -> Child:
        child = self.child
        if child and not child.cause:
            return child
        with self._lock:
            if self.is_closed:
                raise HostError("the host is closed")
            if not self.child or self.child.cause:
                threads = [{**it, "work": list(it["work"])} for it in list(self.threads.values())]
                options = encode({**self._options, **self._own_state(), "protocol": PROTOCOL, "threads": threads})
                child = Child(self._argv, self._timeout)
                # If it is refused, so is every later request.
                with contextlib.suppress(Unsent):
                    child.send("initialize", options)
                self.child = self._owned.child = child
            return self.child

    def _own_state(self) -> Json:
        if self._options["user_config"] or self._options["state"]:
            return {}
        try:
            self._owned.state = self._owned.state or tempfile.mkdtemp(prefix="hookwell-")
        except OSError as error:
            self.tell(f"Hookwell: state will be lost if `hookwell serve` has to be started again: {error}")
        return {"state": self._owned.state, "temporary": True}

    def send(self, method: str, params: Json, deliver: Deliver | None = None) -> tuple[Child, int]:
        text = encode(params)
        try:
            child = self.connect()
            return child, child.send(method, text, deliver)
        except Unsent:
            child = self.connect()
            return child, child.send(method, text, deliver)

    def notify(self, method: str, params: Json) -> None:
        """For the end of a scope that nobody waits for."""
        with contextlib.suppress(HostError):
            self.send(method, params)

    def request(self, method: str, params: Json) -> Steps[Json]:
        answer: Json = yield _Request(self, method, params)
        for notice in answer.get("notices", ()):
            self.tell(notice)
        return answer

    def gate(self, method: str, params: Json, lead: str) -> Steps[Json]:
        """A request whose failure is a denial."""
        try:
            return (yield from self.request(method, params))
        except HostError as error:
            self.tell(f"Hookwell: {error}")
            return {"decision": "deny", "reason": f"{lead}: {error}."}

    def event(self, method: str, params: Json) -> Steps[Json]:
        """A request whose failure stops nothing."""
        if method in REPEATABLE:
            with contextlib.suppress(HostError):
                return (yield from self.request(method, params))
        return {"decision": "pass"} if self.is_closed else (yield from self.gate(method, params, ""))

    def tell(self, notice: str) -> None:
        try:
            self._on_notice(notice)
        except Exception:
            log.exception("on_notice failed at: %s", notice)

    def close(self) -> None:
        with self._lock:
            if self.threads and not self.is_closed:
                # The scopes of a child that has died are ended by another.
                with contextlib.suppress(HostError):
                    self.connect()
            self.is_closed = True
        self._finalizer()

    def forked(self) -> None:
        if self.child:
            self.child.disown()
        self._finalizer.detach()
        self._reset()
        self.forks += 1


def _after_fork() -> None:
    _ids.seed()
    for link in _links:
        link.forked()


os.register_at_fork(after_in_child=_after_fork)


class _Request:
    __slots__ = ("_arguments", "_link")

    def __init__(self, link: Link, method: str, params: Json) -> None:
        self._link, self._arguments = link, (method, params)

    def block(self) -> Json:
        done, results = threading.Lock(), []

        def deliver(result: Json | HostError) -> None:
            results.append(result)
            done.release()

        done.acquire()
        child, id = self._link.send(*self._arguments, deliver)
        try:
            if not child.read_until(results):
                child.listen()
                done.acquire()
        except BaseException:
            child.cancel(id)
            raise
        return _unwrap(results[0])

    async def wait(self) -> Json:
        loop = asyncio.get_running_loop()
        done: asyncio.Future[Json | HostError] = loop.create_future()

        def deliver(result: Json | HostError) -> None:
            # The loop may be closed by now.
            with contextlib.suppress(RuntimeError):
                loop.call_soon_threadsafe(lambda: None if done.done() else done.set_result(result))

        child, id = self._link.send(*self._arguments, deliver)
        try:
            child.listen()
            result = await done
        except BaseException:
            child.cancel(id)
            raise
        return _unwrap(result)


def _unwrap(result: Json | HostError) -> Json:
    if isinstance(result, HostError):
        raise result
    return result
