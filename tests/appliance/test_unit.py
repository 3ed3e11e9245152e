import shutil
import subprocess
from pathlib import Path

import pytest

SYSTEMD = Path(__file__).parents[2] / "systemd"

pytestmark = pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")


def analyse(*arguments):
    return subprocess.run(["systemd-analyze", *arguments], capture_output=True, text=True)


def test_the_unit_and_its_drop_in_verify_cleanly(tmp_path):
    unit = (SYSTEMD / "veinlock.service").read_text() + (SYSTEMD / "veinlock-tpm.conf").read_text()
    installed = tmp_path / "veinlock.service"
    installed.write_text(unit.replace("/opt/veinlock/current/bin/veinlock", shutil.which("true")))
    result = analyse("verify", "--recursive-errors=no", installed)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


def test_the_units_exposure_is_at_most_two_and_a_half():
    result = analyse("security", "--offline=true", "--threshold=25", SYSTEMD / "veinlock.service")
    assert result.returncode == 0, result.stdout
