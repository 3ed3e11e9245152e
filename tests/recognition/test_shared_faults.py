"""A fault that enrolment and probe share must never make strangers alike."""

import numpy as np
import pytest

from tests.hands import frame, model
from veinlock.recognition.gallery import Gallery
from veinlock.recognition.pipeline import recognise
from veinlock.synthetic.faults import FAULTS
from veinlock.synthetic.optics import Placement
from veinlock.vision.finder import find_hand
from veinlock.vision.hand import Hand

SPOTS = (Placement((0, 0, 205)), Placement((9, -5, 215), 0.12), Placement((-8, 6, 198), -0.1))


def _through(fault, strength, picture):
    seen = FAULTS[fault](picture.astype(np.float32), np.random.default_rng(5), strength, 2)
    return seen.clip(0, 255).astype(np.uint8)


def _enrolled(fault, strength):
    hands = [
        find_hand(_through(fault, strength, frame(1, n, placement=spot))) for n, spot in enumerate(SPOTS)
    ]
    return Gallery(
        model(), {"1": [model().encode(hand).template for hand in hands if isinstance(hand, Hand)]}
    )


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("strength", [0.25, 0.6, 1.0])
def test_a_stranger_on_the_very_spot_of_an_enrolled_capture_stays_out(fault, strength):
    gallery = _enrolled(fault, strength)
    for stranger in (7, 8):
        picture = _through(fault, strength, frame(stranger, 0, placement=SPOTS[0]))
        assert recognise(picture, model(), gallery).hand_id is None


@pytest.mark.parametrize("fault", FAULTS)
def test_a_mild_fault_still_lets_the_owner_in(fault):
    assert recognise(_through(fault, 0.08, frame(1, 5)), model(), _enrolled(fault, 0.08)).hand_id == "1"
