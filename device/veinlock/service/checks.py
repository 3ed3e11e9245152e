"""The doctor's operations on a running daemon, which holds the camera and the pins."""

from functools import partial
from typing import TYPE_CHECKING, cast

from veinlock.door.events import Alarm, Kind
from veinlock.errors import VeinlockError
from veinlock.links.status import check_links
from veinlock.operations.registry import operation
from veinlock.operations.session import Session
from veinlock.operations.site import Site
from veinlock.service.findings import Check, Findings
from veinlock.service.vault_checks import check_vault

if TYPE_CHECKING:
    from veinlock.service.controls import Controls

MAX_WAIT_SECONDS = 30  # for a hand; the door opens for nobody meanwhile
SURVEY_SECONDS = 90  # beyond that wait, to let a slow camera start

_ALARM_MENDS = {
    Alarm.FORCED: "the door was opened while locked; shut it",
    Alarm.HELD_OPEN: "the door is being held open; shut it",
    Alarm.BLINDED: "outside light drowns the reader's own; shade it",
    Alarm.RECOGNITION: "recognition failed on the last hand; see 'journalctl -u veinlock'",
}


def run_checks(session: Session, wait_seconds: float = 0, picture: bool = False) -> Findings:
    """Every check. The hardware's are left out if no daemon is running."""
    vault = session.call(check_vault)
    door = session.call(check_door, wait_seconds, picture)
    return Findings((*vault, *door.checks, *session.call(check_links)), door.picture)


@operation(uses_vault=False)
def check_door(site: Site, wait_seconds: float, picture: bool) -> Findings:
    if picture:
        site.record("pictures_taken", detail="1 frame, by the doctor")
    if site.door is None:
        return Findings(())
    from veinlock.service.rig_checks import check_rig

    controls = cast("Controls", site.door)
    wait_seconds = min(wait_seconds, MAX_WAIT_SECONDS)
    job = partial(check_rig, config=controls.config, wait_seconds=wait_seconds, picture=picture)
    try:
        findings = controls.reader.borrow(job).result(wait_seconds + SURVEY_SECONDS)
    except TimeoutError:
        raise VeinlockError("the daemon's reader does not answer; restart the service") from None
    status = controls.status
    checks = [Check("alarm", "fault", mend) for alarm, mend in _ALARM_MENDS.items() if alarm in status.alarms]
    if status.locked_out:
        checks.append(Check("lockout", "warning", "too many misses; wait, or use 'veinlock clear-lockout'"))
    return Findings((*findings.checks, *checks), findings.picture)


@operation(uses_vault=False)
def pulse_lock(site: Site, by: str) -> bool:
    """Have the daemon unlock the door once. With none running this only logs it, and answers False."""
    if site.door is None:
        site.record(Kind.UNLOCKED.value)
        return False
    if not cast("Controls", site.door).unlock(by):
        raise VeinlockError("the door has too many commands waiting; try again")
    return True
