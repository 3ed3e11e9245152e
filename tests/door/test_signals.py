from veinlock.door.signals import Signal, Signaller
from veinlock.verdict import Refusal

DARK, GREEN, RED = (False, False, False), (True, False, False), (False, True, False)


def test_a_signal_plays_once_uninterrupted_by_hints_then_gives_way_to_the_state():
    driven = []
    signaller = Signaller(driven.append)
    signaller.show(Signal.GRANTED, 0)
    signaller.hint(Refusal.TOO_FAR, 0)
    for step in range(20):
        signaller.tick(Signal.LOCKED_OUT, step / 10 + 0.05)
    assert driven == [(True, False, True), GREEN, RED]


def test_a_panel_drives_the_light_only_while_the_door_has_nothing_to_say():
    driven = []
    signaller = Signaller(driven.append)
    signaller.tick(Signal.IDLE, 0)
    signaller.override = GREEN
    signaller.tick(Signal.IDLE, 1)
    signaller.tick(Signal.LOCKED_OUT, 2)
    assert driven == [DARK, GREEN, RED]
