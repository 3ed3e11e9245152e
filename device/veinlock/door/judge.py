"""From what the reader sees to at most one recognised person a presentation, with every miss counted."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from veinlock.door.alarms import Alarms
from veinlock.door.attempt import FRAMES_PER_ATTEMPT, Attempt
from veinlock.door.events import Alarm, Denial, Kind, Report
from veinlock.door.lockout import Lockout
from veinlock.door.roster import Roster
from veinlock.door.signals import Signal, Signaller
from veinlock.vault.records import Person
from veinlock.verdict import Decision

if TYPE_CHECKING:
    from veinlock.vision.hand import Hand


@dataclass(frozen=True)
class Recognised:
    person: Person
    hand_id: str


@dataclass
class Judge:
    roster: Roster
    lockout: Lockout
    alarms: Alarms
    signaller: Signaller
    report: Report
    attempt: Attempt | None = None

    @property
    def settled(self) -> bool:
        """Whether the hand now at the reader has had its outcome."""
        return self.attempt is not None and self.attempt.settled

    def judge(self, hand: "Hand | None", now: float) -> Recognised | None:
        """Judge one good view. `hand` is None for one that failed the liveness check."""
        attempt = self._continue_attempt(now)
        if attempt.settled:
            return None
        if self.lockout.active:
            attempt.settled = True
            self.signaller.show(Signal.WAIT, now)
            return None
        if hand is None:
            self._miss(attempt, Denial.NOT_LIVE, now)
            return None
        return self._identify(attempt, hand, now)

    def take(self, now: float) -> bool:
        """Use up this presentation for something else, such as a placement. False if it was used already."""
        attempt = self._continue_attempt(now)
        unused = not attempt.settled
        self._settle(attempt, now)
        return unused

    def end_presentation(self, now: float) -> None:
        if self.attempt is not None:
            self._settle(self.attempt, now)
        self.attempt = None

    def tick(self, now: float) -> None:
        if self.attempt is not None and self.attempt.lapsed(now):
            self.end_presentation(now)

    def _continue_attempt(self, now: float) -> Attempt:
        self.attempt = self.attempt or Attempt(now)
        self.attempt.last_seen = now
        return self.attempt

    def _identify(self, attempt: Attempt, hand: "Hand", now: float) -> Recognised | None:
        try:
            verdict = self.roster.identify(hand, FRAMES_PER_ATTEMPT)
        except Exception as error:  # whatever the model does, the door stays locked and goes on running
            self._settle(attempt, now)
            self.alarms.set(Alarm.RECOGNITION, True, type(error).__name__)
            self.signaller.show(Signal.BROKEN, now)
            return None
        self.alarms.set(Alarm.RECOGNITION, False)
        if verdict.refusal is not None:
            self.signaller.hint(verdict.refusal, now)
            return None
        if verdict.decision is Decision.MATCH and verdict.hand_id is not None:
            person = self.roster.owner(verdict.hand_id)
            if person is not None:
                attempt.settled = True
                return Recognised(person, verdict.hand_id)
        self._miss(attempt, Denial.NO_MATCH, now)
        return None

    def _miss(self, attempt: Attempt, denial: Denial, now: float) -> None:
        attempt.misses.append(denial)
        if attempt.exhausted:
            self._settle(attempt, now)

    def _settle(self, attempt: Attempt, now: float) -> None:
        """Close an attempt that found nobody. Pulling away after one judged frame still costs a miss."""
        if attempt.misses and not attempt.settled:
            wait = self.lockout.miss(now)
            self.signaller.show(Signal.REFUSED, now)
            self.report(Kind.REFUSAL, reason=attempt.denial)
            if wait:
                self.report(Kind.LOCKOUT, detail=f"{wait:.0f} s")
        attempt.settled = True
