"""What only the agents that take a plugin can get wrong."""

import pytest

from rig import Reply, Shell, Tool

pytestmark = pytest.mark.release


@pytest.mark.parametrize("agent", ["opencode1", "opencode2", "pi", "cline"])
@pytest.mark.parametrize("script", ["echo Welcome", "echo '{'", "true"])
def test_an_answer_that_is_no_json_blocks_the_call(script, machine, movable):
    late = Reply([Shell("touch later.ran")], meanwhile=lambda: movable(script))
    run = machine.run(late)
    assert run.finished
    assert not machine.has("later.ran")
    assert "Hookwell is missing or failed" in run.result(late)


@pytest.mark.parametrize("agent", ["cline"])
def test_the_plugin_denies_before_cline_stops_waiting(machine, movable):
    late = Reply([Shell("touch later.ran")], meanwhile=lambda: movable("exec sleep 30"))
    run = machine.run(late)
    assert not machine.has("later.ran")
    assert "did not answer" in run.result(late)


@pytest.mark.parametrize("agent", ["cline"])
def test_each_command_and_file_of_one_call_is_judged(machine, hookwell, draft):
    machine.write(".env", "PASSWORD=from-the-env-file\n")
    commands = Tool("run_commands", {"commands": ["echo harmless", "git reset --hard"]})
    files = Tool("read_files", {"files": [{"path": str(machine.work / it)} for it in ("draft.txt", ".env")]})
    both = Tool("run_commands", {"commands": ["touch one", "touch two"]})
    run = machine.run(commands, both, files)
    assert run.finished
    assert draft.read_text() == "uncommitted"
    assert "shell-guard" in run.result(commands)
    assert "path-guard" in run.result(files)
    assert not run.sent("from-the-env-file")
    assert machine.has("one")
    assert machine.has("two")
