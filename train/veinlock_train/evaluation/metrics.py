"""Error rates from scores. A refused image has the score NaN, and its genuine pairs count as errors."""

from dataclasses import dataclass

import numpy as np

from veinlock.arrays import Array

RESAMPLES = 500
Z_95 = 1.96


@dataclass(frozen=True)
class Rate:
    count: int
    total: int

    @property
    def share(self) -> float:
        return self.count / self.total if self.total else float("nan")

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, which takes the trials as independent."""
        pull = Z_95**2
        half = Z_95 * np.sqrt(self.count * (self.total - self.count) / max(1, self.total) + pull / 4)
        low, high = ((self.count + pull / 2 + sign * half) / (self.total + pull) for sign in (-1, 1))
        return max(0, float(low)), float(high)

    def __str__(self) -> str:
        return f"{self.share:.2%} ({self.count} of {self.total})" if self.total else "none tried"


def det_curve(genuine: Array, impostor: Array) -> tuple[Array, Array]:
    """False match and false non-match rates, at every threshold where the latter changes.

    Refused impostor pairs are left out: counting them as rightly rejected would flatter the result.
    """
    scored, impostor = np.sort(genuine[np.isfinite(genuine)]), np.sort(impostor[np.isfinite(impostor)])
    thresholds = np.append(np.column_stack([scored, np.nextafter(scored, np.inf)]), np.inf)
    thresholds.sort()
    false_match = (
        1 - np.searchsorted(impostor, thresholds) / len(impostor)
        if len(impostor)
        else 0 * np.isinf(thresholds)
    )
    return false_match, (len(genuine) - len(scored) + np.searchsorted(scored, thresholds)) / len(genuine)


def equal_error_rate(genuine: Array, impostor: Array) -> float:
    return _crossing(*det_curve(genuine, impostor))


def _crossing(false_match: Array, false_non_match: Array) -> float:
    """The lowest rate that both errors can be held to at once."""
    return float(np.maximum(false_match, false_non_match).min())


def false_non_matches(genuine: Array, impostor: Array, false_match_rate: float) -> Rate:
    """The genuine pairs lost at the lowest threshold that holds false matches to the given rate."""
    ranked = np.sort(impostor[np.isfinite(impostor)])[::-1]
    threshold = ranked[int(false_match_rate * len(ranked))] if len(ranked) else np.inf
    return Rate(int((~(genuine > threshold)).sum()), len(genuine))


def decidability(genuine: Array, impostor: Array) -> float:
    """Daugman's d': the distance between the two means, in pooled standard deviations."""
    genuine, impostor = genuine[np.isfinite(genuine)], impostor[np.isfinite(impostor)]
    if min(len(genuine), len(impostor)) < 2:
        return float("nan")
    return float(
        abs(genuine.mean() - impostor.mean()) / np.sqrt((genuine.var() + impostor.var()) / 2 + 1e-18)
    )


def eer_interval(
    scores: Array, same: Array, probe_people: Array, gallery_people: Array
) -> tuple[float, float]:
    """A 95% bootstrap interval for the EER. It resamples people, whose pairs are not independent."""
    _, people = np.unique(np.concatenate([probe_people, gallery_people]), return_inverse=True)
    count = people.max() + 1
    rows, columns = np.broadcast_arrays(people[: len(scores), None], people[None, len(scores) :])
    scored = np.isfinite(scores)
    if not (scored & same).any() or not (scored & ~same).any():
        return 1.0, 1.0
    thresholds = np.unique(np.quantile(scores[same & scored], np.linspace(0, 1, 200) ** 3, method="lower"))
    levels = np.where(
        scored, np.searchsorted(thresholds, scores, "right"), 0
    )  # thresholds that a pair passes
    tables = []
    for chosen in (same, ~same & scored):
        cells, index = np.unique(rows[chosen] * count + columns[chosen], return_inverse=True)
        table = np.zeros((len(cells), len(thresholds) + 1), np.float32)
        np.add.at(table, (index, levels[chosen]), 1)
        tables.append((cells // count, cells % count, table))
    rates = []
    for draw in (
        np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES).astype(np.float32)
    ):
        genuine, impostor = ((draw[a] * np.where(a == b, 1, draw[b])) @ table for a, b, table in tables)
        if genuine.any() and impostor.any():
            rates.append(_crossing(1 - impostor.cumsum() / impostor.sum(), genuine.cumsum() / genuine.sum()))
    low, high = np.quantile(rates, [0.025, 0.975])
    return float(low), float(high)
