"""Fits a model's scorer and the tails of its strangers' scores."""

from dataclasses import replace

import numpy as np

from veinlock.arrays import Array
from veinlock.errors import VeinlockError
from veinlock.recognition.evidence import FINGERS, SOURCES
from veinlock.recognition.scorer import TAIL_START, Scorer, Tail
from veinlock_train.evaluation.trial import Trial
from veinlock_train.logistic import fit_logistic

UNFITTED = Scorer(*((value,) * len(SOURCES) for value in (1.0, 0.0, 1.0, 1.0)))
MIN_TAIL_PAIRS = 30  # highest scores that a fit needs; a small set's tail starts lower and is extended
MARGIN = 0.5  # standard deviations added to a tail that was fitted to real hands
RENDERED_MARGIN = 1.5  # real strangers are more alike than rendered ones


def fit_scorer(trial: Trial) -> Scorer:
    scored = np.isfinite(trial.evidence.likeness).all(-1)
    likeness, mass, genuine = trial.evidence.likeness[scored], trial.evidence.mass[scored], trial.same[scored]
    if genuine.all() or not genuine.any():
        raise VeinlockError("too few of the calibration hands were found; render more with --hands")
    typical = np.maximum(mass.mean(0), 1e-6)  # a model without maps has no mass in them
    chance = likeness[~genuine].mean(0)
    spread = np.maximum((likeness - mass / typical * chance)[~genuine].std(0), 1e-6)
    scorer = replace(
        UNFITTED, typical_mass=_numbers(typical), chance=_numbers(chance), spread=_numbers(spread)
    )
    weights, _ = fit_logistic(scorer.excess(trial.evidence)[scored], genuine)
    return replace(
        scorer, weights=_numbers(np.maximum(weights, 1e-6))
    )  # likeness never counts against a hand


def fit_tails(trial: Trial, scorer: Scorer, name: str, margin: float) -> list[Tail]:
    """One tail with every trait in view and, for a model with maps, one for the palm alone."""
    evidence = trial.evidence
    tails = [_tail(scorer.score(evidence)[~trial.same], name, margin)]
    if np.nanmax(evidence.mass[..., FINGERS], initial=0) > 0:
        kept = np.arange(len(SOURCES)) != FINGERS
        palm = replace(evidence, likeness=evidence.likeness * kept, mass=evidence.mass * kept)
        tails.append(replace(_tail(scorer.score(palm)[~trial.same], name, margin), palm_alone=True))
    return tails


def _tail(scores: Array, source: str, margin: float) -> Tail:
    ranked = np.sort(scores[np.isfinite(scores)])[::-1]
    count = max(MIN_TAIL_PAIRS, int(TAIL_START * len(ranked)))
    if len(ranked) <= 2 * count:
        raise VeinlockError(
            f"{source} has too few pairs of strangers to calibrate on; it needs over {2 * count}"
        )
    decay = float(ranked[:count].mean() - ranked[count])
    start = ranked[count] + decay * np.log(count / len(ranked) / TAIL_START)
    return Tail(source, round(float(start) + margin, 3), round(decay, 4))


def _numbers(values: Array) -> tuple[float, ...]:
    return tuple(float(f"{value:.4g}") for value in values)
