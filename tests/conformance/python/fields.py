"""The lines that the guest logs and replies with."""

from collections.abc import Callable

from hookwell import Error, Reply


def field(value: object) -> str:
    """`-` if a value is missing or empty, and its size in UTF-8 if it is long."""
    text = "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
    size = len(text.encode())
    return f"<{size} bytes>" if size > 1000 else text or "-"


def fields(*values: object) -> str:
    return "|".join(map(field, values))


def reply(work: Callable[[], str | None]) -> str | Reply:
    """An import's error is caught, and the reply is its code."""
    try:
        text = work()
    except Error as error:
        return Reply(error.code, success=False)
    return "done" if text is None else text
