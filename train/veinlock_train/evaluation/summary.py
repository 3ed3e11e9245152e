"""A trial's figures."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from veinlock.arrays import Array
from veinlock.recognition.evidence import SOURCES
from veinlock.recognition.scorer import Scorer
from veinlock_train.evaluation.metrics import (
    Rate,
    decidability,
    eer_interval,
    equal_error_rate,
    false_non_matches,
)
from veinlock_train.evaluation.trial import Trial

FALSE_MATCH_RATES = (1e-2, 1e-3, 1e-4, 1e-5)


@dataclass(frozen=True)
class Summary:
    scores: Array  # (probe, gallery)
    same: Array
    eer: float
    interval: tuple[float, float]
    decidability: float
    missed: dict[float, Rate]  # genuine pairs, by false-match rate
    by_source: dict[str, tuple[float, float]]  # EER and decidability
    door: dict[str, Rate]
    refusals: Counter[str]

    def lines(self) -> list[tuple[str, str]]:
        low, high = self.interval
        refused = Rate(self.refusals.total(), sum(self.scores.shape))
        return [
            ("Pairs", f"{self.same.sum():,} genuine, {(~self.same).sum():,} impostor"),
            ("EER", f"{self.eer:.3%} (95% interval by person: {low:.3%} to {high:.3%})"),
            ("Decidability", f"{self.decidability:.2f}"),
            *(
                (f"False non-matches at {rate:.3%} false matches", str(lost))
                for rate, lost in self.missed.items()
            ),
            *((name, str(rate)) for name, rate in self.door.items()),
            (
                "Images refused",
                str(refused) + "".join(f", {count} {why}" for why, count in self.refusals.items()),
            ),
        ]


def summarise(trial: Trial, scorer: Scorer) -> Summary:
    scores, same = scorer.score(trial.evidence), trial.same
    genuine, impostor = scores[same], scores[~same]
    people = (np.array([sample.person for sample in side]) for side in (trial.probes, trial.gallery))
    alone = dict(zip(SOURCES, np.moveaxis(scorer.excess(trial.evidence), -1, 0), strict=True))
    return Summary(
        scores=scores,
        same=same,
        eer=equal_error_rate(genuine, impostor),
        interval=eer_interval(scores, same, *people),
        decidability=decidability(genuine, impostor),
        missed={
            r: false_non_matches(genuine, impostor, r) for r in FALSE_MATCH_RATES if r * len(impostor) >= 1
        },
        by_source={
            name: (equal_error_rate(each[same], each[~same]), decidability(each[same], each[~same]))
            for name, each in alone.items()
            if np.nan_to_num(each).any()
        },
        door=door_rates(trial),
        refusals=Counter(map(str, trial.refusals.values())),
    )


def door_rates(trial: Trial) -> dict[str, Rate]:
    """What the door would do with each probe, with the whole gallery enrolled and default settings."""
    enrolled = {sample.hand for sample in trial.gallery}
    outcomes = [
        (probe.hand, verdict.hand_id) for probe, verdict in zip(trial.probes, trial.verdicts, strict=True)
    ]
    known = [(hand, named) for hand, named in outcomes if hand in enrolled]
    strangers = [named for hand, named in outcomes if hand not in enrolled]
    return {
        "Frames that open the door": Rate(sum(hand == named for hand, named in known), len(known)),
        "Wrong names": Rate(sum(named not in (hand, None) for hand, named in known), len(known)),
        "Strangers admitted": Rate(sum(named is not None for named in strangers), len(strangers)),
    }
