"""Where `secrets` keeps a key from the model, and from files."""

import re

import pytest

from rig import Code, Mcp, Read, Shell, Tool, Write

pytestmark = pytest.mark.usefixtures("hookwell")

MARKER = re.compile(r"\[redacted-by-hookwell:[a-z-]+\]")


def test_a_key_in_output_never_reaches_the_model_and_the_rest_does(agent, machine, notes, key):
    steps = [Shell("cat notes.txt"), Shell("cat notes.txt >&2"), Mcp("read", {"path": str(notes)})]
    failing = Shell("cat notes.txt; exit 3")
    steps += {
        "claude": [Read("notes.txt"), Tool("Grep", {"pattern": ".", "path": str(notes), "output_mode": "content"})],
        "codex": [failing, Code("text(await tools.exec_command({cmd: 'cat notes.txt; exit 3'}))")],
        "gemini": [failing, Read("notes.txt")],
    }[agent]
    run = machine.run(*steps)
    assert run.finished
    for step in steps:
        result = run.result(step)
        assert key not in result, step
        assert MARKER.search(result), step
        assert "line-before" in result, step
        assert "line-after" in result, step
    assert not run.sent(key)


def test_neither_a_key_nor_the_marker_that_the_model_saw_is_written(agent, machine, notes, key):
    original = notes.read_text()
    look = Shell("cat notes.txt") if agent == "codex" else Read("notes.txt")
    [marker] = set(MARKER.findall(machine.run(look).result(look)))
    writes = [
        Write("notes.txt", original.replace(key, marker)),
        Shell(f"echo 'token = {marker}' > notes.txt"),
        Write("client.py", f"TOKEN = '{key}'\n"),
        Shell(f"echo {key} | tee client.py"),
    ]
    # Claude Code overwrites only a file that it has read.
    run = machine.run(look, *writes)
    assert notes.read_text() == original
    assert not machine.has("client.py")
    for step in writes:
        assert "secrets" in run.result(step), step
        assert "This would write" in run.result(step), step


def test_a_very_large_output_is_redacted_and_still_cut(agent, machine, key):
    machine.write("large.txt", f"first = {key}\n" + "filler line\n" * 100_000 + f"last = {key}\n")
    steps = [Shell("cat large.txt"), Shell("head -c 20000 large.txt; tail -1 large.txt")]
    # Claude Code sends none of so large an MCP result: see the gaps.
    steps += [Mcp("read", {"path": str(machine.work / "large.txt")})] * (agent != "claude")
    run = machine.run(*steps)
    assert run.finished
    assert not run.sent(key)
    for step in steps:
        assert MARKER.search(run.result(step)), step
        assert len(run.result(step)) < 100_000, step
    # Codex allows a hook's text less room than a command's output.
    assert (run.result(steps[1]).count("filler line") > 1600) == (agent != "codex")
