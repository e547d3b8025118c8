"""killer.py HOOKWELL ARGUMENTS: becomes that program, and has it killed while it has a marked request to answer."""

import os
import signal
import sys

MARKS = {b"die-before": (b'"tool/start"', b'"PreToolUse"'), b"die-after": (b'"tool/finish"', b'"PostToolUse"')}

server, (reading, writing) = os.getpid(), os.pipe()
if os.fork():
    os.dup2(reading, 0)
    os.execv(sys.argv[1], sys.argv[1:])
for descriptor in (1, 2, reading):
    os.close(descriptor)
with os.fdopen(writing, "wb") as onward:
    for line in sys.stdin.buffer:
        if any(mark in line and any(it in line for it in events) for mark, events in MARKS.items()):
            os.kill(server, signal.SIGKILL)
            break
        onward.write(line)
        onward.flush()
