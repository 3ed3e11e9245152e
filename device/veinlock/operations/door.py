"""What an administrator can tell the door."""

from veinlock.errors import VeinlockError
from veinlock.hardware.clock import EARLIEST_DATE
from veinlock.operations.registry import operation
from veinlock.operations.site import Site

LATEST_TIME = 2**33  # Unix seconds, in the year 2242; anything later is a slip of the keys


@operation()
def clear_lockout(site: Site) -> None:
    """Forget the misses. A running door does so even if the disk cannot be written."""
    if site.door:
        site.door.clear_lockout()
    site.journal.save_counters("lockout", {})
    site.record("lockout_cleared")
    site.flush()
    if site.journal.failure and not site.door:
        raise site.journal.failure


@operation()
def set_time(site: Site, now: float) -> None:
    """Vouch for the time, in Unix seconds, so that people with schedules can enter."""
    if not EARLIEST_DATE.timestamp() <= now <= LATEST_TIME:
        raise VeinlockError("that date cannot be today's; give the present date and time")
    site.running_door().trust_time(now)
    site.record("time_set")
