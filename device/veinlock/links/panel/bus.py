"""The serial line to the panel."""

import select
from collections.abc import Callable
from typing import TypeVar

from osdp import Channel
from serial import Serial

from veinlock.errors import VeinlockError

WRITE_SECONDS = 0.5  # a line that takes no reply for this long is stuck

Result = TypeVar("Result")


class Bus(Channel):
    """libosdp calls this from C, which no exception can cross, so a fault is kept for `wait` to raise."""

    def __init__(self, device: str, baud: int) -> None:
        self._device = device
        self._fault: OSError | None = None
        try:
            self._port = Serial(device, baud, timeout=0, write_timeout=WRITE_SECONDS, exclusive=True)
        except OSError as error:
            raise self._explain(error) from None

    def wait(self, seconds: float) -> bool:
        """Whether bytes arrive within this time."""
        if self._fault:
            raise self._explain(self._fault)
        return bool(select.select([self._port], [], [], seconds)[0])

    def read(self, max_bytes: int) -> bytes:
        return self._attempt(lambda: self._port.read(max_bytes)) or b""

    def write(self, buf: bytes) -> int:
        return self._attempt(lambda: self._port.write(buf)) or 0

    def flush(self) -> None:
        self._attempt(lambda: self._port.read(self._port.in_waiting))

    def close(self) -> None:
        self._port.close()

    def _attempt(self, action: Callable[[], Result]) -> Result | None:
        try:
            return action()
        except OSError as error:
            self._fault = error
            return None

    def _explain(self, error: OSError) -> VeinlockError:
        return VeinlockError(f"cannot use {self._device} ({error}); check the adapter and osdp.device")
