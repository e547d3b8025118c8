"""What the rig needs to know of an agent."""

import json
import sys
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from rig.apis.base import Api
from rig.script import Json

RIG = Path(__file__).resolve().parents[1]
NODE_MODULES = RIG.parent / "node_modules"
MCP_SERVER = {"command": sys.executable, "args": ["-I", str(RIG / "mcp_server.py")]}
DUMMY_KEY = "dummy-key"


@dataclass(frozen=True)
class Launch:
    url: str
    home: Path
    work: Path
    # It is on stdin too.
    prompt: str
    # Go on with the latest thread.
    resume: bool
    # The agent's own permissions let a command print, but not write a file.
    restricted: bool
    # Codex asks for approval to leave its sandbox. Claude Code always asks, and Gemini CLI has no event for it.
    asks: bool
    # Codex runs only the hooks that the user has reviewed.
    reviewed_only: bool


class Agent(ABC):
    name: str
    api: type[Api]
    # The program's path below node_modules, as a glob.
    program_glob: str
    # Its transcripts' paths in the home folder, as a glob.
    transcript_glob: str

    def program(self) -> Path:
        for program in NODE_MODULES.glob(self.program_glob):
            return program
        raise FileNotFoundError(f"{self.name} is not installed: run `npm ci --ignore-scripts` in {RIG.parent}")

    @abstractmethod
    def settings(self) -> dict[str, str]:
        """The user's settings before Hookwell is set up, by their paths in the home folder."""

    @abstractmethod
    def environment(self, temp: Path) -> dict[str, str]:
        """What every process of this agent gets, `--version` too."""

    @abstractmethod
    def command(self, launch: Launch) -> tuple[list[str], dict[str, str]]:
        """The arguments and further variables of a headless run."""

    @abstractmethod
    def aim(self, home: Path, url: str) -> dict[str, str]:
        """Points a run whose arguments are Hookwell's at the model, and returns the variables for it."""

    def complaints(self, output: str) -> list[str]:
        """What a run printed about faults in its settings, hooks or MCP servers."""
        return [line for line in output.splitlines() if line.startswith(("!", "Error", "Warning"))]


def put(file: Path, value: Json) -> None:
    """Sets these keys in a JSON file, which it makes if need be."""
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps((json.loads(file.read_text()) if file.exists() else {}) | value, indent=2))


def events(output: str) -> list[Json]:
    """The lines of a run's output that are JSON objects."""
    return [json.loads(line) for line in output.splitlines() if line.startswith('{"')]
