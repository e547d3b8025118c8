"""Runs the extension's top level, during the build. Each call starts from the memory that this leaves."""

import ast
import contextlib
import gc
import importlib
import io
import json
import linecache
import sys
from pathlib import Path
from types import ModuleType

from .. import _host
from .._contract import DECORATORS
from .._contributors import defined
from . import dispatch

REPORT = Path(dispatch.SDK, "report.json")

# What the standard library imports only once it is used, by the module that does so.
LATE = {
    "builtins": "encodings.ascii encodings.cp1252 encodings.latin_1 encodings.unicode_escape encodings.utf_8_sig "
    "encodings.utf_16 encodings.utf_16_be encodings.utf_16_le encodings.utf_32 encodings.utf_32_be encodings.utf_32_le "
    "encodings.idna _suggestions unicodedata warnings",
    "argparse": "locale shutil",
    "collections": "heapq",
    "datetime": "_strptime",
    "pathlib": "urllib.parse",
    "time": "_strptime",
    "uuid": "hashlib",
}


def load() -> None:
    """Leaves a report for `hookwell build`: the contributors that were defined, or why the top level failed."""
    printed = io.StringIO()
    try:
        with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
            importlib.import_module("extension")
            import_ahead()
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

    for name in "call", "log", "settings", "state":
        # componentize-py itself imports only the interfaces that define a type.
        importlib.import_module(f"wit_world.imports.{name}")
    for stream in sys.stdout, sys.stderr:
        # A call that runs out of time is never flushed.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(line_buffering=True, errors="backslashreplace")
    if logging := sys.modules.get("logging"):
        send_to_log(logging, printed)
    # There are no files later, and so nothing for a traceback's lines to be checked against.
    linecache.checkcache = lambda filename=None: None
    _host.is_reachable = True
    # The collector would write to every object, and each page that a call writes to is copied.
    gc.collect()
    gc.freeze()


def import_ahead() -> None:
    """Imports what functions would import later, when there are no files."""
    seen: set[str] = set()
    while fresh := sorted(sys.modules.keys() - seen):
        seen.update(fresh)
        for name in fresh:
            for late in LATE.get(name, "").split():
                importlib.import_module(late)
            file = getattr(sys.modules.get(name), "__file__", None) or ""
            if file.startswith((dispatch.PROJECT, dispatch.DEPENDENCIES)) and file.endswith(".py"):
                import_inner(sys.modules[name], file)


def import_inner(module: ModuleType, file: str) -> None:
    tree = ast.parse("".join(linecache.getlines(file)))
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)]
    imports = {node for it in functions for node in ast.walk(it) if isinstance(node, ast.Import | ast.ImportFrom)}
    tried = {node for it in ast.walk(tree) if isinstance(it, ast.Try) for node in ast.walk(it)}
    for node in sorted(imports, key=lambda node: node.lineno):
        try:
            exec(compile(ast.Module([node], []), file, "exec"), {"__package__": module.__package__})
        except Exception:
            # A dependency may name much that it does not need.
            if file.startswith(dispatch.PROJECT) and node not in tried:
                raise


def send_to_log(logging: ModuleType, printed: io.StringIO) -> None:
    """Points `logging` away from the build's output, and has it keep all levels unless it was configured."""
    for logger in logging.root, *logging.root.manager.loggerDict.values():
        for handler in getattr(logger, "handlers", ()):
            if getattr(handler, "stream", None) is printed:
                handler.setStream(sys.stderr)
    logging.basicConfig(level=logging.DEBUG)


def advice(error: BaseException) -> str:
    if not isinstance(error, ModuleNotFoundError) or not error.name:
        return ""
    package = error.name.partition(".")[0]
    if package in sys.stdlib_module_names:
        return "\nThat part of the standard library does not exist in WebAssembly."
    if any(Path(dispatch.DEPENDENCIES).glob(f"{error.name.replace('.', '/')}.*[.]*")):
        return "\nIt is native code, and only pure Python runs in the sandbox."
    return "" if package in sys.modules else "\nIf it is on PyPI, add it to the dependencies in pyproject.toml."
