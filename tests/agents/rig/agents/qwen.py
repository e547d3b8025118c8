"""Qwen Code."""

import json
from pathlib import Path

from rig.agents.base import DUMMY_KEY, MCP_SERVER, Agent, Launch
from rig.apis.chat_completions import ChatCompletions, Tools


class _Api(ChatCompletions):
    tools = Tools(
        shell=lambda command: ("run_shell_command", {"command": command}),
        read=lambda path: ("read_file", {"file_path": path}),
        write=lambda path, text: ("write_file", {"file_path": path, "content": text}),
        edit=lambda path, old, new: ("edit", {"file_path": path, "old_string": old, "new_string": new}),
        mcp=lambda server, tool, arguments: (f"mcp__{server}__{tool}", arguments),
    )


class Qwen(Agent):
    name = "qwen"
    api = _Api
    program_glob = ".bin/qwen"
    transcript_glob = ".qwen/projects/*/chats/*.jsonl"

    def settings(self) -> dict[str, str]:
        settings = {
            "general": {"enableAutoUpdate": False},
            "mcpServers": {"rig": MCP_SERVER},
            # These ask the model with tools on offer, and so would take steps of the script.
            "memory": {"enableManagedAutoDream": False, "enableManagedAutoMemory": False},
            "privacy": {"usageStatisticsEnabled": False},
            "security": {"auth": {"selectedType": "openai"}},
        }
        return {".qwen/settings.json": json.dumps(settings, indent=2)}

    def environment(self, temp: Path) -> dict[str, str]:
        return {"OPENAI_API_KEY": DUMMY_KEY, "OPENAI_MODEL": "mock"}

    def command(self, launch: Launch) -> tuple[list[str], dict[str, str]]:
        return ["-o", "stream-json", "--approval-mode", "yolo"], self.aim(launch.home, launch.url)

    def aim(self, home: Path, url: str) -> dict[str, str]:
        return {"OPENAI_BASE_URL": f"{url}/v1"}
