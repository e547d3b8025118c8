#!/usr/bin/env python3
"""Links a package's small program again, with the functions that a hook runs side by side.

A hook then maps half as much of it. `scripts/package` runs this on Linux, with the package's prefix and the archive
that lld's `--reproduce` has made. The order is found anew each time, so no change to the code can undo it.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path


def shell(command: str) -> dict[str, object]:
    return {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "c"}


READS = shell("git log 2>&1 | tail && git status")
# What every event needs comes first.
EVENTS: list[tuple[str, dict[str, object]]] = [
    ("Notification", {"message": "Waiting"}),
    ("PreToolUse", READS),
    ("PostToolUse", READS | {"tool_response": {"stdout": "let token = next();\n", "stderr": ""}}),
    ("UserPromptSubmit", {"prompt": "Go on."}),
    ("PreToolUse", shell("make > made.txt")),
]


def called(program: Path, home: Path, event: str, fields: dict[str, object]) -> list[str]:
    trace, project = home / "trace", home / "project"
    place = {"session_id": "s", "prompt_id": "p", "cwd": str(project), "transcript_path": str(home / "transcript")}
    # Its log only has warnings, about system calls that it does not know.
    valgrind = ["valgrind", f"--log-file={home}/log", "--tool=callgrind", "--demangle=no"]
    subprocess.run(
        [*valgrind, f"--callgrind-out-file={trace}", program, "hook", "claude"],
        input=json.dumps({"hook_event_name": event, "permission_mode": "default", **place, **fields}),
        env={"HOME": str(home), "PATH": os.environ["PATH"]},
        cwd=project,
        stdout=subprocess.DEVNULL,
        text=True,
        check=True,
        timeout=60,
    )
    return re.findall(r"^c?fn=\(\d+\) ([^'\n]+)", trace.read_text(), re.MULTILINE)


def main(prefix: Path, inputs: Path) -> None:
    program = prefix / "bin/hookwell"
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        subprocess.run(["git", "init", "--quiet", home / "project"], check=True)
        (home / "project/.env").write_text("API_KEY=made-up-4f9a1c7e\n")
        names = dict.fromkeys(name for event in EVENTS for name in called(program, home, *event))
        if not any("wasmtime" in name for name in names):
            raise SystemExit(f"{program} has no symbols, or it ran no guard")
        if (home / ".cache/hookwell/compiled").exists():
            raise SystemExit(f"{program} did not find its guards among the package's machine code")
        subprocess.run(["tar", "-xf", inputs, "--strip-components=1", "-C", home], check=True)
        (home / "order").write_text("\n".join(names))
        lld = Path(subprocess.check_output(["rustc", "--print=target-libdir"], text=True).strip()).with_name("bin")
        order = ["--symbol-ordering-file=order", "--no-warn-symbol-ordering"]
        subprocess.run(
            [lld / "rust-lld", "-flavor", "gnu", "@response.txt", *order, "-o", program], cwd=home, check=True
        )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
