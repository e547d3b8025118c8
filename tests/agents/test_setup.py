"""A project's own setup, and Codex's review of hooks."""

import pytest

from rig import Shell, built_guest


@pytest.fixture(autouse=True)
def trusted_project(machine):
    machine.trust_project()


def test_a_project_is_guarded_and_only_once_beside_the_users_setup(machine, unwired, draft):
    def guard_calls():
        return sum(call["gate"] == "guard" for call in unwired.trace())

    (machine.programs / "hookwell").symlink_to(unwired.binary)
    unwired.add(built_guest("probe"))
    for runs, flags in enumerate([["--project"], []], start=1):
        unwired.setup(*flags)
        reset = Shell("git reset --hard")
        run = machine.run(Shell("true"), reset)
        assert run.finished
        assert "shell-guard" in run.result(reset)
        assert draft.read_text() == "uncommitted"
        assert guard_calls() == 2 * runs


def test_a_project_only_warns_someone_who_has_no_hookwell(agent, machine, unwired):
    unwired.setup("--project")
    run = machine.run(Shell("touch call.ran"))
    assert run.finished
    assert machine.has("call.ran")
    # `codex exec --json` prints nothing that a hook says.
    assert ("Hookwell, which is not installed" in run.output) == (agent != "codex")


@pytest.mark.parametrize("agent", ["codex"])
def test_codex_runs_the_hooks_once_they_are_reviewed_and_after_another_setup(machine, hookwell, draft):
    def is_guarded():
        draft.write_text("uncommitted")
        assert machine.run(Shell("git reset --hard"), reviewed_only=True).finished
        return draft.read_text() == "uncommitted"

    assert not is_guarded()
    machine.review_hooks()
    assert is_guarded()
    hookwell.setup("--yes")
    assert is_guarded()
