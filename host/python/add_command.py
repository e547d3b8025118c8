"""Puts the `hookwell` command into the wheel: what `scripts/package` has left in `HOOKWELL_PREFIX`, or a new build."""

import json
import os
import subprocess
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class AddCommand(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        platform = os.environ.get("HOOKWELL_PLATFORM") or sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data |= {"pure_python": False, "tag": f"py3-none-{platform}"}
        if prefix := os.environ.get("HOOKWELL_PREFIX"):
            build_data["shared_scripts"][f"{prefix}/bin/hookwell"] = "hookwell"
            # From a whole folder, hatch would leave out what git ignores.
            files = (it for folder in ("libexec", "share") for it in Path(prefix, folder).rglob("*") if it.is_file())
            build_data["shared_data"] |= {str(file): str(file.relative_to(prefix)) for file in files}
        else:
            build_data["shared_scripts"][self._build()] = "hookwell"

    def _build(self) -> str:
        cargo = ["cargo", "build", "--profile=dist", "--locked", "--message-format=json-render-diagnostics"]
        built = subprocess.run(cargo, cwd=self.root, check=True, stdout=subprocess.PIPE, text=True)
        [command] = filter(None, (json.loads(line).get("executable") for line in built.stdout.splitlines()))
        return str(command)
