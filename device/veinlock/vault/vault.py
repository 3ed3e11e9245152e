"""People and their hands, on top of sealed records."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from veinlock.vault import log
from veinlock.vault.database import Database
from veinlock.vault.errors import DamagedError, MissingVaultError
from veinlock.vault.files import create_private, discard, put_in_place, writing_to
from veinlock.vault.keys import KeySource
from veinlock.vault.records import EnrolledHand, Person, Templates
from veinlock.vault.store import Blob, Store, pack, unpack

VAULT_FILE = "vault.db"
UNFINISHED_FILE = "vault.db.new"


class Vault:
    """An open vault. The caller holds the state folder's lock and changes it only inside `transaction`."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.transaction = store.transaction
        self._parsed: tuple[str, tuple[Person, ...]] = ("", ())

    @classmethod
    def open(cls, state: Path) -> Self:
        if not (state / VAULT_FILE).exists():
            raise missing_vault(state)
        discard(state / UNFINISHED_FILE)
        return cls(Store.open(state / VAULT_FILE))

    def close(self) -> None:
        self.store.database.close()

    @property
    def people(self) -> tuple[Person, ...]:
        version = self.store.version("people")
        if version != self._parsed[0]:
            self._parsed = version, tuple(map(Person.from_stored, self.store.document("people", [])))
        return self._parsed[1]

    @property
    def fresh(self) -> bool:
        """Whether nobody was ever enrolled. An emptied vault is not fresh."""
        return self.store.document("people") is None

    def set_people(self, people: Sequence[Person]) -> None:
        """Replace the list of people, and erase every hand that is no longer on it."""
        for hand_id in hand_ids(self.people) - hand_ids(people):
            self.store.database.delete("regions", hand_id)
            self.store.database.delete("templates", hand_id)
        self.store.put_document("people", [person.to_stored() for person in people])
        self._parsed = self.store.version("people"), tuple(people)

    def regions(self, hand_id: str) -> list[bytes]:
        return unpack(self.store.blob("regions", hand_id))

    def put_regions(self, hand_id: str, regions: list[bytes]) -> None:
        self.store.put_blob("regions", hand_id, pack(regions))

    def templates(self, hand_id: str) -> Templates:
        model, *blobs = unpack(self.store.blob("templates", hand_id))
        return Templates(model.decode(), tuple(blobs))

    def put_templates(self, hand_id: str, templates: Templates) -> None:
        self.store.put_blob("templates", hand_id, pack([templates.model.encode(), *templates.blobs]))

    def hand_blobs(self) -> Iterator[Blob]:
        """Every hand's records, for a copy. A damaged template is left out, since it is only a cache."""
        for person in self.people:
            for hand in person.hands:
                try:
                    yield "regions", hand.id, self.store.blob("regions", hand.id)
                except DamagedError as error:
                    raise damaged_hand(person, hand) from error
                with suppress(DamagedError):
                    yield "templates", hand.id, self.store.blob("templates", hand.id)

    def log_blobs(self) -> Iterator[Blob]:
        """The log's full blocks, for a copy. A damaged one is left out, so the copy shows the same gap."""
        for block in log.blocks(self.store)[:-1]:
            with suppress(DamagedError):
                yield "log", str(block), self.store.blob("log", str(block))


@contextmanager
def building(state: Path, source: KeySource) -> Iterator[Store]:
    """Give an empty store to fill. It replaces the folder's vault, if any, in one step or not at all."""
    unfinished = state / UNFINISHED_FILE
    try:
        with writing_to(state / VAULT_FILE):
            create_private(unfinished, owner_of=state).close()
            store = Store(Database(unfinished), source)
            try:
                store.database.lay_out()
                with store.transaction():
                    store.database.set_key_source(source)
                    yield store
            finally:
                store.database.close()
            # A journal left by a lost or ruined vault would be played back into the new one.
            (state / f"{VAULT_FILE}-journal").unlink(missing_ok=True)
            put_in_place(unfinished, state / VAULT_FILE)
    finally:
        discard(unfinished)


def hand_ids(people: Sequence[Person]) -> set[str]:
    return {hand.id for person in people for hand in person.hands}


def damaged_hand(person: Person, hand: EnrolledHand) -> DamagedError:
    return DamagedError(
        f"the stored {hand.side} hand of {person.name} is damaged or was tampered with; "
        "remove it and enrol it again, or use `veinlock restore`"
    )


def missing_vault(state: Path) -> MissingVaultError:
    return MissingVaultError(
        f"there is no vault in {state}; check --state, bring one back with `veinlock restore`, "
        "or make a new one with `veinlock init`"
    )
