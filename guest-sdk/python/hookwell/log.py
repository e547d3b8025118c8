"""Notes for whoever debugs the extension. `print`, `logging` and tracebacks go here too."""

from . import _host

__all__ = ["debug", "error", "info", "warn"]


def debug(message: object) -> None:
    """Logs a detail."""
    _write("debug", message)


def info(message: object) -> None:
    """Logs a fact."""
    _write("info", message)


def warn(message: object) -> None:
    """Logs something that may be wrong."""
    _write("warn", message)


def error(message: object) -> None:
    """Logs something that is wrong."""
    _write("error", message)


def _write(level: str, message: object) -> None:
    if _host.is_reachable or _host.stand_in:
        _host.interface("log").write(level, _host.text(str(message)))
    else:
        print(f"{level}: {message}")
