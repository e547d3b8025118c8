"""Commands that the manifest names under `[exec.NAME]`. No shell runs, and a value cannot become an option."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike

from . import _host

__all__ = ["Output", "run"]

Word = str | int | PathLike[str]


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
    arguments: Mapping[str, Word | Sequence[Word]] | None = None,
    *,
    cwd: str | None = None,
    stdin: bytes | str = b"",
) -> Output:
    """Runs a command with its holes filled by name. An exit code other than 0 is no error."""
    if not isinstance(command, str):
        raise TypeError("`exec.run` takes the name of a command that the manifest has under [exec.NAME]")
    wit = _host.interface("exec")
    filled = [wit.Argument(_host.text(name), _words(value), "") for name, value in (arguments or {}).items()]
    ended = _host.call(wit.run, wit.Request(_host.text(command), filled, _host.maybe_text(cwd), _host.data(stdin), ""))
    return Output(exit_code=ended.exit_code, stdout=ended.output, stderr=ended.error_output, truncated=ended.truncated)


def _words(value: Word | Sequence[Word]) -> list[str]:
    words = [value] if isinstance(value, str | int | PathLike) else value
    return [_host.text(str(word) if isinstance(word, int | PathLike) else word) for word in words]
