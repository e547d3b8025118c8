"""One `hookwell serve` process, and the requests that wait for it."""

import contextlib
import json
import os
import select
import signal
import subprocess
import threading
from collections import deque
from collections.abc import Callable, Sized
from itertools import count

from ._types import HostError, Json, OptionsError

PROTOCOL = 1
MAX_MESSAGE = 16 << 20
BAD_OPTIONS = -32001
# No gate takes longer, in seconds: the child's own limit is ten minutes.
LONGEST = 660
TICK = 0.5

Deliver = Callable[[Json | HostError], None]
_decode = json.JSONDecoder().raw_decode


class Unsent(HostError):
    """The child had gone before it could get the request, so another may be asked."""


class Child:
    """Any thread may send. One at a time reads the answers for all, and notices if the child dies or hangs.

    That is a thread which blocks for an answer anyway, since waking another would cost more than the pipe does. A
    helper reads for tasks, and for threads whose reader has left.
    """

    def __init__(self, argv: list[str], timeout: float) -> None:
        pipe = subprocess.PIPE
        try:
            # In a session of its own, Ctrl-C in the terminal does not end it before the agent has tidied up.
            process = subprocess.Popen(argv, bufsize=0, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True)
        except OSError as error:
            raise HostError(f"{argv[0]} cannot be started: {error.strerror}") from error
        assert process.stdin and process.stdout and process.stderr  # noqa: PT018
        self.process, self._pipes = process, (process.stdin, process.stdout, process.stderr)
        os.set_blocking(process.stdin.fileno(), False)
        # Why it answers no more.
        self.cause: str | None = None
        self._timeout, self._ids, self._lock = timeout, count(1), threading.RLock()
        # With the time by which each must be answered. Time is counted in ticks, which stand still in a suspend.
        self._waiting: dict[int, tuple[Deliver, float]] = {}
        self._clock = 0.0
        # What the pipe had no room for.
        self._backlog: deque[memoryview] = deque()
        self._reading, self._is_wanted, self._helper = threading.Lock(), threading.Event(), threading.Lock()
        self._unread, self._complaint, self._silence = bytearray(), b"", 0.0
        self._answers, self._ready = process.stdout.fileno(), select.poll()
        for readable in self._pipes[1:]:
            self._ready.register(readable, select.POLLIN)

    def send(self, method: str, params: str, deliver: Deliver | None = None) -> int:
        """Never blocks. Without `deliver` it is a notification. Returns the request's id."""
        id = next(self._ids)
        named = f'"id":{id},' if deliver else ""
        line = f'{{"jsonrpc":"2.0",{named}"method":"{method}","params":{params}}}\n'.encode()
        if len(line) > MAX_MESSAGE:
            raise HostError(f"it is larger than {MAX_MESSAGE >> 20} MiB")
        with self._lock:
            if self.cause:
                raise Unsent(self.cause)
            if deliver:
                self._waiting[id] = deliver, float("inf") if method == "work/ready" else self._clock + LONGEST
            try:
                written = 0 if self._backlog else self._pipes[0].write(line) or 0
            except OSError:
                self._waiting.pop(id, None)
                self.cause = "`hookwell serve` has ended"
                self.listen()
                raise Unsent(self.cause) from None
            if written < len(line):
                self._backlog.append(memoryview(line)[written:])
                if len(self._backlog) == 1:
                    threading.Thread(target=self._drain, name="hookwell", daemon=True).start()
        return id

    def cancel(self, id: int) -> None:
        if self._waiting.pop(id, None):
            with contextlib.suppress(HostError):
                self.send("$/cancelRequest", f'{{"id":{id}}}')

    def _drain(self) -> None:
        room = select.poll()
        with contextlib.suppress(OSError, ValueError):
            room.register(self._pipes[0], select.POLLOUT)
            while True:
                room.poll(TICK * 1000)
                with self._lock:
                    rest = self._backlog[0] = self._backlog[0][self._pipes[0].write(self._backlog[0]) or 0 :]
                    if not rest:
                        self._backlog.popleft()
                    if not self._backlog:
                        return

    def listen(self) -> None:
        """Has the helper read until no request waits."""
        self._is_wanted.set()
        if self._helper.acquire(blocking=False):
            threading.Thread(target=self._help, name="hookwell", daemon=True).start()

    def _help(self) -> None:
        while not self._pipes[1].closed:
            self._is_wanted.wait()
            self._is_wanted.clear()
            with self._reading:
                while (self._waiting or self.cause) and not self._pipes[1].closed:
                    self._read()

    def read_until(self, results: Sized) -> bool:
        """Reads until there is a result, unless another thread is reading."""
        if not self._reading.acquire(blocking=False):
            return False
        try:
            while not results:
                self._read()
        finally:
            self._reading.release()
            if self._waiting:
                self.listen()
        return True

    def _read(self) -> None:
        """Delivers what comes in one tick."""
        ready = self._ready.poll(TICK * 1000)
        try:
            cause = self._take(ready[-1][0]) if ready else self._tick()
        except (ValueError, LookupError, TypeError, subprocess.TimeoutExpired) as error:
            cause = f"`hookwell serve` gave an answer that cannot be read: {error}"
        if cause:
            self._end(cause)

    def _take(self, pipe: int) -> str | None:
        data = os.read(pipe, 1 << 16)
        if pipe != self._answers:
            self._complaint = (self._complaint + data)[-500:]
            if not data:
                self._ready.unregister(pipe)
        elif not data:
            return self._ending(self._complaint)
        else:
            self._silence = 0
            self._unread += data
            if b"\n" in data:
                *lines, self._unread = self._unread.split(b"\n")
                for line in lines:
                    # It would refuse for ever, and the next one may find the fault fixed.
                    if isinstance(result := self._deliver(_decode(line.decode())[0]), OptionsError):
                        return str(result)
        return None

    def _tick(self) -> str | None:
        self._clock += TICK
        self._silence = self._silence + TICK if self._waiting else 0
        if self._silence > self._timeout + TICK:
            return f"`hookwell serve` did not answer for {self._timeout:g} s"
        if any(end < self._clock for _, end in list(self._waiting.values())):
            return f"`hookwell serve` took more than {LONGEST} s"
        if self._silence == TICK:
            with contextlib.suppress(HostError):
                self.send("ping", "{}", lambda _: None)
        return None

    def _end(self, cause: str) -> None:
        with self._lock:
            self.cause, waiting, self._waiting = cause, self._waiting, {}
            self._pipes[0].close()
        self.process.kill()
        self.process.wait()
        for pipe in self._pipes:
            pipe.close()
        while waiting:
            waiting.popitem()[1][0](HostError(cause))
        self._is_wanted.set()

    def _deliver(self, message: Json) -> object:
        if "error" in message:
            kind = OptionsError if message["error"]["code"] == BAD_OPTIONS else HostError
            result = kind(message["error"]["message"])
        else:
            result = message["result"]
        if waiting := self._waiting.pop(message["id"], None):
            waiting[0](result)
        return result

    def _ending(self, complaint: bytes) -> str:
        code = self.process.wait(self._timeout)
        how = f"was ended by {signal.Signals(-code).name}" if code < 0 else f"exited with {code}"
        return ": ".join(filter(None, [f"`hookwell serve` {how}", complaint.decode(errors="replace").strip()]))

    def close(self) -> None:
        """Waits until the child has ended its scopes, and has gone."""
        with self._lock:
            self.cause = self.cause or "the host is closed"
            self._pipes[0].close()
        # A process that was forked behind Python's back may hold the pipe open.
        for patience, urge in ((1.0, self.process.terminate), (self._timeout + 15, self.process.kill)):
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.process.wait(patience)
            urge()
        # Whoever is reading, if only the code that a signal has interrupted, will find the end.
        if self._reading.acquire(blocking=False):
            try:
                self._end(self.cause)
            finally:
                self._reading.release()

    def disown(self) -> None:
        """After a fork: the child is the other process's, and must not be kept alive by this one."""
        self.process.returncode = 0
        for pipe in self._pipes:
            pipe.close()
