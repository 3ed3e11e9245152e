"""Grey frames, and reading them from files."""

from pathlib import Path

import cv2
import numpy as np

from veinlock.arrays import Array
from veinlock.verdict import Refusal

Frame = Array  # two-dimensional, 8 bits a pixel

MIN_SIDE = 120  # pixels; veins vanish below this
MAX_PIXELS = 50_000_000
MAX_FILE_BYTES = 200_000_000


def read_frame(path: Path | str) -> Frame | Refusal:
    """Decode an image of any colour format or depth to grey."""
    try:
        if Path(path).stat().st_size > MAX_FILE_BYTES:
            return Refusal.FRAME_TOO_LARGE
        frame = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_GRAYSCALE)
    except (OSError, cv2.error):
        return Refusal.UNREADABLE
    return Refusal.UNREADABLE if frame is None else frame


def check_size(frame: Frame) -> Refusal | None:
    if min(frame.shape) < MIN_SIDE:
        return Refusal.FRAME_TOO_SMALL
    return Refusal.FRAME_TOO_LARGE if frame.size > MAX_PIXELS else None
