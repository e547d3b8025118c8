"""How each agent is configured and started. None of them writes a hook: `hookwell setup` does."""

from rig.agents.base import Agent
from rig.agents.claude import Claude
from rig.agents.cline import Cline
from rig.agents.codex import Codex
from rig.agents.copilot import Copilot
from rig.agents.droid import Droid
from rig.agents.gemini import Gemini
from rig.agents.kimi import Kimi
from rig.agents.opencode import Opencode1, Opencode2
from rig.agents.pi import Pi
from rig.agents.qwen import Qwen

# A test runs for each of these, unless it chooses.
AGENTS: dict[str, Agent] = {agent.name: agent for agent in (Claude(), Codex(), Gemini())}
ALL_AGENTS: dict[str, Agent] = {
    **AGENTS,
    **{agent.name: agent for agent in (Copilot(), Pi(), Qwen(), Cline(), Droid(), Kimi())},
    "opencode1": Opencode1(),
    "opencode2": Opencode2(),
}
