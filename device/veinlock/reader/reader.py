"""The reader: waits for a hand, lights it in a secret order, and says what it saw."""

from dataclasses import dataclass
from random import Random
from secrets import SystemRandom

from veinlock.hardware.camera import FRAME_SECONDS, Camera
from veinlock.hardware.clock import Clock
from veinlock.hardware.lights import Lights
from veinlock.reader.burst import Burst, align
from veinlock.reader.exposure import TARGET_SIGNAL, Steering
from veinlock.reader.judging import MAX_DAYLIGHT, Flaw, judge
from veinlock.reader.lighting import lighting_fault
from veinlock.reader.lookout import Lookout, Pulse
from veinlock.reader.sightings import Blinded, Hint, LiveHand, Nobody, NotLive, Sighting
from veinlock.reader.strobe import ORDERS, Strobe
from veinlock.verdict import Refusal
from veinlock.vision.frames import Frame
from veinlock.vision.hand import Hand

IDLE_SECONDS = 0.33  # between pulses, which makes about two a second
LINGER_SECONDS = 10.0  # a hand that stays longer is looked at seldom, to spare eyes and processor
LINGERING_PAUSE_SECONDS = 0.9
MAX_BURSTS = 3  # in one look
MAX_FAILURES = 2  # bursts that are not live, after which a presentation is judged no further
PASSES_AFTER_DOUBT = 2  # live bursts in a row, so that a second chance is not a second guess at the order
PULSES_TO_LEAVE = 2  # without a hand, before a presentation is over


@dataclass
class Presentation:
    """One stay of a hand over the reader."""

    since: float
    last: Sighting | None = None
    failures: int = 0
    passes_owed: int = 1
    flickers: bool = False


class Reader:
    """For one thread. Only a simulation that must repeat itself passes `random`."""

    def __init__(self, camera: Camera, lights: Lights, clock: Clock, random: Random | None = None) -> None:
        self.view: tuple[Frame, Hand | None] | None = None  # the latest frame looked at, and its hand
        self._clock = clock
        self._random = random or SystemRandom()
        self._strobe = Strobe(camera, lights, clock)
        self._steering = Steering(camera, clock)
        self._lookout = Lookout()
        self._presentation: Presentation | None = None
        self._burst: Burst | None = None

    @property
    def lighting_fault(self) -> str | None:
        """Why the lights cannot support the liveness check, supposing that the hand now held out is real."""
        burst = self._burst
        return None if burst is None else lighting_fault(burst)

    def look(self) -> Sighting:
        """Take one step, of about a second at most. The lights are off when it returns or raises."""
        sighting = self._await_hand() if self._presentation is None else self._attend(self._presentation)
        if self._presentation is not None:
            self._presentation.last = sighting
        return sighting

    def _await_hand(self) -> Sighting:
        if self.view is None:
            self._steering.aim(self._steering.resting)
        self._pause(IDLE_SECONDS)
        pulse = self._pulse()
        hand = self._lookout.find(pulse)
        if isinstance(hand, Refusal):
            return self._without_hand(pulse, hand)
        self._presentation = Presentation(self._clock.monotonic())
        metering = pulse.meter(hand)
        if metering.can_improve:
            self._steering.aim(metering.ideal)
            self._steering.wait()
        return self._examine(self._presentation)

    def _attend(self, presentation: Presentation) -> Sighting:
        refused = presentation.failures >= MAX_FAILURES
        if self._clock.monotonic() - presentation.since > LINGER_SECONDS:
            self._pause(LINGERING_PAUSE_SECONDS)
            if not isinstance(presentation.last, LiveHand) and (
                sighting := self._if_motionless(presentation)
            ):
                return sighting
        elif refused:
            self._pause(IDLE_SECONDS)
        return (self._confirm_absence() or NotLive()) if refused else self._examine(presentation)

    def _if_motionless(self, presentation: Presentation) -> Sighting | None:
        """Give up on what neither passes nor moves, so that a smudge or a poster cannot hold the reader."""
        pulse = self._pulse()
        if self._lookout.has_changed(pulse):
            self._lookout.find(pulse)
            return None
        if isinstance(presentation.last, Blinded):
            return presentation.last
        self._lookout.dismiss(pulse)
        return self._without_hand(pulse, Refusal.NO_HAND)

    def _examine(self, presentation: Presentation) -> Sighting:
        """Take bursts until one settles the matter."""
        hint = Refusal.BLURRED
        for _ in range(MAX_BURSTS):
            order = self._random.choice(ORDERS)
            burst = align(order, self._strobe.take(order, presentation.flickers))
            if isinstance(burst, Refusal):
                return self._confirm_absence() or Hint(burst)
            self._steering.aim(burst.metering.ideal)
            finding = judge(burst, self._steering.resting)
            self._burst = burst
            self.view = burst.picture, finding if isinstance(finding, Hand) else None
            match finding:
                case Hand():
                    presentation.passes_owed -= 1
                    if presentation.passes_owed <= 0:
                        self._steering.learn(burst.metering)
                        return LiveHand(finding)
                case Refusal():
                    return Hint(finding)
                case Flaw.SUNLIGHT:
                    return Blinded()
                case Flaw.EXPOSURE:
                    hint = Refusal.TOO_BRIGHT if burst.metering.is_clipped else Refusal.TOO_DARK
                    self._steering.wait()
                case Flaw.UNLIT:
                    presentation.passes_owed = PASSES_AFTER_DOUBT
                    presentation.flickers = True
                    return Hint(Refusal.TOO_DARK)
                case Flaw.IGNORES_LIGHT | Flaw.FLAT:
                    presentation.passes_owed = PASSES_AFTER_DOUBT
                    presentation.failures += 1
                    if presentation.failures >= MAX_FAILURES:
                        return NotLive()
        return Hint(hint)

    def _confirm_absence(self) -> Sighting | None:
        """What there is instead of the hand, or None if the hand is still there."""
        for _ in range(PULSES_TO_LEAVE):
            self._pause(0)
            pulse = self._pulse()
            found = self._lookout.find(pulse)
            if isinstance(found, Hand):
                return None
            refusal = found
        return self._without_hand(pulse, refusal)

    def _without_hand(self, pulse: Pulse, refusal: Refusal) -> Sighting:
        resting = self._steering.resting
        if hint := (self._lookout.hint(pulse, resting) if refusal is Refusal.NO_HAND else refusal):
            return Hint(hint)
        self._presentation = self._burst = None
        self._steering.aim(min(resting, TARGET_SIGNAL / max(pulse.glare, 1e-3)))
        return Blinded() if pulse.glare * resting > MAX_DAYLIGHT * TARGET_SIGNAL else Nobody()

    def _pulse(self) -> Pulse:
        pulse = Pulse(*self._strobe.pulse())
        self.view = pulse.lit.frame, None
        return pulse

    def _pause(self, seconds: float) -> None:
        """Sleep a little longer at random, so that pulses never keep step with a flickering light."""
        self._clock.sleep(seconds + self._random.uniform(0, 2 * FRAME_SECONDS))
