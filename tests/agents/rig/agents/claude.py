"""Claude Code."""

import json
from pathlib import Path

from rig.agents.base import DUMMY_KEY, MCP_SERVER, Agent, Launch, events
from rig.apis.messages import Messages


class Claude(Agent):
    name = "claude"
    api = Messages
    # The one in .bin is a stub until the package's install script has run.
    program_glob = "@anthropic-ai/claude-code-*/claude"
    transcript_glob = ".claude/projects/*/*.jsonl"

    def settings(self) -> dict[str, str]:
        return {".claude/settings.json": "{}", ".claude.json": json.dumps({"mcpServers": {"rig": MCP_SERVER}})}

    def environment(self, temp: Path) -> dict[str, str]:
        return {
            "ANTHROPIC_API_KEY": DUMMY_KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_MAX_RETRIES": "0",
            "CLAUDE_CODE_TMPDIR": str(temp),
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_ERROR_REPORTING": "1",
            "DISABLE_TELEMETRY": "1",
        }

    def command(self, launch: Launch) -> tuple[list[str], dict[str, str]]:
        allowed = "Read" if launch.restricted else "Bash,Read,Grep,Write,Edit,mcp__rig"
        args = ["-p", "--output-format", "stream-json", "--verbose", "--include-hook-events"]
        args += ["--permission-mode", "manual", "--allowedTools", allowed]
        return [*args, *(["--continue"] if launch.resume else [])], {"ANTHROPIC_BASE_URL": launch.url}

    def aim(self, home: Path, url: str) -> dict[str, str]:
        return {"ANTHROPIC_BASE_URL": url}

    def complaints(self, output: str) -> list[str]:
        hooks = [event for event in events(output) if event.get("subtype") == "hook_response"]
        servers = [server for event in events(output) for server in event.get("mcp_servers", [])]
        return [
            *(str(hook) for hook in hooks if hook["outcome"] != "success" or hook["stderr"]),
            *(str(server) for server in servers if server["status"] != "connected"),
            *(str(event) for event in events(output) if "error" in event.get("key", "")),
            *(line for line in output.splitlines() if not line.startswith("{")),
        ]
