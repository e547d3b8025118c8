"""GitHub Copilot CLI."""

import json
from pathlib import Path

from rig.agents.base import DUMMY_KEY, MCP_SERVER, NODE_MODULES, Agent, Launch
from rig.apis.chat_completions import ChatCompletions, Tools


class _Api(ChatCompletions):
    tools = Tools(
        shell=lambda command: ("bash", {"command": command, "description": "A command"}),
        read=lambda path: ("view", {"path": path}),
        write=lambda path, text: ("create", {"path": path, "file_text": text}),
        edit=lambda path, old, new: ("edit", {"path": path, "old_str": old, "new_str": new}),
        mcp=lambda server, tool, arguments: (f"{server}-{tool}", arguments),
    )


class Copilot(Agent):
    name = "copilot"
    api = _Api
    program_glob = "@github/copilot-*/copilot"
    transcript_glob = ".copilot/session-state/*/events.jsonl"

    def settings(self) -> dict[str, str]:
        server = {"type": "local", "tools": ["*"], **MCP_SERVER}
        return {".copilot/mcp-config.json": json.dumps({"mcpServers": {"rig": server}})}

    def environment(self, temp: Path) -> dict[str, str]:
        return {
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_MODEL": "mock",
            # It then asks for no login and sends no telemetry.
            "COPILOT_OFFLINE": "true",
            # It would unpack 235 MB into each test's home.
            "COPILOT_PKG_CACHE_HOME": str(NODE_MODULES / ".cache/copilot"),
            "COPILOT_PROVIDER_API_KEY": DUMMY_KEY,
        }

    def command(self, launch: Launch) -> tuple[list[str], dict[str, str]]:
        args = ["--allow-tool", "shell(echo)"] if launch.restricted else ["--allow-all-tools"]
        return [*args, *(["--continue"] if launch.resume else [])], _provider(launch.url)

    def aim(self, home: Path, url: str) -> dict[str, str]:
        return _provider(url)


def _provider(url: str) -> dict[str, str]:
    return {"COPILOT_PROVIDER_BASE_URL": f"{url}/v1"}
