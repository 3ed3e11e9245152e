"""The dialogue behind the enrol button: an administrator's hand, placements, then a press to confirm."""

from concurrent.futures import Future
from enum import Enum, auto
from typing import TYPE_CHECKING, Protocol

from veinlock.door.events import Kind, Report
from veinlock.door.roster import Roster
from veinlock.door.signals import Signal, Signaller

if TYPE_CHECKING:
    from veinlock.vision.hand import Hand

PLACEMENTS = 3  # of each hand
STEP_SECONDS = 45  # to walk round the door and do what the light asks
OFFER_SECONDS = 10  # short, so that the person is still at the reader and no passer-by can add a hand


class Dialogue(Protocol):
    """Takes the reader's hands for a while. Meanwhile no hand opens the door."""

    @property
    def signal(self) -> Signal | None:
        """What the light shows; None once the dialogue is over."""

    def place(self, hand: "Hand", now: float) -> None: ...

    def advise(self, advice: str) -> None:
        """Pass on, in words, a hint that the light is showing."""

    def warn_of_lighting(self, fault: str) -> None:
        """Tell the installer, once, why the rig's lights cannot support the liveness check."""

    def press(self, now: float) -> None: ...

    def tick(self, now: float) -> None: ...


class Step(Enum):
    AUTHORISE = auto()
    PLACE = auto()
    CHECK = auto()
    OFFER = auto()
    CONFIRM = auto()
    STORE = auto()
    OVER = auto()


_SIGNALS = {
    Step.AUTHORISE: Signal.ADMINISTRATOR_FIRST,
    Step.PLACE: Signal.PLACE_HAND,
    Step.CHECK: Signal.BUSY,
    Step.OFFER: Signal.OTHER_HAND,
    Step.STORE: Signal.BUSY,
}


class ButtonEnrolment:
    def __init__(self, roster: Roster, signaller: Signaller, report: Report, now: float) -> None:
        self._roster = roster
        self._signaller = signaller
        self._report = report
        self._authoriser: str | None = None
        self._lighting_is_poor = False
        self._checked: list[list[Hand]] = []
        self._placements: list[Hand] = []
        self._answer: Future[object] = Future()  # the vault's, while checking or storing
        self._go(Step.PLACE if roster.fresh else Step.AUTHORISE, now)
        report(Kind.ENROLMENT_STARTED, by="button")

    @property
    def signal(self) -> Signal | None:
        if self.step is Step.CONFIRM:
            return Signal.CONFIRM_ONE_HAND if len(self._checked) == 1 else Signal.CONFIRM_TWO_HANDS
        if self.step is Step.PLACE and self._lighting_is_poor:
            return Signal.POOR_LIGHTING
        return _SIGNALS.get(self.step)

    def authorise(self, person_id: str, hand_id: str, now: float) -> None:
        self._authoriser = hand_id
        self._go(Step.PLACE, now)
        self._signaller.show(Signal.ACCEPTED, now)
        self._report(Kind.ENROLMENT_AUTHORISED, person_id=person_id, hand_id=hand_id)

    def place(self, hand: "Hand", now: float) -> None:
        if self.step not in (Step.PLACE, Step.OFFER):
            return
        if self._checked and hand.side == self._checked[0][0].side:
            self._signaller.show(Signal.REFUSED, now)
            return
        self._placements.append(hand)
        self._signaller.show(Signal.ACCEPTED, now)
        if len(self._placements) < PLACEMENTS:
            self._go(Step.PLACE, now)
        else:
            self._answer = self._roster.check(self._placements)
            self._go(Step.CHECK, now)

    def advise(self, advice: str) -> None:
        """A person at the button has only the light."""

    def warn_of_lighting(self, fault: str) -> None:
        if not self._lighting_is_poor:
            self._report(Kind.ENROLMENT_WARNING, reason="lighting", detail=fault)
        self._lighting_is_poor = True

    def press(self, now: float) -> None:
        if self.step in (Step.OFFER, Step.CONFIRM):
            self._answer = self._roster.enrol(self._checked, self._authoriser)
            self._go(Step.STORE, now)
        elif self.step is not Step.STORE:
            self._end("cancelled", now)

    def tick(self, now: float) -> None:
        if self.step in (Step.CHECK, Step.STORE) and self._answer.done():
            self._take_answer(self._answer.exception(), now)
        elif self.step is Step.OFFER and now - self._since >= OFFER_SECONDS:
            self._go(Step.CONFIRM, now)
        elif self.step is not Step.OVER and now - self._since >= STEP_SECONDS:
            self._end("timed_out", now)

    def _take_answer(self, error: BaseException | None, now: float) -> None:
        if error is not None:
            self._end(
                getattr(error, "reason", "failed"), now
            )  # the message may hold a name; the reason never
        elif self.step is Step.STORE:
            self._end("enrolled", now, Signal.ENROLLED)
        else:
            self._checked.append(self._placements)
            self._placements = []
            self._go(Step.OFFER if len(self._checked) == 1 else Step.CONFIRM, now)

    def _go(self, step: Step, now: float) -> None:
        self.step, self._since = step, now

    def _end(self, reason: str, now: float, signal: Signal = Signal.REFUSED) -> None:
        self._answer.cancel()  # so that a busy vault does not store, later, what the light called refused
        self._go(Step.OVER, now)
        self._signaller.show(signal, now)
        self._report(Kind.ENROLMENT_ENDED, reason=reason, by="button")
