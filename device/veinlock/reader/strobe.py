"""Takes frames under chosen lights, as quickly as a rolling shutter allows."""

import math
from collections.abc import Sequence
from itertools import product

import cv2
import numpy as np

from veinlock.hardware.camera import FRAME_SECONDS, Camera, CameraError, Shot
from veinlock.hardware.clock import Clock
from veinlock.hardware.lights import Banks, Lights

BURST_LENGTH = 6  # frames
# Every burst that lights each bank and has one or two unlit frames: there are 390.
ORDERS = tuple(
    order
    for order in product((Banks.NONE, Banks.LEFT, Banks.RIGHT), repeat=BURST_LENGTH)
    if len(set(order)) == 3 and order.count(Banks.NONE) <= 2
)
LEAD_SECONDS = 0.002  # the lights come on this long before a frame begins, in case the thread wakes late
LAG_SECONDS = 0.0005  # and stay on this long after it should end, in case the sensor runs slow
MAX_STALE_FRAMES = 4  # the camera's buffers
MIN_NOISY_SHARE = 0.001  # of pixels neither black nor white; with fewer, two true frames can be identical
MAX_BLANK_SECONDS = 300  # a feed that stays blank for longer may be frozen, so it is restarted


class Strobe:
    """Switches the lights in the gap between one frame's last row and the next frame's first.

    That yields a frame under new lights every frame period. Each frame's timestamps are checked against
    the switching, and one that missed its turn is taken again with a flush, at half the rate.
    """

    def __init__(self, camera: Camera, lights: Lights, clock: Clock) -> None:
        self._camera = camera
        self._lights = lights
        self._clock = clock
        self._last: Shot | None = None
        self._varied_at = clock.monotonic()

    def take(self, order: Sequence[Banks], patiently: bool = False) -> list[Shot]:
        """A frame wholly under each of `order` in turn. The lights are off afterwards, whatever happens.

        `patiently` keeps the brighter of two frames each time, for lights that fail on alternate frames.
        """
        try:
            shots = [] if patiently else self._in_step(order)
            for banks in order[len(shots) :]:
                self._lights.switch(banks)
                tries = [self._capture(flush=True), *([self._capture()] if patiently else [])]
                shots.append(max(tries, key=lambda shot: cv2.mean(shot.frame)[0]))
            return shots
        finally:
            self._lights.switch(Banks.NONE)

    def pulse(self) -> tuple[Shot, Shot]:
        """An unlit frame, and then one under both banks."""
        unlit = self._capture(flush=True)
        return unlit, self.take([Banks.BOTH])[0]

    def _in_step(self, order: Sequence[Banks]) -> list[Shot]:
        """As many of the frames as could be had by predicting when each is exposed."""
        shot = self._last or self._capture()
        self._sleep_until(shot.start + _periods(shot, self._clock.monotonic() + LEAD_SECONDS) - LEAD_SECONDS)
        self._lights.switch(order[0])
        since = self._clock.monotonic()
        shots = []
        for following in (*order[1:], Banks.NONE):
            self._sleep_until(shot.end + _periods(shot, since) + LAG_SECONDS)
            until = self._clock.monotonic()
            self._lights.switch(following)
            switched = self._clock.monotonic()
            for _ in range(MAX_STALE_FRAMES):
                shot = self._capture()
                if shot.start >= since:
                    break
            if shot.start < since or shot.end > until:
                break
            shots.append(shot)
            since = switched
        return shots

    def _sleep_until(self, time: float) -> None:
        self._clock.sleep(max(0.0, time - self._clock.monotonic()))

    def _capture(self, flush: bool = False) -> Shot:
        last, self._last = self._last, None  # a camera that fails starts again at another phase
        shot = self._camera.capture(flush)
        if last is None or not np.array_equal(shot.frame, last.frame):
            self._varied_at = self._clock.monotonic()
        elif (
            cv2.countNonZero(cv2.inRange(shot.frame, np.array(1), np.array(254)))
            > MIN_NOISY_SHARE * shot.frame.size
        ):
            self._camera.close()
            raise CameraError("the camera repeats one frame, so it was restarted; check its ribbon cable")
        elif self._clock.monotonic() - self._varied_at > MAX_BLANK_SECONDS:
            self._camera.close()
            return shot
        self._last = shot
        return shot


def _periods(shot: Shot, time: float) -> float:
    """Seconds from the start of `shot` to the start of the first frame that begins after `time`."""
    return math.ceil((time - shot.start) / FRAME_SECONDS) * FRAME_SECONDS
