"""Values that outlast a call, private to this extension and stored as JSON.

calls = state.thread.update("calls", lambda calls: calls + 1, default=0)
"""

import copy
import json
from collections.abc import Callable
from typing import Any, TypeVar

from . import _host

__all__ = ["Scope", "project", "session", "thread", "turn", "user"]

_Value = TypeVar("_Value")


class Scope:
    """How long a value lasts, and which calls share it.

    Each operation is atomic and takes effect at once, even if the call fails later.
    """

    def __init__(self, name: str) -> None:
        self._name = name

    def get(self, key: str, default: Any = None) -> Any:
        """The value of `key`."""
        stored = self._call("get", key)
        return default if stored is None else json.loads(stored)

    def set(self, key: str, value: object) -> None:
        """Stores a value. To change one that other calls may change too, use `update`."""
        self._call("set", key, _host.to_json(value).encode())

    def delete(self, key: str) -> None:
        """Removes a value, if it is there."""
        self._call("delete", key)

    def keys(self, prefix: str = "") -> list[str]:
        """The keys that start with `prefix`, in order."""
        return list(self._call("list_keys", prefix))

    def update(self, key: str, change: Callable[[_Value], _Value], *, default: _Value) -> _Value:
        """Stores what `change` makes of the value, and returns it.

        No update is lost, however many calls run at once: if another got there first, `change` runs again on the
        newer value. A value that stays as it was is not written.
        """
        while True:
            stored = self._call("get", key)
            old = copy.deepcopy(default) if stored is None else json.loads(stored)
            unchanged = _host.to_json(old)
            new = change(old)
            # Such as from `list.append`. Storing it would lose the value.
            if new is None and old is not None:
                raise TypeError("the function for `update` returned None, and not the new value")
            written = _host.to_json(new)
            if written == unchanged or self._call("compare_and_swap", key, stored, written.encode()):
                return new

    def _call(self, function: str, key: str, *values: bytes | None) -> Any:
        return _host.call(getattr(_host.interface("state"), function), self._name, _host.text(key), *values)


turn = Scope("turn")
"""Until the turn ends."""
thread = Scope("thread")
"""With the thread, also when it is resumed."""
session = Scope("session")
"""Until the agent's run ends."""
project = Scope("project")
"""For every thread in this workspace."""
user = Scope("user")
"""For all of the user's threads."""
