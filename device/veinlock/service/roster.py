"""The door's view of the vault and the model."""

from concurrent.futures import Future

from veinlock.operations import enrolment
from veinlock.operations.host import Host
from veinlock.vault.records import Person
from veinlock.verdict import Verdict
from veinlock.vision.hand import Hand


class HostRoster:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._session = host.session(by="button")

    @property
    def fresh(self) -> bool:
        return self._host.snapshot.fresh

    def identify(self, hand: Hand, frames: int) -> Verdict:
        snapshot = self._host.snapshot
        return snapshot.gallery.identify(snapshot.model.encode(hand), frames=frames)

    def owner(self, hand_id: str) -> Person | None:
        return self._host.snapshot.owners.get(hand_id)

    def check(self, placements: list[Hand]) -> Future[object]:
        return self._session.submit(enrolment.check, _captures(placements))

    def enrol(self, hands: list[list[Hand]], authoriser: str | None) -> Future[object]:
        return self._session.submit(
            enrolment.enrol_by_button, [_captures(hand) for hand in hands], authoriser
        )


def _captures(placements: list[Hand]) -> list[bytes]:
    return [hand.to_bytes() for hand in placements]
