"""pi."""

import json
from pathlib import Path

from rig.agents.base import DUMMY_KEY, MCP_SERVER, Agent, Launch, put
from rig.apis.chat_completions import ChatCompletions, Tools


class _Api(ChatCompletions):
    tools = Tools(
        shell=lambda command: ("bash", {"command": command}),
        read=lambda path: ("read", {"path": path}),
        write=lambda path, text: ("write", {"path": path, "content": text}),
        edit=lambda path, old, new: ("edit", {"path": path, "edits": [{"oldText": old, "newText": new}]}),
        mcp=lambda server, tool, arguments: (f"mcp__{server}__{tool}", arguments),
    )


class Pi(Agent):
    name = "pi"
    api = _Api
    program_glob = ".bin/pi"
    transcript_glob = ".pi/agent/sessions/*/*.jsonl"

    def settings(self) -> dict[str, str]:
        return {
            ".pi/agent/settings.json": json.dumps({"defaultProvider": "mock", "defaultModel": "mock"}),
            ".pi/agent/mcp.json": json.dumps({"mcpServers": {"rig": MCP_SERVER | {"exposure": "direct"}}}),
        }

    def environment(self, temp: Path) -> dict[str, str]:
        return {"PI_OFFLINE": "1", "PI_TELEMETRY": "0"}

    def command(self, launch: Launch) -> tuple[list[str], dict[str, str]]:
        return ["--mode", "json"], self.aim(launch.home, launch.url)

    def aim(self, home: Path, url: str) -> dict[str, str]:
        model = {"baseUrl": f"{url}/v1", "api": "openai-completions", "apiKey": DUMMY_KEY, "models": [{"id": "mock"}]}
        put(home / ".pi/agent/models.json", {"providers": {"mock": model}})
        return {}
