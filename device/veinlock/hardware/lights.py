"""The two infrared LED banks, either side of the camera."""

from enum import Flag
from typing import Protocol

from veinlock.hardware.pins import Output


class Banks(Flag):
    NONE = 0
    LEFT = 1
    RIGHT = 2
    BOTH = LEFT | RIGHT


class Lights(Protocol):
    def switch(self, banks: Banks) -> None:
        """Light exactly `banks`, at once."""


class PinLights:
    def __init__(self, left: Output, right: Output) -> None:
        self._left = left
        self._right = right

    def switch(self, banks: Banks) -> None:
        self._left.set(Banks.LEFT in banks)
        self._right.set(Banks.RIGHT in banks)
