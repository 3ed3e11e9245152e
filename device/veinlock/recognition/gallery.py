"""One hand against everyone enrolled."""

from collections.abc import Mapping, Sequence

import numpy as np

from veinlock.arrays import Array
from veinlock.recognition.evidence import FINGERS, PALM, Evidence, Stack, compare
from veinlock.recognition.maps import squared_lengths
from veinlock.recognition.model import Model
from veinlock.recognition.scorer import DEFAULT_FALSE_ACCEPT_RATE, threshold
from veinlock.recognition.shortlist import Shortlist
from veinlock.recognition.template import Probe, Template
from veinlock.verdict import Decision, Refusal, Verdict

MIN_PALM = 0.35  # share of a typical palm's reliable skin; below it there is too little to compare
MAX_STRIPINESS = 0.48  # a deep fold gives a clean palm up to 0.44; two striped palms look alike
PLAIN_STRIPINESS = 0.25  # below this a palm has no lines long enough to echo
SKIN_ECHO = 1.5  # the score of a clean palm against other parts of itself
ECHO_TOLL = 2
MIN_TEMPLATES = 100  # a small gallery keeps this one's threshold, as a margin against a faulty camera
MIRROR_DOUBT = 17  # a score that someone's other hand, mirrored, can come near
SKIN_CONTRAST = 0.0035  # few clean palms have more
MOVED_TOLL = 2500  # score per unit of contrast beyond that
MAX_MOVED_TOLL = 6  # some cameras give all skin more contrast
MOVED_ALLOWANCE = 1.5  # score that a genuine hand loses with the cells that happen not to have moved
SAME_SPOT_TOLL = 4400  # score per unit of contrast, where a hand cannot be told from the window by its moving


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
        self._owners = [hand_id for hand_id, templates in hands.items() for _ in templates]
        self._templates = [template for templates in hands.values() for template in templates]
        self._shortlist = Shortlist(self._templates)
        self._false_accept_rate = false_accept_rate
        self.threshold()  # a dangerous rate is refused now, not at the first hand

    def threshold(self, frames: int = 1, fingers: float = 1) -> float:
        """The score a match needs, given the frames an attempt may try and the share of fingers in view."""
        comparisons = max(MIN_TEMPLATES, len(self._templates)) * frames
        return threshold(self.card.tails, self._false_accept_rate, comparisons, fingers)

    def scores(self, probe: Probe, templates: Sequence[Template], elsewhere_on_sensor: bool = False) -> Array:
        return self._finite_scores(compare(probe, Stack.of(templates), elsewhere_on_sensor))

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
        return None if mass >= min_palm * self.card.scorer.typical_mass[PALM] else Refusal.NO_VEINS

    def identify(self, probe: Probe, frames: int = 1) -> Verdict:
        """Whose hand this is, if anyone's."""
        if refusal := self.refusal(probe):
            return Verdict.retry(refusal)
        if not self._templates:
            return Verdict(Decision.NO_MATCH)
        owners, evidence, scores = self._candidates(probe)
        nearest = scores.argmax()
        hand_id, best = owners[nearest], float(scores[nearest])
        fingers = evidence.mass[nearest, FINGERS] / self.card.scorer.typical_mass[FINGERS]
        needed = self.threshold(frames, fingers)
        own = scores[[owner == hand_id for owner in owners]]
        if best < needed or not self._is_skin(probe, self._hands[hand_id], own, needed + self._echo(probe)):
            return Verdict(Decision.NO_MATCH, score=best)
        if best < MIRROR_DOUBT and self._candidates(probe.in_mirror())[2].max() > best:
            return Verdict(Decision.NO_MATCH, score=best)  # it is a mirror image of another enrolled hand
        return Verdict(Decision.MATCH, hand_id, best)

    def _candidates(self, probe: Probe) -> tuple[list[str], Evidence, Array]:
        """The shortlist: each template's hand, evidence and score."""
        chosen = self._shortlist.choose(probe)
        evidence = compare(probe, Stack.of([self._templates[index] for index in chosen]))
        return [self._owners[index] for index in chosen], evidence, self._finite_scores(evidence)

    def _echo(self, probe: Probe) -> float:
        """A toll on lines that match themselves further along: any other hand under them would match too."""
        if probe.stripiness < PLAIN_STRIPINESS:
            return 0
        echo = self.scores(probe, [probe.template], elsewhere_on_sensor=True)[0]
        return ECHO_TOLL * max(0, float(echo) - SKIN_ECHO)

    def _is_skin(self, probe: Probe, templates: Sequence[Template], scores: Array, needed: float) -> bool:
        """Whether a match is owed to the hand, not to a fault of the camera that both captures share.

        A fault can only make a match by outweighing the skin, so the more contrast, the higher the bar.
        `scores` are those of the hand's templates that made the shortlist.
        """
        if len(scores) == len(templates) and scores.min() >= needed + SAME_SPOT_TOLL * probe.contrast:
            return True
        moved = self.scores(probe, templates, elsewhere_on_sensor=True).max()
        toll = np.clip(MOVED_TOLL * (probe.contrast - SKIN_CONTRAST), 0, MAX_MOVED_TOLL)
        return bool(moved + MOVED_ALLOWANCE >= needed + toll)
