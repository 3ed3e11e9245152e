"""The door loop: hears the reader, reads the switches, and feeds the watchdog for as long as all is well."""

import math
import threading
import time

from veinlock.door.door import Door, Inputs
from veinlock.door.relay import Relay
from veinlock.errors import VeinlockError
from veinlock.hardware.wiring import Wiring
from veinlock.operations.host import Host
from veinlock.service.controls import Controls
from veinlock.service.notify import notify
from veinlock.service.reader_thread import Failed, Seen

TICK_SECONDS = 0.025  # a tap on a button lasts about four of these
WATCHDOG_SECONDS = 2  # between pings; the unit allows 30


def run_door(door: Door, relay: Relay, host: Host, controls: Controls, stop: threading.Event) -> None:
    fed = -math.inf
    while not stop.is_set():
        news = controls.reader.news(TICK_SECONDS)
        controls.carry_out(door)
        if isinstance(news, Seen):
            controls.latest_view = news.view
            if news.lighting_fault and door.dialogue is not None and not door.hand_dealt_with:
                door.dialogue.warn_of_lighting(news.lighting_fault)
            door.see(news.sighting)
        elif isinstance(news, Failed):
            door.reader_failed(news.alarm, news.detail)
        door.storage_ok = host.storage_ok
        door.tick(read_inputs(controls.rig.wiring))
        controls.reader.checks_lighting = door.dialogue is not None
        if not relay.alive:
            raise VeinlockError("the relay's pin could not be driven; run 'veinlock doctor'")
        if not controls.reader.alive:
            raise VeinlockError("the reader has stopped answering; start the daemon again")
        if time.monotonic() - fed >= WATCHDOG_SECONDS:
            notify("WATCHDOG=1")
            fed = time.monotonic()


def read_inputs(wiring: Wiring) -> Inputs:
    return Inputs(
        enrol_down=bool(wiring.enrol_button.closed()),
        exit_down=bool(wiring.exit_button.closed()),
        door_shut=wiring.door_contact.closed(),
    )
