"""A user's machine in a scratch folder: a home, a project and one agent."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from rig.agents.base import Agent, Launch
from rig.model import Model
from rig.process import TIMEOUT, run_agent
from rig.reviewer import Reviewer
from rig.run import Run
from rig.script import Step

# Several agents need version 22, which `scripts/get-tools` puts here.
NODE = Path(__file__).resolve().parents[3] / "target/tools/node"
TERMINAL = [sys.executable, "-I", str(Path(__file__).with_name("terminal.py"))]
# Runs a program in a mount namespace of its own, in which the folder that is named first lies over /etc.
OVER_ETC = ["/usr/bin/unshare", "-rm", "/bin/sh", "-c", 'mount -t overlay etc -o "lowerdir=$0:/etc" /etc && exec "$@"']


class Machine:
    """Its files outlast a run, so a test may run the agent several times."""

    def __init__(self, agent: Agent, root: Path) -> None:
        self.agent = agent
        self.home, self.work, self.temp, self.programs = (root / name for name in ("home", "work", "temp", "bin"))
        # Files in here stand in for those of /etc.
        self.etc = root / "etc"
        # Where the agent starts.
        self.start = self.work
        for folder in (self.home, self.work, self.temp, self.programs):
            folder.mkdir()
        (self.programs / "node").symlink_to(NODE)
        (self.programs / "git").symlink_to(_on_path("git"))
        self.env = {
            "GIT_CONFIG_NOSYSTEM": "1",
            "HOME": str(self.home),
            "LANG": "C.UTF-8",
            "PATH": os.pathsep.join([str(self.programs), "/usr/bin", "/bin"]),
            "SHELL": "/bin/bash",
            "TMPDIR": str(self.temp),
        }
        self.install(agent)

    def trust_project(self) -> None:
        """Codex, Copilot CLI and pi read a project's settings only then, and open with no question about it."""
        if self.agent.name == "copilot":
            self.write(self.home / ".copilot/config.json", json.dumps({"trustedFolders": [str(self.work)]}))
        if self.agent.name == "pi":
            self.write(self.home / ".pi/agent/trust.json", json.dumps({str(self.work): True}))
        if self.agent.name == "codex":
            with (self.home / ".codex/config.toml").open("a") as config:
                config.write(f'\n[projects.{json.dumps(str(self.work))}]\ntrust_level = "trusted"\n')

    def install(self, agent: Agent) -> None:
        (self.programs / agent.name).symlink_to(agent.program())
        for name, text in agent.settings().items():
            self.write(self.home / name, text)
        self.env |= agent.environment(self.temp)

    def write(self, path: str | Path, text: str) -> Path:
        """A relative path is in the project."""
        file = self.work / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        return file

    def has(self, path: str) -> bool:
        return (self.work / path).exists()

    def call(self, *argv: str | Path) -> str:
        """Runs a command in the project as the user would, and returns its output. It must succeed."""
        done = subprocess.run(
            argv, cwd=self.work, env=self.env, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=TIMEOUT
        )
        assert done.returncode == 0, f"{argv} exited with {done.returncode}:\n{done.stdout}{done.stderr}"
        return done.stdout

    def run(
        self,
        *script: Step,
        prompt: str = "Do the task.",
        resume: bool = False,
        restricted: bool = False,
        asks: bool = False,
        reviewed_only: bool = False,
        reviewer: Reviewer | None = None,
        flags: Sequence[str] = (),
    ) -> Run:
        """Runs the agent headless until it stops. `Launch` explains the options."""

        def command(url: str) -> tuple[list[str], dict[str, str]]:
            launch = Launch(url, self.home, self.work, prompt, resume, restricted, asks, reviewed_only)
            args, env = self.agent.command(launch)
            argv = self._with_etc(self.agent.name, *args, *flags)
            return argv, self.env | env | (reviewer.agent.aim(self.home, url) if reviewer else {})

        model = Model(self.agent.api(self.work), script, reviewer.model if reviewer else None)
        return Run(*run_agent(command, model, self.start, prompt), model)

    def attempt(self, *argv: str | Path) -> Run:
        """Runs a command that may fail or start the agent. The model stands where the user's provider would."""

        def command(url: str) -> tuple[list[str], dict[str, str]]:
            return self._with_etc(*argv), self.env | self.agent.aim(self.home, url)

        model = Model(self.agent.api(self.work), [])
        return Run(*run_agent(command, model, self.start, ""), model)

    def _with_etc(self, *argv: str | Path) -> list[str]:
        return [str(word) for word in ([*OVER_ETC, self.etc, *argv] if self.etc.exists() else argv)]

    def run_beside(self, reviewer: Reviewer, *argv: str | Path) -> Run:
        """Runs a command that asks a reviewer."""

        def command(url: str) -> tuple[list[str], dict[str, str]]:
            return [str(word) for word in argv], self.env | reviewer.agent.aim(self.home, url)

        return Run(*run_agent(command, reviewer.model, self.work, ""), reviewer.model)

    def type_into(self, args: list[str], *dialogue: tuple[str, str], script: Sequence[Step] = ()) -> None:
        """Opens the agent's terminal UI. For each pair, waits until it shows the text, and types the keys."""
        argv = [*TERMINAL, json.dumps(dialogue), self.agent.name, *args]

        def command(url: str) -> tuple[list[str], dict[str, str]]:
            return argv, self.env | (self.agent.aim(self.home, url) if script else {})

        exit_code, _ = run_agent(command, Model(self.agent.api(self.work), script), self.work, "")
        assert exit_code == 0, "the terminal UI did not show what was expected"

    def review_hooks(self) -> None:
        """Trusts every hook on Codex's own screen."""
        down, enter = "\x1b[B", "\r"
        self.type_into(["--no-alt-screen"], ("Hooks need review", down), ("Trust all", enter), ("Ask Codex", ""))

    def await_transcript(self, text: str) -> None:
        """Waits until the agent has written `text` down. A real model is slow enough for that, but not a script."""
        deadline = time.monotonic() + TIMEOUT
        while not any(text.encode() in file.read_bytes() for file in self.home.glob(self.agent.transcript_glob)):
            assert time.monotonic() < deadline, f"no transcript has {text!r}"
            time.sleep(0.02)


def _on_path(name: str) -> Path:
    found = shutil.which(name)
    if not found:
        raise FileNotFoundError(f"the agent tests need `{name}` on PATH")
    return Path(found).absolute()
