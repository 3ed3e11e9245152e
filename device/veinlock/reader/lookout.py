"""Watches between hands, by brief pulses of light. The hand finder runs only when the view changes."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from veinlock.arrays import Array
from veinlock.hardware.camera import Shot
from veinlock.reader.burst import reflection, spot_hand
from veinlock.reader.exposure import CLIPPED, CLIPPED_STEP, Metering, sensitivity
from veinlock.verdict import Refusal
from veinlock.vision.hand import PALM, Hand

THUMBNAIL = (32, 24)
MIN_CHANGE = 3  # grey levels, and
MIN_CHANGE_RATIO = 0.12  # of a cell's level, for it to count as changed
MIN_CHANGED_SHARE = 0.015  # of the cells; the furthest hand worth a hint covers about this
NEAR_LEVEL = 50  # grey levels at the resting exposure; both banks give a hand about four times this
MIN_OBJECT_SHARE = 0.05  # of the frame: a fist, but not raindrops
FILLED_SHARE = 0.6
OBJECT_SECONDS = 3.0  # what is no hand and stays longer than this has become part of the view
GLARE_PERCENTILE = 10  # a hand can shade a bright window, but not light that reaches nine tenths of the frame


@dataclass(frozen=True, eq=False)
class Pulse:
    unlit: Shot
    lit: Shot

    @cached_property
    def reflected(self) -> Array:
        """A thumbnail of what the lights added, at the default exposure."""
        return _shrink(reflection(self.unlit, self.lit)) / sensitivity(self.lit.exposure)

    @cached_property
    def glare(self) -> float:
        """The grey level that outside light gives nearly all the frame, at the default exposure."""
        level = float(np.percentile(_shrink(self.unlit.frame), GLARE_PERCENTILE))
        return level / sensitivity(self.unlit.exposure) / (CLIPPED_STEP if level >= CLIPPED else 1)

    def meter(self, hand: Hand) -> Metering:
        """How the palm would look under one bank."""
        size, flags = hand.region.shape[::-1], cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
        unlit, lit = (
            cv2.warpAffine(shot.frame, hand.to_frame[:2], size, flags=flags)[PALM][::2, ::2].astype(
                np.float32
            )
            for shot in (self.unlit, self.lit)
        )
        clipped = float((unlit >= CLIPPED).mean())
        unlit *= sensitivity(self.lit.exposure) / sensitivity(self.unlit.exposure)
        signal, peak = np.median(lit - unlit) / 2, np.percentile(lit + unlit, 98) / 2
        return Metering(self.lit.exposure, float(signal), float(peak), clipped)


class Lookout:
    def __init__(self) -> None:
        self._examined: Pulse | None = None
        self._found: Hand | Refusal = Refusal.NO_HAND
        self._empty: Pulse | None = None  # the latest with nothing near

    def has_changed(self, pulse: Pulse) -> bool:
        """Whether the view differs from the one that the finder last saw."""
        if self._examined is None:
            return True
        shots = self._examined.lit, pulse.lit
        highest = max(sensitivity(shot.exposure) for shot in shots)  # so that both clip alike
        before, now = (_shrink(shot.frame, highest / sensitivity(shot.exposure)) for shot in shots)
        changed = abs(now - before) > MIN_CHANGE + MIN_CHANGE_RATIO * np.minimum(now, before)
        return bool(changed.mean() >= MIN_CHANGED_SHARE)

    def find(self, pulse: Pulse) -> Hand | Refusal:
        if self.has_changed(pulse):
            self._examined, self._found = pulse, spot_hand(pulse.unlit, pulse.lit)
        return self._found

    def dismiss(self, pulse: Pulse) -> None:
        """Take whatever is there for part of the view, until the view changes."""
        self._examined = self._empty = pulse
        self._found = Refusal.NO_HAND

    def hint(self, pulse: Pulse, resting: float) -> Refusal | None:
        """Advice for whoever has just brought something near that is no open hand."""
        if self._empty is not None and pulse.lit.end - self._empty.lit.end < OBJECT_SECONDS:
            near = ((pulse.reflected - self._empty.reflected) * resting > NEAR_LEVEL).mean()
            if near >= MIN_OBJECT_SHARE:
                return Refusal.TOO_CLOSE if near >= FILLED_SHARE else Refusal.NO_HAND
        self._empty = pulse
        return None


def _shrink(frame: Array, scale: float = 1.0) -> Array:
    sparse = np.minimum(frame[::4, ::4] * np.float32(scale), 255, dtype=np.float32)
    return cv2.resize(sparse, THUMBNAIL, interpolation=cv2.INTER_AREA)
