from tests.door.bench import RESIDENT, Bench

from veinlock.door.door import Inputs
from veinlock.door.signals import Signal


def shut_door(**config):
    return Bench(inputs=Inputs(door_shut=True), **config)


def test_the_door_relocks_as_soon_as_someone_has_gone_through():
    bench = shut_door()
    bench.present(RESIDENT)
    bench.set(1, door_shut=False)
    assert bench.lock.unlocked
    bench.set(door_shut=True)
    assert bench.logged() == ["entry", "door_opened", "door_closed", "locked"]


def test_a_door_swinging_shut_does_not_cancel_the_next_persons_entry():
    bench = Bench(inputs=Inputs(door_shut=False))
    bench.present(RESIDENT)
    bench.set(door_shut=True)
    assert bench.lock.unlocked
    bench.set(door_shut=False)
    bench.set(door_shut=True)
    assert not bench.lock.unlocked


def test_opening_without_a_grant_is_forced_until_the_door_shuts():
    bench = shut_door()
    bench.present(RESIDENT)
    bench.wait(11)
    bench.set(door_shut=False)
    assert (bench.logged()[-1], bench.door.state_signal()) == ("alarm:forced", Signal.SIREN)
    bench.set(door_shut=True)
    assert (bench.logged()[-1], bench.door.state_signal()) == ("alarm_cleared:forced", Signal.IDLE)


def test_the_exit_button_explains_an_opening_but_never_moves_the_relay():
    bench = shut_door()
    bench.set(exit_down=True)
    bench.set(2, exit_down=False)
    bench.set(door_shut=False)
    assert (bench.logged(), bench.lock.pulses) == (["exit", "door_opened"], 0)


def test_a_stuck_exit_button_raises_an_alarm():
    bench = shut_door()
    bench.set(21, exit_down=True)
    assert bench.logged() == ["exit", "alarm:exit_button_stuck"]


def test_a_door_left_open_raises_one_alarm_and_the_siren_stops_after_a_minute():
    bench = shut_door(forced_alarm=False)
    bench.set(29, door_shut=False)
    assert bench.logged() == ["door_opened"]
    bench.wait(2)
    assert bench.door.state_signal() is Signal.SIREN
    bench.wait(60)
    assert (bench.logged("alarm"), bench.door.state_signal()) == (["alarm:held_open"], Signal.FAULT)


def test_a_door_open_at_start_up_or_rattling_is_not_forced():
    assert Bench(inputs=Inputs(door_shut=False)).events == []
    bench = shut_door()
    bench.set(1 / 32, door_shut=False)
    bench.set(door_shut=True)
    assert bench.events == []


def test_the_door_may_stand_open_during_an_enrolment():
    bench = Bench(inputs=Inputs(door_shut=False))
    bench.hold()
    bench.wait(40)
    assert bench.logged("alarm") == []


def test_a_door_that_a_panel_releases_is_not_forced():
    bench = shut_door()
    bench.door.panel_decides = True
    bench.set(door_shut=False)
    bench.set(door_shut=True)
    assert bench.logged() == ["door_opened", "door_closed"]
