"""Placements taken at the reader for someone at the command line or the set-up page."""

import queue
from collections.abc import Callable

from veinlock.door.door import Door
from veinlock.door.enrolment import STEP_SECONDS
from veinlock.door.signals import Signal
from veinlock.errors import VeinlockError
from veinlock.service.reader_thread import View
from veinlock.vision.frames import Frame
from veinlock.vision.hand import Hand

REPEAT_SECONDS = 10  # saying something this often finds out that the caller has gone


class Placements:
    """A dialogue. The door's thread feeds it, while the caller's thread waits in `collect`."""

    def __init__(self, count: int, view: Callable[[], View | None]) -> None:
        self._count = count
        self._view = view
        self._taken: list[tuple[Frame, Hand]] = []
        self._news: queue.SimpleQueue[str | VeinlockError | None] = queue.SimpleQueue()  # None: all are taken
        self._last_advice = ""
        self._lighting_fault = ""
        self._deadline: float | None = None
        self._over = False

    def collect(self, say: Callable[[str], None]) -> list[tuple[Frame, Hand]]:
        try:
            while (news := self._next_news()) is not None:
                if isinstance(news, VeinlockError):
                    raise news
                say(news)
            return self._taken
        finally:
            self._over = True

    def begin(self, door: Door) -> None:
        if door.dialogue is not None and door.dialogue.signal is not None:
            self.fail("the reader is busy with another enrolment; try again when that is over")
        else:
            door.dialogue, self._signaller = self, door.signaller
            self._news.put(self._request())

    @property
    def signal(self) -> Signal | None:
        return None if self._over else Signal.PLACE_HAND

    def place(self, hand: Hand, now: float) -> None:
        view = self._view()
        if self._over or view is None:
            return
        self._taken.append((view[0], hand))
        self._signaller.show(Signal.ACCEPTED, now)
        self._deadline, self._last_advice = None, ""
        self._over = len(self._taken) == self._count
        self._news.put(
            None if self._over else f"good; lift it off, then, a little to one side, {self._request()}"
        )

    def advise(self, advice: str) -> None:
        if advice != self._last_advice:
            self._last_advice = advice
            self._news.put(advice)

    def warn_of_lighting(self, fault: str) -> None:
        if not self._lighting_fault:
            self._news.put(f"warning: {fault}")
        self._lighting_fault = fault

    def press(self, now: float) -> None:
        self.fail("the enrol button cancelled this; start again")

    def tick(self, now: float) -> None:
        if self._deadline is None:
            self._deadline = now + STEP_SECONDS
        elif now >= self._deadline:
            advice = (
                self._lighting_fault
                or self._last_advice
                or "hold it over the reader, or run 'veinlock doctor'"
            )
            self.fail(f"the reader saw no usable hand for {STEP_SECONDS} s; {advice}")

    def fail(self, message: str) -> None:
        self._over = True
        self._news.put(VeinlockError(message))

    def _request(self) -> str:
        return f"hold the hand over the reader ({len(self._taken) + 1} of {self._count})"

    def _next_news(self) -> str | VeinlockError | None:
        try:
            return self._news.get(timeout=REPEAT_SECONDS)
        except queue.Empty:
            return self._request()
