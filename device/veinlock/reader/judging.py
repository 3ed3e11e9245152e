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
from veinlock.vision.quality import check_quality

MAX_DAYLIGHT = 3.0  # times what one bank adds; the noise of any more buries the veins
MIN_RESPONSE = 0.1  # of the unlit level; what brightens less than this is not lit by the reader at all
MIN_BANK_SHARE = 0.2  # of the swing from darkest to brightest frame; a lit frame that adds less was not lit
MAX_WAVER = 0.4  # spread between frames under the same lights, as a share of what a bank adds
MIN_ADDED = 10  # grey levels from each bank; the ratio of anything less is mostly rounding
NEAR_PIXELS_PER_MM = 1.2  # a smaller hand may simply be beyond the banks' reach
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
    if flaw := _check_order(burst):
        return flaw
    if burst.metering.can_improve:
        return Flaw.EXPOSURE
    if problem := _check_levels(burst, resting):
        return problem
    hand = find_hand(burst.picture)
    if isinstance(hand, Refusal) or burst.relief.is_live:
        return hand
    return Flaw.FLAT if _fingers_in_view(hand) >= MIN_FINGERS else Refusal.OFF_CENTRE


def _check_order(burst: Burst) -> Flaw | None:
    """Whether the hand brightened and dimmed out of turn. No exposure excuses that, so it is asked first."""
    swing = float(np.ptp(burst.levels))
    if swing < max(MIN_ADDED, burst.levels.min() / MAX_DAYLIGHT):
        return None
    added = [burst.added(Banks.LEFT), burst.added(Banks.RIGHT)]
    weakest = min(bank.min() for bank in added)
    if np.ptp(burst.levels[burst.under(Banks.NONE)]) > MAX_WAVER * swing or weakest < -MAX_WAVER * swing:
        return Flaw.IGNORES_LIGHT
    if weakest < MIN_BANK_SHARE * swing:
        return Flaw.UNLIT
    wavers = any(np.ptp(bank) > MAX_WAVER * bank.mean() for bank in added)
    return Flaw.IGNORES_LIGHT if wavers and burst.tracked and not burst.metering.is_clipped else None


def _check_levels(burst: Burst, resting: float) -> Refusal | Flaw | None:
    weakest = min(burst.added(bank).min() for bank in (Banks.LEFT, Banks.RIGHT))
    if burst.ambient > MAX_DAYLIGHT * burst.metering.signal:
        if burst.ambient * resting / sensitivity(burst.exposure) >= CLIPPED:
            return Flaw.SUNLIGHT
        if burst.hand.pixels_per_mm < NEAR_PIXELS_PER_MM:
            return Refusal.TOO_FAR
        return Refusal.TOO_DARK if weakest > MIN_RESPONSE * burst.ambient else Flaw.IGNORES_LIGHT
    if burst.metering.is_clipped:
        return Refusal.TOO_BRIGHT
    if weakest < MIN_ADDED:
        return Refusal.TOO_DARK
    if not burst.tracked:  # it moved too fast, unless it has no texture to follow
        return check_quality(burst.hand) or Refusal.BLURRED
    return None


def _fingers_in_view(hand: Hand) -> int:
    knuckles = hand.frame_landmarks[KNUCKLES]
    return int(((knuckles >= 0) & (knuckles < hand.frame_shape[::-1])).all(1).sum())
