"""The one thread that owns the relay. It does no disk, camera or network work, so it relocks on time."""

import threading
import time
from collections.abc import Callable
from typing import Self


class Relay:
    """Energised means unlocked. It is idle before it is entered, after it is left, and after any error."""

    def __init__(self, energise: Callable[[bool], None], unlock_seconds: float) -> None:
        self._energise = energise
        self._unlock_seconds = unlock_seconds
        self._changed = threading.Condition()
        self._deadline: float | None = None  # monotonic; None while locked
        self._stopping = False
        self._thread = threading.Thread(target=self._run, name="relay", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._stopping = True
            self._changed.notify()
        self._thread.join()

    @property
    def alive(self) -> bool:
        return self._thread.is_alive()

    @property
    def unlocked(self) -> bool:
        return self._deadline is not None

    def unlock(self) -> None:
        self._set_deadline(time.monotonic() + self._unlock_seconds)

    def lock(self) -> None:
        self._set_deadline(None)

    def _set_deadline(self, deadline: float | None) -> None:
        with self._changed:
            self._deadline = deadline
            self._changed.notify()

    def _run(self) -> None:
        try:
            with self._changed:
                while not self._stopping:
                    remaining = 0.0 if self._deadline is None else self._deadline - time.monotonic()
                    if remaining > 0:
                        self._energise(True)
                        self._changed.wait(remaining)
                    else:
                        self._energise(False)
                        self._deadline = None
                        self._changed.wait()
        finally:
            self._energise(False)
