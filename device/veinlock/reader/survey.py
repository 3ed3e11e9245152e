"""Measures a reader's lights and exposure, for whoever is installing it."""

from dataclasses import dataclass

import numpy as np

from veinlock.arrays import blur
from veinlock.hardware.camera import Camera, Exposure, Shot
from veinlock.hardware.clock import Clock
from veinlock.hardware.lights import Banks, Lights
from veinlock.reader.burst import Burst, align
from veinlock.reader.exposure import CLIPPED, Metering, Steering, sensitivity
from veinlock.reader.judging import MIN_ADDED
from veinlock.reader.lighting import level_fault, lighting_fault
from veinlock.reader.strobe import Strobe
from veinlock.verdict import Refusal
from veinlock.vision.finder import find_hand
from veinlock.vision.frames import Frame
from veinlock.vision.hand import Hand

ORDER = (Banks.LEFT, Banks.RIGHT, Banks.NONE) * 2
MAX_ROUNDS = 5  # of steering; enough to cross the camera's whole range
BRIGHTEST_PERCENTILE = 95


@dataclass(frozen=True, eq=False)
class Survey:
    """Grey levels are the palm's if there is a hand, and otherwise those of what the lights brighten most."""

    left: float  # that the bank adds
    right: float
    ambient: float
    frame: Frame
    hand: Hand | Refusal
    exposure: Exposure
    lighting_fault: (
        str | None
    )  # without a hand, relief is not checked, nor are lights with nothing to shine on


def survey(camera: Camera, lights: Lights, clock: Clock) -> Survey:
    """Takes up to about three seconds, and leaves the camera at the exposure that it found it at."""
    strobe, steering = Strobe(camera, lights, clock), Steering(camera, clock)
    before = camera.capture().exposure
    for _ in range(MAX_ROUNDS):
        shots = strobe.take(ORDER)
        burst = align(ORDER, shots)
        found, metering = _of_view(shots, burst) if isinstance(burst, Refusal) else _of_hand(burst)
        if not metering.can_improve:
            break
        steering.aim(metering.ideal)
        steering.wait()
    camera.set_exposure(before)
    return found


def _of_hand(burst: Burst) -> tuple[Survey, Metering]:
    left, right = (float(burst.added(bank).mean()) for bank in (Banks.LEFT, Banks.RIGHT))
    hand, fault = find_hand(burst.picture), lighting_fault(burst)
    return Survey(left, right, burst.ambient, burst.picture, hand, burst.exposure, fault), burst.metering


def _of_view(shots: list[Shot], refusal: Refusal) -> tuple[Survey, Metering]:
    exposure = shots[-1].exposure
    frames = [
        shot.frame * np.float32(sensitivity(exposure) / sensitivity(shot.exposure)) for shot in shots[-3:]
    ]
    left, right, unlit = (blur(frame, 4) for frame in frames)
    added, lit = left + right - 2 * unlit, np.maximum(left, right)
    part = added >= np.percentile(added, BRIGHTEST_PERCENTILE)
    levels = (
        float((left - unlit)[part].mean()),
        float((right - unlit)[part].mean()),
        float(unlit[part].mean()),
    )
    fault = level_fault(*levels) if max(levels[:2]) >= MIN_ADDED else None
    frame = ((frames[0] + frames[1]) / 2).clip(0, 255).astype(np.uint8)
    metering = Metering(
        exposure, sum(levels[:2]) / 2, float(lit[part].max()), float((lit[part] >= CLIPPED).mean())
    )
    return Survey(*levels, frame, refusal, exposure, fault), metering
