"""A picture of what the reader made of a frame."""

import cv2
import numpy as np

from veinlock.arrays import Array
from veinlock.vision.crops import CropSizes, finger_points, palm_points
from veinlock.vision.frames import Frame
from veinlock.vision.hand import Hand

PALM_COLOUR, FINGER_COLOUR, LANDMARK_COLOUR = (
    (90, 220, 90),
    (240, 190, 70),
    (60, 160, 255),
)  # blue, green, red


def draw_overlay(frame: Frame, hand: Hand | None) -> Array:
    """The frame in colour, with the hand's crops outlined and its landmarks and side marked."""
    picture = cv2.cvtColor(frame, cv2.COLOR_GRAY2BGR)
    if hand is None:
        return picture
    landmarks = hand.frame_landmarks
    stroke = max(1, round(max(frame.shape) / 400))
    crops = [palm_points(landmarks, CropSizes()), *finger_points(landmarks, hand.side, CropSizes())]
    for crop, colour in zip(crops, [PALM_COLOUR] + 4 * [FINGER_COLOUR], strict=True):
        outline = np.vstack([crop[:, 0], crop[::-1, -1]]).round().astype(np.int32)
        cv2.polylines(picture, [outline], True, colour, stroke, cv2.LINE_AA)
    for x, y in landmarks.round().astype(int).tolist():
        cv2.circle(picture, (x, y), 2 * stroke, LANDMARK_COLOUR, -1, cv2.LINE_AA)
    corner = (6 * stroke, 14 * stroke)
    cv2.putText(picture, hand.side, corner, cv2.FONT_HERSHEY_SIMPLEX, 0.4 * stroke, LANDMARK_COLOUR, stroke)
    return picture
