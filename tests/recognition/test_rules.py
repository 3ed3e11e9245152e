"""The gallery's rules at their very limits, on made-up maps whose scores are known. No network runs."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from veinlock.arrays import grid
from veinlock.errors import VeinlockError
from veinlock.recognition.enrolment import check_enrolment
from veinlock.recognition.gallery import Gallery
from veinlock.recognition.maps import LAYOUTS
from veinlock.recognition.model import Card
from veinlock.recognition.scorer import Scorer, Tail
from veinlock.recognition.template import Grid, Probe
from veinlock.verdict import Decision, Refusal, Verdict
from veinlock.vision.crops import CropSizes

PERFECT = 50  # the score of a map against itself
MOVED = 30  # cells on the sensor


def hand(seed, at=0, length=1.0, **changes):
    grids = []
    for layout, (traits, height, width) in zip(LAYOUTS, [(1, 32, 32), (4, 24, 6)], strict=True):
        cells = np.random.default_rng(seed).choice([-1, 1], (traits, height, width, 64)) * length / 8
        places = np.stack(traits * [(grid(height, width) + at) / 100])
        grids.append(Grid(cells.astype(np.float32), places, layout))
    probe = Probe(np.zeros(2, np.float32), tuple(grids), "right", 0, 0, lambda: hand(999))
    return replace(probe, **changes)


def repeating(probe, rows):
    """The palm's first rows are one 4x4 tile, over and over."""
    cells = probe.grids[0].descriptors.copy()
    cells[0, :rows] = np.tile(cells[0, :4, :4], (rows // 4, 8, 1))
    return replace(probe, grids=(replace(probe.grids[0], descriptors=cells), probe.grids[1]))


def door(needed, *captures, perfect=PERFECT, tails=(), **others):
    """A gallery with a fixed threshold, in which `captures` are Ada's."""
    scorer = Scorer((1, 1, 1), (0, 0, 0), (1 / perfect, 1, 1), (1, 0, 0))
    card = Card("", CropSizes(), scorer, tails or (Tail("", needed, 0),))
    hands = {name: [probe.template] for name, probe in others.items()}
    return Gallery(SimpleNamespace(card=card), hands | {"ada": [probe.template for probe in captures]})


def hardest_threshold(probe, *captures, **options):
    """The highest threshold at which the probe is still named as Ada."""
    low, high = -50, 100
    for _ in range(12):
        middle = (low + high) / 2
        opens = door(middle, *captures, **options).identify(probe).hand_id == "ada"
        low, high = (middle, high) if opens else (low, middle)
    return pytest.approx(low, abs=0.15)


def score(probe, capture):
    return float(door(0).scores(probe, [capture.template])[0])


FULL = score(hand(1), hand(1))  # a little over PERFECT, from rounding the anchors


def test_the_best_of_many_is_named_with_its_score():
    others = {str(seed): hand(seed) for seed in range(2, 12)}
    many = door(20, hand(20), hand(1), **others)
    assert many.identify(hand(1, MOVED)) == Verdict(Decision.MATCH, "ada", pytest.approx(FULL))
    assert many.identify(hand(7, MOVED)).hand_id == "7"
    stranger = many.identify(hand(30))
    assert (stranger.decision, stranger.hand_id) == (Decision.NO_MATCH, None) and stranger.score < 2
    assert door(20).identify(hand(1)) == Verdict(Decision.NO_MATCH)


@pytest.mark.parametrize(("contrast", "toll"), [(0, 0), (0.004, 0), (0.005, 2.25), (0.02, 4.5)])
def test_a_hand_that_has_moved_pays_for_contrast_beyond_skins(contrast, toll):
    probe = hand(1, MOVED, contrast=contrast)
    assert hardest_threshold(probe, hand(1)) == FULL - toll


@pytest.mark.parametrize("perfect", [50, 25])
def test_a_hand_that_has_not_moved_pays_for_all_its_contrast_on_the_models_own_scale(perfect):
    probe = hand(1, contrast=0.005)
    assert hardest_threshold(probe, hand(1), perfect=perfect) == (FULL / PERFECT - 0.4) * perfect


@pytest.mark.parametrize(
    ("enrolled", "seen", "explained"),
    [
        (0.0036, 0.0036, 0.75**2),
        (0.0036, 0.003, (0.003 / 0.0036) ** 2),
        (0.003, 0.0036, (0.0024**2 / 0.003 / 0.0036) ** 2),
    ],
)
def test_an_unmoved_hand_must_outscore_a_film_of_all_the_contrast_that_could_be_one(
    enrolled, seen, explained
):
    captures = hand(1), hand(1, length=0.75**0.5, contrast=enrolled)
    fainter = score(hand(1), captures[1])
    by_film = (fainter - explained * FULL) / (1 - explained)
    assert hardest_threshold(hand(1, contrast=seen), *captures) == min(by_film, fainter - 80 * PERFECT * seen)


def test_the_very_picture_that_was_enrolled_outscores_any_film():
    assert door(15, hand(1, contrast=0.008)).identify(hand(1, contrast=0.008)).hand_id == "ada"


def test_an_unmoved_hand_must_match_every_capture_even_one_that_missed_the_shortlist():
    alike = {str(n): hand(1, length=0.7) for n in range(9)}
    assert door(20, hand(1), hand(1), **alike).identify(hand(1)).hand_id == "ada"
    assert door(20, hand(1), hand(2), **alike).identify(hand(1)).hand_id is None
    assert door(20, hand(1), hand(2)).identify(hand(1)).hand_id is None


def test_cells_that_have_not_moved_count_for_no_more_than_a_small_allowance():
    half = hand(1, MOVED)
    half.grids[0].places[0, 16:] = hand(1).grids[0].places[0, 16:]
    gallery = [hand(1), hand(2)]  # the second rules out passing as an unmoved hand
    assert hardest_threshold(half, *gallery).expected == pytest.approx(FULL / 2 + 1.5, abs=0.6)


def test_any_capture_can_show_that_the_hand_has_moved():
    probe = hand(1, contrast=0.003)
    assert door(45, hand(1), hand(1, MOVED, 0.97), hand(2)).identify(probe).hand_id == "ada"


def test_a_palm_that_repeats_itself_pays_a_toll_and_then_is_refused():
    some, most = repeating(hand(1), 16), repeating(hand(1), 20)
    assert hand(1).echo < 0.007 and some.echo == pytest.approx(0.023, abs=0.001)
    assert hardest_threshold(some, some) == FULL - 32 * PERFECT * (some.echo - 0.01)
    assert door(0, most).identify(most) == Verdict.retry(Refusal.NOISY)


@pytest.mark.parametrize(("at", "allowance"), [(0, 0), (MOVED, 1.5)])
def test_the_toll_is_paid_on_the_mean_echo_of_probe_and_capture(at, allowance):
    plain, patterned = hand(1, at), repeating(hand(1, at), 12)
    toll = 32 * PERFECT * ((plain.echo + patterned.echo) / 2 - 0.01) - allowance
    for probe, capture in ((plain, repeating(hand(1), 12)), (patterned, hand(1))):
        assert hardest_threshold(probe, capture) == score(probe, capture) - toll


@pytest.mark.parametrize(
    ("probe", "refusal"),
    [
        (hand(1, stripiness=0.47), None),
        (hand(1, stripiness=0.49), Refusal.NOISY),
        (hand(1, length=0.36**0.25), None),
        (hand(1, length=0.34**0.25), Refusal.NO_VEINS),
        (hand(1, length=np.nan), Refusal.NO_VEINS),
        (hand(1, grids=()), None),
    ],
)
def test_an_unfit_palm_is_compared_with_nobody(probe, refusal):
    assert door(0).identify(probe).refusal is refusal


def test_a_damaged_template_neither_matches_nor_hides_the_owner():
    gallery = door(20, hand(1), damaged=hand(2, commonness=-np.inf), lost=hand(3, commonness=np.nan))
    assert gallery.identify(hand(1, MOVED)).hand_id == "ada"
    assert gallery.scores(hand(2), [hand(2, commonness=-np.inf).template]).tolist() == [0]


@pytest.mark.parametrize(
    ("best", "mirrored", "named"), [(19.5, 20, None), (19.5, 19, "ada"), (20.5, 40, "ada")]
)
def test_a_weak_match_loses_to_its_mirror_image(best, mirrored, named):
    probe = hand(1, MOVED, commonness=FULL - best, in_mirror=lambda: hand(2, commonness=FULL - mirrored))
    assert door(10, hand(1), other=hand(2)).identify(probe).hand_id == named


def test_the_threshold_counts_templates_from_100_and_every_frame():
    tails = (Tail("", 0, 1),)
    few, many = (door(0, *count * [hand(1)], tails=tails) for count in (1, 101))
    assert [few.threshold(), many.threshold(), few.threshold(3)] == pytest.approx(np.log([1e4, 1.01e4, 3e4]))
    edge = door(0, hand(1), tails=(Tail("", FULL - np.log(1.5e4), 1),))
    assert [edge.identify(hand(1, MOVED)).hand_id, edge.identify(hand(1, MOVED), 2).hand_id] == ["ada", None]
    assert (
        door(0, hand(1), tails=(Tail("", FULL - np.log(0.8e4), 1),)).identify(hand(1, MOVED)).hand_id is None
    )


@pytest.mark.parametrize("perfect", [48, 96])
def test_no_calibration_and_no_rate_takes_the_threshold_below_its_floor(perfect):
    assert Gallery(door(1, perfect=perfect), {}, 1e-4).threshold() == pytest.approx(0.157 * perfect)


@pytest.mark.parametrize("rate", [1.1e-4, 1, 0, -1e-5, np.nan])
def test_a_dangerous_rate_is_refused(rate):
    with pytest.raises(VeinlockError, match="false-accept rate"):
        Gallery(door(0), {}, rate)


def test_the_stricter_threshold_counts_as_far_as_fingers_are_missing():
    tails = (Tail("", FULL - 1, 0), Tail("", FULL + 9, 0, palm_alone=True))
    gallery = door(0, hand(1), tails=tails)
    assert gallery.threshold() == pytest.approx(FULL - 1)
    assert gallery.identify(hand(1, MOVED)).hand_id == "ada"
    assert gallery.identify(hand(1, MOVED, side="left")).hand_id is None


def _fault(*probes, gallery=None):
    fault = check_enrolment(probes, gallery or door(20))
    return fault and fault.reason


def test_enrolment_needs_more_skin_than_entry_does():
    assert [_fault(hand(1, length=mass**0.25)) for mass in (0.49, 0.51)] == ["poor", None]
    assert _fault() == "poor"


def test_captures_that_match_only_on_the_same_pixels_are_not_taken_for_one_hand():
    assert _fault(hand(1, contrast=0.003), hand(1, contrast=0.003)) is None
    assert _fault(hand(1, contrast=0.01), hand(1, contrast=0.01)) == "mixed"
    assert _fault(hand(1, contrast=0.01), hand(1, MOVED, contrast=0.01)) is None


def test_a_chain_of_matches_either_way_round_links_the_captures():
    dirty = hand(1, contrast=0.01)
    assert _fault(dirty, dirty, hand(1, contrast=0.01), hand(1)) is None
    assert _fault(hand(1), hand(1), hand(2), hand(2)) == "mixed"


@pytest.mark.parametrize(("above", "reason"), [(0.1, None), (-0.1, "mixed")])
def test_a_link_is_held_to_one_in_ten_thousand_over_the_other_captures(above, reason):
    gallery = door(0, tails=(Tail("", FULL - above - np.log(1e-3 * 2 / 1e-4), 1),))
    assert _fault(hand(1), hand(1, MOVED), hand(1, 2 * MOVED), gallery=gallery) == reason


def test_any_capture_that_opens_the_door_stops_an_enrolment():
    fault = check_enrolment([hand(1, commonness=20), hand(1, MOVED)], door(25, hand(1, commonness=10)))
    assert (fault.reason, fault.hand_id) == ("already_enrolled", "ada")
