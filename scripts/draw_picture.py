"""Draws docs/picture.svg from a real run: Claude Code with a scripted model, and then `log` and `undo` in a terminal.

Run scripts/test first, and then: PYTHONPATH=tests/agents target/venv/bin/python scripts/draw_picture.py
"""

import contextlib
import html
import os
import re
import subprocess
import tempfile
import textwrap
from collections.abc import Iterator
from pathlib import Path

from rig import AGENTS, Hookwell, Machine, Shell

CHECKOUT = Path(__file__).resolve().parents[1]
COLUMNS, LINE_HEIGHT, CHARACTER_WIDTH, MARGIN = 104, 20, 8.5, 18
# By the terminal's codes. 2 is for the comments.
COLOURS = {"0": "#e6edf3", "1": "#ffffff", "2": "#8b949e", "31": "#ff7b72", "32": "#7ee787", "33": "#e3b341"}
CODE = re.compile(r"\x1b\[(\d+)m")


def in_terminal(machine: Machine, line: str) -> Iterator[str]:
    terminal, program_side = os.openpty()
    env = machine.env | {"TERM": "xterm"}
    subprocess.run(line.split(), cwd=machine.work, env=env, stdout=program_side, stderr=program_side, check=True)
    os.close(program_side)
    printed = b""
    # Linux tells the end of a terminal's output with an error.
    with contextlib.suppress(OSError):
        while piece := os.read(terminal, 4096):
            printed += piece
    yield f"\x1b[2m$\x1b[0m {line}"
    for text in printed.decode().splitlines():
        yield from textwrap.wrap(text, COLUMNS, subsequent_indent="    ", break_on_hyphens=False) or [""]


def session(root: Path) -> Iterator[str]:
    machine = Machine(AGENTS["claude"], root)
    (root / "compiled").mkdir(mode=0o700)
    hookwell = Hookwell(machine, root / "compiled")
    (machine.programs / "hookwell").symlink_to(hookwell.binary)
    hookwell.setup()
    machine.write("plan.md", "# Plan\n")
    machine.write("tidy.sh", "git checkout .\n")
    for line in "init", "add .", "-c user.name=Me -c user.email=me@example.com commit -m Start":
        machine.call("git", *line.split())
    machine.write("plan.md", "# Plan\nAn afternoon of thinking, not yet committed.\n")
    machine.run(Shell("git reset --hard"), Shell("sh tidy.sh"), prompt="Tidy up.")

    yield "\x1b[2m# You have uncommitted work. The agent tries `git reset --hard`, and is stopped."
    yield from in_terminal(machine, "hookwell log --decision deny")
    yield ""
    yield "\x1b[2m# It then runs a script that discards the work. No guard can see into that, but Hookwell has a copy."
    yield from in_terminal(machine, "hookwell undo --turn --yes")


def drawn(lines: list[str]) -> str:
    width, height = COLUMNS * CHARACTER_WIDTH + 2 * MARGIN, len(lines) * LINE_HEIGHT + 2 * MARGIN
    rows = []
    for number, line in enumerate(lines, 1):
        pieces = ["0", *CODE.split(line)]
        coloured = zip(pieces[::2], pieces[1::2], strict=True)
        spans = "".join(f'<tspan fill="{COLOURS[code]}">{html.escape(text)}</tspan>' for code, text in coloured if text)
        rows.append(f'<text x="{MARGIN}" y="{MARGIN + number * LINE_HEIGHT - 6}" xml:space="preserve">{spans}</text>\n')
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:.0f} {height}" width="{width:.0f}" '
        f'font-family="ui-monospace, Menlo, Consolas, monospace" font-size="14">\n'
        f'<rect width="100%" height="100%" rx="8" fill="#0d1117"/>\n{"".join(rows)}</svg>\n'
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(dir=CHECKOUT / "target") as folder:
        (CHECKOUT / "docs/picture.svg").write_text(drawn(list(session(Path(folder)))))
