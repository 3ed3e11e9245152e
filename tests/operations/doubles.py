"""Stand-ins for the model and the door. A capture is text that says whose hand it is."""

from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np

from veinlock.errors import VeinlockError
from veinlock.operations import enrolment, setup
from veinlock.operations.engine import Engine
from veinlock.operations.session import connect
from veinlock.vault.backup import new_key
from veinlock.vault.keys import KeyChoice
from veinlock.verdict import Decision, Verdict

PASSPHRASE = "correct horse battery"
BACKUP_KEY = new_key(PASSPHRASE, cost=4)
REGION_BYTES = 1500  # three of them overflow a page, as real ones do


@dataclass(frozen=True)
class Token:
    """A hand, or with `model` set, its probe and template."""

    hand: int
    model: str = ""

    @property
    def side(self):
        return "left" if self.hand % 2 else "right"

    @property
    def template(self):
        return self

    def to_bytes(self):
        return f"veins {self.hand} {self.model}".encode().ljust(0 if self.model else REGION_BYTES)

    @classmethod
    def from_bytes(cls, data):
        _, hand, *model = data.decode().split()
        return cls(int(hand), *model)


class Model:
    """A model file holds the word `model` and an identity."""

    def __init__(self, path):
        kind, _, self.identity = (path.read_text() if path else "model shipped").partition(" ")
        if kind != "model":
            raise VeinlockError("that is not a model; give one from veinlock-export")

    def encode(self, hand):
        return Token(hand.hand, self.identity)


class Gallery:
    def __init__(self, model, templates, false_accept_rate):
        self.hands = {token: hand_id for hand_id, tokens in templates.items() for token in tokens}
        assert {token.model for token in self.hands} <= {model.identity}

    def identify(self, probe):
        return Verdict(
            Decision.MATCH if probe in self.hands else Decision.NO_MATCH, self.hands.get(probe), 0.5
        )


def check_enrolment(probes, gallery):
    if len(set(probes)) > 1:
        return SimpleNamespace(reason="mixed", hand_id=None, message="these are different hands")
    if hand_id := gallery.identify(probes[0]).hand_id:
        return SimpleNamespace(reason="already_enrolled", hand_id=hand_id, message="already enrolled")
    return None


def recognise(frame, model, gallery):
    return gallery.identify(model.encode(Token(int(frame[0, 0]))))


ENGINE = Engine(Model, Token.from_bytes, Token.from_bytes, Gallery, check_enrolment, recognise)


class Door:
    """Its camera always sees hand 7."""

    def __init__(self):
        self.time, self.trusted, self.lockouts_cleared = 1.8e9, False, 0

    def take_placements(self, count, say):
        for placement in range(count):
            say(f"placement {placement + 1}")
        return [(np.full((120, 160), 7, np.uint8), Token(7))] * count

    def clear_lockout(self):
        self.lockouts_cleared += 1

    def trust_time(self, now):
        self.time, self.trusted = now, True

    def now(self):
        return self.time, self.trusted


def captures(hand):
    return [Token(hand).to_bytes()] * 3


def direct(state):
    return connect(state, engine=ENGINE)


def make_vault(state, *names):
    """A vault that holds its own key file. The people have hands 0, 2, 4 and so on."""
    setup.initialise(state, KeyChoice("file", state / "vault.key"))
    with direct(state) as session:
        for number, name in enumerate(names):
            session.call(enrolment.enrol, name, captures(2 * number))
    return state


def admitted(snapshot):
    """The name for which each hand opens the door."""
    hands = snapshot.gallery.hands.items()
    return {
        token.hand: snapshot.owners[hand_id].name for token, hand_id in hands if hand_id in snapshot.owners
    }


def admitted_by(state):
    with direct(state) as session:
        return session.call(lambda site: admitted(site.matcher.snapshot))


def break_storage(state):
    """Make every write fail, even for root: SQLite cannot create its journal. Returns the cure."""
    journal = state / "vault.db-journal"
    journal.symlink_to(state / "no" / "such")
    return journal.unlink
