"""Whether a hand is pictured well enough to judge. Everything is measured on the hand, never on the frame."""

from functools import cache

import cv2
import numpy as np

from veinlock.arrays import Array, blur, median
from veinlock.verdict import Refusal
from veinlock.vision.enhance import SATURATED, vein_contrast
from veinlock.vision.hand import PALM, Hand

WEBS = np.s_[150:216, 96:256]  # region pixels where the fingers part: the sharpest edges of any hand
MIN_PIXELS_PER_MM = 0.8  # a fine vein is then one pixel wide
MIN_PALM_IN_FRAME = 0.8
PALM_WIDTH_MM = 90
MIN_BRIGHTNESS = 14  # grey levels; a vein is then far less than one level deep
MAX_SATURATED = 0.45  # share of the palm
DIRECTIONS = 45  # into which a spectrum is divided
MIN_SHARPNESS = 0.18  # about 1.2 mm of blur
MAX_GRAIN = 0.035  # a clean palm has about 0.005
MIN_CONTRAST = 0.00085  # palms have from 0.0015 to 0.007; a plain glove has less
MAX_CONTRAST = 0.025  # beyond this, whatever is on the window outweighs the skin


def check_quality(hand: Hand) -> Refusal | None:
    if hand.pixels_per_mm < MIN_PIXELS_PER_MM:
        return Refusal.TOO_FAR
    if hand.in_frame[PALM].mean() < 255 * MIN_PALM_IN_FRAME:
        fills_frame = PALM_WIDTH_MM * hand.pixels_per_mm > min(hand.frame_shape)
        return Refusal.TOO_CLOSE if fills_frame else Refusal.OFF_CENTRE
    if hand.brightness < MIN_BRIGHTNESS:
        return Refusal.TOO_DARK
    if (hand.region[PALM] >= SATURATED).mean() > MAX_SATURATED:
        return Refusal.TOO_BRIGHT
    grain, contrast = _texture(hand)
    if grain > MAX_GRAIN or contrast > MAX_CONTRAST:
        return Refusal.NOISY
    if sharpness(hand) < MIN_SHARPNESS:
        return Refusal.BLURRED
    return Refusal.NO_VEINS if contrast < MIN_CONTRAST else None


def sharpness(hand: Hand) -> float:
    """How much a millimetre of blur softens the fingers' edges: 0.5 in focus, near 0 if already blurred."""
    smooth = blur(hand.region[WEBS].astype(np.float32), 0.8)
    fine, coarse = (_strongest(np.abs(cv2.Sobel(image, -1, 1, 0))) for image in (smooth, blur(smooth, 2)))
    return float(fine / (coarse + 1e-3) - 1)


def _texture(hand: Hand) -> tuple[float, float]:
    """The palm's grain and its contrast, both as shares of its brightness."""
    rows, columns = PALM
    palm = np.log(hand.region[rows.start : rows.stop, columns.start : columns.stop].astype(np.float32) + 1)
    return median(np.abs(palm - blur(palm, 1.5))[::3, ::3]), vein_contrast(palm)


def _strongest(gradients: Array) -> float:
    return float(np.sort(gradients, 1)[:, -4:].mean())


def stripiness(detail: Array) -> float:
    """The largest share of a square crop's texture that runs in one direction, to a few degrees."""
    window, directions, band = _spectrum_layout(len(detail))
    spectrum = cv2.dft(detail * window, flags=cv2.DFT_COMPLEX_OUTPUT)[: len(detail) // 2].reshape(-1, 2)[band]
    power = np.bincount(directions, np.einsum("nk,nk->n", spectrum, spectrum), DIRECTIONS)
    return float((power + np.roll(power, 1)).max() / (power.sum() + 1e-12))


@cache
def _spectrum_layout(size: int) -> tuple[Array, Array, Array]:
    """A window, and the direction and place of each frequency that is finer than the palm's shading."""
    across, down = np.meshgrid(np.fft.fftfreq(size, 1 / size), np.arange(size // 2))
    band = np.flatnonzero((np.hypot(across, down) >= 5) & (np.hypot(across, down) <= size / 3))
    turns = np.arctan2(down, across).ravel()[band] / np.pi
    directions = (turns * DIRECTIONS).round().astype(int) % DIRECTIONS
    return cv2.createHanningWindow((size, size), cv2.CV_32F), directions, band
