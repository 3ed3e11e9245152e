"""One hand against everyone enrolled."""

from collections.abc import Mapping, Sequence

import numpy as np

from veinlock.arrays import Array
from veinlock.recognition.evidence import FINGERS, PALM, Evidence, Stack, compare
from veinlock.recognition.maps import squared_lengths
from veinlock.recognition.model import Model
from veinlock.recognition.scorer import DEFAULT_FALSE_ACCEPT_RATE, threshold
from veinlock.recognition.shortlist import Shortlist
from veinlock.recognition.skin import is_skin
from veinlock.recognition.template import Probe, Template
from veinlock.verdict import Decision, Refusal, Verdict

MIN_PALM = 0.35  # share of a typical palm's reliable skin; below it there is too little to compare
MAX_STRIPINESS = 0.48  # a deep fold gives a clean palm up to 0.44; two striped palms look alike
MAX_ECHO = 0.025  # a pattern then outweighs the skin, and no owner could pay its toll
MIN_TEMPLATES = 100  # a small gallery keeps this one's threshold, as a margin against a faulty camera
LOWEST_THRESHOLD = 0.157  # of a perfect score; one's other hand, mirrored, has reached 0.14
MIRROR_DOUBT = 20  # a weaker match is checked against its own mirror image


class Gallery:
    """The enrolled hands. It never changes: templates do not update themselves."""

    def __init__(
        self,
        model: Model,
        hands: Mapping[str, Sequence[Template]],
        false_accept_rate: float = DEFAULT_FALSE_ACCEPT_RATE,
    ) -> None:
        self.card = model.card
        self._hands = dict(hands)
        self._owners = [(hand_id, n) for hand_id, templates in hands.items() for n in range(len(templates))]
        self._templates = [template for templates in hands.values() for template in templates]
        self._shortlist = Shortlist(self._templates)
        self._false_accept_rate = false_accept_rate
        self.threshold()  # a dangerous rate is refused now, not at the first hand

    def threshold(self, frames: int = 1, fingers: float = 1) -> float:
        """The score a match needs, given the frames an attempt may try and the share of fingers in view."""
        comparisons = max(MIN_TEMPLATES, len(self._templates)) * frames
        for_strangers = threshold(self.card.tails, self._false_accept_rate, comparisons, fingers)
        return max(for_strangers, LOWEST_THRESHOLD * self.card.scorer.perfect)

    def scores(self, probe: Probe, templates: Sequence[Template]) -> Array:
        return self._finite_scores(compare(probe, Stack.of(templates)))

    def _finite_scores(self, evidence: Evidence) -> Array:
        scores = self.card.scorer.score(evidence)
        return np.where(np.isfinite(scores), scores, 0)

    def refusal(self, probe: Probe, min_palm: float = MIN_PALM) -> Refusal | None:
        """Why a probe is unfit to compare with anyone, if it is."""
        if probe.stripiness > MAX_STRIPINESS:
            return Refusal.NOISY
        if not probe.grids:
            return None
        mass = np.square(squared_lengths(probe.grids[PALM].descriptors)).mean()
        if not mass >= min_palm * self.card.scorer.typical_mass[PALM]:  # NaN is refused too
            return Refusal.NO_VEINS
        return Refusal.NOISY if probe.echo > MAX_ECHO else None

    def identify(self, probe: Probe, frames: int = 1) -> Verdict:
        """Whose hand this is, if anyone's."""
        if refusal := self.refusal(probe):
            return Verdict.retry(refusal)
        if not self._templates:
            return Verdict(Decision.NO_MATCH)
        owners, evidence, scores = self._candidates(probe)
        nearest = scores.argmax()
        hand_id, best = owners[nearest][0], float(scores[nearest])
        fingers = evidence.mass[nearest, FINGERS] / self.card.scorer.typical_mass[FINGERS]
        needed = self.threshold(frames, fingers)
        compared = dict(zip(owners, scores, strict=True))
        own = np.array([compared.get((hand_id, n), -np.inf) for n in range(len(self._hands[hand_id]))])
        if best < needed or not is_skin(self.card.scorer, probe, self._hands[hand_id], own, needed):
            return Verdict(Decision.NO_MATCH, score=best)
        if best < MIRROR_DOUBT and self._candidates(probe.in_mirror())[2].max() > best:
            return Verdict(Decision.NO_MATCH, score=best)  # it is a mirror image of another enrolled hand
        return Verdict(Decision.MATCH, hand_id, best)

    def _candidates(self, probe: Probe) -> tuple[list[tuple[str, int]], Evidence, Array]:
        """The shortlist: each template's hand and number, evidence and score."""
        chosen = self._shortlist.choose(probe)
        evidence = compare(probe, Stack.of([self._templates[index] for index in chosen]))
        return [self._owners[index] for index in chosen], evidence, self._finite_scores(evidence)
