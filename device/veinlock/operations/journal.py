"""Events and counters on their way to the disk. The door hands them over and never waits."""

import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from veinlock.vault import log
from veinlock.vault.errors import DamagedError, StorageError
from veinlock.vault.records import Event
from veinlock.vault.vault import Vault

MAX_WAITING_EVENTS = 10_000  # kept in memory while the disk cannot be written; beyond it the oldest go

Counters = dict[str, float]


class Journal:
    """Any thread may use this, but only the vault's owner calls `flush`."""

    def __init__(self, vault: Vault, make_event: Callable[..., Event]) -> None:
        self.wake: Callable[[], None] = lambda: None  # tells the vault's owner that something waits
        self.failure: StorageError | DamagedError | None = None  # why the last write failed
        self._make_event = make_event
        self._lock = threading.Lock()
        self._listeners: list[Callable[[Event], None]] = []
        self._events: deque[Event] = deque(maxlen=MAX_WAITING_EVENTS)
        self._counters: dict[str, Counters] = vault.store.document("counters", {})
        self._counters_changed = False

    @property
    def waiting(self) -> bool:
        return bool(self._events) or self._counters_changed

    def subscribe(self, listener: Callable[[Event], None]) -> None:
        self._listeners.append(listener)

    def record(self, event: Event) -> None:
        with self._lock:
            self._events.append(event)
        self.wake()
        self.publish(event)

    def publish(self, event: Event) -> None:
        for listener in self._listeners:
            with suppress(Exception):  # no link may break the door
                listener(event)

    def counters(self, name: str) -> Counters:
        return dict(self._counters.get(name, {}))

    def save_counters(self, name: str, values: Counters) -> None:
        with self._lock:
            self._counters = self._counters | {name: dict(values)}
            self._counters_changed = True
        self.wake()

    def flush(self, vault: Vault) -> None:
        """Write what waits. If the disk refuses, raise the alarm and keep it all for the next try."""
        if not self.waiting:
            return
        with self._lock:
            events, counters, changed = list(self._events), self._counters, self._counters_changed
            self._events.clear()
            self._counters_changed = False
        try:
            with vault.transaction():
                log.append(vault.store, events)
                if changed:
                    vault.store.put_document("counters", counters)
        except (StorageError, DamagedError) as error:
            with self._lock:
                self._events = deque([*events, *self._events], MAX_WAITING_EVENTS)
                self._counters_changed |= changed
            self.note_failure(error)
        else:
            if self.failure:
                self.failure = None
                self.record(self._make_event("alarm_cleared", reason="storage"))

    def note_failure(self, error: StorageError | DamagedError) -> None:
        """Raise the alarm, once. Writing the alarm itself is then the test of whether the disk is back."""
        first, self.failure = self.failure is None, error
        if first:
            self.record(self._make_event("alarm", reason="storage"))
