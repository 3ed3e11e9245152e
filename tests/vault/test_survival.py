import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from tests.vault import damage
from tests.vault.interruptions import CHANGES


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
@pytest.mark.parametrize("change", CHANGES)
def test_a_writer_killed_at_any_write_leaves_the_old_vault_or_the_new_and_success_is_synced(change):
    command = [sys.executable, "-m", "tests.vault.interruptions", change, "signal=KILL"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    results = json.loads(done.stdout)
    assert results["signal=KILL"].keys() == {"old", "new"}
    assert results["unsynced"] == []


def test_random_damage_never_gives_a_wrong_person_a_traceback_or_a_fresh_start(tmp_path):
    outcomes = damage.run(tmp_path, times=100, seed=1)
    assert {target for target, outcome in outcomes if outcome == "refused"} == set(damage.TARGETS)
    assert outcomes["vault.db", "reported"]
