"""The table that a paper's recipe ends with: our figures beside the published ones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from veinlock.arrays import Array
from veinlock_train.datasets import Sample
from veinlock_train.evaluation.metrics import decidability, equal_error_rate


@dataclass(frozen=True)
class Protocol:
    name: str
    probes: Sequence[Sample]
    gallery: Sequence[Sample]
    scores: dict[str, Array]  # (probe, gallery) for each row of the table; NaN where an image was refused

    @property
    def same(self) -> Array:
        return np.array([s.hand for s in self.probes])[:, None] == np.array([s.hand for s in self.gallery])


def results_table(published: dict[str, str], protocols: Sequence[Protocol]) -> str:
    """Markdown: a row for each key of `published`, and each protocol's EER and decidability index."""
    titles = [f"{p.name} ({p.same.sum():,} genuine, {(~p.same).sum():,} impostor pairs)" for p in protocols]
    rows = [["", "Published", *titles], ["---"] * (2 + len(titles))]
    for row, figure in published.items():
        classes = [(p.scores[row][p.same], p.scores[row][~p.same]) for p in protocols]
        rows.append(
            [row, figure, *(f"{equal_error_rate(*c):.2%}, DI {decidability(*c):.2f}" for c in classes)]
        )
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)
