"""Backup and restore. The caller opens the file, so the daemon needs no access to its folder."""

from datetime import UTC, datetime
from itertools import chain
from typing import BinaryIO

from veinlock.operations.registry import operation
from veinlock.operations.site import Site
from veinlock.vault import backup, keys
from veinlock.vault.backup import BackupKey, Summary
from veinlock.vault.errors import StorageError

CARRIED = ("people", "secrets", "log")  # the other documents belong to one board: counters, model, backups


@operation()
def write(site: Site, file: BinaryIO, key: BackupKey) -> int:
    """Write a backup, and count the people in it."""
    vault, event = site.vault, site.event("backed_up")
    documents = {name: value for name, value in vault.store.documents().items() if name in CARRIED}
    summary = Summary(event.time, event.time_trusted, documents)
    try:
        backup.write(file, key, summary, chain(vault.hand_blobs(), vault.log_blobs()))
    except OSError as error:
        raise StorageError(
            f"cannot write the backup ({error.strerror}); check that its disk has room"
        ) from error
    site.journal.record(event)
    return len(vault.people)


@operation()
def restore(site: Site, file: BinaryIO, key: BackupKey) -> None:
    """Replace the people and the links' secrets. A vault that has been used keeps its own log."""
    vault = site.vault
    summary, blobs = backup.read(file, key)
    documents = {name: value for name, value in vault.store.documents().items() if name != "secrets"}
    documents |= summary.documents
    if not vault.fresh:
        documents |= {"people": summary.documents.get("people", []), "log": vault.store.document("log")}
        blobs = chain((blob for blob in blobs if blob[0] != "log"), vault.log_blobs())
    event = site.event("restored", detail=describe(summary))
    site.rewrite(keys.salted_anew(site.state, vault.store.source), documents, blobs, event)


def describe(summary: Summary) -> str:
    return f"from a backup of {datetime.fromtimestamp(summary.created, UTC):%Y-%m-%d %H:%M} UTC"
