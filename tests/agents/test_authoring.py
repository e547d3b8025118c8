"""From an empty folder to a blocked agent, in every language, with only an installed `hookwell`."""

import os
import shutil
import subprocess

import pytest

from rig import Shell
from rig.hookwell import TARGET

SHARED = TARGET / "tmp"
# Each language meets one agent, and each agent at least one language. What an agent gets is the same for all.
PAIRS = [("rust", "claude"), ("python", "codex"), ("js", "gemini"), ("c", "claude")]


@pytest.mark.parametrize(("language", "agent"), PAIRS)
def test_a_new_extension_builds_passes_its_test_and_blocks_an_agent(language, machine, unwired):
    assert not machine.home.is_relative_to(TARGET.parent)
    unwired.binary = shutil.copy(unwired.binary, machine.programs / "hookwell")
    cache = machine.home / ".cache/hookwell"
    (SHARED / "cli-cache/toolchains").mkdir(parents=True, exist_ok=True)
    (cache / "toolchains").symlink_to(SHARED / "cli-cache/toolchains")
    folder, name = machine.home / "empty", f"in-{language}"
    folder.mkdir()

    def author(cwd, *args):
        # The real environment, which says where this machine's compilers and registries are.
        env = {key: value for key, value in os.environ.items() if key != "HOOKWELL_HOME"}
        env |= {"XDG_CACHE_HOME": str(cache.parent), "CARGO_TARGET_DIR": str(SHARED / "author-cargo")}
        done = subprocess.run([unwired.binary, *args], cwd=cwd, env=env, capture_output=True, text=True, timeout=1800)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    author(folder, "new", name, "--lang", language)
    assert f"Built dist/{name}.wasm" in author(folder / name, "build")
    assert "1 scenario passed, 0 failed" in author(folder / name, "test")
    unwired.setup()
    unwired.add(folder / name / f"dist/{name}.wasm")

    denied = Shell("touch forbidden.ran; forbidden")
    run = machine.run(denied, Shell("touch allowed.ran"))
    assert run.finished
    assert name in run.result(denied)
    assert not machine.has("forbidden.ran")
    assert machine.has("allowed.ran")

    if language == "python":
        # As after an upgrade. Compiling takes far longer than the guest's own time.
        (cache / "compiled").unlink()
        unwired.configure(name, limits={"time-ms": 3000})
        assert machine.run(Shell("touch upgraded.ran")).finished
        assert machine.has("upgraded.ran")
