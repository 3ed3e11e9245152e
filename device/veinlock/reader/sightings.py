"""What the reader tells the door. Importing this loads no OpenCV."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from veinlock.verdict import Refusal

if TYPE_CHECKING:
    from veinlock.vision.hand import Hand


@dataclass(frozen=True)
class Nobody:
    """The reader works and no hand is there. This ends a presentation."""


@dataclass(frozen=True)
class Hint:
    """A hand is there, but cannot be judged yet."""

    refusal: Refusal


@dataclass(frozen=True)
class LiveHand:
    """A hand that passed the quality and liveness checks on the very frames it was cut from."""

    hand: "Hand"


@dataclass(frozen=True)
class NotLive:
    """Something shaped like a hand, seen well enough to say that it is not a live one."""


@dataclass(frozen=True)
class Blinded:
    """Outside light drowns the reader's own, so nothing can be judged."""


Sighting = Nobody | Hint | LiveHand | NotLive | Blinded
