"""The doctor's round: through the daemon if one is running, and otherwise on the hardware itself."""

from contextlib import ExitStack, closing
from pathlib import Path

from veinlock.config import Config
from veinlock.door.relay import Relay
from veinlock.errors import VeinlockError
from veinlock.hardware.clock import SystemClock
from veinlock.hardware.rig import Rig
from veinlock.operations.session import DaemonSession, Session, command_line_user, connect
from veinlock.service.checks import pulse_lock, run_checks
from veinlock.service.claim import claim_rig, stop_on_signals
from veinlock.service.findings import Check, Findings
from veinlock.service.rig_checks import check_clock, check_rig

_PULSED = Check(
    "lock",
    "ok",
    "pulsed once; if the lock is free now, pins.relay_active is wrong or the lock is on the wrong contact",
)


def examine(state: Path, config: Config, wait_seconds: float, picture: bool, unlock: bool) -> Findings:
    with ExitStack() as stack:
        session: Session | None = None
        try:
            session = stack.enter_context(connect(state, config.recognition.false_accept_rate))
            found = run_checks(session, wait_seconds, picture)
        except VeinlockError as error:
            found = Findings((Check("vault", "fault", str(error)),))
        if isinstance(session, DaemonSession):
            pulsed = [_PULSED] if unlock and session.call(pulse_lock, command_line_user()) else []
            return Findings((*found.checks, *pulsed), found.picture)
        checks = [
            Check("daemon", "warning", "not running, so no hand opens the door; start it"),
            *found.checks,
        ]
        try:
            rig = claim_rig(state, config)
        except VeinlockError as error:
            return Findings((*checks, check_clock(SystemClock()), Check("pins", "fault", str(error))))
        with closing(rig.camera):
            found = check_rig(rig, config, wait_seconds, picture)
        if unlock:
            if session is not None:
                session.call(pulse_lock, command_line_user())
            _pulse(rig, config)
        return Findings((*checks, *found.checks, *[_PULSED] * unlock), found.picture)


def _pulse(rig: Rig, config: Config) -> None:
    with stop_on_signals() as stop, Relay(rig.wiring.relay.set, config.door.unlock_seconds) as relay:
        relay.unlock()
        stop.wait(config.door.unlock_seconds)
