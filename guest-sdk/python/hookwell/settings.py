"""The settings that the manifest declares, with the user's values over the defaults."""

import json
from typing import Any

from . import _host

__all__ = ["all", "get"]


def all() -> dict[str, Any]:
    """Every setting that has a value."""
    return dict(json.loads(_host.interface("settings").all()))


def get(name: str) -> Any:
    """One setting, or `None` if it has no value."""
    return json.loads(_host.interface("settings").get(_host.text(name)) or "null")
