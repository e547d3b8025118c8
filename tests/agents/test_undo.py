"""What no guard can see is saved first."""

import pytest

from rig import AGENTS, ALL_AGENTS, Shell, Write

EACH = [pytest.param(name, marks=[] if name in AGENTS else [pytest.mark.release]) for name in ALL_AGENTS]
pytestmark = [pytest.mark.usefixtures("hookwell"), pytest.mark.parametrize("agent", EACH)]


def picture(machine, folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts)
    content = {path.relative_to(folder): (path.read_bytes(), path.stat().st_mode) for path in files}
    return content, machine.call("git", "status", "--porcelain")


def test_undo_brings_back_what_a_script_destroyed(machine, hookwell, draft):
    machine.write("tidy.sh", "git reset --hard; git clean -fd\n")
    machine.write("notes/plan ü.md", "a plan\r\n")
    machine.write("run.sh", "true").chmod(0o750)
    machine.write("staged.txt", "staged")
    machine.call("git", "add", "staged.txt")
    (draft.parent / "data.bin").write_bytes(bytes(range(256)))
    before = picture(machine, draft.parent)

    assert machine.run(Write("own.txt", "the agent's\n"), Shell("sh tidy.sh")).finished
    assert draft.read_text() == "committed"
    assert not machine.has("notes")
    hookwell("undo", "--turn", "--yes")
    assert picture(machine, draft.parent) == before


def test_the_agent_may_discard_its_own_changes_and_not_the_users(machine, draft):
    own, users = Shell("git clean -f own.txt"), Shell("git checkout draft.txt")
    run = machine.run(Write("own.txt", "text\n"), own, users)
    assert "Removing own.txt" in run.result(own)
    assert "`draft.txt`" in run.result(users)
    assert draft.read_text() == "uncommitted"
