"""What to do about an error at the top level."""

import sys
import traceback
from pathlib import Path

from .dispatch import DEPENDENCIES

NATIVE = (".so", ".pyd", ".dylib")
ONLY_PURE = "has native code, and only pure Python runs in the sandbox."


def package_of(file: str) -> str:
    """The installed package that a file belongs to, or nothing."""
    return (
        file.removeprefix(DEPENDENCIES).partition("/")[0].removesuffix(".py") if file.startswith(DEPENDENCIES) else ""
    )


def is_native(package: str) -> bool:
    files = [*Path(DEPENDENCIES).glob(f"{package}.*"), *Path(DEPENDENCIES, package).rglob("*")]
    return any(file.suffix in NATIVE for file in files)


def about(error: BaseException, *, is_project: bool) -> str:
    """A line to follow the error, or nothing."""
    files = [frame.f_code.co_filename for frame, _ in traceback.walk_tb(error.__traceback__)]
    inside = next(filter(None, map(package_of, reversed(files))), "")
    wanted = (error.name or "").partition(".")[0] if isinstance(error, ImportError) else ""
    missing = wanted if isinstance(error, ModuleNotFoundError) else ""
    if missing in sys.stdlib_module_names:
        needs = f"The package `{inside}` needs it. " if inside else ""
        return f"\n{needs}That part of the standard library does not exist in WebAssembly."
    if missing and not is_project and missing not in sys.modules:
        return "\nA script is one file with no packages. Make it a project, with `hookwell new NAME --lang python`."
    if native := next((it for it in (wanted, inside) if it and isinstance(error, ImportError) and is_native(it)), ""):
        return f"\nThe package `{native}` {ONLY_PURE}"
    if missing and missing not in sys.modules:
        return "\nIf it is on PyPI, add it to the dependencies in pyproject.toml."
    if inside and isinstance(error, RecursionError):
        return f"\nThe package `{inside}` needs a deeper stack than the sandbox has."
    return f"\nThat happened in the package `{inside}`." if inside else ""
