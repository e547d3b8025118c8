"""Runs the real agent CLIs against a scripted model, with no network.

A test gets a `Machine`, sets Hookwell up on it as a user would, and runs the
agent on a script of steps. The `Run` tells what the model was sent.
"""

from rig.agents import AGENTS, ALL_AGENTS
from rig.hookwell import Hookwell, built_guest
from rig.machine import Machine
from rig.reviewer import Reviewer, structured
from rig.run import Run
from rig.script import Code, Edit, Fail, Follow, Hang, Mcp, Read, Reply, Say, Shell, Tool, Usage, Write

__all__ = [
    "AGENTS",
    "ALL_AGENTS",
    "Code",
    "Edit",
    "Fail",
    "Follow",
    "Hang",
    "Hookwell",
    "Machine",
    "Mcp",
    "Read",
    "Reply",
    "Reviewer",
    "Run",
    "Say",
    "Shell",
    "Tool",
    "Usage",
    "Write",
    "built_guest",
    "structured",
]
