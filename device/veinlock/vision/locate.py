"""Runs the landmark network: one look at the whole frame, then closer looks at the hand, upright."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from veinlock.arrays import Array, similarity, transform
from veinlock.inference import Session, open_session, read_model
from veinlock.vision import views
from veinlock.vision.landmarks import BASES, Side, hand_frame, scale_of
from veinlock.vision.views import FROM_UPRIGHT, PALM_POINT, VIEW, Pyramid

NETWORK = Path(__file__).with_name("finder.onnx")
MIN_GLIMPSE = 0.08  # presence in the whole frame that earns a closer look
MAX_GLIMPSES = 3
MIN_APART_MM = 60  # palm points any closer belong to one hand
MAX_LOOKS = 3
SETTLED_MM = 5.0  # a look that moves the fingers' bases less than this needs no other
MIN_PRESENCE = 0.5
MAX_DOUBT_MM = 7.0  # beyond this the valleys are guesses


@dataclass(frozen=True)
class Sighting:
    landmarks: Array  # frame pixels
    side: Side
    presence: float  # that this is an open hand, from 0 to 1
    doubt: float  # mm: the spread of the valleys' heat maps, which is 3.9 when the network is sure

    @property
    def is_sure(self) -> bool:
        return self.doubt <= MAX_DOUBT_MM


def locate_hands(pyramid: Pyramid) -> list[Sighting]:
    """Every open hand in the frame, the largest first."""
    found: list[Sighting] = []
    for glimpse in _glimpses(pyramid):
        if _is_new(glimpse, found):
            seen = _look_closer(pyramid, glimpse)
            if seen.presence >= MIN_PRESENCE and _is_new(hand_frame(seen.landmarks), found):
                found.append(seen)
    return sorted(found, key=lambda seen: -scale_of(hand_frame(seen.landmarks)))


@cache
def _network() -> Session:
    return open_session(read_model(NETWORK), NETWORK)


def _run(pyramid: Pyramid, to_frame: Array) -> tuple[Array, Array]:
    view = views.network_input(pyramid.warp(to_frame, (VIEW, VIEW)))
    hands, heat = _network().run(None, {"view": view[None, None]})
    hands[0, views.PRESENCE] = 1 / (1 + np.exp(-hands[0, views.PRESENCE]))
    return hands[0], heat[0]


def _is_new(frame: Array, found: list[Sighting]) -> bool:
    known = (np.linalg.inv(hand_frame(seen.landmarks)) for seen in found if seen.is_sure)
    return all(np.hypot(*(transform(k @ frame, PALM_POINT) - PALM_POINT)) >= MIN_APART_MM for k in known)


def _glimpses(pyramid: Pyramid) -> list[Array]:
    """Rough hand frames, from the likeliest cells of the whole view."""
    height, width = pyramid.shape
    zoom = max(height, width) / VIEW
    to_frame = similarity(zoom, 0, (np.array([width, height]) - 1 - zoom * (VIEW - 1)) / 2)
    hands, _ = _run(pyramid, to_frame)
    presence = hands[views.PRESENCE]
    glimpses: list[Array] = []
    while presence.max() >= MIN_GLIMPSE and len(glimpses) < MAX_GLIMPSES:
        row, column = np.unravel_index(presence.argmax(), presence.shape)
        cell = hands[:, row, column]
        centre = (cell[views.OFFSET] + (column + 0.5, row + 0.5)) * views.DETECTION_STRIDE
        cos, sin = cell[views.DIRECTION]
        pose = similarity(views.TYPICAL_SCALE * np.exp(cell[views.LOG_SCALE]), np.arctan2(sin, cos), centre)
        glimpses.append(to_frame @ pose @ similarity(1, 0, -PALM_POINT))
        presence[max(0, row - 2) : row + 3, max(0, column - 2) : column + 3] = 0
    return glimpses


def _look_closer(pyramid: Pyramid, frame: Array) -> Sighting:
    for _ in range(MAX_LOOKS):
        to_frame = frame @ FROM_UPRIGHT
        hands, heat = _run(pyramid, to_frame)
        points, spreads = _centres(heat)
        landmarks = transform(to_frame, points)
        expected, frame = np.linalg.inv(frame), hand_frame(landmarks)
        moved = transform(expected, landmarks[BASES]) - transform(np.linalg.inv(frame), landmarks[BASES])
        if np.hypot(*moved.T).max() < SETTLED_MM:
            break
    presence = hands[views.PRESENCE]
    side: Side = "right" if (presence**2 * hands[views.RIGHTNESS]).sum() > 0 else "left"
    return Sighting(landmarks, side, float(presence.max()), float(spreads[1:4].mean()) * views.UPRIGHT_MM)


def _centres(heat: Array) -> tuple[Array, Array]:
    """Each heat map's centre of mass and its spread along an axis, in view pixels."""
    mass = np.exp(heat - heat.max((1, 2), keepdims=True))
    margins = np.stack([mass.sum(1), mass.sum(2)], 1) / mass.sum((1, 2))[:, None, None]
    cells = (np.arange(heat.shape[-1]) + 0.5) * views.LANDMARK_STRIDE
    centres = margins @ cells
    return centres, np.sqrt(np.maximum(margins @ cells**2 - centres**2, 0).mean(1))
