"""Taking charge of the real pins, and being told to let go of them."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from veinlock.config import Config, ConfigError, PinConfig
from veinlock.hardware.rig import Rig, pi_rig
from veinlock.vault.errors import StorageError
from veinlock.vault.files import replacing

ACTIVE_LOW_MARK = "relay-active-low"  # an empty file in the state folder


def claim_rig(state: Path, config: Config) -> Rig:
    """Drive the relay idle, unless the config has lost the line that says which level that is."""
    with suppress(PermissionError):
        if "relay_active" not in config.pins.model_fields_set and (state / ACTIVE_LOW_MARK).exists():
            raise ConfigError(
                "pins.relay_active was low and is now missing from the config, which may be cut short; "
                "write it in again, as low or high"
            )
    return pi_rig(config)


def remember_polarity(state: Path, pins: PinConfig) -> None:
    mark = state / ACTIVE_LOW_MARK
    with suppress(OSError, StorageError):  # the door must run on a disk that cannot be written
        if pins.relay_active == "high":
            mark.unlink(missing_ok=True)
        elif not mark.exists():
            with replacing(mark, owner_of=state):
                pass


@contextmanager
def stop_on_signals() -> Iterator[threading.Event]:
    """Turn a request to end the process into an event, so that the door is locked on the way out."""
    stop = threading.Event()
    requests = signal.SIGTERM, signal.SIGINT, signal.SIGHUP
    earlier = {number: signal.signal(number, lambda *_: stop.set()) for number in requests}
    try:
        yield stop
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
