"""Factory's Droid."""

import json
from pathlib import Path

from rig.agents.base import DUMMY_KEY, MCP_SERVER, Agent, Launch, put
from rig.apis.chat_completions import ChatCompletions, Tools

_HARMLESS = {"summary": "A command", "riskLevel": "low", "riskLevelReason": "It is a test."}


class _Api(ChatCompletions):
    tools = Tools(
        shell=lambda command: ("Execute", {"command": command, **_HARMLESS}),
        read=lambda path: ("Read", {"file_path": path}),
        write=lambda path, text: ("Create", {"file_path": path, "content": text}),
        edit=lambda path, old, new: ("Edit", {"file_path": path, "old_str": old, "new_str": new}),
        mcp=lambda server, tool, arguments: (f"{server}___{tool}", arguments),
    )


class Droid(Agent):
    name = "droid"
    api = _Api
    program_glob = "@factory/cli-*/bin/droid"
    transcript_glob = ".factory/sessions/*/*.jsonl"

    def settings(self) -> dict[str, str]:
        return {
            ".factory/settings.json": json.dumps({"cloudSessionSync": False}, indent=2),
            ".factory/mcp.json": json.dumps({"mcpServers": {"rig": {"type": "stdio", **MCP_SERVER}}}),
        }

    def environment(self, temp: Path) -> dict[str, str]:
        return {"FACTORY_DROID_AUTO_UPDATE_ENABLED": "false"}

    def command(self, launch: Launch) -> tuple[list[str], dict[str, str]]:
        # Anything less refuses `git reset --hard` by itself.
        args = ["exec", "--skip-permissions-unsafe", "-m", "custom:mock-0"]
        return args, self.aim(launch.home, launch.url)

    def aim(self, home: Path, url: str) -> dict[str, str]:
        model = {"model": "mock", "displayName": "mock", "provider": "generic-chat-completion-api", "apiKey": DUMMY_KEY}
        put(home / ".factory/settings.json", {"customModels": [model | {"baseUrl": f"{url}/v1"}]})
        return {}
