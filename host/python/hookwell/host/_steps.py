"""Lets each operation be written once, as a generator, and be run both blocking and async.

The generator yields what it has to wait for. It is sent the result, or gets the exception.
"""

import functools
import inspect
from collections.abc import Callable, Coroutine, Generator
from types import TracebackType
from typing import Any, Concatenate, ParamSpec, Protocol, Self, TypeVar

T = TypeVar("T")
Owner = TypeVar("Owner")
P = ParamSpec("P")


class Wait(Protocol):
    def block(self) -> Any: ...

    async def wait(self) -> Any: ...


Steps = Generator[Wait, Any, T]


class Invoke:
    """A call of the embedder's function, which may be async."""

    def __init__(self, function: Callable[..., Any], *arguments: object) -> None:
        self._call = functools.partial(function, *arguments)

    def block(self) -> Any:
        value = self._call()
        if inspect.iscoroutine(value):
            value.close()
            raise TypeError(f"{self._call.func!r} is async, so it cannot be called from a blocking method")
        return value

    async def wait(self) -> Any:
        value = self._call()
        return await value if inspect.isawaitable(value) else value


def block(steps: Steps[T]) -> T:
    try:
        step = next(steps)
        while True:
            try:
                value = step.block()
            except BaseException as error:
                step = steps.throw(error)
            else:
                step = steps.send(value)
    except StopIteration as end:
        return end.value  # type: ignore[no-any-return]


async def wait(steps: Steps[T]) -> T:
    try:
        step = next(steps)
        while True:
            try:
                value = await step.wait()
            except BaseException as error:
                step = steps.throw(error)
            else:
                step = steps.send(value)
    except StopIteration as end:
        return end.value  # type: ignore[no-any-return]


def both(
    method: Callable[Concatenate[Owner, P], Steps[T]],
) -> tuple[Callable[Concatenate[Owner, P], T], Callable[Concatenate[Owner, P], Coroutine[Any, Any, T]]]:
    """The blocking and the async form of a method."""

    @functools.wraps(method)
    def blocking(owner: Owner, /, *arguments: P.args, **named: P.kwargs) -> T:
        return block(method(owner, *arguments, **named))

    @functools.wraps(method)
    async def awaitable(owner: Owner, /, *arguments: P.args, **named: P.kwargs) -> T:
        return await wait(method(owner, *arguments, **named))

    return blocking, awaitable


class Scope:
    """A context manager of both kinds."""

    def _enter(self) -> Steps[None]:
        yield from ()

    def _exit(self, error: BaseException | None) -> Steps[None]:
        raise NotImplementedError

    def __enter__(self) -> Self:
        block(self._enter())
        return self

    def __exit__(self, _: type[BaseException] | None, error: BaseException | None, __: TracebackType | None) -> None:
        block(self._exit(error))

    async def __aenter__(self) -> Self:
        await wait(self._enter())
        return self

    async def __aexit__(
        self, _: type[BaseException] | None, error: BaseException | None, __: TracebackType | None
    ) -> None:
        await wait(self._exit(error))
