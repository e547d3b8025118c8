"""Codex."""

import json
import re
from pathlib import Path

from rig.agents.base import DUMMY_KEY, MCP_SERVER, Agent, Launch, events
from rig.apis.responses import Responses

CONFIG = f"""\
model_provider = "scripted"
check_for_update_on_startup = false

[model_providers.scripted]
name = "scripted"
env_key = "SCRIPTED_API_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0

[analytics]
enabled = false

[feedback]
enabled = false

[otel]
metrics_exporter = "none"

[features]
apps = false
daemon_auto_start = false
plugins = false

# With /tmp writable, the sandbox leaves an empty /tmp/.git behind.
[sandbox_workspace_write]
exclude_slash_tmp = true

[mcp_servers.rig]
command = {json.dumps(MCP_SERVER["command"])}
args = {json.dumps(MCP_SERVER["args"])}
required = true
"""
PROVIDER = re.compile('name = "scripted"\n(base_url = .*\n)?')
# A user trusts hooks on a screen that a headless run does not have.
UNREVIEWED = "--dangerously-bypass-hook-trust"


class Codex(Agent):
    name = "codex"
    api = Responses
    program_glob = "@openai/codex/bin/codex.js"
    transcript_glob = ".codex/sessions/**/*.jsonl"

    def settings(self) -> dict[str, str]:
        return {".codex/config.toml": CONFIG}

    def environment(self, temp: Path) -> dict[str, str]:
        return {"SCRIPTED_API_KEY": DUMMY_KEY}

    def command(self, launch: Launch) -> tuple[list[str], dict[str, str]]:
        args = ["exec", "--json", "--skip-git-repo-check", *([] if launch.reviewed_only else [UNREVIEWED])]
        args += ["-c", f'model_providers.scripted.base_url="{launch.url}/v1"']
        args += ["-s", "read-only" if launch.restricted else "workspace-write"]
        if launch.asks:
            # What no hook answers goes to a reviewing model, and the rig has none, so it is refused.
            args += ["-c", 'approval_policy="on-request"', "-c", 'approvals_reviewer="auto_review"']
        if (launch.work / ".git").exists():
            # Otherwise the sandbox stops git, and a test would credit Hookwell for it.
            args += ["-c", f"sandbox_workspace_write.writable_roots={json.dumps([str(launch.work / '.git')])}"]
        return [*args, *(["resume", "--last"] if launch.resume else []), "-"], {}

    def aim(self, home: Path, url: str) -> dict[str, str]:
        config = home / ".codex/config.toml"
        config.write_text(PROVIDER.sub(f'name = "scripted"\nbase_url = "{url}/v1"\n', config.read_text()))
        return {}

    def complaints(self, output: str) -> list[str]:
        items = (event.get("item", event) for event in events(output))
        errors = [item["message"] for item in items if item["type"] == "error" and UNREVIEWED not in item["message"]]
        return errors + [line for line in output.splitlines() if not line.startswith("{")]
