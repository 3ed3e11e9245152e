"""The real daemon on simulated hardware: enrol a hand by button, open for it, and refuse a stranger."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from veinlock.config import Config, DoorConfig
from veinlock.daemon import Daemon, start_daemon
from veinlock.door.enrolment import PLACEMENTS
from veinlock.door.events import Kind
from veinlock.door.signals import Signal
from veinlock.errors import VeinlockError
from veinlock.operations.setup import initialise
from veinlock.reader.reader import Reader
from veinlock.service.simulator import Simulator
from veinlock.vault.keys import KeyChoice
from veinlock.vault.records import Event

RESIDENT, STRANGER = 1, 2  # rendered people
DEMO_CONFIG = Config(door=DoorConfig(unlock_seconds=1))
PATIENCE_SECONDS = 60  # for any one step, on a slow or busy machine
POLL_SECONDS = 0.02


def run_demo(say: Callable[[str], None]) -> None:
    simulator, stop = Simulator(DEMO_CONFIG), threading.Event()
    rig = simulator.rig
    with TemporaryDirectory(prefix="veinlock-demo-") as folder:
        state = Path(folder, "state")
        initialise(state, KeyChoice("file", Path(folder, "key")))
        with (
            start_daemon(state, DEMO_CONFIG, rig, Reader(rig.camera, rig.lights, rig.clock)) as daemon,
            ThreadPoolExecutor(1, "door") as thread,
        ):
            door_loop = thread.submit(daemon.run, stop)
            try:
                _play(Visitor(simulator, daemon), say)
            finally:
                stop.set()
                door_loop.result()


class Visitor:
    """Acts at a simulated door, and waits as a person would for the door to respond."""

    def __init__(self, simulator: Simulator, daemon: Daemon) -> None:
        self.simulator = simulator
        self.door = daemon.door
        self.events: list[Event] = []
        daemon.host.subscribe(self.events.append)

    def present(self, person: int) -> Event | None:
        """Hold a hand out until the door has dealt with it. Returns the entry or refusal, if any."""
        earlier = len(self.events)
        self.simulator.show_hand(person)
        self.wait("take the hand", lambda: self.door.hand_dealt_with)
        self.simulator.take_hand_away()
        self.wait("see the hand leave", lambda: not self.door.hand_dealt_with)
        outcomes = Kind.ENTRY, Kind.RECOGNISED, Kind.REFUSAL
        return next((event for event in self.events[earlier:] if event.kind in outcomes), None)

    def begin_enrolment(self) -> None:
        self.wait("see the button up", lambda: not self.door.enrol_button.down)
        self.simulator.set_switch("enrol_button", closed=True)
        self.wait("answer the button", lambda: self.door.enrol_button.held)
        self.simulator.set_switch("enrol_button", closed=False)
        self.wait("begin an enrolment", lambda: self.door.dialogue is not None)

    def confirm_enrolment(self) -> bool:
        self.wait("check the hand", lambda: self.door.state_signal() is not Signal.BUSY)
        self.simulator.set_switch("enrol_button", closed=True)
        self.wait("answer the button", lambda: self.door.enrol_button.down)
        self.simulator.set_switch("enrol_button", closed=False)
        self.wait("end the enrolment", lambda: self.door.dialogue is None)
        return [event.reason for event in self.events if event.kind == Kind.ENROLMENT_ENDED][-1] == "enrolled"

    def wait(self, deed: str, done: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not done():
            _expect(time.monotonic() < deadline, deed)
            time.sleep(POLL_SECONDS)


def _play(visitor: Visitor, say: Callable[[str], None]) -> None:
    simulator = visitor.simulator
    say("Veinlock is running with a simulated camera and simulated pins, and an empty vault.\n")
    say("The resident holds the enrol button.")
    visitor.begin_enrolment()
    for placement in range(1, PLACEMENTS + 1):
        visitor.present(RESIDENT)
        say(f"  placement {placement} of {PLACEMENTS} taken")
    _expect(visitor.confirm_enrolment(), "enrol the hand")
    say("  a second press confirms it: enrolled as the administrator\n")

    say("The resident holds the same hand over the reader.")
    outcome = visitor.present(RESIDENT)
    _expect(outcome is not None and outcome.kind == Kind.ENTRY, "open for the resident")
    visitor.wait("relock", lambda: simulator.relay_history == [False, True, False])
    (opened, _), (closed, _) = list(simulator.pins.history[DEMO_CONFIG.pins.relay])[1:]
    say(f"  match: the door unlocked, and locked again after {closed - opened:.1f} s\n")

    say("A stranger tries.")
    outcome = visitor.present(STRANGER)
    refused = outcome is not None and outcome.reason == "no_match"
    _expect(refused and simulator.relay_history == [False, True, False], "refuse the stranger")
    say("  no match: refused, and the door stayed locked")


def _expect(done: bool, deed: str) -> None:
    if not done:
        raise VeinlockError(
            f"the simulated door did not {deed}; reinstall Veinlock, and report this if it recurs"
        )
