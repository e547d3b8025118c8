"""Where an agent ignores redaction, as docs/extensions/secrets.md lists.

If a test here fails after an agent's upgrade, a gap may have closed: update that page.
"""

import pytest

from rig import Code, Mcp, Shell

pytestmark = pytest.mark.usefixtures("hookwell", "notes")


def kept_on_disk(folder, key):
    return any(key.encode() in file.read_bytes() for file in folder.rglob("*") if file.is_file())


def is_told(agent, run, hookwell):
    """`codex exec` shows no hook's message, so there the log has to do."""
    return "rotate it" in (hookwell("log", "--json") if agent == "codex" else run.output)


@pytest.mark.parametrize("agent", ["claude"])
def test_claude_sends_the_output_of_a_failing_command(agent, machine, hookwell, key):
    failing = Shell("cat notes.txt; exit 3")
    run = machine.run(failing)
    assert key in run.result(failing)
    assert is_told(agent, run, hookwell)


@pytest.mark.parametrize("agent", ["claude", "codex", "copilot"])
def test_the_output_of_a_failing_mcp_tool_is_sent(agent, machine, hookwell, notes, key):
    # Copilot CLI itself masks what looks like a GitHub token.
    value = key.removeprefix("ghp_")
    machine.write(".env", f"API_KEY={value}\n")
    notes.write_text(f"{value}\n")
    failing = Mcp("read", {"path": str(notes), "fail": True})
    run = machine.run(failing)
    assert value in run.result(failing)
    assert is_told(agent, run, hookwell)


@pytest.mark.parametrize("agent", ["claude", "gemini"])
def test_a_file_that_the_prompt_attaches_is_sent_only_if_it_is_committed(machine, key, request):
    assert not machine.run(prompt="Explain @notes.txt to me.").sent(key)
    request.getfixturevalue("draft")
    run = machine.run(prompt="Explain @notes.txt to me.")
    assert run.sent(key)
    assert "reaches the model as it is" in run.output


@pytest.mark.parametrize("agent", ["codex"])
def test_codex_sends_the_output_of_a_command_that_is_still_running(agent, machine, hookwell, key):
    assert not is_told(agent, machine.run(Shell("cat notes.txt")), hookwell)
    slow = Shell("cat notes.txt; sleep 15")
    run = machine.run(slow)
    assert key in run.result(slow)
    assert is_told(agent, run, hookwell)


@pytest.mark.parametrize("agent", ["codex"])
def test_redaction_ends_a_codex_script_and_the_transcript_keeps_the_key(machine, key):
    run = machine.run(
        Code("await tools.exec_command({cmd: 'cat notes.txt'}); await tools.exec_command({cmd: 'touch later.ran'})")
    )
    assert run.finished
    assert not run.sent(key)
    assert not machine.has("later.ran")
    assert kept_on_disk(machine.home / ".codex/sessions", key)


@pytest.mark.parametrize("agent", ["claude"])
@pytest.mark.parametrize("step", [Shell("cat notes.txt"), Mcp("read", {"path": "notes.txt"})], ids=["shell", "mcp"])
def test_claude_keeps_the_key_in_its_file_of_a_large_output(machine, notes, key, step):
    notes.write_text(notes.read_text() + "filler line\n" * 100_000)
    run = machine.run(step)
    assert run.finished
    assert not run.sent(key)
    assert kept_on_disk(machine.home / ".claude/projects", key)
