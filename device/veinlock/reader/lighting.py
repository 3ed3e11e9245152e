"""Tells an installer when a reader's lights cannot support the liveness check, and how to mend them."""

from veinlock.hardware.lights import Banks
from veinlock.reader.burst import Burst
from veinlock.reader.judging import MAX_DAYLIGHT, MIN_ADDED
from veinlock.vision.liveness import MIN_DEPTH

MAX_IMBALANCE = 2.5  # stronger bank over weaker; a hand held off centre adds to it
DEPTH_MARGIN = 1.5  # a reader that only just shows one hand's relief will fail on others


def lighting_fault(burst: Burst) -> str | None:
    """Judge the lights by a burst of a real hand."""
    if burst.metering.can_improve:
        return None
    left, right = (float(burst.added(bank).mean()) for bank in (Banks.LEFT, Banks.RIGHT))
    if fault := level_fault(left, right, burst.ambient):
        return fault
    if burst.tracked and not (burst.relief.is_live and burst.relief.depth >= DEPTH_MARGIN * MIN_DEPTH):
        return (
            "the two infrared banks shade the hand too much alike to tell it from a print; "
            "set them at least 60 mm apart, either side of the camera, each on its own pin"
        )
    return None


def level_fault(left: float, right: float, ambient: float) -> str | None:
    """Judge the lights by the grey levels that each bank adds, and the level without them."""
    if ambient > MAX_DAYLIGHT * max((left + right) / 2, MIN_ADDED):
        return "outside light drowns the infrared banks; shade the reader, and check that both banks light"
    if max(left, right) < MIN_ADDED:
        return "neither infrared bank lights the hand; check their power and pins"
    if max(left, right) > MAX_IMBALANCE * min(left, right):
        weaker = "left" if left < right else "right"
        return f"the {weaker} infrared bank is dark or much the weaker; check its wiring and aim"
    return None
