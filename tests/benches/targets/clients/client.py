"""Does the work that each line of its input names, and prints a line of numbers: nanoseconds, or KiB."""

import asyncio
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from hookwell.host import Host, Shell, Turn

INPUT = {"command": sys.argv[1]}
LINE = b"x" * 199 + b"\n"
BATCH = 100


def start() -> tuple[Host, Turn]:
    host = Host(tools={"run": Shell("command")})
    turn = host.thread().turn("Go")
    assert turn.start_tool("run", INPUT).may_run
    return host, turn


def timed(work: Callable[[], object]) -> int:
    started = time.perf_counter_ns()
    assert work()
    return time.perf_counter_ns() - started


async def by_task() -> int:
    started = time.perf_counter_ns()
    assert (await turn.astart_tool("run", INPUT)).may_run
    return time.perf_counter_ns() - started


def first_decision() -> int:
    started = time.perf_counter_ns()
    with start()[0]:
        return time.perf_counter_ns() - started


def resident(pid: object) -> int:
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmRSS:")[2].split()[0])


def threads() -> list[int]:
    with start()[0] as host:
        for _ in range(1000):
            host.thread().turn("Go").start_tool("run", INPUT).finish("out")
        return [resident(host.pid)]


def growth() -> list[int]:
    sizes = []
    for count in (10_000, 90_000):
        for _ in range(count):
            turn.start_tool("run", INPUT).finish("out")
        sizes += [resident(host.pid), resident("self")]
    return sizes


host, turn = start()
loop, (there, to_cat), (from_cat, back) = asyncio.new_event_loop(), os.pipe(), os.pipe()
subprocess.Popen("cat", stdin=there, stdout=back)


async def by_tasks() -> list[int]:
    return [await by_task() for _ in range(BATCH)]


async def trips() -> list[int]:
    answers: asyncio.Queue[bytes] = asyncio.Queue()
    loop.add_reader(from_cat, lambda: answers.put_nowait(os.read(from_cat, 1024)))
    times = []
    for _ in range(BATCH):
        started = time.perf_counter_ns()
        os.write(to_cat, LINE)
        await answers.get()
        times.append(time.perf_counter_ns() - started)
    loop.remove_reader(from_cat)
    return times


WORK: dict[str, Callable[[], list[int]]] = {
    "gate": lambda: [timed(lambda: turn.start_tool("run", INPUT).may_run) for _ in range(BATCH)],
    "pipe": lambda: [timed(lambda: os.write(to_cat, LINE) and os.read(from_cat, 1024)) for _ in range(BATCH)],
    "async gate": lambda: loop.run_until_complete(by_tasks()),
    "async pipe": lambda: loop.run_until_complete(trips()),
    "start": lambda: [first_decision() for _ in range(30)],
    "threads": threads,
    "growth": growth,
}
for line in sys.stdin:
    print(*WORK[line.strip()](), flush=True)
