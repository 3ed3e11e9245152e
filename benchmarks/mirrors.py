"""Is the other hand, or a mirror image, ever admitted? Works on CASIA-MS and on CASIA-PalmprintV1.

Each hand is enrolled alone, which gives the lowest threshold, and every image is presented.
"""

from collections import defaultdict

import cv2
from benchmarks.real_hands import altered, parser

from veinlock.recognition.model import Model
from veinlock.verdict import Refusal, Verdict
from veinlock_train.datasets import Sample, load_samples
from veinlock_train.evaluation.trial import enrol, gallery_of, hand_in_file, on_every_core, split_roles

MIRRORED = altered(lambda frame: cv2.flip(frame, 0))


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--band")
    options = arguments.parse_args()
    model, samples = Model(options.model), load_samples(options.images, options.people, options.band)
    enrolled = enrol(model, split_roles(samples)[1], hand_in_file)
    everyone = gallery_of(model, enrolled)
    alone = {
        hand: gallery_of(model, {sample: t for sample, t in enrolled.items() if sample.hand == hand})
        for hand in {sample.hand for sample in enrolled}
    }

    def present(sample: Sample) -> dict[str, Verdict]:
        other = alone.get(sample.hand[:-1] + {"l": "r", "r": "l"}[sample.hand[-1]])
        verdicts = {}
        for source, doors in (
            (hand_in_file, {"The other hand": other}),
            (
                MIRRORED,
                {
                    "The other hand, mirrored": other,
                    "The enrolled hand, mirrored": alone[sample.hand],
                    "Any hand, mirrored, with all enrolled": everyone,
                },
            ),
        ):
            if not isinstance(hand := source(sample), Refusal):
                probe = model.encode(hand)
                verdicts |= {name: door.identify(probe) for name, door in doors.items() if door}
        return verdicts

    rows = defaultdict(list)
    for verdicts in on_every_core(present, samples, "images"):
        for name, verdict in verdicts.items():
            rows[name].append(verdict)
    print("| Presented | Accepted | Highest score |\n|---|---|---|")
    for name, verdicts in rows.items():
        accepted = sum(verdict.hand_id is not None for verdict in verdicts)
        highest = max(verdict.score or 0 for verdict in verdicts)
        print(f"| {name} | {accepted} of {len(verdicts)} | {highest:.1f} |")
    print(f"The threshold for one hand is {alone[samples[0].hand].threshold():.1f}.")


if __name__ == "__main__":
    main()
