"""What the vault holds, whether all of it is intact, and mending what can be mended."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain

from veinlock.errors import VeinlockError
from veinlock.operations import automatic_backup, model_files, wire
from veinlock.operations.registry import operation
from veinlock.operations.site import Site
from veinlock.vault import keys, log
from veinlock.vault.errors import DamagedError
from veinlock.vault.store import to_json
from veinlock.vault.vault import damaged_hand, hand_ids

_REPAIR = "use `veinlock vault repair`"


@wire.record
@dataclass(frozen=True)
class Status:
    people: int
    hands: int
    administrators: int
    fresh: bool
    key_kind: str  # "firmware", "tpm" or "file"
    key: str  # in words
    model: str  # its SHA-256, or "shipped"
    daemon: bool
    storage_fault: str | None  # why the last write failed
    backup_folder: str | None  # of automatic backups
    last_backup: float | None  # Unix seconds


@operation()
def status(site: Site) -> Status:
    vault, backup = site.vault, automatic_backup.settings(site) or {}
    return Status(
        people=len(vault.people),
        hands=len(hand_ids(vault.people)),
        administrators=sum(person.administrator for person in vault.people),
        fresh=vault.fresh,
        key_kind=vault.store.source.kind,
        key=keys.describe(site.state, vault.store.source),
        model=model_files.installed(vault)["current"],
        daemon=site.door is not None,
        storage_fault=str(site.journal.failure) if site.journal.failure else None,
        backup_folder=backup.get("folder"),
        last_backup=backup.get("last"),
    )


@operation()
def verify(site: Site) -> list[str]:
    """Read the key and every record from the disk again. Each fault is one line with its mend."""
    store = site.vault.store
    try:
        keys.unlock(site.state, store.source)
        store.reconnect()
        model_files.checked_path(site.state, model_files.installed(site.vault)["current"])
        return list(_faults(site))
    except VeinlockError as error:
        return [str(error)]


@operation()
def repair(site: Site) -> None:
    """Copy what is intact to a new file, with a `log_gap` event for lost events. Remake lost templates."""
    vault, store = site.vault, site.vault.store
    gaps = [
        ("log", str(block), to_json([log.to_row(site.event("log_gap", detail=log.describe_loss(block)))]))
        for block in _lost_blocks(site)
    ]
    blobs = chain(vault.hand_blobs(), vault.log_blobs(), gaps)
    site.rewrite(keys.salted_anew(site.state, store.source), store.documents(), blobs, site.event("repaired"))
    site.matcher.reload()


def _faults(site: Site) -> Iterator[str]:
    vault, database = site.vault, site.vault.store.database
    for person in vault.people:
        for hand in person.hands:
            if _is_damaged(vault.regions, hand.id):
                yield str(damaged_hand(person, hand))
            elif _is_damaged(vault.templates, hand.id):
                yield f"the template of the {hand.side} hand of {person.name} was altered; {_REPAIR}"
    for block in _lost_blocks(site):
        yield f"in the log, {log.describe_loss(block)}; {_REPAIR}"
    hands, blocks = len(hand_ids(vault.people)), len(log.blocks(vault.store)) - 1
    if max(database.count("regions"), database.count("templates")) > hands or database.count("log") > blocks:
        yield f"a record that was erased has been put back, though it is not used; {_REPAIR}"
    if not database.is_sound():
        yield f"the structure of {database.path} is damaged; {_REPAIR}"


def _lost_blocks(site: Site) -> list[int]:
    store = site.vault.store
    return [block for block in log.blocks(store) if _is_damaged(log.read_block, store, block)]


def _is_damaged(read: Callable[..., object], *arguments: object) -> bool:
    try:
        read(*arguments)
    except DamagedError:
        return True
    return False
