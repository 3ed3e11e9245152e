"""What one burst shows: a live hand, something else, or too little to tell."""

from enum import Enum, auto

import numpy as np

from veinlock.hardware.lights import Banks
from veinlock.reader.burst import Burst
from veinlock.reader.exposure import CLIPPED, sensitivity
from veinlock.verdict import Refusal
from veinlock.vision.finder import find_hand
from veinlock.vision.hand import Hand
from veinlock.vision.landmarks import KNUCKLES

MAX_DAYLIGHT = 3.0  # times what one bank adds; the noise of any more buries the veins
MIN_RESPONSE = 0.1  # of the unlit level; what brightens less than this is not lit by the reader at all
MIN_BANK_SHARE = 0.25  # of the brightest frame's gain; a lit frame with less was not lit
MAX_WAVER = 0.4  # spread between frames under the same lights, as a share of what a bank adds
MIN_ADDED = 10  # grey levels from each bank; the ratio of anything less is mostly rounding
MIN_FINGERS = 3  # in view as far as the middle joint, before a lack of relief is held against a hand


class Flaw(Enum):
    EXPOSURE = auto()  # another exposure would do better
    SUNLIGHT = auto()
    UNLIT = auto()  # a frame that should have been lit was not
    IGNORES_LIGHT = auto()
    FLAT = auto()


def judge(burst: Burst, resting: float) -> Hand | Refusal | Flaw:
    """The hand, only if it followed the lights and showed relief in the very frames that make its picture.

    `resting` is the sensitivity that suits a hand on this reader.
    """
    if burst.metering.can_improve:
        return Flaw.EXPOSURE
    if problem := _check_light(burst, resting):
        return problem
    hand = find_hand(burst.picture)
    if isinstance(hand, Refusal) or burst.relief.is_live:
        return hand
    return Flaw.FLAT if _fingers_in_view(hand) >= MIN_FINGERS else Refusal.OFF_CENTRE


def _check_light(burst: Burst, resting: float) -> Refusal | Flaw | None:
    left, right = burst.added(Banks.LEFT), burst.added(Banks.RIGHT)
    weakest, strongest = min(*left, *right), max(*left, *right)
    signal = burst.metering.signal
    if burst.ambient > MAX_DAYLIGHT * signal:
        if burst.ambient * resting / sensitivity(burst.exposure) >= CLIPPED:
            return Flaw.SUNLIGHT
        return Refusal.TOO_DARK if weakest > MIN_RESPONSE * burst.ambient else Flaw.IGNORES_LIGHT
    if burst.metering.is_clipped:
        return Refusal.TOO_BRIGHT
    if np.ptp(burst.levels[burst.under(Banks.NONE)]) > MAX_WAVER * signal:
        return Flaw.IGNORES_LIGHT
    if weakest < MIN_BANK_SHARE * strongest:
        return Flaw.UNLIT
    if weakest < MIN_ADDED:
        return Refusal.TOO_DARK
    if not burst.tracked:
        return Refusal.BLURRED
    return (
        Flaw.IGNORES_LIGHT
        if any(np.ptp(added) > MAX_WAVER * added.mean() for added in (left, right))
        else None
    )


def _fingers_in_view(hand: Hand) -> int:
    knuckles = hand.frame_landmarks[KNUCKLES]
    return int(((knuckles >= 0) & (knuckles < hand.frame_shape[::-1])).all(1).sum())
