"""Cline."""

import json
from pathlib import Path

from rig.agents.base import DUMMY_KEY, MCP_SERVER, Agent, Launch, put
from rig.apis.chat_completions import ChatCompletions, Tools
from rig.script import Json, Reply, Say, Tool

_SETTINGS = ".cline/data/settings"


class _Api(ChatCompletions):
    tools = Tools(
        shell=lambda command: ("run_commands", {"commands": [command]}),
        read=lambda path: ("read_files", {"files": [{"path": path}]}),
        write=lambda path, text: ("editor", {"path": path, "new_text": text}),
        edit=lambda path, old, new: ("editor", {"path": path, "old_text": old, "new_text": new}),
        mcp=lambda server, tool, arguments: (f"{server}__{tool}", arguments),
    )

    def answer(self, reply: Reply, ident: str, path: str, request: Json) -> Json | str:
        """A headless run ends only with this tool."""
        is_final = all(isinstance(part, Say) for part in reply.parts)
        if is_final and any(tool["function"]["name"] == "submit_and_exit" for tool in request.get("tools", [])):
            submit = Tool("submit_and_exit", {"summary": "The task is done.", "verified": True})
            reply = Reply([*reply.parts, submit], reply.usage)
        return super().answer(reply, ident, path, request)


class Cline(Agent):
    name = "cline"
    api = _Api
    program_glob = "@cline/cli-*/bin/cline"
    transcript_glob = ".cline/data/sessions/*/*.messages.json"

    def settings(self) -> dict[str, str]:
        return {
            f"{_SETTINGS}/global-settings.json": json.dumps({"telemetryOptOut": True, "autoUpdateEnabled": False}),
            f"{_SETTINGS}/cline_mcp_settings.json": json.dumps({"mcpServers": {"rig": MCP_SERVER}}),
        }

    def environment(self, temp: Path) -> dict[str, str]:
        # Otherwise it leaves a daemon behind.
        return {"CLINE_NO_AUTO_UPDATE": "1", "CLINE_SESSION_BACKEND_MODE": "local"}

    def command(self, launch: Launch) -> tuple[list[str], dict[str, str]]:
        return ["--json", launch.prompt], self.aim(launch.home, launch.url)

    def aim(self, home: Path, url: str) -> dict[str, str]:
        name = "openai-compatible"
        settings = {"provider": name, "apiKey": DUMMY_KEY, "model": "mock", "baseUrl": f"{url}/v1"}
        provider = {"settings": settings, "updatedAt": "2026-01-01T00:00:00.000Z", "tokenSource": "manual"}
        put(
            home / _SETTINGS / "providers.json", {"version": 1, "lastUsedProvider": name, "providers": {name: provider}}
        )
        return {}
