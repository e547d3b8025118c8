"""What contributors return. `None` always means that there is nothing to say."""

from dataclasses import KW_ONLY, dataclass

from ._words import Slot


@dataclass
class Deny:
    """Refused. The model gets the reason, so say what to do instead. Needs the grant `deny`."""

    reason: str


@dataclass
class Ask:
    """The user decides, given the reason. Where nobody can be asked, a guard's `Ask` denies."""

    reason: str


@dataclass
class Allow:
    """Allows one request in the user's place. Needs the grant `approve:KIND`."""


@dataclass
class Abort:
    """Denies a request, and ends the turn. Needs the grant `deny`."""

    reason: str


Decision = Deny | Ask | None
"""What a guard decides. After `None`, the agent's own permission check still follows."""

Claim = Allow | Ask | Deny | Abort | None
"""What an approval does with a request. `None` leaves it to other extensions, and then to the user."""


@dataclass
class Fragment:
    """Text for one slot of the prompt."""

    text: str
    _: KW_ONLY
    slot: Slot = Slot.USER_CONTEXT


@dataclass
class Reply:
    """What a tool or command gives back. A plain string is a success."""

    text: str
    _: KW_ONLY
    success: bool = True
    """False if the text says why the request cannot be met. An exception is for the extension's own faults."""
