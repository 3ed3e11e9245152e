"""One presentation is one attempt: a few frames at most are judged, and it ends in one outcome."""

from dataclasses import dataclass, field

from veinlock.door.events import Denial

FRAMES_PER_ATTEMPT = 3  # the matcher's threshold is raised to allow for this many
GAP_SECONDS = 5  # with no good view for this long the presentation is over, whatever is still in sight


@dataclass
class Attempt:
    last_seen: float  # when the latest good view came
    misses: list[Denial] = field(default_factory=list)  # a reason for each frame that failed
    settled: bool = False  # it has had its outcome, and the rest of the presentation is ignored

    @property
    def exhausted(self) -> bool:
        return len(self.misses) >= FRAMES_PER_ATTEMPT

    @property
    def denial(self) -> Denial:
        return Denial.NOT_LIVE if Denial.NOT_LIVE in self.misses else Denial.NO_MATCH

    def lapsed(self, now: float) -> bool:
        return now - self.last_seen >= GAP_SECONDS
