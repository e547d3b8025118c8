"""The way to the host. Only the sandbox has the generated bindings, so the rest of the SDK imports anywhere."""

import json
import re
import sys
from collections.abc import Callable
from typing import Any

in_sandbox = sys.platform == "wasi"
# Set once the top level has run, which cannot call the host.
is_reachable = False
# What a unit test has put in the place of the bindings.
stand_in: Callable[[str], Any] | None = None

SURROGATE = re.compile("[\ud800-\udfff]")


class Error(Exception):
    """Why the host, or a contributor, did not do its work.

    The host's codes are `not-granted`, `invalid`, `not-found`, `limit`, `timeout`, `read-only`, `unavailable` and
    `failed`. After a command's `timeout`, `output` is what it had printed.
    """

    def __init__(self, message: str, *, code: str = "failed", output: str | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.output = output


def interface(name: str) -> Any:
    """The bindings of one of the contract's imports."""
    if stand_in:
        return stand_in(name)
    if not is_reachable:
        where = "the top level runs once, before any call" if in_sandbox else "a unit test needs `hookwell.testing`"
        raise RuntimeError(f"the host's `{name}` works only inside a contributor, in the sandbox; {where}")
    return sys.modules[f"wit_world.imports.{name}"]


def call(function: Callable[..., Any], *arguments: object) -> Any:
    """Calls an import that can fail."""
    if stand_in:
        return function(*arguments)
    try:
        return function(*arguments)
    except sys.modules["componentize_py_types"].Err as error:
        output = json.loads(error.value.extra or "{}").get("output")
        raise Error(error.value.message, code=error.value.code, output=output) from None


def text(value: object) -> str:
    """A string that the bindings take. They abort on anything else, half of a surrogate pair included."""
    if not isinstance(value, str):
        raise TypeError(f"expected str, not {type(value).__name__}")
    return value if value.isascii() else SURROGATE.sub("\ufffd", value)


def maybe_text(value: object) -> str | None:
    return None if value is None else text(value)


def data(value: bytes | str) -> bytes:
    return text(value).encode() if isinstance(value, str) else bytes(memoryview(value))


def to_json(value: object) -> str:
    return text(json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":")))
