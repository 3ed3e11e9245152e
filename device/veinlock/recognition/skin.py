"""Whether a match is owed to the hand, or to a fault of the camera that both captures share.

Dirt stays on the same pixels while skin moves, so a match must hold away from those pixels. A pattern that
repeats would hold there too, so a palm that resembles other parts of itself must score higher.
"""

from collections.abc import Sequence

import numpy as np

from veinlock.arrays import Array
from veinlock.recognition.evidence import Stack, compare
from veinlock.recognition.scorer import Scorer
from veinlock.recognition.template import Probe, Template

SKIN_ECHO = 0.115  # most clean palms have less
ECHO_TOLL = 1.6  # in perfect scores, for each unit of echo beyond that
SKIN_CONTRAST = 0.0035  # few clean palms have more
MOVED_TOLL = 2500  # score per unit of contrast beyond that
MAX_MOVED_TOLL = 6  # some cameras give all skin more contrast
MOVED_ALLOWANCE = 1.5  # score that a genuine hand loses with the cells that happen not to have moved
SAME_SPOT_TOLL = 80  # in perfect scores, for each unit of contrast, where the hand has not moved


def is_skin(
    scorer: Scorer, probe: Probe, templates: Sequence[Template], scores: Array, needed: float
) -> bool:
    """Whether a probe that scored `needed` against one hand's `templates` did so by its skin.

    A fault can only make a match by outweighing the skin, so the more contrast, the higher the bar.
    A template that was not compared has a score of minus infinity.
    """
    needed += ECHO_TOLL * scorer.perfect * max(0, probe.echo - SKIN_ECHO)
    if scores.min() >= needed + SAME_SPOT_TOLL * scorer.perfect * probe.contrast:
        return True
    needed += min(max(0, MOVED_TOLL * (probe.contrast - SKIN_CONTRAST)), MAX_MOVED_TOLL) - MOVED_ALLOWANCE
    return any(
        scorer.score(compare(probe, Stack.of([templates[index]]), elsewhere_on_sensor=True))[0] >= needed
        for index in np.argsort(-scores)
    )
