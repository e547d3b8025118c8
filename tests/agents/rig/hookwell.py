"""The binary under test, used only through its command line."""

import json
import os
from collections.abc import Mapping
from pathlib import Path

from rig.machine import Machine
from rig.script import Json

TARGET = Path(__file__).resolve().parents[3] / "target"
# A busy machine can hold a guest up for longer than its usual second.
PATIENT = {"time-ms": 30_000}

Table = Mapping[str, object]
NOTHING: Table = {}


class Hookwell:
    def __init__(self, machine: Machine, compiled: Path) -> None:
        """Compiled code is kept in `compiled`, for all tests: a debug build takes seconds for each extension."""
        self.machine = machine
        self.binary = _built(Path(os.environ.get("HOOKWELL_BIN", TARGET / "debug/hookwell")), "HOOKWELL_BIN")
        self.config = machine.home / ".config/hookwell/config.toml"
        self._review = ""
        self._extensions: dict[str, dict[str, dict[str, object]]] = {}
        cache = machine.home / ".cache/hookwell"
        cache.mkdir(parents=True)
        (cache / "compiled").symlink_to(compiled)
        for name in ("shell-guard", "path-guard"):
            self.configure(name, limits=PATIENT)

    def __call__(self, *args: str | Path) -> str:
        return self.machine.call(self.binary, *args)

    def setup(self, *flags: str) -> None:
        self("setup", self.machine.agent.name, *flags)

    def add(self, extension: str | Path, settings: Table = NOTHING, limits: Table = NOTHING) -> None:
        """Installs a bundled extension by its name, or a guest by its file."""
        self("add", extension, "--yes")
        self.configure(Path(extension).stem, settings, {**PATIENT, **limits})

    def configure(self, name: str, settings: Table = NOTHING, limits: Table = NOTHING) -> None:
        """Writes config.toml anew, with these values on top of those given earlier."""
        tables = self._extensions.setdefault(name, {"settings": {}, "limits": {}})
        tables["settings"].update(settings)
        tables["limits"].update(limits)
        lines = (
            f"extensions.{extension}.{table}.{key} = {json.dumps(value)}\n"
            for extension, tables in self._extensions.items()
            for table, values in tables.items()
            for key, value in values.items()
        )
        self.machine.write(self.config, "".join(lines) + self._review)

    def configure_review(self, text: str) -> None:
        """Gives config.toml these lines as its table `review`."""
        self._review = f"[review]\n{text}\n"
        self.configure("shell-guard")

    def trace(self) -> list[Json]:
        """Every call that the guest `probe` has had, in order."""
        return [json.loads(line) for line in self("run", "probe", "trace").splitlines() if line]


def built_guest(name: str) -> Path:
    folder = Path(os.environ.get("HOOKWELL_TEST_GUESTS", TARGET / "guests/wasm32-wasip2/release"))
    return _built(folder / f"{name}.wasm", "HOOKWELL_TEST_GUESTS")


def _built(path: Path, variable: str) -> Path:
    if not path.is_file():
        raise FileNotFoundError(f"{path} is missing: build it, or set {variable}")
    return path.resolve()
