"""Commands that the manifest names under `[exec.NAME]`. No shell runs, and a value cannot become an option."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from . import _host

__all__ = ["Output", "run"]


@dataclass(kw_only=True)
class Output:
    """How a command ended."""

    exit_code: int | None = 0
    """`None` if a signal ended it."""
    stdout: bytes = b""
    stderr: bytes = b""
    truncated: bool = False
    """Whether the middle of either stream was left out."""

    @property
    def success(self) -> bool:
        """Whether the exit code is 0."""
        return self.exit_code == 0

    @property
    def text(self) -> str:
        """Standard output, as UTF-8."""
        return self.stdout.decode(errors="replace")

    @property
    def error_text(self) -> str:
        """Standard error, as UTF-8."""
        return self.stderr.decode(errors="replace")


def run(
    command: str,
    arguments: Mapping[str, str | int | Sequence[str]] | None = None,
    *,
    cwd: str | None = None,
    stdin: bytes | str = b"",
) -> Output:
    """Runs a command with its holes filled by name. An exit code other than 0 is no error."""
    wit = _host.interface("exec")
    filled = [wit.Argument(_host.text(name), _words(value), "") for name, value in (arguments or {}).items()]
    ended = _host.call(wit.run, wit.Request(_host.text(command), filled, _host.maybe_text(cwd), _host.data(stdin), ""))
    return Output(exit_code=ended.exit_code, stdout=ended.output, stderr=ended.error_output, truncated=ended.truncated)


def _words(value: str | int | Sequence[str]) -> list[str]:
    return [_host.text(word) for word in ([str(value)] if isinstance(value, str | int) else value)]
