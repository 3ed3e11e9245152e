"""Keeps a flooded link from taking the interpreter away from the door."""

import time

SHARE = 0.1  # of one core, in the long run
BURST_SECONDS = 0.3  # of processor time without a pause: a page's first load, handshakes included, on a Pi


class Pace:
    """For the thread that made it, which calls `keep` between small pieces of work."""

    def __init__(self) -> None:
        self._credit = BURST_SECONDS
        self._wall, self._processor = time.monotonic(), time.thread_time()

    def keep(self) -> None:
        wall, processor = time.monotonic(), time.thread_time()
        earned, spent = (wall - self._wall) * SHARE, processor - self._processor
        self._credit = min(self._credit + earned - spent, BURST_SECONDS)
        self._wall, self._processor = wall, processor
        if self._credit < 0:
            time.sleep(-self._credit / SHARE)
