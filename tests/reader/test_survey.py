import pytest
from tests.reader.bench import Bench, even, hand

from veinlock.hardware.camera import Exposure
from veinlock.hardware.lights import Banks
from veinlock.reader.sightings import NotLive
from veinlock.reader.survey import survey
from veinlock.verdict import Refusal
from veinlock.vision.hand import Hand


def survey_of(bench):
    return survey(bench.camera, bench.lights, bench.clock)


def test_a_sound_rig_is_measured_on_the_hand_and_left_as_it_was():
    bench = Bench(hand(powers=(0.1, 0.15), turn=0))
    found = survey_of(bench)
    assert isinstance(found.hand, Hand)
    assert found.lighting_fault is None
    assert found.right / found.left == pytest.approx(1.5, rel=0.15)
    assert found.left > 60 > 2 > found.ambient
    assert bench.lights.history[-1][1] is Banks.NONE
    bench.clock.sleep(1)
    assert bench.camera.capture().exposure == Exposure()


@pytest.mark.parametrize(
    ("rig", "mend"),
    [
        ({"separation": 8}, "60 mm apart"),
        ({"powers": (0, 0.5)}, "left infrared bank"),
        ({"powers": (0.6, 0.15)}, "right infrared bank"),
        ({"daylight": 4}, "shade the reader"),
    ],
)
def test_a_rig_that_cannot_support_liveness_is_told_its_mend(rig, mend):
    assert mend in survey_of(Bench(hand(**rig))).lighting_fault


def test_the_reader_can_tell_someone_enrolling_why_they_are_refused():
    bench = Bench(hand(separation=8))
    assert bench.reader.look() == NotLive()
    assert "60 mm apart" in bench.reader.lighting_fault


def test_without_a_hand_the_banks_are_measured_on_whatever_is_there():
    found = survey_of(Bench(lambda time, banks: even(0.3 if Banks.LEFT in banks else 0.02)))
    assert found.hand is Refusal.NO_HAND
    assert found.left > 50 > 2 > found.right
    assert "right infrared bank" in found.lighting_fault


def test_an_empty_view_is_no_fault():
    found = survey_of(Bench())
    assert max(found.left, found.right) < 2
    assert found.lighting_fault is None
