"""Which keys hold a secret. Needs the grant `see:secret-names`, and never tells a value."""

from os import PathLike, fspath

from . import _host

__all__ = ["in_environment", "in_file"]


def in_file(path: str | PathLike[str]) -> list[str]:
    """The keys of a file that hold a secret. The empty name stands for a secret on a line with no key.

    The file must be in the workspace, or have a name that is usual for credentials. If there is no such file, an
    `Error` with the code `not-found` is raised.
    """
    return list(_host.call(_host.interface("secrets").in_file, _host.text(fspath(path))))


def in_environment() -> list[str]:
    """The variables of the agent's environment that hold a secret."""
    return list(_host.call(_host.interface("secrets").in_environment))
