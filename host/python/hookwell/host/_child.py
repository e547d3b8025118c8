"""One `hookwell serve` process, and the requests that wait for it."""

import contextlib
import json
import os
import select
import signal
import subprocess
import threading
from collections import deque
from collections.abc import Callable
from itertools import count

from ._types import HostError, Json, OptionsError

PROTOCOL = 1
MAX_MESSAGE = 16 << 20
BAD_OPTIONS = -32001
# No gate takes longer, in seconds: the child's own limit is ten minutes.
LONGEST = 660
TICK = 0.5

Deliver = Callable[[Json | HostError], None]
_decode = json.JSONDecoder().decode


class Unsent(HostError):
    """The child had gone before it could get the request, so another may be asked."""


class Child:
    """Any thread may send. One thread of its own reads the answers, and notices if the child dies or hangs."""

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
        self._timeout, self._ids, self._lock = timeout, count(1), threading.Lock()
        # With the time by which each must be answered. Time is counted in ticks, which stand still in a suspend.
        self._waiting: dict[int, tuple[Deliver, float]] = {}
        self._clock = 0.0
        # What the pipe had no room for.
        self._backlog: deque[memoryview] = deque()
        self._reader = threading.Thread(target=self._read, name="hookwell", daemon=True)
        self._reader.start()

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

    def _read(self) -> None:
        try:
            cause = self._listen()
        except Exception as error:
            cause = f"`hookwell serve` gave an answer that cannot be read: {error}"
        with self._lock:
            self.cause, waiting, self._waiting = cause, self._waiting, {}
            self._pipes[0].close()
        if self.process.poll() is None:
            self.process.kill()
        self.process.wait()
        for pipe in self._pipes:
            pipe.close()
        while waiting:
            waiting.popitem()[1][0](HostError(cause))

    def _listen(self) -> str:
        """Delivers answers, and returns why there are no more."""
        answers, errors = self._pipes[1].fileno(), self._pipes[2].fileno()
        pipes, unread, complaint, silence = select.poll(), bytearray(), b"", 0.0
        pipes.register(answers, select.POLLIN)
        pipes.register(errors, select.POLLIN)
        while True:
            ready = pipes.poll(TICK * 1000)
            for pipe, _ in reversed(ready):
                data = os.read(pipe, 1 << 16)
                if pipe == errors:
                    complaint = (complaint + data)[-500:]
                    if not data:
                        pipes.unregister(errors)
                elif not data:
                    return self._ending(complaint)
                else:
                    silence = 0
                    unread += data
                    if b"\n" in data:
                        *lines, unread = unread.split(b"\n")
                        for line in lines:
                            self._deliver(_decode(line.decode()))
            if not ready:
                self._clock += TICK
                silence = silence + TICK if self._waiting else 0
                if silence > self._timeout + TICK:
                    return f"`hookwell serve` did not answer for {self._timeout:g} s"
                if any(end < self._clock for _, end in list(self._waiting.values())):
                    return f"`hookwell serve` took more than {LONGEST} s"
                if silence == TICK:
                    with contextlib.suppress(HostError):
                        self.send("ping", "{}", lambda _: None)

    def _deliver(self, message: Json) -> None:
        if "error" in message:
            kind = OptionsError if message["error"]["code"] == BAD_OPTIONS else HostError
            result = kind(message["error"]["message"])
        else:
            result = message["result"]
        if waiting := self._waiting.pop(message["id"], None):
            waiting[0](result)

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
            if threading.current_thread() is not self._reader:
                self._reader.join(patience)
                urge()

    def disown(self) -> None:
        """After a fork: the child is the other process's, and must not be kept alive by this one."""
        self.process.returncode = 0
        for pipe in self._pipes:
            pipe.close()
