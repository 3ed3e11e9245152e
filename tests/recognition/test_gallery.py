import base64
import math
from dataclasses import replace

import numpy as np
import onnx
import pytest
from tests.hands import frame, gallery, hand_in, model, probe

from veinlock.arrays import grid
from veinlock.errors import VeinlockError
from veinlock.recognition.enrolment import check_enrolment
from veinlock.recognition.gallery import Gallery
from veinlock.recognition.maps import PALM
from veinlock.recognition.model import METADATA_KEY, SHIPPED, Model
from veinlock.recognition.scorer import Tail, threshold
from veinlock.recognition.template import Template
from veinlock.verdict import Decision, Refusal


def _with_cells(source, change):
    return replace(source, grids=tuple(replace(g, descriptors=change(g.descriptors)) for g in source.grids))


def test_each_hand_is_named_among_more_than_a_shortlist_holds():
    many = gallery(tuple(range(1, 7)))
    assert [many.identify(probe(person, 4)).hand_id for person in range(1, 9)] == [*"123456", None, None]


def test_an_empty_gallery_admits_nobody():
    assert Gallery(model(), {}).identify(probe(1, 0)).decision is Decision.NO_MATCH


@pytest.mark.parametrize("value", [0, np.nan, np.inf])
def test_nothing_never_equals_nothing(value):
    blank = _with_cells(probe(1, 0), lambda cells: np.full_like(cells, value))
    with np.errstate(all="ignore"):
        assert Gallery(model(), {"1": [blank.template]}).identify(blank).hand_id is None
        assert gallery().identify(blank).hand_id is None


def test_a_palm_with_little_reliable_skin_is_a_retry_and_is_not_enrolled():
    faint = _with_cells(probe(7, 0), lambda cells: 0.6 * cells)
    assert gallery().identify(faint).refusal is Refusal.NO_VEINS
    assert check_enrolment([faint], gallery()).reason == "poor"


def test_a_cohort_in_a_models_file_costs_score_to_the_hands_that_resemble_it(tmp_path):
    stored = (probe(7, n).template.to_bytes() for n in range(2))
    members = tuple(base64.b64encode(b"\x01" + each[1:9] + each[17:]).decode() for each in stored)  # format 1
    network = onnx.load(SHIPPED)
    onnx.helper.set_model_props(network, {METADATA_KEY: replace(model().card, cohort=members).to_json()})
    onnx.save(network, tmp_path / "m.onnx")
    common, other = (Model(tmp_path / "m.onnx").encode(hand_in(frame(person, 4))) for person in (7, 1))
    assert common.commonness > 10 > 1 > other.commonness
    plain, handicapped = (gallery().scores(p, [probe(7, 0).template])[0] for p in (probe(7, 4), common))
    assert plain - handicapped == pytest.approx(common.commonness)


def test_the_mirror_image_of_a_mirrored_frame_is_the_hand_itself():
    mirrored = model().encode(hand_in(frame(1, 4)[:, ::-1].copy()))
    assert gallery().identify(mirrored.in_mirror()).hand_id == "1"


def test_the_palm_decides_when_the_side_is_misjudged():
    assert gallery().identify(replace(probe(1, 4), side="left")).hand_id == "1"


def test_the_threshold_is_where_the_worst_tail_gives_the_rate():
    tails = (Tail("steep", 5, 0.1), Tail("long", 4, 0.5))
    assert 1e-3 * math.exp(-(threshold(tails, 1e-5, 300) - 4) / 0.5) * 300 == pytest.approx(1e-5)
    both = (*tails, Tail("long", 6, 0.5, palm_alone=True))
    rises = [
        threshold(both, 1e-5, 300, fingers) - threshold(tails, 1e-5, 300) for fingers in (0, 0.5, 1, 1.3)
    ]
    assert rises == pytest.approx([2, 1, 0, 0])
    assert threshold((), 1e-5, 300) == math.inf


def test_elastic_matching_forgives_a_stretch_but_not_a_tear():
    waves = np.random.default_rng(0).normal(0, 0.9, (2, 24))

    def likeness(shift):
        """A smooth map against the same map read at shifted places."""
        phases = [(grid(32, 32) + each)[None] @ waves for each in (0, shift)]
        enrolled, seen = (
            np.concatenate([np.sin(p), np.cos(p)], -1).astype(np.float32) / 24**0.5 for p in phases
        )
        return PALM.match(PALM.windows(seen), PALM.anchors(enrolled)[..., None])[0]

    assert likeness((grid(32, 32) - 16) @ [[0.06, 0.04], [-0.04, -0.03]] + (0.5, -1.3)) > 0.85
    torn = np.kron(np.random.default_rng(1).choice([-2, 2], (8, 8, 2)), np.ones((4, 4, 1)))
    assert likeness(torn) < 0.4


def test_enrolment_takes_one_new_hand():
    assert check_enrolment([probe(7, capture) for capture in range(3)], gallery()) is None


@pytest.mark.parametrize("others", [[(8, 0)], [(7, 2, "left")], [(8, 0), (8, 1)]])
def test_enrolment_refuses_a_second_hand_among_the_captures(others):
    probes = [probe(7, 0), probe(7, 1), *(probe(*other) for other in others)]
    assert check_enrolment(probes, gallery()).reason == "mixed"


def test_enrolment_names_the_hand_that_is_already_there():
    fault = check_enrolment([probe(2, 4), probe(2, 5)], gallery())
    assert (fault.reason, fault.hand_id) == ("already_enrolled", "2")


def test_a_template_scores_the_same_after_storage():
    template = probe(1, 0).template
    before, after = gallery().scores(probe(1, 4), [template, Template.from_bytes(template.to_bytes())])
    assert before == pytest.approx(after, rel=1e-5)
    stored = Template.from_bytes(template.to_bytes())
    assert (stored.contrast, stored.echo) == pytest.approx((probe(1, 0).contrast, probe(1, 0).echo))


@pytest.mark.parametrize(
    "spoil", [lambda b: b"", lambda b: b[:-1], lambda b: b + b"\0", lambda b: b"\x63" + b[1:]]
)
def test_a_damaged_template_is_refused(spoil):
    with pytest.raises(VeinlockError, match="damaged"):
        Template.from_bytes(spoil(probe(1, 0).template.to_bytes()))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "cannot read"),
        (SHIPPED.read_bytes()[:5000], "damaged"),
        ((SHIPPED.parents[1] / "vision" / "finder.onnx").read_bytes(), "not a model for this Veinlock"),
    ],
    ids=["missing", "cut short", "another network"],
)
def test_a_bad_model_file_is_named(tmp_path, content, cause):
    if content:
        (tmp_path / "m.onnx").write_bytes(content)
    with pytest.raises(VeinlockError, match=cause):
        Model(tmp_path / "m.onnx")


def test_all_shipped_networks_fit_in_two_megabytes():
    assert 100_000 < sum(path.stat().st_size for path in SHIPPED.parents[1].rglob("*.onnx")) <= 2_000_000
