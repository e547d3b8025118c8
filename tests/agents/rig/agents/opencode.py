"""opencode, in its versions 1 and 2."""

import json
from pathlib import Path

from rig.agents.base import DUMMY_KEY, MCP_SERVER, Agent, Launch, put
from rig.apis.chat_completions import ChatCompletions, Tools

_FOLDER = ".config/opencode"


class _Api1(ChatCompletions):
    tools = Tools(
        shell=lambda command: ("bash", {"command": command}),
        read=lambda path: ("read", {"filePath": path}),
        write=lambda path, text: ("write", {"filePath": path, "content": text}),
        edit=lambda path, old, new: ("edit", {"filePath": path, "oldString": old, "newString": new}),
        mcp=lambda server, tool, arguments: (f"{server}_{tool}", arguments),
    )


class _Api2(ChatCompletions):
    tools = Tools(
        shell=lambda command: ("shell", {"command": command}),
        read=lambda path: ("read", {"path": path}),
        write=lambda path, text: ("write", {"path": path, "content": text}),
        edit=lambda path, old, new: ("edit", {"path": path, "oldString": old, "newString": new}),
        mcp=lambda server, tool, given: ("execute", {"code": f"return tools.{server}.{tool}({json.dumps(given)})"}),
    )


class Opencode1(Agent):
    name = "opencode"
    api: type[ChatCompletions] = _Api1
    program_glob = "opencode-linux-*/bin/opencode"
    transcript_glob = ".local/share/opencode/opencode.db"

    def settings(self) -> dict[str, str]:
        config = {
            "$schema": "https://opencode.ai/config.json",
            "autoupdate": False,
            "enabled_providers": ["mock"],
            "mcp": {"rig": {"type": "local", "command": [MCP_SERVER["command"], *MCP_SERVER["args"]]}},
            "model": "mock/mock",
            "permission": "allow",
            "share": "disabled",
        }
        return {f"{_FOLDER}/opencode.json": json.dumps(config, indent=2)}

    def environment(self, temp: Path) -> dict[str, str]:
        off = {f"OPENCODE_DISABLE_{it}": "1" for it in ("DEFAULT_PLUGINS", "LSP_DOWNLOAD", "MODELS_FETCH")}
        # Version 1 installs a package beside any plugin, and waits for that.
        return off | {"npm_config_offline": "true"}

    def command(self, launch: Launch) -> tuple[list[str], dict[str, str]]:
        return ["run", "--format", "json"], self.aim(launch.home, launch.url)

    def aim(self, home: Path, url: str) -> dict[str, str]:
        options = {"baseURL": f"{url}/v1", "apiKey": DUMMY_KEY}
        provider = {"npm": "@ai-sdk/openai-compatible", "models": {"mock": {}}, "options": options}
        put(home / _FOLDER / "opencode.json", {"provider": {"mock": provider}})
        return {}


class Opencode2(Opencode1):
    api = _Api2
    program_glob = "@opencode/cli-*/bin/opencode"

    def command(self, launch: Launch) -> tuple[list[str], dict[str, str]]:
        args, env = super().command(launch)
        # Otherwise it leaves a service behind.
        return [*args, "--standalone"], env
