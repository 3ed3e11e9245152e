"""Whether a match is owed to the hand, or to a fault of the camera that both captures share.

Dirt stays on the same pixels while skin moves, so a match must hold away from those pixels. A pattern that
repeats would hold there too, so captures that resemble other parts of themselves must score higher.
"""

from collections.abc import Sequence

import numpy as np

from veinlock.arrays import Array
from veinlock.recognition.evidence import Stack, compare
from veinlock.recognition.scorer import Scorer
from veinlock.recognition.template import Probe, Template

SKIN_ECHO = 0.01  # of a typical clean palm
ECHO_TOLL = 32  # in perfect scores, for each unit of echo beyond that
SKIN_CONTRAST = 0.0035  # few clean palms have more
MOVED_TOLL = 2500  # score per unit of contrast beyond that
MAX_MOVED_TOLL = 6  # some cameras give all skin more contrast
MOVED_ALLOWANCE = 1.5  # score that a genuine hand loses with the cells that happen not to have moved
SAME_SPOT_TOLL = 80  # in perfect scores, for each unit of contrast, where the hand has not moved
FLATTEST_SKIN = 0.0018  # the least contrast that a clean palm has


def is_skin(
    scorer: Scorer, probe: Probe, templates: Sequence[Template], scores: Array, needed: float
) -> bool:
    """Whether a probe that scored `needed` against one hand's `templates` did so by its skin.

    A fault can only make a match by outweighing the skin, so the more contrast, the higher the bar.
    A template that was not compared has a score of minus infinity.
    """
    echoes = np.array([(probe.echo + template.echo) / 2 for template in templates])
    bars = needed + ECHO_TOLL * scorer.perfect * np.maximum(0, echoes - SKIN_ECHO)
    if _outweighs_dirt(scorer, probe, templates, scores, bars):
        return True
    bars += min(max(0, MOVED_TOLL * (probe.contrast - SKIN_CONTRAST)), MAX_MOVED_TOLL) - MOVED_ALLOWANCE
    return any(
        scorer.score(compare(probe, Stack.of([templates[n]]), elsewhere_on_sensor=True))[0] >= bars[n]
        for n in np.argsort(-scores)
    )


def _outweighs_dirt(
    scorer: Scorer, probe: Probe, templates: Sequence[Template], scores: Array, bars: Array
) -> bool:
    """Whether every score is beyond what dirt could give a stranger who lies on the very same spot.

    Sparse marks add little contrast and are held off by a toll. A film can look just like skin, so it is
    taken to be all the contrast that it could be: all of the probe's, and all but the least of the owner's.
    """
    if np.any(scores < bars + SAME_SPOT_TOLL * scorer.perfect * probe.contrast):
        return False
    enrolled = np.square([template.contrast for template in templates])
    film = np.clip(enrolled - FLATTEST_SKIN**2, 0, probe.contrast**2)
    explained = film**2 / (enrolled * probe.contrast**2 + 1e-20)
    itself = scorer.score(compare(probe, Stack.of([probe.template])))
    return bool(np.all(scores >= bars + explained * (itself - bars)))
