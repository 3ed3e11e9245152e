"""Whether a set of captures may be enrolled as one new hand."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from veinlock.recognition.gallery import Gallery
from veinlock.recognition.scorer import threshold
from veinlock.recognition.template import Probe

MIN_PALM_TO_ENROL = 0.5  # share of a typical palm's reliable skin; more than a probe needs
MIXED_HANDS_RATE = 1e-4  # how often another hand may pass for a further placement of this one


@dataclass(frozen=True)
class EnrolmentFault:
    reason: Literal["poor", "mixed", "already_enrolled"]
    message: str
    hand_id: str | None = None  # the enrolled hand that this one matches


def check_enrolment(probes: Sequence[Probe], gallery: Gallery) -> EnrolmentFault | None:
    if not probes or any(gallery.refusal(probe, MIN_PALM_TO_ENROL) for probe in probes):
        return EnrolmentFault(
            "poor", "too little of the palm's veins shows; take off any glove and wipe the window"
        )
    if not _one_hand(probes, gallery):
        return EnrolmentFault("mixed", "the captures are not all of one hand; enrol each hand by itself")
    for probe in probes:
        if hand_id := gallery.identify(probe).hand_id:
            return EnrolmentFault("already_enrolled", "this hand is already enrolled", hand_id)
    return None


def _one_hand(probes: Sequence[Probe], gallery: Gallery) -> bool:
    """Whether a chain of matches links every capture to every other."""
    templates = [probe.template for probe in probes]
    needed = threshold(gallery.card.tails, MIXED_HANDS_RATE, len(probes) - 1)
    linked = np.array([gallery.scores(probe, templates) >= needed for probe in probes])
    linked |= linked.T | np.eye(len(probes), dtype=bool)
    return bool(np.linalg.matrix_power(linked, len(probes)).all())
