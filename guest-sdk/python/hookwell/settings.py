"""The settings that the manifest declares, with the user's values over the defaults."""

import json
from os import PathLike, fspath
from typing import Any

from . import _host

__all__ = ["all", "get", "lists_any", "lists_path"]


def all() -> dict[str, Any]:
    """Every setting that has a value."""
    return dict(json.loads(_host.interface("settings").all()))


def get(name: str) -> Any:
    """One setting, or `None` if it has no value."""
    return json.loads(_host.interface("settings").get(_host.text(name)) or "null")


def lists_path(name: str, path: str | PathLike[str]) -> bool:
    """Whether a setting of the type `path-list` names this path, or a folder above it."""
    return bool(_host.call(_host.interface("settings").lists_path, _host.text(name), _host.text(fspath(path))))


def lists_any(name: str, glob: str) -> bool:
    """Whether such a setting names anything that an absolute glob matches. `/a/**` asks about all that `/a` holds."""
    return bool(_host.call(_host.interface("settings").lists_any, _host.text(name), _host.text(glob)))
