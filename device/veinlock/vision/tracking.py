"""Follows a hand from frame to frame, under changing light, to a fraction of a millimetre."""

from collections.abc import Sequence

import cv2
import numpy as np

from veinlock.arrays import Array, blur, similarity, transform
from veinlock.vision.frames import Frame
from veinlock.vision.hand import FROM_REGION, REGION_SIZE, Hand
from veinlock.vision.landmarks import BASES, KNUCKLES, TIPS
from veinlock.vision.views import Pyramid

VIEW_TO_REGION = similarity(2, 0, (0.5, 0.5))  # a view is the hand's region at 1 mm to the pixel
VIEW_SIZE = (REGION_SIZE[0] // 2, REGION_SIZE[1] // 2)
PALM_POINTS_MM = np.array([(x, y) for x in (-28, -9, 9, 28) for y in (18, 38, 58, 78)], np.float32)
DETAIL_MM = 3.0  # anything broader is shading, which changes with the light
DETAIL_RANGE = 0.15  # log contrast at which detail is clipped, so that the outline does not outweigh the skin
WINDOW = (17, 17)  # mm round each tracked point
LEVELS = 2  # halvings, which stretch the reach to about 10 mm from the guess
MAX_SLIP_MM = 0.7  # a point further than this from the common motion has lost its place
MIN_AGREEING = 0.55  # share of the points that must move as one


def hand_view(image: Array, hand: Hand) -> Array:
    """The part of a frame-sized image where `hand` lies, upright, at 1 mm to the pixel."""
    return Pyramid(image).warp(hand.to_frame @ VIEW_TO_REGION, VIEW_SIZE)


def track(frames: Sequence[Frame], times: Sequence[float], start: int, hand: Hand) -> list[Array | None]:
    """For each frame, the homography to it from `frames[start]`, which shows `hand`; None where it was lost."""
    to_frame = hand.to_frame @ VIEW_TO_REGION
    points = _points(hand)
    details = [_detail(hand_view(frame, hand)) for frame in frames]
    motions = {start: np.eye(3)}
    for index in sorted(range(len(frames)), key=lambda index: abs(index - start))[1:]:
        guess = motion_at(times[index], {times[known]: motion for known, motion in motions.items()})
        if (motion := _follow(details[start], details[index], points, guess)) is not None:
            motions[index] = motion
    from_frame = np.linalg.inv(to_frame)
    return [
        to_frame @ motions[index] @ from_frame if index in motions else None for index in range(len(frames))
    ]


def motion_at(time: float, known: dict[float, Array]) -> Array:
    """A steady motion through the two known ones that are nearest in time."""
    first, *others = sorted(known, key=lambda other: abs(other - time))
    if not others:
        return known[first]
    return known[first] + (known[others[0]] - known[first]) * (time - first) / (others[0] - first)


def _points(hand: Hand) -> Array:
    """Where to track, in view pixels: over the palm and along each finger."""
    bases, knuckles, tips = (hand.landmarks[group] for group in (BASES, KNUCKLES, TIPS))
    roots = (bases[:-1] + bases[1:]) / 2
    palm = transform(np.linalg.inv(FROM_REGION), PALM_POINTS_MM)
    points = np.vstack([palm, roots, knuckles, 0.25 * knuckles + 0.75 * tips])
    columns, rows = points.astype(int).clip(0, np.array(REGION_SIZE) - 1).T
    return transform(np.linalg.inv(VIEW_TO_REGION), points[hand.in_frame[rows, columns] > 0])


def _detail(view: Frame) -> Frame:
    level = np.log(view.astype(np.float32) + 4)  # the offset keeps the noise of black from becoming detail
    return (128 + 127 * np.tanh((level - blur(level, DETAIL_MM)) / DETAIL_RANGE)).astype(np.uint8)


def _follow(source: Frame, target: Frame, points: Array, guess: Array) -> Array | None:
    if len(points) < len(PALM_POINTS_MM) / 2:
        return None
    found, status, _ = cv2.calcOpticalFlowPyrLK(
        source,
        target,
        points,
        transform(guess, points),
        winSize=WINDOW,
        maxLevel=LEVELS,
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
    )
    kept = status.ravel() > 0
    if kept.mean() < MIN_AGREEING:
        return None
    motion, agreeing = cv2.findHomography(points[kept], found[kept], cv2.RANSAC, MAX_SLIP_MM, maxIters=60)
    return motion if motion is not None and np.count_nonzero(agreeing) >= MIN_AGREEING * len(points) else None
