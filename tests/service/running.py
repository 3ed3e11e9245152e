"""The real daemon and vault on simulated hardware, with stand-ins for the reader and the model."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from tests.waiting import wait_until

from veinlock.config import Config, DoorConfig
from veinlock.daemon import start_daemon
from veinlock.operations.engine import Engine
from veinlock.operations.setup import initialise
from veinlock.reader.sightings import LiveHand, Nobody
from veinlock.service.simulator import Simulator
from veinlock.service.visitor import Visitor
from veinlock.vault.keys import KeyChoice
from veinlock.verdict import Decision, Verdict

QUICK = Config(door=DoorConfig(unlock_seconds=0.1))


@dataclass(frozen=True)
class Token:
    """A hand, its probe and its template, all in one."""

    person: int
    side = "right"

    @property
    def template(self):
        return self

    def to_bytes(self):
        return bytes([self.person])

    @classmethod
    def from_bytes(cls, data):
        return cls(data[0])


class TokenModel:
    identity = "tokens"
    fault = None

    def encode(self, hand):
        if self.fault:
            raise self.fault
        return hand


class TokenGallery:
    def __init__(self, model, templates, false_accept_rate):
        self.hands = {tokens[0]: hand_id for hand_id, tokens in templates.items()}
        self.false_accept_rate = false_accept_rate

    def identify(self, probe, frames=1):
        self.frames = frames
        return Verdict(Decision.MATCH if probe in self.hands else Decision.NO_MATCH, self.hands.get(probe))


ENGINE = Engine(
    lambda _: TokenModel(), Token.from_bytes, Token.from_bytes, TokenGallery, lambda *_: None, None
)


class TokenSimulator(Simulator):
    """Is its own reader: a look takes a frame, so that the camera's faults show, then reports the token."""

    lighting_fault = None
    view = None

    def __init__(self, config):
        super().__init__(config)
        self.camera.scene = lambda *_: np.zeros((2, 2), np.float32)
        self.sighting = Nobody()

    def show_hand(self, person, side="right"):
        self.sighting = LiveHand(Token(person))

    def take_hand_away(self):
        self.sighting = Nobody()

    def look(self):
        self.view = self.camera.capture().frame, None
        if isinstance(self.sighting, Exception):
            raise self.sighting
        return self.sighting


class Running(Visitor):
    def __init__(self, simulator, daemon):
        super().__init__(simulator, daemon)
        self.session = daemon.host.session("test")

    def logged(self, kind, reason=None):
        return any((event.kind, event.reason) == (kind, reason) for event in self.events)

    def opens_for(self, person):
        """Present a hand, and wait for the door to be locked again."""
        before = self.simulator.relay_history
        self.present(person)
        wait_until(lambda: not self.controls.status.unlocked)
        pulse = self.simulator.relay_history[len(before) :]
        assert pulse in ([], [True, False])
        return bool(pulse)


def new_vault(folder):
    initialise(folder / "state", KeyChoice("file", folder / "key"))
    return folder / "state"


@contextmanager
def running(state, config=QUICK):
    simulator, stop = TokenSimulator(config), threading.Event()
    with (
        start_daemon(state, config, simulator.rig, simulator, ENGINE) as daemon,
        ThreadPoolExecutor(1) as thread,
    ):
        door = Running(simulator, daemon)
        door.loop = thread.submit(daemon.run, stop)
        try:
            yield door
        finally:
            stop.set()
    assert simulator.relay_history[-1] is False
    door.loop.result()
