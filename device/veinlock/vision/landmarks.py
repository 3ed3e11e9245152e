"""The seventeen points that describe a hand.

Each group runs from left to right as the camera sees the palm with the fingers up, whichever hand it is.
"""

from typing import Literal

import numpy as np

from veinlock.arrays import Array, similarity

Side = Literal["left", "right"]

BASES = slice(0, 5)  # where the fingers meet the palm: an outer edge, three valleys, an outer edge
KNUCKLES = slice(5, 9)  # on each finger's centre line
TIPS = slice(9, 13)
SIDES = slice(13, 15)  # the edges of the palm
WRIST = slice(15, 17)
COUNT = 17
KNUCKLE_SHARE = 0.45  # of the way from a finger's base to its tip
MIRRORED = [4, 3, 2, 1, 0, 8, 7, 6, 5, 12, 11, 10, 9, 14, 13, 16, 15]

# The rigid points of an average hand, left and right taken together, in millimetres.
RIGID = [0, 1, 2, 3, 4, 13, 14, 15, 16]
AVERAGE = np.array(
    [(-41.5, 12), (-22, 5), (0, 0), (22, 5), (41.5, 12), (-44, 32), (44, 32), (-29, 99), (29, 99)]
)
TRUST = np.array([1, 3, 3, 3, 1, 1, 1, 0.15, 0.15])  # valleys are sharp; a wrist is often hidden


def hand_frame(landmarks: Array) -> Array:
    """The similarity from the average hand's millimetres to the landmarks' pixels, by least squares."""
    average, seen = AVERAGE @ (1, 1j), landmarks[RIGID] @ (1, 1j)
    weights = TRUST / TRUST.sum()
    centred = average - weights @ average
    factor = weights @ (seen * centred.conj()) / (weights @ abs(centred) ** 2)
    shift = weights @ (seen - factor * average)
    return similarity(abs(factor), float(np.angle(factor)), (shift.real, shift.imag))


def mirrored(landmarks: Array) -> Array:
    """The landmarks of the hand's reflection in the line x = 0."""
    return landmarks[MIRRORED] * np.array([-1, 1], np.float32)


def scale_of(matrix: Array) -> float:
    """How much a similarity magnifies."""
    return float(np.hypot(matrix[0, 0], matrix[1, 0]))
