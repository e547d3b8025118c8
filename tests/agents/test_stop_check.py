"""A check before the agent stops."""

import pytest

from rig import Say, Shell, built_guest


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini", "copilot"])
@pytest.mark.usefixtures("draft")
def test_the_model_is_sent_back_until_a_failing_test_passes(machine, hookwell):
    machine.write("test.sh", "test -e fixed\n")
    hookwell.add(built_guest("checker"))
    first, second = Say("It is done."), Say("Now it is.")
    run = machine.run(Shell("touch feature"), first, second, Shell("touch fixed"))
    assert run.finished
    assert "The tests fail after 0 retries: write feature." in run.result(first)
    assert "The tests fail after 1 retries: write feature." in run.result(second)
