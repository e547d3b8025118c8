"""Makes imports work during a call, when there are no files."""

import ast
import importlib
import importlib.machinery
import importlib.util
import linecache
import os
import sys
import zlib
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType

from . import dispatch

STANDARD_LIBRARY = "/python"
UNUSED = {"__pycache__", "ensurepip", "idlelib", "node_modules", "pydoc_data", "test", "tests", "tkinter", "venv"}

# What the standard library often imports on first use, by the module that does so.
OFTEN = {
    "builtins": ["encodings.ascii", "encodings.latin_1", "encodings.utf_8_sig", "warnings"],
    "argparse": ["locale", "shutil"],
    "collections": ["heapq"],
    "datetime": ["_strptime"],
}

# Compressed, by path. A call pays only for the pages that it reads.
sources: dict[str, bytes] = {}
# The modules whose own imports have been made.
seen: set[str] = set()


class Loader(importlib.machinery.SourceFileLoader):
    def get_data(self, path: str) -> bytes:
        if path not in sources:
            raise FileNotFoundError(path)
        return zlib.decompress(sources[path])


class Finder:
    """Finds what the interpreter has not loaded. Unless it is imported ahead, it is compiled anew in each call."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None, /
    ) -> importlib.machinery.ModuleSpec | None:
        stems = [f"{folder}/{name.rpartition('.')[2]}" for folder in path or sys.path]
        files = (stem + end for stem in stems for end in ("/__init__.py", ".py"))
        file = next((file for file in files if file in sources), None)
        return importlib.util.spec_from_file_location(name, file, loader=Loader(name, file)) if file else None


def keep_sources(root: str) -> None:
    """Keeps every module below a folder that is not loaded."""
    loaded = {getattr(module, "__file__", None) for module in sys.modules.values()}
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if name.isidentifier() and name not in UNUSED]
        for file in (f"{folder}/{name}" for name in names if name.endswith(".py")):
            if file not in loaded and Path(file).is_file():
                sources[file] = zlib.compress(Path(file).read_bytes(), 1)


def import_ahead() -> None:
    """Imports now what functions will, so that calls are quick and a missing module is found at once."""
    while fresh := sorted(sys.modules.keys() - seen):
        seen.update(fresh)
        for name in fresh:
            for late in OFTEN.get(name, ()):
                importlib.import_module(late)
            file = getattr(sys.modules.get(name), "__file__", None) or ""
            if file.startswith((dispatch.PROJECT, dispatch.DEPENDENCIES)) and file.endswith(".py"):
                import_inner(sys.modules[name], file)


def import_inner(module: ModuleType, file: str) -> None:
    lines = linecache.getlines(file)
    # Parsing takes time, and leaves garbage in the heap that each call gets.
    if not any("import" in line and not line.startswith(("import", "from")) for line in lines):
        return
    tree = ast.parse("".join(lines))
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
