"""What each part of the model contributes on CASIA-MS, beside a hand-made baseline. Needs the train extra."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import torch
from benchmarks.real_hands import parser

from veinlock.arrays import Array
from veinlock.recognition.evidence import FINGERS, PALM, VECTOR
from veinlock.recognition.maps import STRIDE
from veinlock.recognition.model import Model
from veinlock_export.calibrate import fit_scorer
from veinlock_export.convert import Feed
from veinlock_train.datasets import load_samples
from veinlock_train.evaluation.metrics import decidability, equal_error_rate, false_non_matches
from veinlock_train.evaluation.rendered import rendered_hand, rendered_samples
from veinlock_train.evaluation.trial import Trial, hand_in_file, run_trial
from veinlock_train.networks.catalogue import new_network, trained_network
from veinlock_train.recipe import load_recipe

RIDGE_FILTERS = [
    cv2.getGaborKernel((19, 19), 0.35 * period, angle, period, 0.6, 0)
    for period in (7, 13)
    for angle in np.arange(8) * np.pi / 8
]


class RidgeOrientation:
    """Stands in for the network: each cell is its Gabor responses, by orientation and width."""

    def run(self, _: None, feed: Feed) -> list[Array]:
        return [
            np.zeros((1, 1)),
            *(np.stack([self._cells(crop[0]) for crop in crops]) for crops in feed.values()),
        ]

    def _cells(self, crop: Array) -> Array:
        responses = np.dstack(
            [cv2.filter2D(crop, -1, (k - k.mean()) / np.linalg.norm(k)) for k in RIDGE_FILTERS]
        )
        cells = cv2.resize(responses, None, fx=1 / STRIDE, fy=1 / STRIDE, interpolation=cv2.INTER_AREA)
        return 100 * cells.transpose(2, 0, 1)


class InFloat:
    """Stands in for the int8 network with a PyTorch one."""

    def __init__(self, network: torch.nn.Module) -> None:
        self._network = network.eval()

    @torch.no_grad()
    def run(self, _: None, feed: Feed) -> list[Array]:
        return [output.numpy() for output in self._network(*map(torch.from_numpy, feed.values()))]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument(
        "--runs", nargs="*", type=Path, default=[], help="further edge runs to list, in float"
    )
    options = arguments.parse_args()
    torch.set_num_threads(1)
    samples, source = load_samples(options.images, options.people), cache(hand_in_file)
    model = Model(options.model)

    def row(name: str, trial: Trial, *sources: int) -> None:
        weights = tuple(weight * (index in sources) for index, weight in enumerate(scorer.weights))
        scores = replace(scorer, weights=weights).score(trial.evidence)
        classes = scores[trial.same], scores[~trial.same]
        figures = f"{equal_error_rate(*classes):.2%} | {decidability(*classes):.2f}"
        print(f"| {name} | {figures} | {false_non_matches(*classes, 1e-4)} |", flush=True)

    print("| Model | EER | Decidability | Missed at 0.01% false matches |\n|---|---|---|---|")
    scorer, trial = model.card.scorer, run_trial(model, samples, source)
    row("Shipped", trial, PALM, FINGERS, VECTOR)
    row("Its maps, without the vector", trial, PALM, FINGERS)
    row("Its vector alone", trial, VECTOR)
    row("Its palm map alone", trial, PALM)
    row("Its finger maps alone", trial, FINGERS)
    model._session = InFloat(new_network(load_recipe("fine-tune")))
    row("Shipped, in float", run_trial(model, samples, source), PALM, FINGERS, VECTOR)
    blind = new_network(load_recipe("fine-tune"))
    blind.cae.register_forward_hook(lambda _, __, drawn: drawn.mean((2, 3), keepdim=True).expand_as(drawn))
    model._session = InFloat(blind)
    row("With the CAE's drawings blanked", run_trial(model, samples, source), PALM, FINGERS, VECTOR)
    unwiped = new_network(load_recipe("fine-tune"))
    unwiped.wipers = torch.nn.ModuleList([torch.nn.Identity(), torch.nn.Identity()])
    model._session = InFloat(unwiped)
    row("With the wipers bypassed", run_trial(model, samples, source), PALM, FINGERS, VECTOR)
    others = {"Ridge orientation": RidgeOrientation()}
    others |= {run.name: InFloat(trained_network(run)[0]) for run in options.runs}
    for name, model._session in others.items():
        scorer = fit_scorer(run_trial(model, rendered_samples(40), rendered_hand))
        trial = run_trial(model, samples, source)
        row(f"{name}, palm and fingers", trial, PALM, FINGERS)
        row(f"{name}, palm alone", trial, PALM)


if __name__ == "__main__":
    main()
