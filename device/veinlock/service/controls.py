"""How other threads reach the door. Commands wait in a bounded queue for the door's own thread."""

import queue
import time
from collections.abc import Callable
from dataclasses import dataclass
from weakref import WeakSet

from veinlock.config import Config
from veinlock.door.door import Door
from veinlock.door.events import Alarm
from veinlock.door.signals import Outputs, Signal
from veinlock.errors import VeinlockError
from veinlock.hardware.rig import Rig
from veinlock.service.placements import Placements
from veinlock.service.reader_thread import ReaderThread, View
from veinlock.vision.frames import Frame
from veinlock.vision.hand import Hand

MAX_WAITING_COMMANDS = 32  # all are carried out at the next tick, so only a flood fills the queue
_STOPPING = "the daemon is stopping; try again when it has started"


@dataclass(frozen=True)
class DoorStatus:
    unlocked: bool = False
    door_open: bool | None = None  # None when no contact is fitted
    alarms: frozenset[Alarm] = frozenset()
    locked_out: bool = False
    enrolling: bool = False


class Controls:
    """Safe to use from any thread. Only `take_placements` waits."""

    def __init__(self, config: Config, rig: Rig, reader: ReaderThread) -> None:
        self.config = config
        self.rig = rig
        self.reader = reader
        self.latest_view: View | None = None
        self._door: Door | None = None
        self._commands: queue.Queue[Callable[[Door], object]] = queue.Queue(MAX_WAITING_COMMANDS)
        self._panel_decides = False
        self._panel_outputs: Outputs | None = None
        self._placements: WeakSet[Placements] = WeakSet()
        self._closed = False

    @property
    def status(self) -> DoorStatus:
        door = self._door
        if door is None:
            return DoorStatus()
        alarms = door.alarms.active | (frozenset() if door.storage_ok else {Alarm.STORAGE})
        enrolling = door.dialogue is not None
        return DoorStatus(door.lock.unlocked, door.contact.open, alarms, door.lockout.active, enrolling)

    def view(self) -> View | None:
        return self.latest_view

    def unlock(self, by: str) -> bool:
        """False if the queue is full. Asking again while unlocked does not lengthen the pulse."""
        return self._send(lambda door: None if door.lock.unlocked else door.unlock(by=by))

    def signal(self, signal: Signal) -> bool:
        return self._send(lambda door: door.signaller.show(signal, self.rig.clock.monotonic()))

    def defer_to_panel(self, defer: bool) -> None:
        """While set, a recognised hand is reported for a panel to decide on, and never moves the relay."""
        self._panel_decides = defer

    def panel_outputs(self, green: bool, red: bool, buzzer: bool) -> None:
        self._panel_outputs = (green, red, buzzer)

    def take_placements(self, count: int, say: Callable[[str], None]) -> list[tuple[Frame, Hand]]:
        placements = Placements(count, self.view)
        self._placements.add(placements)
        self._insist(placements.begin)
        return placements.collect(say)

    def clear_lockout(self) -> None:
        self._insist(Door.clear_lockout)

    def trust_time(self, now: float) -> None:
        self.rig.clock.vouch(now)

    def now(self) -> tuple[float, bool]:
        """Unix seconds, and whether they can be trusted."""
        now = self.rig.clock.now()
        return (time.time(), False) if now is None else (now.timestamp(), True)

    def carry_out(self, door: Door) -> None:
        """For the door's thread: apply what the others have asked for."""
        self._door = door
        door.panel_decides = self._panel_decides
        door.signaller.override = self._panel_outputs
        for _ in range(self._commands.qsize()):
            self._commands.get()(door)

    def close(self) -> None:
        self._closed = True
        for placements in self._placements.copy():
            placements.fail(_STOPPING)

    def _send(self, command: Callable[[Door], object]) -> bool:
        try:
            self._commands.put_nowait(command)
        except queue.Full:
            return False
        return True

    def _insist(self, command: Callable[[Door], object]) -> None:
        if self._closed:
            raise VeinlockError(_STOPPING)
        if not self._send(command):
            raise VeinlockError("the door has too many commands waiting; try again")
