"""Kimi Code."""

import json
import re
from pathlib import Path

from rig.agents.base import DUMMY_KEY, MCP_SERVER, Agent, Launch
from rig.apis.chat_completions import ChatCompletions, Tools

_CONFIG = f"""# The user's own comment.
default_model = "mock"
telemetry = false

[providers.mock]
type = "openai"
base_url = ""
api_key = "{DUMMY_KEY}"

[models.mock]
provider = "mock"
model = "mock"
max_context_size = 200000
"""


class _Api(ChatCompletions):
    tools = Tools(
        shell=lambda command: ("Bash", {"command": command}),
        read=lambda path: ("Read", {"path": path}),
        write=lambda path, text: ("Write", {"path": path, "content": text}),
        edit=lambda path, old, new: ("Edit", {"path": path, "old_string": old, "new_string": new}),
        mcp=lambda server, tool, arguments: (f"mcp__{server}__{tool}", arguments),
    )


class Kimi(Agent):
    name = "kimi"
    api = _Api
    program_glob = ".bin/kimi"
    transcript_glob = ".kimi-code/sessions/**/wire.jsonl"

    def settings(self) -> dict[str, str]:
        servers = json.dumps({"mcpServers": {"rig": MCP_SERVER}})
        return {".kimi-code/config.toml": _CONFIG, ".kimi-code/mcp.json": servers}

    def environment(self, temp: Path) -> dict[str, str]:
        return {"KIMI_CODE_NO_AUTO_UPDATE": "1"}

    def command(self, launch: Launch) -> tuple[list[str], dict[str, str]]:
        return ["-p", launch.prompt], self.aim(launch.home, launch.url)

    def aim(self, home: Path, url: str) -> dict[str, str]:
        config = home / ".kimi-code/config.toml"
        config.write_text(re.sub("base_url = .*", f'base_url = "{url}/v1"', config.read_text()))
        return {}
