"""Backups that make themselves: after each change of people or secrets, and daily for the log."""

import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from veinlock.errors import VeinlockError
from veinlock.operations import backups
from veinlock.operations.registry import operation
from veinlock.operations.site import Site, now
from veinlock.vault.backup import BackupKey
from veinlock.vault.files import discard, replacing
from veinlock.vault.records import Event, new_id

DEFAULT_KEEP = 10
MAX_AGE_S = 24 * 3600

_DOCUMENT = "automatic_backup"


@operation()
def switch_on(site: Site, folder: Path, key: BackupKey, keep: int = DEFAULT_KEEP) -> Path:
    """Make the first backup now, so that a folder the daemon cannot write is found out at once."""
    if keep < 1:
        raise VeinlockError(f"keep at least 1 backup, not {keep}")
    earlier = settings(site) or {"series": new_id()[:6], "count": 0}
    chosen = earlier | {"folder": str(folder.absolute()), "key": vars(key), "keep": keep}
    return _back_up(site, chosen, site.event("automatic_backup_on"))


@operation()
def switch_off(site: Site) -> None:
    with site.change(site.event("automatic_backup_off")):
        site.vault.store.put_document(_DOCUMENT, None)


def settings(site: Site) -> dict[str, Any] | None:
    return site.vault.store.document(_DOCUMENT)


def content_version(site: Site) -> str:
    """Changes whenever something worth backing up at once does."""
    return f"{site.vault.store.version('people')}/{site.vault.store.version('secrets')}"


def run_if_due(site: Site) -> VeinlockError | None:
    """Returns the fault, if it failed; that is logged too."""
    chosen = settings(site)
    if chosen is None or site.journal.failure:
        return None
    if chosen["version"] == content_version(site) and abs(now(site.door)[0] - chosen["last"]) < MAX_AGE_S:
        return None
    try:
        _back_up(site, chosen)
    except VeinlockError as error:
        site.record("backup_failed", detail="try `veinlock backup FILE` and check the backup folder")
        return error
    return None


def _back_up(site: Site, chosen: dict[str, Any], *events: Event) -> Path:
    """Files are ordered by a count, not by their date, since a Pi's clock can be wrong."""
    folder, count, time = Path(chosen["folder"]), chosen["count"] + 1, now(site.door)[0]
    prefix = f"veinlock-{chosen['series']}-"
    path = folder / f"{prefix}{count:06}-{datetime.fromtimestamp(time, UTC):%Y-%m-%d}.backup"
    with replacing(path) as file:
        backups.write(site, file, BackupKey(**chosen["key"]))
    done = chosen | {"count": count, "last": time, "version": content_version(site)}
    with site.change(*events):
        site.vault.store.put_document(_DOCUMENT, done)
    for old in folder.glob(f"{prefix}*.backup"):
        number = re.match(r"\d+", old.name.removeprefix(prefix))
        if number and int(number[0]) <= count - chosen["keep"]:
            discard(old)
    return path
