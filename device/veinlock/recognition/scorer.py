"""From evidence to one score, and from a false-accept rate to the score that a match needs."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from veinlock.arrays import Array
from veinlock.errors import VeinlockError
from veinlock.recognition.evidence import Evidence

DEFAULT_FALSE_ACCEPT_RATE = 1e-5  # per attempt, against everyone enrolled
LOOSEST_FALSE_ACCEPT_RATE = 1e-4
TAIL_START = 1e-3  # the share of strangers' scores that a tail is fitted to
MASS_FLOOR = 0.15  # added to the variance, so that a sliver of skin cannot give a high score


@dataclass(frozen=True)
class Scorer:
    """A logistic rule's weighted sum, scaled to about one standard deviation of strangers' scores.

    Strangers' likeness has a mean and a variance that both grow with the skin in view. Allowing for that
    gives a score that means the same with five traits as with a palm alone. Tuples are by source.
    """

    typical_mass: tuple[float, ...]
    chance: tuple[float, ...]  # strangers' mean likeness, at typical mass
    spread: tuple[float, ...]  # and its standard deviation
    weights: tuple[float, ...]

    def excess(self, evidence: Evidence) -> Array:
        """Each source's likeness above chance, in standard deviations."""
        return (evidence.likeness - evidence.mass / self.typical_mass * self.chance) / self.spread

    def score(self, evidence: Evidence) -> Array:
        weights = np.array(self.weights) / np.linalg.norm(self.weights)
        variance = (evidence.mass / self.typical_mass) @ weights**2
        fused = self.excess(evidence) @ weights / np.sqrt((variance + MASS_FLOOR) / (1 + MASS_FLOOR))
        return fused - evidence.commonness

    @cached_property
    def perfect(self) -> float:
        """The score of a typical capture against itself, by which models' scales can be compared."""
        mass = np.array(self.typical_mass)
        return float(self.score(Evidence(mass, mass, np.zeros(()))))


@dataclass(frozen=True)
class Tail:
    """An exponential fit to the highest scores between strangers on one set of hands."""

    source: str
    start: float  # the score that a share TAIL_START of them pass, plus a margin
    decay: float  # further score for each factor of e in rarity
    palm_alone: bool = False  # fitted with the fingers left out


def threshold(
    tails: tuple[Tail, ...], false_accept_rate: float, comparisons: int, fingers: float = 0
) -> float:
    """The score that holds `comparisons` tries together to the given rate, on the worst of the sets.

    `fingers` is how much of them is in view, from 0 to 1. Without them, strangers' scores have a longer tail.
    """
    if not 0 < false_accept_rate <= LOOSEST_FALSE_ACCEPT_RATE:
        raise VeinlockError(f"the false-accept rate must be above 0 and at most {LOOSEST_FALSE_ACCEPT_RATE}")
    rarity = math.log(TAIL_START * max(1, comparisons) / false_accept_rate)
    if not tails:
        return math.inf
    always = max(tail.start + tail.decay * rarity for tail in tails if not tail.palm_alone)
    strictest = max(tail.start + tail.decay * rarity for tail in tails)
    return strictest - (strictest - always) * min(fingers, 1)
