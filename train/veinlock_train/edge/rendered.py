"""Training captures of rendered hands, cut and enhanced by the door's own code, with their true geometry."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator
from rich.progress import track

from veinlock.arrays import Array, blur, grid, sample, similarity, transform
from veinlock.synthetic.anatomy import random_anatomy, random_posture
from veinlock.synthetic.faults import FAULTS
from veinlock.synthetic.noise import log_uniform, smooth_noise
from veinlock.synthetic.optics import Light, Placement, illuminate
from veinlock.synthetic.skin import (
    ATLAS_MM,
    CREASES,
    MOTTLE,
    NEAR_INFRARED,
    VEINS,
    VISIBLE_LIGHT,
    random_skin,
)
from veinlock.synthetic.surface import pose
from veinlock.synthetic.worn import with_band
from veinlock.vision.crops import PALM_SIDE_MM, CropSizes, finger_points, palm_points
from veinlock.vision.enhance import Crop, enhance

POSE_MM = 1.0  # per pixel; shading and skin positions are smooth, so this is enough
POSTURES = 3
ROLL_MM = 1.3
KEPT = np.s_[:200, 40:200]  # the part of a surface that crops can reach
SHARED_FAULT_SHARE = 0.45  # of batches, in which strangers are all seen through the same faulty camera


@dataclass(frozen=True)
class Posed:
    layers: Array  # (h, w, 3): radiance of bare skin, and the x and y of the skin's atlas
    landmarks: Array  # pixels


@dataclass(frozen=True)
class Person:
    skin: Array
    postures: list[Posed]


@dataclass(frozen=True)
class Capture:
    """Palm and fingers. `places` says where on the hand each pixel lies, in millimetres."""

    crops: tuple[Crop, Crop]
    places: tuple[Array, Array]


class RenderedHands:
    """An endless supply of hands: people's shapes and creases, with other people's veins and mottling."""

    def __init__(self, people: int, seed: int, sizes: CropSizes) -> None:
        self._people = [
            _person(np.random.default_rng([20, seed, i])) for i in track(range(people), "rendering")
        ]
        self._sizes = sizes

    def pairs(self, count: int, rng: Generator) -> list[Capture]:
        """Two captures each of `count` new hands, in the order 1, 1, 2, 2, ..."""
        faults = []
        if rng.uniform() < SHARED_FAULT_SHARE:
            names = ["scratches", "scratches", "banding", "smudges", *FAULTS]
            faults = [
                (rng.choice(names), rng.uniform(0.05, 0.8), int(rng.integers(2**31)))
                for _ in range(rng.integers(1, 3))
            ]
        captures = []
        for index in rng.choice(len(self._people), count, replace=count > len(self._people)):
            person = self._people[index]
            donor = self._people[rng.integers(len(self._people))]
            contrast = NEAR_INFRARED * np.exp(rng.normal(0, (0.5, 0.4, 0.6, 0.5)))
            if rng.uniform() < 0.1:
                contrast *= VISIBLE_LIGHT / NEAR_INFRARED
            skin = person.skin.astype(np.float32)
            skin[..., VEINS] = donor.skin[..., VEINS]
            skin[..., MOTTLE] = np.roll(skin[..., MOTTLE], rng.integers(300, size=2), (0, 1))
            left = rng.uniform() < 0.5
            for posture in rng.choice(POSTURES, 2, replace=False):
                captures.append(self._capture(person.postures[posture], skin, contrast, left, faults, rng))
        return captures

    def _capture(
        self,
        posed: Posed,
        skin: Array,
        contrast: Array,
        left: bool,
        faults: list[tuple[str, float, int]],
        rng: Generator,
    ) -> Capture:
        landmarks = posed.landmarks + rng.normal(0, 0.8, posed.landmarks.shape)
        palm = palm_points(landmarks, self._sizes)
        centre = palm.mean((0, 1))
        palm = (palm - centre) @ np.float32(np.eye(2) + rng.normal(0, 0.05, (2, 2))) + centre
        fingers = finger_points(landmarks, "right", self._sizes)
        if left:  # the mirror image of a right hand: each crop is read from its other side
            palm, fingers = palm[:, ::-1], fingers[:, :, ::-1]
        slips = np.float32(rng.normal(0, (0.7, 1.5), (4, 1, 1, 2)))
        camera = _Camera.random(rng)
        crops, places = [], []
        for traits, points in ((1, palm), (4, np.hstack(list(fingers + slips)))):
            warp = smooth_noise(rng, points.shape, 36) * np.float32(
                rng.uniform(0.2, 1.3) * (1, 0.5)[traits > 1]
            )
            layers = sample(posed.layers, points + warp, cv2.BORDER_REPLICATE)
            layers[..., 1] += rng.normal(0, ROLL_MM / ATLAS_MM)  # a tilt slides the skin round the relief
            grey = camera.expose(layers[..., 0] * _tone(sample(skin, layers[..., 1:]), contrast, rng), rng)
            for name, strength, seed in faults:
                pixels_per_mm = self._sizes.palm / PALM_SIDE_MM
                grey = FAULTS[name](grey, np.random.default_rng([seed, traits]), strength, pixels_per_mm)
            crops.append(enhance(_cut_off(grey, traits, rng).clip(0, 255).round().astype(np.uint8), traits))
            places.append(layers[..., 1:] * ATLAS_MM)
        return Capture((crops[0], crops[1]), (places[0], places[1]))


@dataclass(frozen=True)
class _Camera:
    level: float
    softness: float
    noise: float
    gamma: float

    @classmethod
    def random(cls, rng: Generator) -> "_Camera":
        return cls(
            log_uniform(rng, 45, 190),
            log_uniform(rng, 0.3, 1.2),
            log_uniform(rng, 0.12, 0.7),
            rng.uniform(0.7, 1.2),
        )

    def expose(self, radiance: Array, rng: Generator) -> Array:
        grey = (
            blur(radiance / (np.median(radiance[::4, ::4]) + 1e-3) + 0.02, self.softness) ** self.gamma
            * self.level
        )
        grain = blur(rng.standard_normal(grey.shape, np.float32), rng.uniform(0.3, 0.8))
        return grey + grain * (self.noise / grain.std())


def _person(rng: Generator) -> Person:
    anatomy = random_anatomy(rng)
    postures = []
    for _ in range(POSTURES):
        surface = pose(anatomy, random_posture(rng, rng.uniform(0, 1)), POSE_MM)
        if rng.uniform() < 0.2:
            surface = with_band(surface, int(rng.integers(4)), rng.uniform(0.1, 0.6), rng)
        lights = [
            Light((rng.normal(0, 55), rng.normal(0, 55), 0), 1, rng.uniform(0, 3))
            for _ in range(rng.integers(1, 4))
        ]
        radiance = illuminate(
            surface, Placement(tilt=tuple(rng.normal(0, 0.15, 2))), lights, rng.uniform(0.3, 0.85)
        )
        to_kept = similarity(1, 0, (-KEPT[1].start, 0)) @ np.linalg.inv(surface.to_plane)
        postures.append(
            Posed(np.dstack([radiance, surface.atlas])[KEPT].copy(), transform(to_kept, surface.landmarks))
        )
    return Person(random_skin(rng, anatomy).astype(np.float16), postures)


def _tone(layers: Array, contrast: Array, rng: Generator) -> Array:
    """How dark the skin is on this occasion: veins swell, creases open, blood shifts and the skin folds."""
    shape = layers.shape[:2]
    today = np.float32(contrast * np.exp(rng.normal(0, (0.25, 0.25, 0.5, 0.6))))
    layers[..., [VEINS, CREASES]] *= np.exp(
        smooth_noise(rng, (*shape, 2), 30) * np.array([0.3, 0.5], np.float32)
    )
    passing = sum(
        log_uniform(rng, 0.25 * most, most) * smooth_noise(rng, shape, grain)
        for grain, most in ((3, 0.005), (7, 0.012), (16, 0.03))
    )
    return np.exp(passing - layers @ today + _folds(shape, rng))


def _folds(shape: tuple[int, ...], rng: Generator) -> Array:
    """Patches of parallel wrinkles and single deep folds, each with a lit side and a shaded one."""
    folds = np.zeros(shape, np.float32)
    for _ in range(rng.poisson(1.8)):
        axes = similarity(1, rng.uniform(0, np.pi))[:2, :2].astype(np.float32)
        along, across = np.moveaxis((grid(*shape) - np.float32(rng.uniform(0, shape))) @ axes, 2, 0)
        across += np.float32(rng.normal(0, 0.006)) * along**2
        period = log_uniform(rng, 3.5, 32)
        envelope = np.exp(
            -((along / rng.uniform(10, 45)) ** 2) - (across / (period * rng.uniform(0.3, 2))) ** 2
        )
        folds += (
            log_uniform(rng, 0.015, 0.1)
            * envelope
            * np.sin(across * (2 * np.pi / period) + rng.uniform(0, 7))
        )
    return folds


def _cut_off(grey: Array, traits: int, rng: Generator) -> Array:
    """Sometimes the frame ends before the crop does."""
    if rng.uniform() < 0.15:
        edge = grey if traits > 1 else np.rot90(grey, int(rng.integers(4)))
        edge[: rng.integers(1, len(grey) * (3 if traits > 1 else 1) // 5)] = 0
    return grey
