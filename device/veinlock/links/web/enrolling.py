"""An enrolment led from the page. It takes and checks placements; storing them waits for a confirmation."""

import threading
import time
from secrets import token_hex

from veinlock.errors import VeinlockError
from veinlock.operations import enrolment, reader
from veinlock.operations.host import HostSession

LIFETIME_SECONDS = 300  # after which placements that nobody confirmed are forgotten


class Enrolling:
    def __init__(self, session: HostSession, name: str) -> None:
        self.id = token_hex(8)  # so that a page left open cannot confirm a later enrolment
        self.name = name
        self.advice = "starting"
        self.captures: list[bytes] = []  # set once they have passed the checks
        self.fault: str | None = None
        self._began = time.monotonic()
        self._cancelled = False
        threading.Thread(target=self._take, args=[session], name="web enrolment", daemon=True).start()

    def is_abandoned(self, now: float) -> bool:
        return now - self._began > LIFETIME_SECONDS

    def cancel(self) -> None:
        self._cancelled = True

    def _take(self, session: HostSession) -> None:
        try:
            captures = session.call(reader.take_hands, reader.PLACEMENTS, self._say)
            self._say("checking the placements")
            session.call(enrolment.check, captures)
            self.captures = captures
        except VeinlockError as error:
            self.fault = str(error)
        finally:
            if not (self.captures or self.fault):
                self.fault = "the enrolment failed; see 'journalctl -u veinlock'"

    def _say(self, advice: str) -> None:
        if self._cancelled:
            raise VeinlockError("the enrolment was cancelled")
        self.advice = advice
