"""What every link shares: a thread that outlives any fault, and a bounded queue of the door's events."""

import logging
import threading
import time
from collections import deque
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

from veinlock.errors import VeinlockError
from veinlock.operations import secrets
from veinlock.operations.host import Host
from veinlock.operations.server import report_fault
from veinlock.vault.records import Event

if TYPE_CHECKING:
    from veinlock.service.controls import Controls, DoorStatus

MAX_NEWS = 500  # far more than a door makes while any of them is still worth sending
FIRST_RETRY_SECONDS = 0.5
LAST_RETRY_SECONDS = 15
STEADY_SECONDS = 60  # a link that lasted this long is retried promptly when it fails

logger = logging.getLogger("veinlock")


@dataclass(frozen=True)
class News:
    event: Event
    status: "DoorStatus"  # as the event left it
    heard: float  # monotonic seconds

    @property
    def age(self) -> float:
        return time.monotonic() - self.heard


class Link:
    """Runs `module.serve(link)` until stopped, again after each fault, and afresh when its secrets change.

    `name` is that of the config section and of the extra, and begins the name of each of the link's secrets.
    """

    def __init__(self, name: str, module: str, host: Host, controls: "Controls") -> None:
        self.name = name
        self.host = host
        self.controls = controls
        self.session = host.session(name)
        self.news: deque[News] = deque(maxlen=MAX_NEWS)
        self.interrupted = threading.Event()  # `serve` returns when this is set
        self.state = (False, "starting")  # whether it works, and what it is doing or how to mend it
        self.stopping = False
        self.thread = threading.Thread(target=self._run, args=[module], name=name, daemon=True)
        host.subscribe(self._hear)

    def secret(self, name: str) -> str | None:
        return self.session.call(secrets.get, name)

    def report(self, working: bool, message: str) -> None:
        if (working, message) != self.state:
            self.state = working, message
            logger.log(logging.INFO if working else logging.WARNING, "%s: %s", self.name, message)

    def stop(self) -> None:
        self.stopping = True
        self.interrupted.set()

    def _hear(self, event: Event) -> None:
        """Called on the door's thread, among others."""
        self.news.append(News(event, self.controls.status, time.monotonic()))
        ours = event.kind == "secret_changed" and str(event.detail).startswith(self.name)
        if event.kind == "restored" or (ours and event.by != self.name):
            self.interrupted.set()

    def _run(self, module: str) -> None:
        pause = 0.0
        while not self.stopping:
            began = time.monotonic()
            self._serve(module)
            if self.interrupted.is_set() or time.monotonic() - began > STEADY_SECONDS:
                pause = 0.0
            pause = min(max(2 * pause, FIRST_RETRY_SECONDS), LAST_RETRY_SECONDS)
            self.interrupted.wait(pause)
            self.interrupted.clear()

    def _serve(self, module: str) -> None:
        try:
            import_module(module).serve(self)
            self.state = (False, "starting")
        except ImportError as error:
            self.report(False, f"{error.name} is not installed; use pip install 'veinlock[{self.name}]'")
        except VeinlockError as error:
            self.report(False, str(error))
        except Exception as error:  # whatever a peer or a library does, the link is tried again
            report_fault(error)
            self.report(False, f"failed with {type(error).__name__}; see 'journalctl -u veinlock'")
