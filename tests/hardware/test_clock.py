import time

import pytest

from veinlock.hardware.clock import SystemClock


def write(path, text):
    path.parent.mkdir(parents=True)
    path.write_text(text)


def test_the_date_is_trusted_only_once_ntp_has_set_it(tmp_path):
    clock = SystemClock(tmp_path)
    assert clock.now() is None
    write(tmp_path / "run/systemd/timesync/synchronized", "")
    assert clock.now().timestamp() == pytest.approx(time.time(), abs=60)


@pytest.mark.parametrize(
    ("battery", "system", "trusted"),
    [
        (2_000_000_001, 2e9, True),
        (12, 2e9, False),
        (12, 12, False),
        (2_000_003_600, 2e9, False),
        ("", 2e9, False),
    ],
)
def test_a_battery_clock_counts_only_if_it_kept_time_and_the_system_took_it(
    tmp_path, monkeypatch, battery, system, trusted
):
    monkeypatch.setattr(time, "time", lambda: system)
    write(tmp_path / "sys/class/rtc/rtc0/since_epoch", f"{battery}\n")
    assert (SystemClock(tmp_path).now() is not None) == trusted


def test_an_administrators_word_sets_the_doors_time(tmp_path):
    clock = SystemClock(tmp_path)
    clock.vouch(2e9)
    assert clock.now().timestamp() == pytest.approx(2e9, abs=60)
