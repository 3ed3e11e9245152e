"""Single frames at the door, 100 hands enrolled from captures 1-3: as they are, altered, and of strangers."""

import cv2
import numpy as np
from benchmarks.real_hands import Change, altered, names_given, parser

from veinlock.recognition.gallery import Gallery
from veinlock.recognition.model import Model
from veinlock.vision.finder import cut_hand
from veinlock.vision.frames import Frame
from veinlock.vision.hand import Hand
from veinlock.vision.landmarks import BASES, KNUCKLES
from veinlock_train.datasets import Sample, load_samples
from veinlock_train.evaluation.metrics import Rate
from veinlock_train.evaluation.trial import enrol, gallery_of, hand_in_file, split_roles


def rotated(frame: Frame) -> Frame:
    height, width = frame.shape
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), int(frame.sum()) % 360, 1)
    matrix[1, 2] += (width - height) / 2
    return cv2.warpAffine(frame, matrix, (width, width))


def with_ring(frame: Frame) -> Frame:
    """A dark band with a glint, 6 mm wide, on the ring finger."""
    hand = cut_hand(frame)
    if not isinstance(hand, Hand):
        return frame
    finger = 1 if hand.side == "right" else 2
    edges, knuckle = hand.frame_landmarks[BASES][finger : finger + 2], hand.frame_landmarks[KNUCKLES][finger]
    ends = (edges + 0.4 * (knuckle - edges.mean(0))).astype(int)
    ringed = cv2.line(frame.copy(), ends[0].tolist(), ends[1].tolist(), (35,), round(6 * hand.pixels_per_mm))
    return cv2.circle(ringed, ends.mean(0).astype(int).tolist(), round(2 * hand.pixels_per_mm), (255,), -1)


def without_tips(frame: Frame) -> Frame:
    """CASIA-MS's fingers point left; the frame now ends at their middles."""
    hand = cut_hand(frame)
    return frame[:, int(hand.frame_landmarks[KNUCKLES, 0].mean()) :] if isinstance(hand, Hand) else frame


CHANGES: dict[str, Change] = {
    "as captured": lambda frame: frame,
    "rotated by any angle": rotated,
    "0.6 times the size": lambda frame: cv2.resize(frame, None, fx=0.6, fy=0.6, interpolation=cv2.INTER_AREA),
    "a third as bright": lambda frame: frame // 3,
    "with a ring": with_ring,
    "fingers cut off at their middles": without_tips,
}


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--strangers", default="1-50")
    options = arguments.parse_args()
    model = Model(options.model)
    probes, captures = split_roles(load_samples(options.images, options.people))
    enrolled = enrol(model, captures, hand_in_file)
    everyone = gallery_of(model, enrolled)

    def row(
        name: str, gallery: Gallery, samples: list[Sample], change: Change = CHANGES["as captured"]
    ) -> None:
        named = [each[0] for each in names_given(model, [gallery], samples, altered(change))]
        right = sum(hand == sample.hand for hand, sample in zip(named, samples, strict=True))
        print(f"| {name} | {Rate(right, len(named))} | {np.count_nonzero(named) - right} |", flush=True)

    print("| Probes | Named rightly | Named wrongly |\n|---|---|---|")
    for name, change in CHANGES.items():
        row(name, everyone, probes, change)
    row("at 940 nm", everyone, split_roles(load_samples(options.images, options.people, "940"))[0])
    row(f"strangers, people {options.strangers}", everyone, load_samples(options.images, options.strangers))
    first_half = {sample.person for sample in captures[: len(captures) // 2]}
    half = gallery_of(model, {sample: t for sample, t in enrolled.items() if sample.person in first_half})
    others = [sample for sample in (*captures, *probes) if sample.person not in first_half]
    row("the second half of the people, with the first half enrolled", half, others)


if __name__ == "__main__":
    main()
