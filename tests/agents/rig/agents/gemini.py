"""Gemini CLI."""

import json
from pathlib import Path

from rig.agents.base import DUMMY_KEY, MCP_SERVER, Agent, Launch
from rig.apis.generate_content import GenerateContent

SETTINGS = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "mcpServers": {"rig": MCP_SERVER},
    # With no model named, a router takes a request to choose one.
    "model": {"name": "gemini-2.5-pro"},
    "privacy": {"usageStatisticsEnabled": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "telemetry": {"enabled": False},
}

# What it prints with no hook and no fault.
CHATTER = ("Warning: 256-color support", "YOLO mode is enabled", "Ripgrep is not available", "[STARTUP] ")


class Gemini(Agent):
    name = "gemini"
    api = GenerateContent
    program_glob = ".bin/gemini"
    transcript_glob = ".gemini/tmp/*/chats/*.jsonl"

    def settings(self) -> dict[str, str]:
        return {".gemini/settings.json": json.dumps(SETTINGS, indent=2)}

    def environment(self, temp: Path) -> dict[str, str]:
        # Starting a second node with a larger heap would only cost time.
        return {"GEMINI_API_KEY": DUMMY_KEY, "GEMINI_CLI_NO_RELAUNCH": "true", "GEMINI_CLI_TRUST_WORKSPACE": "true"}

    def command(self, launch: Launch) -> tuple[list[str], dict[str, str]]:
        args = ["-o", "stream-json"]
        args += ["--allowed-tools", "run_shell_command(echo)"] if launch.restricted else ["--approval-mode", "yolo"]
        return [*args, *(["--resume", "latest"] if launch.resume else [])], {"GOOGLE_GEMINI_BASE_URL": launch.url}

    def aim(self, home: Path, url: str) -> dict[str, str]:
        return {"GOOGLE_GEMINI_BASE_URL": url}

    def complaints(self, output: str) -> list[str]:
        return [line for line in output.splitlines() if not line.startswith(("{", *CHATTER))]
