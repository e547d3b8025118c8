"""Every test runs once for each agent, unless it parametrises `agent` itself."""

import json
import os
import random
import shutil
import string
import subprocess
from pathlib import Path

import pytest

from rig import AGENTS, ALL_AGENTS, Hookwell, Machine, built_guest
from rig.hookwell import TARGET


@pytest.fixture(params=AGENTS)
def agent(request):
    return request.param


@pytest.fixture
def machine(agent, tmp_path):
    return Machine(ALL_AGENTS[agent], tmp_path)


@pytest.fixture
def unwired(machine, cache):
    """Hookwell before `setup`."""
    return Hookwell(machine, cache.mkdir("compiled"))


@pytest.fixture
def hookwell(unwired):
    """Hookwell as `setup` leaves it."""
    unwired.setup()
    return unwired


@pytest.fixture
def puppet(hookwell):
    """Adds the guest that misbehaves on the words `puppet:...`."""
    hookwell.add(built_guest("puppet"))


@pytest.fixture
def probe(hookwell):
    """Adds the guest that records every gate, and answers as its settings say."""
    hookwell.add(built_guest("probe"))


@pytest.fixture
def hook_file(agent, machine):
    """The user's file of hooks."""
    return machine.home / f".{agent}" / ("hooks.json" if agent == "codex" else "settings.json")


@pytest.fixture
def own_hooks(agent, machine, hook_file):
    """Gives the user's settings one hook for each effect in tests/hooks/hook.sh."""
    script = shutil.copy(Path(__file__).parents[1] / "hooks/hook.sh", machine.home)
    names = (
        ("BeforeTool", "BeforeAgent", "AfterAgent") if agent == "gemini" else ("PreToolUse", "UserPromptSubmit", "Stop")
    )
    effects = (["deny-by-exit", "deny-by-json", "rewrite"], ["context"], ["stop"])
    hooks = {
        event: [{"hooks": [{"type": "command", "command": f"sh {script} {effect} {agent}"}]} for effect in listed]
        for event, listed in zip(names, effects, strict=True)
    }
    settings = json.loads(hook_file.read_text()) if hook_file.exists() else {}
    hook_file.write_text(json.dumps(settings | {"hooks": hooks}, indent=2))


@pytest.fixture
def noisy_shell(agent, machine):
    """A start-up file that prints, of the shell in which the agent runs hooks."""
    if agent == "codex":
        zsh = Path(__file__).parents[2] / "target/tools/zsh"
        machine.write(machine.etc / "passwd", f"root:x:0:0::{machine.home}:{zsh}\n")
    return machine.write(machine.home / (".zshenv" if agent == "codex" else ".bashrc"), "echo Welcome back\n")


@pytest.fixture
def old_codex(machine):
    """Installs the last Codex that does not tell hooks of `workdir`."""

    def install():
        (machine.programs / "codex").unlink()
        (machine.programs / "codex").symlink_to(Path(__file__).parent / "node_modules/codex-old/bin/codex.js")

    return install


@pytest.fixture
def env_file(agent):
    """A file that path-guard protects. Gemini CLI refuses `.env` itself, before any hook."""
    return ".env.local" if agent == "gemini" else ".env"


@pytest.fixture
def escalation(agent):
    """Arguments that make a shell call need approval on Codex, which asks for none inside its sandbox."""
    return {"sandbox_permissions": "require_escalated", "justification": "To write."} if agent == "codex" else {}


@pytest.fixture
def key():
    """Made at run time, so that no scanner finds a key in the repository."""
    return "ghp_" + "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=36))


@pytest.fixture
def notes(machine, key):
    """A file with a key in it, under a name that no guard protects."""
    return machine.write("notes.txt", f"line-before\ntoken = {key}\nline-after\n")


@pytest.fixture
def draft(machine):
    """A file of a scratch repository, whose text `uncommitted` is in no commit."""
    file = machine.write("draft.txt", "committed")
    machine.call("git", "init")
    machine.call("git", "add", ".")
    machine.call("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-m", "Start")
    file.write_text("uncommitted")
    return file


@pytest.fixture
def new(machine, hookwell):
    """Makes a script in the user's home folder, and builds its interpreter with this machine's environment."""
    cache, toolchains = machine.home / ".cache", TARGET / "tmp/cli-cache/toolchains"
    toolchains.mkdir(parents=True, exist_ok=True)
    (cache / "hookwell/toolchains").symlink_to(toolchains)
    env = {key: value for key, value in os.environ.items() if key != "HOOKWELL_HOME"} | {"XDG_CACHE_HOME": str(cache)}

    def make(name, kind="guard"):
        script = machine.home / name
        for args in ["new", script, "--kind", kind], ["inspect", script]:
            subprocess.run([hookwell.binary, *args], env=env, check=True, capture_output=True, timeout=1800)
        assert len(script.read_text().splitlines()) <= 15
        return script

    return make


@pytest.fixture
def movable(machine, unwired):
    """Sets up a copy of the binary, and gives a function that removes it or puts a shell script in its place."""
    (machine.temp / "bin").mkdir()
    # A package's small program needs its other files.
    if (libexec := unwired.binary.parents[1] / "libexec").exists():
        shutil.copytree(libexec, machine.temp / "libexec")
    binary = unwired.binary = Path(shutil.copy(unwired.binary, machine.temp / "bin"))
    unwired.setup()

    def replace(script):
        binary.unlink()
        if script:
            machine.write(binary, f"#!/bin/sh\n{script}\n").chmod(0o755)

    return replace
