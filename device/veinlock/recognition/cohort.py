"""Rendered hands that show only what every hand has. What a capture scores against them proves nothing.

Only models exported by Veinlock 0.1.0, which have no wipers, carry a cohort. Their thresholds depend on it.
"""

import base64
from collections.abc import Sequence
from dataclasses import replace

from veinlock.recognition.evidence import Stack, compare
from veinlock.recognition.scorer import Scorer
from veinlock.recognition.template import Probe, Template

ALLOWANCE = 0.3  # a mean score that is no more than chance
SHARE = 0.9  # of the rest, which each of two captures adds to their score even if they are strangers


class Cohort:
    def __init__(self, packed: Sequence[str], scorer: Scorer) -> None:
        members = [Template.from_bytes(base64.b64decode(text)) for text in packed]
        sides = {member.side for member in members}
        self._stacks = {
            side: Stack.of([member for member in members if member.side == side]) for side in sides
        }
        self._scorer = scorer

    def rated(self, probe: Probe) -> Probe:
        """The probe, with its commonness."""
        if probe.side not in self._stacks:
            return probe
        score = float(self._scorer.score(compare(probe, self._stacks[probe.side])).mean())
        return replace(probe, commonness=SHARE * max(0, score - ALLOWANCE))
