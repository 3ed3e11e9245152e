"""What the benchmarks on real hands share: arguments, and sending altered frames through the door."""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path

from veinlock.recognition.gallery import Gallery
from veinlock.recognition.model import Model
from veinlock.verdict import Refusal
from veinlock.vision.finder import find_hand
from veinlock.vision.frames import Frame, read_frame
from veinlock.vision.hand import Hand
from veinlock_train.datasets import Sample
from veinlock_train.evaluation.trial import Source, on_every_core

Change = Callable[[Frame], Frame]


def parser(description: str | None) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("images", type=Path, help="the data set's folder")
    arguments.add_argument("--people", default="51-100", help="tune on 1-50 only")
    arguments.add_argument("--model", type=Path)
    return arguments


def altered(change: Change) -> Source:
    def source(sample: Sample) -> Hand | Refusal:
        frame = read_frame(sample.path)
        return frame if isinstance(frame, Refusal) else find_hand(change(frame))

    return source


def names_given(
    model: Model, galleries: Sequence[Gallery], probes: Sequence[Sample], source: Source
) -> list[list[str | None]]:
    """For each probe, the hand that each gallery names."""

    def present(sample: Sample) -> list[str | None]:
        hand = source(sample)
        probe = None if isinstance(hand, Refusal) else model.encode(hand)
        return [probe and gallery.identify(probe).hand_id for gallery in galleries]

    return on_every_core(present, probes, "probes")
