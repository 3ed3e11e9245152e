"""Asking whose hand a picture shows, without moving the lock or counting an attempt."""

import time
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from veinlock.operations import wire
from veinlock.operations.registry import operation
from veinlock.operations.site import Site
from veinlock.verdict import Decision

if TYPE_CHECKING:
    from veinlock.vision.frames import Frame


@wire.record
@dataclass(frozen=True)
class Picture:
    """A frame, in a form that can go to or from the daemon."""

    width: int
    pixels: bytes

    @classmethod
    def of(cls, frame: "Frame") -> Self:
        return cls(frame.shape[1], frame.tobytes())

    def frame(self) -> "Frame":
        import numpy as np

        return np.frombuffer(self.pixels, np.uint8).reshape(-1, self.width)


@wire.record
@dataclass(frozen=True)
class Identification:
    decision: str
    person: str | None = None
    reason: str | None = None
    score: float | None = None
    ms: float = 0.0  # from decoded frame to verdict


@operation()
def load(site: Site) -> int:
    """Load the model and the gallery now, and count the hands in it."""
    return len(site.matcher.snapshot.owners)


@operation()
def identify(site: Site, picture: Picture) -> Identification:
    snapshot, frame = site.matcher.snapshot, picture.frame()
    start = time.perf_counter()
    verdict = site.engine.recognise(frame, snapshot.model, snapshot.gallery)
    ms = round((time.perf_counter() - start) * 1000, 2)
    score = None if verdict.score is None else float(verdict.score)
    if verdict.refusal:
        return Identification(Decision.RETRY, None, verdict.refusal, score, ms)
    if verdict.decision == Decision.MATCH and (owner := snapshot.owners.get(verdict.hand_id or "")):
        return Identification(Decision.MATCH, owner.name, None, score, ms)
    return Identification(Decision.NO_MATCH, None, None, score, ms)
