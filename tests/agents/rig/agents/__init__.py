"""How each agent is configured and started. None of them writes a hook: `hookwell setup` does."""

from rig.agents.base import Agent
from rig.agents.claude import Claude
from rig.agents.codex import Codex
from rig.agents.copilot import Copilot
from rig.agents.gemini import Gemini

# A test runs for each of these, unless it chooses.
AGENTS: dict[str, Agent] = {agent.name: agent for agent in (Claude(), Codex(), Gemini())}
ALL_AGENTS: dict[str, Agent] = AGENTS | {Copilot.name: Copilot()}
