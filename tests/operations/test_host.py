import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest
from tests.operations.doubles import (
    BACKUP_KEY,
    ENGINE,
    admitted,
    admitted_by,
    break_storage,
    captures,
    direct,
    make_vault,
)
from tests.waiting import wait_until

from veinlock.errors import VeinlockError
from veinlock.operations import automatic_backup, backups, enrolment, health, keys, log, people, reader
from veinlock.operations import door as door_operations
from veinlock.operations.errors import Refused
from veinlock.operations.host import Host
from veinlock.operations.registry import operation
from veinlock.operations.session import DaemonSession, connect
from veinlock.vault.hours import parse_hours
from veinlock.vault.keys import KeyChoice, make_key
from veinlock.vault.records import Event


@operation()
def hold_the_worker(site, release):
    release.wait()


@operation()
def go_wrong(site):
    raise ValueError(site.vault.people[0].name)


@pytest.fixture
def remote(host, state):
    with connect(state) as session:
        assert isinstance(session, DaemonSession)
        yield session


def logged(session):
    return [(line.event.kind, line.event.reason) for line in session.call(log.read, log.LogFilter())]


def test_a_person_removed_through_the_socket_is_gone_from_the_next_attempt(host, remote):
    remote.call(people.remove, "Ben")
    assert admitted(host.snapshot) == {0: "Ada"}


def test_records_and_refusals_cross_the_socket_whole(host, remote):
    person = remote.call(people.set_schedule, "Ben", parse_hours("sat 22:00-02:00"), date(2030, 1, 1))
    assert person == host.snapshot.owners[person.hands[0].id]
    with pytest.raises(Refused) as refusal:
        remote.call(enrolment.enrol, "Cy", captures(2))
    assert refusal.value.reason == "already_enrolled"


def test_camera_enrolment_relays_the_doors_hints(host, remote):
    hints = []
    remote.call(enrolment.enrol, "Cy", remote.call(reader.take_hands, 3, hints.append))
    assert hints == ["placement 1", "placement 2", "placement 3"]
    assert admitted(host.snapshot)[7] == "Cy"


def test_a_running_door_follows_backup_rotation_and_restore(host, remote, state, tmp_path):
    with (tmp_path / "backup").open("wb") as file:
        remote.call(backups.write, file, BACKUP_KEY)
    remote.call(keys.rotate, make_key(state, KeyChoice("file", tmp_path / "next.key")))
    remote.call(people.remove, "Ben")
    with (tmp_path / "backup").open("rb") as file:
        remote.call(backups.restore, file, BACKUP_KEY)
    assert admitted(host.snapshot) == {0: "Ada", 2: "Ben"}
    assert remote.call(health.verify) == []


def test_counters_and_events_survive_a_restart_until_an_administrator_clears_them(state, door):
    with Host(state, door, engine=ENGINE) as host:
        host.save_counters("lockout", {"misses": 5})
        host.record(Event("lockout", 1))
    with Host(state, door, engine=ENGINE) as host:
        assert host.counters("lockout") == {"misses": 5}
        host.session("test").call(door_operations.clear_lockout)
    with Host(state, door, engine=ENGINE) as host:
        assert (host.counters("lockout"), door.lockouts_cleared) == ({}, 1)
        assert logged(host.session("test"))[-2:] == [("lockout", None), ("lockout_cleared", None)]


def test_events_are_marked_until_an_administrator_sets_the_time(remote):
    remote.call(people.rename, "Ben", "Benedict")
    remote.call(door_operations.set_time, 1.9e9)
    before, after = (line.event for line in remote.call(log.read, log.LogFilter(limit=2)))
    assert (before.time_trusted, after.time_trusted, after.time) == (False, True, 1.9e9)
    assert after.by.startswith("cli:")


def test_the_door_never_waits_for_a_busy_vault(host):
    release, session = threading.Event(), host.session("test")
    held = session.submit(hold_the_worker, release)
    host.record(Event("entry", 1))
    host.save_counters("lockout", {"misses": 1})
    queued = session.submit(people.everyone)
    assert host.counters("lockout") == {"misses": 1}
    assert not held.done() and not queued.done()
    release.set()
    assert ("entry", None) in logged(session)


def test_unwritable_storage_alarms_refuses_changes_blocks_the_removed_and_recovers(host, remote, state):
    seen = []
    host.subscribe(seen.append)
    mend = break_storage(state)
    host.record(Event("entry", 1))
    wait_until(lambda: len(seen) == 2)
    assert {event.kind for event in seen} == {"entry", "alarm"} and not host.storage_ok
    with pytest.raises(VeinlockError, match="disk has room"):
        remote.call(enrolment.enrol, "Cy", captures(4))
    with pytest.raises(VeinlockError, match="only until the daemon restarts"):
        remote.call(people.remove, "Ben")
    assert admitted(host.snapshot) == {0: "Ada"}
    mend()
    wait_until(lambda: seen[-1].kind == "alarm_cleared")
    assert logged(remote)[-4:] == [
        ("entry", None),
        ("alarm", "storage"),
        ("blocked", None),
        ("alarm_cleared", "storage"),
    ]
    assert admitted(host.snapshot) == {0: "Ada"}


def test_with_no_daemon_a_failed_removal_says_that_it_was_not_saved(state):
    break_storage(state)
    with direct(state) as session, pytest.raises(VeinlockError, match="not saved"):
        session.call(people.remove, "Ben")
    assert admitted_by(state) == {0: "Ada", 2: "Ben"}


def test_the_daemon_is_reached_even_if_its_folder_cannot_hold_the_socket(state, door):
    (state / "daemon.sock").mkdir()
    with Host(state, door, engine=ENGINE), connect(state) as session:
        assert session.call(health.status).daemon


def test_the_socket_is_private_and_works_in_a_folder_with_a_long_name(tmp_path, door):
    state = make_vault(tmp_path / ("x" * 150))
    with Host(state, door, engine=ENGINE), connect(state) as session:
        assert session.call(health.status).daemon
        assert (state / "daemon.sock").stat().st_mode & 0o077 == 0


def test_a_second_daemon_is_refused(host, state, door):
    with pytest.raises(VeinlockError, match="already running"):
        Host(state, door, engine=ENGINE)


def test_a_fault_in_one_request_or_listener_stops_nothing_and_puts_no_name_in_the_journal(
    host, remote, caplog
):
    host.subscribe(lambda _: 1 / 0)
    with pytest.raises(VeinlockError, match="ValueError"):
        remote.call(go_wrong)
    assert "go_wrong" in caplog.text and "Ada" not in caplog.text
    assert remote.call(people.rename, "Ben", "Benedict").name == "Benedict"


def test_the_daemon_backs_up_by_itself_after_a_change(remote, tmp_path):
    remote.call(automatic_backup.switch_on, tmp_path, BACKUP_KEY)
    remote.call(people.remove, "Ben")
    wait_until(lambda: len(list(tmp_path.glob("*.backup"))) == 2)


def test_commands_run_at_once_lose_no_change(state):
    def enrol(hand):
        with direct(state) as session:
            session.call(enrolment.enrol, f"Person {hand}", captures(hand))

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(enrol, range(10, 18)))
    assert admitted_by(state).keys() == {0, 2, *range(10, 18)}
