"""Calls the author's functions, and turns whatever goes wrong into an error with its file and line."""

import functools
import inspect
import random
import sys
import traceback
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from .. import _host
from .._contract import DECORATORS, wrong_return
from .._contributors import defined

# Where componentize-py puts the SDK, and where the host puts a project's folders. A script counts as in the first.
SDK, PROJECT, DEPENDENCIES = "/0/", "/1/", "/2/"

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

# The function that ran last. An answer that cannot be sent has no line of its own.
last: Callable[..., Any] | None = None
# What a script's top level printed. Each call's log starts with it, as a run of the script would.
printed_early = ""


def run(decorator: str, *arguments: object) -> Any:
    """Calls a decorator's function, if there is one."""
    return run_named(decorator, "", *arguments) if decorator in defined else None


def run_named(decorator: str, name: str, /, *arguments: object, **keywords: object) -> Any:
    global last
    last = defined[decorator][name]
    result = last(*arguments, **keywords)
    types = ["None"] if result is None else [kind.__name__ for kind in type(result).__mro__]
    if set(types).isdisjoint(DECORATORS[decorator][2]):
        raise TypeError(wrong_return(decorator, types[0]))
    return result


def export(method: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Makes a method fit to be called by the host, which sees an uncaught exception as a bare trap."""

    @functools.wraps(method)
    def exported(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Result:
        # Else every call would draw the numbers that follow those of the top level.
        random.seed()
        if printed_early:
            sys.stdout.write(printed_early)
        try:
            return method(*arguments, **keywords)
        except BaseException as error:
            print(describe(error), end="", file=sys.stderr)
            code, message = (error.code, str(error)) if isinstance(error, _host.Error) else ("failed", summary(error))
            failure = _host.interface("types").Error(_host.text(str(code)), _host.text(message), "")
            raise sys.modules["componentize_py_types"].Err(failure) from None
        finally:
            sys.stdout.flush()
            sys.stderr.flush()

    return exported


def summary(error: BaseException) -> str:
    """One line: the last place in the author's own files, and what happened."""
    places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    if code := getattr(last and inspect.unwrap(last), "__code__", None):
        places.insert(0, (code.co_filename, code.co_firstlineno))
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        places.append((error.filename, error.lineno))
    own = [f"{file.removeprefix(PROJECT)}:{line}: " for file, line in places if file.startswith(PROJECT)]
    said = traceback.TracebackException.from_exception(error, lookup_lines=False).format_exception_only()
    # A syntax error's source comes first, indented.
    return "".join([*own[-1:], *(line for line in said if not line.startswith(" "))]).rstrip()


def describe(error: BaseException) -> str:
    """The traceback, without the SDK's frames."""
    described = traceback.TracebackException.from_exception(error)
    described.stack[:] = [frame for frame in described.stack if not frame.filename.startswith((SDK, "<frozen"))]
    return "".join(described.format()).replace(f'File "{PROJECT}', 'File "').replace(f'File "{DEPENDENCIES}', 'File "')
