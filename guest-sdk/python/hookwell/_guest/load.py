"""Runs the extension's top level, during the build. Each call starts from the memory that this leaves."""

import contextlib
import gc
import importlib
import io
import json
import linecache
import sys
from pathlib import Path

from .. import _host
from .._contract import DECORATORS
from .._contributors import defined
from . import dispatch, late

REPORT = Path(dispatch.SDK, "report.json")


class Printed(io.StringIO):
    """What the top level prints. Whoever keeps this stream, as a handler of `logging` does, reaches the log later."""

    def write(self, text: str) -> int:
        return sys.stderr.write(text) if _host.is_reachable else super().write(text)


def load() -> None:
    """Leaves a report for `hookwell build`: the contributors that were defined, or why the top level failed."""
    printed = Printed()
    try:
        with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
            # Unlike `importlib`, this puts no frame into a traceback.
            __import__("extension")
            late.import_ahead()
        if not defined:
            raise LookupError("extension.py defines no contributor; put a decorator such as @guard on a function")
        if "confirm_idle_turn" in defined and "idle_turn" not in defined:
            raise LookupError("extension.py has a @confirm_idle_turn, and no @idle_turn for it to confirm")
    except BaseException as error:
        message = f"{dispatch.summary(error)}{advice(error)}\n\n{printed.getvalue()}{dispatch.describe(error)}"
        REPORT.write_text(json.dumps({"problems": [_host.text(message.rstrip())]}))
        raise
    contributors = sorted({DECORATORS[decorator][0] for decorator in defined})
    REPORT.write_text(json.dumps({"contributors": contributors, "printed": _host.text(printed.getvalue())}))

    for name in "call", "log", "secrets", "settings", "state":
        # componentize-py itself imports only the interfaces that define a type.
        importlib.import_module(f"wit_world.imports.{name}")
    for stream in sys.stdout, sys.stderr:
        # A call that runs out of time is never flushed.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(line_buffering=True, errors="backslashreplace")
    if logging := sys.modules.get("logging"):
        logging.basicConfig(level=logging.INFO)
    late.keep_sources()
    # There are no files later, and so nothing for a traceback's lines to be checked against.
    linecache.checkcache = lambda filename=None: None
    _host.is_reachable = True
    # The collector would write to every object, and each page that a call writes to is copied.
    gc.collect()
    gc.freeze()


def advice(error: BaseException) -> str:
    if not isinstance(error, ModuleNotFoundError) or not error.name:
        return ""
    package = error.name.partition(".")[0]
    if package in sys.stdlib_module_names:
        return "\nThat part of the standard library does not exist in WebAssembly."
    if any(Path(dispatch.DEPENDENCIES).glob(f"{error.name.replace('.', '/')}.*[.]*")):
        return "\nIt is native code, and only pure Python runs in the sandbox."
    return "" if package in sys.modules else "\nIf it is on PyPI, add it to the dependencies in pyproject.toml."
