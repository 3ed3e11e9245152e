"""The Pi's header, through the RPi.GPIO API. The rpi-lgpio package supplies it on every model."""

from collections.abc import Iterator
from contextlib import contextmanager

from veinlock.hardware.pins import PinError


@contextmanager
def _explained(action: str, mend: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # lgpio's own error class derives straight from Exception
        raise PinError(f"cannot {action}: {error}; {mend}") from error


class GpioPins:
    """Never calls `cleanup`, which would leave the relay's pin floating with no pull at all."""

    def __init__(self) -> None:
        mend = "on a Raspberry Pi install python3-rpi-lgpio and join the gpio group; elsewhere add --simulate"
        with _explained("open the GPIO pins", mend):
            from RPi import GPIO

            GPIO.setmode(GPIO.BCM)
            GPIO.setwarnings(False)
        self._gpio = GPIO

    def claim_output(self, pin: int, level: bool) -> None:
        with _explained(f"claim GPIO {pin}", "stop whatever else uses it, or choose another pin"):
            self._gpio.setup(pin, self._gpio.OUT, initial=level)

    def claim_input(self, pin: int) -> None:
        with _explained(f"claim GPIO {pin}", "stop whatever else uses it, or choose another pin"):
            self._gpio.setup(pin, self._gpio.IN, pull_up_down=self._gpio.PUD_UP)

    def write(self, pin: int, level: bool) -> None:
        with _explained(f"write GPIO {pin}", "restart the service"):
            self._gpio.output(pin, level)

    def read(self, pin: int) -> bool:
        with _explained(f"read GPIO {pin}", "restart the service"):
            return bool(self._gpio.input(pin))
