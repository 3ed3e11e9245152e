"""Array types and the few image helpers that vision and rendering share."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]  # OpenCV's own annotations do not track element types

MAX_DIRECT_SIGMA = 3.0  # pixels; a wider blur is as good, and far quicker, on a smaller image


def blur(image: Array, sigma: float) -> Array:
    """Gaussian blur whose cost does not grow with `sigma`."""
    if sigma <= MAX_DIRECT_SIGMA or min(image.shape[:2]) < 8:
        reach = 2 * int(2.5 * sigma + 1) + 1
        return cv2.GaussianBlur(image, (reach, reach), sigma, borderType=cv2.BORDER_REFLECT)
    height, width = image.shape[:2]
    half = cv2.resize(image, (width // 2, height // 2), interpolation=cv2.INTER_AREA)
    return cv2.resize(blur(half, sigma / 2), (width, height), interpolation=cv2.INTER_LINEAR)


def median(values: Array) -> float:
    """The upper median; on the small arrays of a frame's path, np.median's overhead would dominate."""
    return float(np.partition(values, values.size // 2, None)[values.size // 2])


def side_by_side(strip: Array, count: int) -> Array:
    """A view of (h, count * w, ...) as the `count` images (count, h, w, ...) that lie side by side in it."""
    return strip.reshape(len(strip), count, -1, *strip.shape[2:]).swapaxes(0, 1)


def transform(matrix: Array, points: Array) -> Array:
    """Map (..., 2) points through a 3x3 homography."""
    mapped = points @ matrix[:, :2].T + matrix[:, 2]
    return (mapped[..., :2] / mapped[..., 2:]).astype(np.float32)


def similarity(scale: float = 1.0, angle: float = 0.0, shift: Array | tuple[float, float] = (0, 0)) -> Array:
    """The 3x3 matrix that scales, turns clockwise on screen by `angle` radians, then shifts."""
    cos, sin = scale * np.cos(angle), scale * np.sin(angle)
    return np.array([[cos, -sin, shift[0]], [sin, cos, shift[1]], [0, 0, 1]], np.float64)


def grid(height: int, width: int) -> Array:
    """The (x, y) of every pixel, as (height, width, 2)."""
    return np.dstack(np.meshgrid(np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32)))


def sample(image: Array, points: Array, border: int = cv2.BORDER_REPLICATE) -> Array:
    """Read `image` at an (h, w, 2) field of (x, y) points."""
    return cv2.remap(
        image, np.ascontiguousarray(points, np.float32), None, cv2.INTER_LINEAR, borderMode=border
    )
