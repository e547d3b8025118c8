"""An agent that Hookwell starts, with a script of its own."""

import json
from pathlib import Path

from rig.agents import AGENTS
from rig.apis.responses import ReviewResponses
from rig.model import Model
from rig.script import Json, Say, Step, Tool


class Reviewer:
    def __init__(self, name: str, work: Path, *script: Step) -> None:
        self.agent = AGENTS[name]
        self.model = Model((ReviewResponses if name == "codex" else self.agent.api)(work), script)


def structured(name: str, output: Json) -> Step:
    """How this agent's model gives structured output."""
    return Say(json.dumps(output)) if name == "codex" else Tool("StructuredOutput", output)
