"""What the door asks of recognition and the vault. To the door a hand is opaque, but for its side."""

from concurrent.futures import Future
from typing import TYPE_CHECKING, Protocol

from veinlock.vault.records import Person
from veinlock.verdict import Verdict

if TYPE_CHECKING:
    from veinlock.vision.hand import Hand


class Roster(Protocol):
    @property
    def fresh(self) -> bool:
        """Whether nobody has ever been enrolled."""

    def identify(self, hand: "Hand", frames: int) -> Verdict: ...

    def owner(self, hand_id: str) -> Person | None:
        """Whose hand this is at this moment; None if it has just been removed."""

    def check(self, placements: "list[Hand]") -> Future[object]:
        """Fails unless these show one good hand that is not yet enrolled."""

    def enrol(self, hands: "list[list[Hand]]", authoriser: str | None) -> Future[object]:
        """Store a new person on the authority of an administrator's hand, or of a fresh vault."""
