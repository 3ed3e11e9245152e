"""What is wired to the header. Claiming it leaves the door locked and every light off."""

from veinlock.config import PinConfig
from veinlock.hardware.lights import PinLights
from veinlock.hardware.pins import Output, Pins, Switch


class Wiring:
    def __init__(self, pins: Pins, config: PinConfig) -> None:
        self.relay = Output(pins, config.relay, active_high=config.relay_active == "high")
        self.lights = PinLights(Output(pins, config.ir_left), Output(pins, config.ir_right))
        self._signals = [Output(pins, pin) for pin in (config.green_light, config.red_light, config.buzzer)]
        self.enrol_button = Switch(pins, config.enrol_button)
        self.exit_button = Switch(pins, config.exit_button)
        self.door_contact = Switch(pins, config.door_contact)

    def signal(self, green_red_buzzer: tuple[bool, bool, bool]) -> None:
        for output, on in zip(self._signals, green_red_buzzer, strict=True):
            output.set(on)
