"""Where the door's events go: to the vault's log, and without any identity to the system journal."""

import logging
from typing import Any

from veinlock.door.events import Kind, Report
from veinlock.operations.host import Host
from veinlock.service.controls import Controls
from veinlock.vault.records import Event

logger = logging.getLogger("veinlock")


def reporter(host: Host, controls: Controls) -> Report:
    def report(kind: Kind, **fields: str | None) -> None:
        words: dict[str, Any] = {name: str(value) for name, value in fields.items() if value is not None}
        host.record(Event(str(kind), *controls.now(), **words))

    return report


def write_to_journal(event: Event) -> None:
    level = logging.WARNING if event.kind in (Kind.ALARM, Kind.LOCKOUT) else logging.INFO
    logger.log(level, "%s", ": ".join(part for part in (event.kind, event.reason, event.detail) if part))
