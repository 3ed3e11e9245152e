"""The hardware that the daemon runs on."""

from dataclasses import dataclass

from veinlock.config import Config
from veinlock.hardware.camera import Camera
from veinlock.hardware.camera_process import CameraProcess
from veinlock.hardware.clock import Clock, SystemClock
from veinlock.hardware.gpio import GpioPins
from veinlock.hardware.lights import Lights
from veinlock.hardware.wiring import Wiring


@dataclass(frozen=True)
class Rig:
    wiring: Wiring
    lights: Lights
    camera: Camera
    clock: Clock


def pi_rig(config: Config) -> Rig:
    """Claim the pins. The camera starts with the first capture."""
    wiring = Wiring(GpioPins(), config.pins)
    return Rig(wiring, wiring.lights, CameraProcess(config.camera), SystemClock())
