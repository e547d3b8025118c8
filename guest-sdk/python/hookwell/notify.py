"""Gets the user's attention outside the agent, at a limited rate. Needs the grant `notify`."""

from . import _host
from ._words import Word

__all__ = ["Channel", "send"]


class Channel(Word):
    """Where a notification goes. `BELL` is the terminal's."""

    DESKTOP = "desktop"
    BELL = "bell"


def send(title: str, body: str = "", *, channel: Channel = Channel.DESKTOP) -> None:
    """Sends a notification."""
    wit = _host.interface("notify")
    _host.call(wit.send, wit.Notification(_host.text(channel), _host.text(title), _host.text(body), ""))
