"""Tools for the model, and commands for the user."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar, overload

from . import _schema
from ._answers import Reply
from ._contributors import define

ToolFunction = TypeVar("ToolFunction", bound=Callable[..., str | Reply])
CommandFunction = Callable[[list[str]], str | Reply]


@dataclass
class Tool:
    description: str
    input_schema: dict[str, Any]
    read_only: bool
    from_hints: bool


@dataclass
class Command:
    usage: str
    description: str


tools: dict[str, Tool] = {}
commands: dict[str, Command] = {}


@overload
def tool(function: ToolFunction, /) -> ToolFunction: ...
@overload
def tool(
    *,
    name: str | None = None,
    description: str | None = None,
    input_schema: dict[str, Any] | None = None,
    read_only: bool = False,
) -> Callable[[ToolFunction], ToolFunction]: ...
def tool(
    function: ToolFunction | None = None,
    /,
    *,
    name: str | None = None,
    description: str | None = None,
    input_schema: dict[str, Any] | None = None,
    read_only: bool = False,
) -> ToolFunction | Callable[[ToolFunction], ToolFunction]:
    """Offers a function to the model, as `EXTENSION_NAME`. Needs the grant `tools`.

    Its docstring describes it, and its type hints are its schema: `str`, `int`, `float`, `bool`, `list`, `dict`,
    `Literal`, unions, and `Annotated[T, "a description"]`. Input that does not fit them goes back to the model.
    With an `input_schema`, the function takes the whole input instead, unchecked.

    `read_only` promises that it changes nothing, and makes state read-only.
    """

    def decorate(function: ToolFunction) -> ToolFunction:
        called = name or function.__name__
        define("tool", function, called)
        schema = _schema.of_parameters(function) if input_schema is None else input_schema
        tools[called] = Tool(description or inspect.getdoc(function) or "", schema, read_only, input_schema is None)
        return function

    return decorate if function is None else decorate(function)


@overload
def command(function: CommandFunction, /) -> CommandFunction: ...
@overload
def command(
    *, name: str | None = None, usage: str = "", description: str | None = None
) -> Callable[[CommandFunction], CommandFunction]: ...
def command(
    function: CommandFunction | None = None,
    /,
    *,
    name: str | None = None,
    usage: str = "",
    description: str | None = None,
) -> CommandFunction | Callable[[CommandFunction], CommandFunction]:
    """Offers a function to the user, who runs it with `hookwell run EXTENSION NAME ARGUMENTS`.

    Its name is the function's, with `-` for `_`, and its docstring describes it. `usage` shows the arguments as a
    help text does: `TEXT [--budget TOKENS]`.
    """

    def decorate(function: CommandFunction) -> CommandFunction:
        called = name or function.__name__.replace("_", "-")
        define("command", function, called)
        commands[called] = Command(usage, description or inspect.getdoc(function) or "")
        return function

    return decorate if function is None else decorate(function)
