"""Stands in for RPi.GPIO. Levels go to files in $FAKE_HARDWARE and, as on a Pi, outlive the process."""

import os
from pathlib import Path

BCM = 11
PUD_OFF = 20
PUD_UP = 22
OUT = 0
IN = 1

_folder = Path(os.environ["FAKE_HARDWARE"])


def setmode(new_mode):
    assert new_mode == BCM


def setwarnings(value):
    pass


def setup(chanlist, direction, pull_up_down=PUD_OFF, initial=None):
    if direction == OUT:
        assert initial is not None
        output(chanlist, initial)


def input(channel):
    return 1


def output(channel, value):
    with (_folder / f"gpio{channel}").open("a") as levels:
        levels.write(str(int(value)))
