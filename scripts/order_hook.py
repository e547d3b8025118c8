#!/usr/bin/env python3
"""Writes host/cli/hook-order.txt: the functions that a hook runs, for the linker to put side by side.

Run it before a release, and after a change of Rust or of a dependency. It needs valgrind, nm,
`cargo build --release`, and the test guests, which `scripts/test` builds.
"""

import json
import re
import resource
import subprocess
import tempfile
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
BINARY = CHECKOUT / "target/release/hookwell"
WITH_STATE = CHECKOUT / "target/guests/wasm32-wasip2/release/counter.wasm"


def forbid_timers() -> None:
    """callgrind cannot follow a signal into a guest's stack. With no timers to be had, a hook uses a thread instead.

    valgrind then cannot end a thread that waits, so this does not suit a run that compiles.
    """
    resource.setrlimit(resource.RLIMIT_SIGPENDING, (0, 0))


def called(home: Path, event: str) -> set[str]:
    call = {"tool_name": "Bash", "tool_input": {"command": "git log 2>&1 | tail && git status"}, "tool_use_id": "c"}
    place = {"session_id": "s", "prompt_id": "p", "cwd": str(home), "transcript_path": str(home / "transcript")}
    output = {"tool_response": {"stdout": "let token = next();\n", "stderr": ""}} if event == "PostToolUse" else {}
    payload = json.dumps({"hook_event_name": event, "permission_mode": "default", **place, **call, **output})
    trace = home / "trace"
    hook: list[str | Path] = [BINARY, "--home", home, "hook", "claude"]
    # The first run compiles, since valgrind's processor is another.
    subprocess.run(["valgrind", "--quiet", "--tool=none", *hook], input=payload, text=True, check=True)
    callgrind = ["valgrind", "--quiet", "--tool=callgrind", "--demangle=no", f"--callgrind-out-file={trace}"]
    subprocess.run([*callgrind, *hook], input=payload, text=True, check=True, timeout=60, preexec_fn=forbid_timers)
    return set(re.findall(r"^c?fn=\(\d+\) ([^'\n]+)", trace.read_text(), re.MULTILINE))


def main() -> None:
    symbols = subprocess.check_output(["nm", "--defined-only", BINARY], text=True)
    functions = set(re.findall(r"^\w+ [tT] (\S+)$", symbols, re.MULTILINE))
    if not functions:
        raise SystemExit(f"{BINARY} is stripped of its symbols")
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        (home / ".env").write_text("API_KEY=made-up-4f9a1c7e\n")
        before, after = called(home, "PreToolUse"), called(home, "PostToolUse")
        # What every event needs comes first.
        groups = [before & after, before, after]
        subprocess.run([BINARY, "--home", home, "add", "--yes", WITH_STATE], check=True)
        groups.append(called(home, "PreToolUse"))
    # The number that LLVM gives a local copy changes with every build.
    hot = dict.fromkeys(re.sub(r"\.\d+$", "", name) for group in groups for name in sorted(group & functions))
    (CHECKOUT / "host/cli/hook-order.txt").write_text("\n".join(["# Made by scripts/order_hook.py.", *hot, ""]))


if __name__ == "__main__":
    main()
