import io
import tempfile
from contextlib import suppress
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st
from tests.operations.doubles import (
    BACKUP_KEY,
    ENGINE,
    Door,
    admitted,
    admitted_by,
    break_storage,
    captures,
    make_vault,
)

from veinlock.errors import VeinlockError
from veinlock.operations import backups, enrolment, health, keys, people
from veinlock.operations.host import Host
from veinlock.operations.registry import operation
from veinlock.vault.keys import KeyChoice, make_key

NAMES = st.sampled_from(["Ada", "Zoë O'Neil", "<script>", "=1+1"])
ACTIONS = st.sampled_from(
    ["enrol", "enrol", "enrol", "remove", "rename", "rotate", "backup", "restore", "fail"]
)


@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(st.lists(st.tuples(ACTIONS, NAMES, NAMES, st.integers(0, 5)), min_size=5, max_size=15))
def test_after_any_changes_the_door_and_the_disk_admit_exactly_whom_a_plain_table_would(steps):
    with tempfile.TemporaryDirectory() as folder:
        state, table, saved = make_vault(Path(folder)), {}, None
        with Host(state, Door(), engine=ENGINE) as host:
            call = host.session("test").call
            for action, name, other, hand in steps:
                if action == "enrol" and hand not in table:
                    call(enrolment.enrol, name, captures(hand), False)
                    table[hand] = name
                elif action == "remove" and name in table.values():
                    call(people.remove, name)
                    table = {hand: owner for hand, owner in table.items() if owner != name}
                elif action == "rename" and name in table.values() and other not in table.values():
                    call(people.rename, name, other)
                    table = {hand: other if owner == name else owner for hand, owner in table.items()}
                elif action == "rotate":
                    call(keys.rotate, make_key(state, KeyChoice("file", state / f"{hand}.key")))
                elif action == "backup":
                    saved = io.BytesIO(), dict(table)
                    call(backups.write, saved[0], BACKUP_KEY)
                elif action == "restore" and saved:
                    call(backups.restore, saved[0], BACKUP_KEY)
                    table = dict(saved[1])
                elif action == "fail":
                    mend = call(break_storage_now)
                    with suppress(VeinlockError):
                        call(enrolment.enrol, name, captures(hand), False)
                    mend()
                assert admitted(host.snapshot) == table
            assert call(health.verify) == []
        assert admitted_by(state) == table


@operation()
def break_storage_now(site):
    """On the worker, so that no write is under way."""
    return break_storage(site.state)
