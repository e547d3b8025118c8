"""Runs an extension's top level, once. Each call starts from the memory that this leaves."""

import contextlib
import gc
import importlib
import importlib.machinery
import importlib.util
import io
import linecache
import logging
import marshal
import pkgutil
import sys
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NoReturn

from .. import _host
from .._contract import DECORATORS
from .._contributors import defined
from . import advice, check, dispatch, late

# Loaded once for all extensions. Any other part of the standard library works too, and adds to its own heap.
USUAL = """base64 bisect collections csv datetime difflib fnmatch functools glob hashlib itertools json math pathlib
random re shlex string textwrap time tomllib unicodedata urllib.parse"""
# So many objects side by side show that the allocator has no small gap left.
FREE_STRETCH = 2048

# A chain of what fills those gaps.
fillers: list[object] = [None]


def prepare() -> None:
    """Does, when the interpreter is built, all that is the same for every extension."""
    for name in USUAL.split():
        importlib.import_module(name)
    # componentize-py itself imports only the interfaces that define a type, and only after this.
    for module in pkgutil.walk_packages(importlib.import_module("wit_world").__path__, "wit_world."):
        importlib.import_module(module.name)
    for stream in sys.stdout, sys.stderr:
        # A call that runs out of time is never flushed.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(line_buffering=True, errors="backslashreplace")
    late.import_ahead()
    late.keep_sources(late.STANDARD_LIBRARY)
    sys.meta_path.insert(sys.meta_path.index(importlib.machinery.PathFinder), late.Finder())
    # There are no files later, and so nothing for a traceback's lines to be checked against.
    linecache.checkcache = lambda filename=None: None
    settle()


def settle() -> None:
    """Spares calls the pages that they would write to, each of which is copied.

    The collector would write to every object, and the allocator would fill the gaps between them first.
    """
    gc.collect()
    filler, last, in_a_row = fillers[0], 0, 0
    while in_a_row < FREE_STRETCH:
        filler = (filler,)
        last, in_a_row = id(filler), in_a_row + 1 if 0 < id(filler) - last <= 64 else 0
    fillers[0] = filler
    gc.freeze()


def fail(message: str) -> NoReturn:
    raise sys.modules["componentize_py_types"].Err(_host.text(message.rstrip()))


class Printed(io.StringIO):
    """What the top level prints. Whoever keeps this stream, as a handler of `logging` does, reaches the log later."""

    def write(self, text: str) -> int:
        return sys.stderr.write(text) if _host.is_reachable else super().write(text)


class WitWorld:
    """The exports of `interpreter.wit`."""

    def translate(self, files: list[tuple[str, bytes]]) -> bytes:
        # A script runs as the user read it, which a `coding` line must not change.
        is_script = not Path(dispatch.PROJECT).is_dir()
        sources = [(file, content.decode() if is_script else content) for file, content in files]
        if problems := [line for file, source in sources for line in check.problems(file, source, is_script=is_script)]:
            fail("\n".join(problems))
        file, source = sources[0]
        code = compile(source, dispatch.PROJECT + file, "exec", dont_inherit=True)
        return marshal.dumps((code, check.text_of(source)))

    def start(self, translated: bytes) -> tuple[list[str], str]:
        code, source = marshal.loads(translated)
        file, printed = code.co_filename.removeprefix(dispatch.PROJECT), Printed()
        sys.argv[:] = [file]
        is_project = Path(dispatch.PROJECT).is_dir()
        try:
            folders = in_project() if is_project else contextlib.nullcontext()
            with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed), folders:
                run(code, source)
                late.import_ahead()
        except BaseException as error:
            said = dispatch.summary(error) + advice.about(error, is_project=is_project)
            fail(f"{said}\n\n{printed.getvalue()}{dispatch.describe(error)}")
        if not defined:
            fail(f"{file} defines no contributor; put a decorator such as @guard on a function")
        if "confirm_idle_turn" in defined and "idle_turn" not in defined:
            fail(f"{file} has a @confirm_idle_turn, and no @idle_turn for it to confirm")

        logging.basicConfig(level=logging.INFO)
        _host.is_reachable = True
        # Nobody watches a script being built.
        dispatch.printed_early, shown = ("", printed.getvalue()) if is_project else (printed.getvalue(), "")
        settle()
        return sorted({DECORATORS[decorator][0] for decorator in defined}), _host.text(shown)


def run(code: CodeType, source: str) -> None:
    file = code.co_filename
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    loader = importlib.machinery.SourceFileLoader("extension", file)
    spec = importlib.util.spec_from_file_location("extension", file, loader=loader)
    assert spec
    sys.modules["extension"] = importlib.util.module_from_spec(spec)
    exec(code, vars(sys.modules["extension"]))


@contextlib.contextmanager
def in_project() -> Iterator[None]:
    """Makes the project's files and packages importable, now and in calls.

    A package that overflows the stack ends the instance with no traceback, so the host is told whose code runs.
    """
    loader: Any = importlib.machinery.SourceFileLoader
    plain, packages = loader.exec_module, [""]

    def tell() -> None:
        sys.modules["wit_world.imports.log"].write("importing", packages[-1])

    def told(self: Any, module: ModuleType) -> None:
        packages.append(advice.package_of(self.path) or packages[-1])
        tell()
        try:
            plain(self, module)
        finally:
            packages.pop()
            tell()

    folders = [folder.rstrip("/") for folder in (dispatch.PROJECT, dispatch.DEPENDENCIES)]
    after_sdk = sys.path.index(dispatch.SDK.rstrip("/")) + 1
    sys.path[after_sdk:after_sdk] = folders
    loader.exec_module = told
    yield
    del loader.exec_module
    for folder in folders:
        late.keep_sources(folder)
