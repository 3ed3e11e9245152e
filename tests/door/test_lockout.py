import pytest

from veinlock.door.lockout import Lockout

START = 1000


def lockout_after(misses, saved=None):
    saved = {} if saved is None else saved
    lockout = Lockout(saved, saved.update, 0)
    for _ in range(misses):
        lockout.miss(START)
    return lockout


def test_each_wait_is_longer_than_the_last_up_to_five_minutes():
    lockout, now, waits = lockout_after(0), START, []
    for _ in range(12):
        lockout.miss(now)
        began = now
        while lockout.active and now - began < 400:
            lockout.tick(now := now + 1)
        lockout.tick(now)
        waits.append(now - began)
    assert waits == [0, 0, 0, 0, 30, 60, 120, 240, 300, 300, 300, 300]


def test_one_miss_is_forgiven_every_five_minutes():
    saved = {}
    lockout, counts = lockout_after(2, saved), []
    for seconds in (299, 300, 599, 600, 900):
        lockout.tick(START + seconds)
        counts.append((lockout.misses, saved["misses"]))
    assert counts == [(2, 2), (1, 1), (1, 1), (0, 0), (0, 0)]


@pytest.mark.parametrize("pause", [1, 60, 200, 290])
def test_no_pace_of_guessing_gets_much_over_twelve_tries_an_hour(pause):
    lockout, tries, last = lockout_after(0), 0, 0
    for now in range(6 * 3600):
        lockout.tick(now)
        if not lockout.active and now - last >= pause:
            lockout.miss(now)
            tries, last = tries + 1, now
    assert tries <= 6 * 12 + 9


def test_further_misses_do_not_put_off_forgiveness():
    lockout = lockout_after(1)
    lockout.miss(START + 200)
    lockout.tick(START + 300)
    assert lockout.misses == 1


def test_a_restart_begins_an_unfinished_wait_again_and_keeps_the_count():
    saved = {}
    lockout_after(6, saved)
    lockout = Lockout(saved, saved.update, 5000)
    lockout.tick(5059)
    assert lockout.active
    lockout.tick(5060)
    assert not Lockout(saved, saved.update, 0).active
    assert lockout.miss(5060) == 120


def test_a_wait_runs_from_the_miss_that_earned_it():
    lockout = lockout_after(4)
    lockout.miss(START + 200)
    lockout.tick(START + 229)
    assert lockout.active
