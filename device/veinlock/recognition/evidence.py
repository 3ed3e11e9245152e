"""How alike a probe and enrolled captures are, source by source, before the sources are fused."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from veinlock.arrays import Array
from veinlock.recognition.maps import squared_lengths
from veinlock.recognition.template import FULL_SCALE, Probe, Template

SOURCES = ("palm", "fingers", "vector")
PALM, FINGERS, VECTOR = range(3)
SAME_SPOT_CELLS = 1.7  # cells nearer than this on the sensor see the same scratch


@dataclass(frozen=True)
class Evidence:
    likeness: Array  # (..., source)
    mass: Array  # (..., source): how much reliable skin both captures show, from 0 to 1
    commonness: Array  # (...): the two captures' together


@dataclass(frozen=True)
class Stack:
    """A few templates, laid out so that one probe meets them all at once: the last axis is the template."""

    vectors: Array
    anchors: list[Array]
    strengths: list[Array]  # each anchor's squared length
    places: list[Array]
    sides: Array
    commonness: Array

    @classmethod
    def of(cls, templates: Sequence[Template]) -> Self:
        grids = list(zip(*(template.grids for template in templates), strict=True))
        anchors = [np.stack([g.descriptors for g in each], -1) * np.float32(1 / FULL_SCALE) for each in grids]
        return cls(
            np.stack([template.vector for template in templates], -1),
            anchors,
            [np.einsum("...dk,...dk->...k", each, each).reshape(-1, len(templates)) for each in anchors],
            [np.stack([grid.places for grid in each], -1) for each in grids],
            np.array([template.side for template in templates]),
            np.array([template.commonness for template in templates]),
        )


def compare(probe: Probe, stack: Stack, elsewhere_on_sensor: bool = False) -> Evidence:
    """Weigh a probe against each template.

    With `elsewhere_on_sensor`, no cell may match one that fell on the same spot of the sensor. Dirt on the
    window stays put while skin moves, so what still matches then is the hand.
    """
    likeness, mass = np.zeros((2, len(stack.sides), len(SOURCES)), np.float32)
    likeness[:, VECTOR], mass[:, VECTOR] = probe.vector @ stack.vectors, 1
    for source, grid in enumerate(probe.grids):
        layout = grid.layout
        allowed = (
            _apart(layout.windows(grid.places), stack.places[source], probe) if elsewhere_on_sensor else None
        )
        likeness[:, source] = layout.match(grid.windows, stack.anchors[source], allowed)
        strengths = squared_lengths(layout.anchors(grid.descriptors)).ravel()
        mass[:, source] = strengths @ stack.strengths[source] / len(strengths)
    other_side = (
        stack.sides != probe.side
    )  # one of them was misjudged, or it is another hand: the palm decides
    likeness[other_side, FINGERS:] = mass[other_side, FINGERS:] = 0
    return Evidence(likeness, mass, probe.commonness + stack.commonness)


def _apart(window_places: Array, anchor_places: Array, probe: Probe) -> Array:
    first, second = probe.grids[PALM].places[0, 0, :2]
    radius = SAME_SPOT_CELLS * np.hypot(*(second - first))
    x, y = (window_places[..., axis, None] - anchor_places[:, :, :, None, None, axis] for axis in range(2))
    return x * x + y * y > radius**2
