"""What the reader may ask of a camera."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from veinlock.errors import VeinlockError

FRAME_WIDTH = 640  # pixels
FRAME_HEIGHT = 480
FRAME_SECONDS = 1 / 30
READOUT_SECONDS = 0.024  # first row to last; about that of the IMX219 and OV5647, the slower sensors
CAPTURE_TIMEOUT_SECONDS = 2.0  # sixty frames; a camera silent for this long has hung
MIN_EXPOSURE_SECONDS = 0.0001
MAX_EXPOSURE_SECONDS = 0.030  # fits inside one frame
MAX_GAIN = 8.0  # every supported sensor reaches this in analogue gain


class CameraError(VeinlockError):
    pass


@dataclass(frozen=True)
class Exposure:
    seconds: float = 0.008
    gain: float = 1.0


@dataclass(frozen=True, eq=False)
class Shot:
    """One frame, linear in light. Its rows were exposed in turn between two monotonic times."""

    frame: NDArray[np.uint8]
    exposure: Exposure  # as the sensor reports it, which trails `set_exposure` by several frames
    start: float  # when the first row began its exposure
    end: float  # when the last row had ended its exposure


class Camera(Protocol):
    def capture(self, flush: bool = False) -> Shot:
        """Wait for a frame; with `flush`, for one whose exposure began after this call.

        Raises CameraError rather than wait for ever. The next call then starts the camera afresh.
        """

    def set_exposure(self, exposure: Exposure) -> None: ...

    def close(self) -> None:
        """Let go of the camera. A later capture opens it again, which is the cure for a frozen feed."""
