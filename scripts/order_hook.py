#!/usr/bin/env python3
"""Writes host/cli/hook-order.txt: the functions that a hook runs, for the linker to put side by side.

Run it after a change of Rust or of a large dependency. It needs valgrind, nm, `cargo build --release`, and the
test guests, which `scripts/test` builds.
"""

import json
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
BINARY = CHECKOUT / "target/release/hookwell"
WITH_STATE = CHECKOUT / "target/guests/wasm32-wasip2/release/counter.wasm"
# A name without its hash outlasts a change of the build, but also brings in every namesake.
MAX_NAMESAKES = 4096


def without_hash(name: str) -> str:
    return re.sub(r"17h[0-9a-f]{16}E.*", "17h*", name)


def called(home: Path, event: str) -> set[str]:
    call = {"tool_name": "Bash", "tool_input": {"command": "cargo test 2>&1 | tail && git status"}, "tool_use_id": "c"}
    payload = json.dumps({"hook_event_name": event, "session_id": "s", "prompt_id": "p", "cwd": str(home), **call})
    trace = home / "trace"
    valgrind = ["valgrind", "--quiet", "--tool=callgrind", "--demangle=no", f"--callgrind-out-file={trace}"]
    # The first run compiles, since valgrind's processor is another.
    for _ in range(2):
        subprocess.run([*valgrind, BINARY, "--home", home, "hook", "claude"], input=payload, text=True, check=True)
    return set(re.findall(r"^c?fn=\(\d+\) ([^'\n]+)", trace.read_text(), re.MULTILINE))


def main() -> None:
    symbols = subprocess.check_output(["nm", "--print-size", "--defined-only", BINARY], text=True)
    sizes = {name: int(size, 16) for size, name in re.findall(r"^\w+ (\w+) [tT] (\S+)$", symbols, re.MULTILINE)}
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        # What every event needs comes first.
        groups = [called(home, "PostToolUse"), called(home, "PreToolUse")]
        subprocess.run([BINARY, "--home", home, "add", "--yes", WITH_STATE], check=True)
        groups.append(called(home, "PreToolUse"))
    hot = dict.fromkeys(name for group in groups for name in sorted(group) if name in sizes)
    cold: Counter[str] = Counter()
    for name in sizes.keys() - hot.keys():
        cold[without_hash(name)] += sizes[name]
    patterns = dict.fromkeys(name if cold[without_hash(name)] > MAX_NAMESAKES else without_hash(name) for name in hot)
    (CHECKOUT / "host/cli/hook-order.txt").write_text("\n".join(["# Made by scripts/order_hook.py.", *patterns, ""]))


if __name__ == "__main__":
    main()
