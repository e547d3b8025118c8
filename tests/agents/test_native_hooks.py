"""A user's hooks have the same effects in their agent, imported, and restored."""

from collections import Counter

import pytest

from rig import Say, Shell

pytestmark = pytest.mark.usefixtures("own_hooks")


def effects(machine, **options):
    """What one run shows the model, what it leaves on disk, and how often each hook fires."""
    by_exit, by_json, done = Shell("touch by-exit.made"), Shell("touch by-json.made"), Say("Done.")
    run = machine.run(by_exit, by_json, Shell("touch old.made"), done, **options)
    made, ran = sorted(machine.work.glob("*.made")), machine.work / "hooks.ran"
    seen = {
        "finished": run.finished,
        "denied by exit": "said-by-exit" in run.result(by_exit),
        "denied by json": "said-by-json" in run.result(by_json),
        "context": "said-as-context" in run.opening,
        "stop blocked": "said-at-stop" in run.result(done),
        "made": [file.name for file in made],
        "fired": Counter(ran.read_text().split()),
    }
    for file in [*made, ran]:
        file.unlink()
    return seen


def test_the_model_sees_the_same_effects(machine, unwired, agent, hook_file):
    original, direct = hook_file.read_text(), effects(machine)
    assert all(direct.values()), direct
    assert direct["made"] == ["new.made"]

    assert "Moved 5 hooks" in unwired("hooks", "import", agent, "--yes")
    assert "hook.sh" not in hook_file.read_text()
    assert effects(machine) == direct

    unwired.setup("--remove")
    assert hook_file.read_text() == original


@pytest.mark.parametrize("agent", ["codex"])
def test_codexs_trust_outlasts_an_import_and_a_restore(machine, hookwell):
    machine.trust_project()
    machine.review_hooks()
    direct = effects(machine, reviewed_only=True)
    assert all(direct.values()), direct
    hookwell("hooks", "import", "codex", "--yes")
    assert effects(machine, reviewed_only=True) == direct
    hookwell("hooks", "restore", "codex")
    assert effects(machine, reviewed_only=True) == direct
