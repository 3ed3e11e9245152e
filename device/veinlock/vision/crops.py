"""Where the palm and the four fingers lie in a hand's region.

The fingers follow Algorithms 1 and 2 of Agnihotri et al. (2019): each runs from between its two base points
towards its tip, and is narrowed so that no background remains. Lengths come from the palm's size rather than
from the tips, which are often out of view. A crop is never mirrored.
"""

from dataclasses import dataclass

import numpy as np

from veinlock.arrays import Array, transform
from veinlock.vision.landmarks import BASES, KNUCKLES, TIPS, Side, hand_frame, scale_of

TRAITS = ("palm", "little", "ring", "middle", "index")
PALM_SIDE_MM = 72
PALM_CORNER_MM = (-36, 7)
FINGER_LENGTHS_MM = np.array([45, 58, 62, 56])  # little to index; each stops short of the fingertip
FINGER_WIDTHS_MM = np.array([12.5, 14, 15, 15])  # at the base
FINGER_TAPER = 0.8  # width at the far end over width at the base


@dataclass(frozen=True)
class CropSizes:
    """Pixels; a model states the sizes it takes."""

    palm: int = 128
    finger_length: int = 96
    finger_width: int = 24


def crop_points(landmarks: Array, side: Side, sizes: CropSizes) -> tuple[Array, Array]:
    """Where the palm crop is read from, and the four finger crops side by side."""
    return palm_points(landmarks, sizes), np.hstack(list(finger_points(landmarks, side, sizes)))


def palm_points(landmarks: Array, sizes: CropSizes) -> Array:
    """The (x, y) that each pixel of the palm crop is read from."""
    steps = _shares(sizes.palm)[:, None] * PALM_SIDE_MM
    frame = hand_frame(landmarks)
    corner = transform(frame, np.array(PALM_CORNER_MM))
    return (corner + steps * frame[:2, 1]).astype(np.float32)[:, None] + (steps * frame[:2, 0]).astype(
        np.float32
    )


def finger_points(landmarks: Array, side: Side, sizes: CropSizes) -> Array:
    """The same for the four fingers, little to index, tips up: (4, length, width, 2)."""
    order = slice(None, None, 1 if side == "right" else -1)
    scale = scale_of(hand_frame(landmarks))
    points = landmarks @ (1, 1j)
    roots = ((points[BASES][:-1] + points[BASES][1:]) / 2)[order, None]
    knuckles, tips = points[KNUCKLES][order, None], points[TIPS][order, None]
    near, far = _unit(knuckles - roots), _unit(tips - knuckles)
    shares = _shares(sizes.finger_length)[::-1]
    along = shares * FINGER_LENGTHS_MM[:, None] * scale
    centres = roots + near * along + (far - near) * np.maximum(along - abs(knuckles - roots), 0)
    across = 1j * _unit(near + far) * FINGER_WIDTHS_MM[:, None] * scale * (1 - (1 - FINGER_TAPER) * shares)
    field = centres[..., None] + across[..., None] * (_shares(sizes.finger_width) - 0.5)
    return field.astype(np.complex64)[..., None].view(np.float32)


def _shares(count: int) -> Array:
    return (np.arange(count) + 0.5) / count


def _unit(vectors: Array) -> Array:
    return vectors / np.maximum(abs(vectors), 1e-6)
