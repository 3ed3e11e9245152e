"""What operations need from a running door."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from veinlock.vision.frames import Frame
    from veinlock.vision.hand import Hand

Say = Callable[[str], None]  # shows a line to whoever asked; raises if they have gone


class DoorHooks(Protocol):
    """The daemon supplies this. It is never called on the door's own thread."""

    def take_placements(self, count: int, say: Say) -> "list[tuple[Frame, Hand]]":
        """Wait for `count` separate live placements, opening for nobody meanwhile."""

    def clear_lockout(self) -> None: ...

    def trust_time(self, now: float) -> None:
        """Take an administrator's word that it is `now`, in Unix seconds."""

    def now(self) -> tuple[float, bool]:
        """Unix seconds, and whether they can be trusted."""
