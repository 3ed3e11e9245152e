"""Which people a run learns from and which it is tested on."""

import csv
import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np

from veinlock.errors import VeinlockError
from veinlock.verdict import Refusal
from veinlock.vision.frames import read_frame
from veinlock_train.datasets import Sample
from veinlock_train.evaluation.trial import on_every_core, split_roles

UNSEEN_SHARE = 0.25
UNSEEN_MANIFEST = "unseen.csv"

Item = TypeVar("Item")


@dataclass(frozen=True)
class Split:
    seen: list[Sample]
    unseen: list[Sample]

    @property
    def digest(self) -> str:
        names = [f"{sample.hand}/{sample.path.name}/{sample.role}" for sample in self.seen]
        return hashlib.sha256("\n".join(names).encode(errors="replace")).hexdigest()[:16]

    def write_unseen(self, folder: Path) -> None:
        """List the unseen people's images, for veinlock-export and veinlock-eval."""
        with (folder / UNSEEN_MANIFEST).open("w", encoding="utf-8", newline="") as file:
            rows = [
                (sample.path.absolute(), sample.hand, sample.role, sample.person) for sample in self.unseen
            ]
            csv.writer(file).writerows([("path", "hand", "role", "person"), *rows])


def split_by_person(samples: list[Sample], test: list[Sample] | None, seed: int) -> Split:
    """Check every file, and keep a quarter of the people out of training unless `test` names others."""
    if test is None:
        people = sorted({sample.person for sample in samples})
        count = max(2, round(UNSEEN_SHARE * len(people)))
        if len(people) < 2 * count:
            raise VeinlockError(
                f"there are only {len(people)} people; training and testing need at least two each"
            )
        kept_out = set(np.random.default_rng(seed).choice(people, count, replace=False))
        samples, test = ([s for s in samples if (s.person in kept_out) == side] for side in (False, True))
    if both := sorted({sample.person for sample in samples} & {sample.person for sample in test}):
        raise VeinlockError(f"person {both[0]} is on both sides of the split; keep each person on one side")
    split_roles(test)
    every = [*samples, *test]
    readable = on_every_core(
        lambda sample: not isinstance(read_frame(sample.path), Refusal), every, "checking"
    )
    if not all(readable):
        raise VeinlockError(
            f"{every[readable.index(False)].name} is not a readable image; replace or remove it"
        )
    return Split(samples, test)


def by_hand(items: Iterable[tuple[Sample, Item]]) -> list[list[Item]]:
    """Each hand's items, for the hands that have the two or more that a genuine pair needs."""
    hands = defaultdict(list)
    for sample, item in items:
        hands[sample.hand].append(item)
    groups = [group for group in hands.values() if len(group) > 1]
    if len(groups) < 2:
        raise VeinlockError("fewer than two hands have two usable training images; capture more of each")
    return groups


def draw_pairs(groups: Sequence[Sequence[Item]], count: int, rng: np.random.Generator) -> list[Item]:
    """Two items each of up to `count` different hands, in the order 1, 1, 2, 2, ..."""
    chosen = (groups[index] for index in rng.choice(len(groups), min(count, len(groups)), replace=False))
    return [group[index] for group in chosen for index in rng.choice(len(group), 2, replace=False)]
