"""Sealed records: each is under AES-GCM and bound to its table and name, so none can pass as another.

There are two sorts. A *blob* means the same for as long as its name exists, so an older copy gains nothing.
A *document* is JSON that changes. The head document lists the current GCM tag of every other one and is
rewritten with each of them, so an old document disagrees with the head, and an old head with some document.
"""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from veinlock.errors import VeinlockError
from veinlock.vault.database import Database
from veinlock.vault.errors import DamagedError, StorageError
from veinlock.vault.keys import KeySource, unlock

NONCE_BYTES = 12  # random; safe for 2**32 records under one key
TAG_BYTES = 16
HEAD = "head"

Blob = tuple[str, str, bytes]  # table, name, content


class Store:
    """One vault file under one key. Documents are kept in memory; callers must not change them in place."""

    def __init__(self, database: Database, source: KeySource) -> None:
        self.database = database
        self.source = source
        self._cipher = AESGCM(unlock(database.path.parent, source))
        self._documents: dict[str, Any] = {HEAD: {"generation": 0, "tags": {}}}
        self._sealed_head: bytes | None = None

    @classmethod
    def open(cls, path: Path) -> Self:
        database = Database(path)
        try:
            database.check_format()
            store = cls(database, database.key_source())
            store._load(database)
        except BaseException:
            database.close()
            raise
        return store

    def document(self, name: str, default: Any = None) -> Any:
        return self._documents.get(name, default)

    def documents(self) -> dict[str, Any]:
        return {name: value for name, value in self._documents.items() if name != HEAD}

    def version(self, name: str) -> str:
        """A value that changes whenever the document does."""
        return self._documents[HEAD]["tags"].get(name, "")

    def blob(self, table: str, name: str) -> bytes:
        return self._unseal(table, name, self.database.get(table, name))

    def put_document(self, name: str, value: Any) -> None:
        head = self._documents[HEAD]
        tag = self._write_document(name, value)[-TAG_BYTES:].hex()
        self._documents[HEAD] = head | {"tags": head["tags"] | {name: tag}}

    def put_blob(self, table: str, name: str, content: bytes) -> bytes:
        nonce = os.urandom(NONCE_BYTES)
        sealed = nonce + self._cipher.encrypt(nonce, content, f"{table}/{name}".encode())
        self.database.put(table, name, sealed)
        return sealed

    def fill(self, documents: dict[str, Any], blobs: Iterable[Blob]) -> None:
        for name, value in documents.items():
            self.put_document(name, value)
        for blob in blobs:
            self.put_blob(*blob)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All that is put inside reaches the disk, synced, or none of it reaches disk or memory."""
        before = dict(self._documents), self._sealed_head
        try:
            with self.database.transaction():
                if self.database.get("documents", HEAD) != self._sealed_head:
                    raise self.database.damaged("it was changed while in use")
                yield
                head = self._documents[HEAD]
                if head is not before[0][HEAD]:
                    head = head | {"generation": head["generation"] + 1}
                    self._sealed_head = self._write_document(HEAD, head)
        except BaseException as error:
            self._documents, self._sealed_head = before
            if isinstance(error, StorageError | DamagedError):
                with suppress(VeinlockError):
                    self.reconnect()
            raise

    def reconnect(self) -> None:
        """Open the file again: a connection made while the disk was read-only stays read-only."""
        database = Database(self.database.path)
        try:
            self._load(database)
        except BaseException:
            database.close()
            raise
        self.database.close()
        self.database = database

    def _load(self, database: Database) -> None:
        sealed_head = database.get("documents", HEAD)
        head = json.loads(self._unseal("documents", HEAD, sealed_head))
        if head["generation"] < self._documents[HEAD]["generation"]:
            raise database.damaged("an older copy was put in its place")
        documents = {HEAD: head}
        for name, tag in head["tags"].items():
            sealed = database.get("documents", name) or b""
            if sealed[-TAG_BYTES:].hex() != tag:
                raise database.damaged(f"the record '{name}' is not the one last written")
            documents[name] = json.loads(self._unseal("documents", name, sealed))
        if database.count("documents") != len(documents):
            raise database.damaged("its list of records is not the one last written")
        self._documents, self._sealed_head = documents, sealed_head

    def _write_document(self, name: str, value: Any) -> bytes:
        self._documents[name] = value
        return self.put_blob("documents", name, to_json(value))

    def _unseal(self, table: str, name: str, sealed: bytes | None) -> bytes:
        if sealed is None or len(sealed) < NONCE_BYTES + TAG_BYTES:
            raise self.database.damaged(f"the record {table}/{name} is missing")
        try:
            return self._cipher.decrypt(
                sealed[:NONCE_BYTES], sealed[NONCE_BYTES:], f"{table}/{name}".encode()
            )
        except InvalidTag:
            raise self.database.damaged(f"the record {table}/{name} was altered") from None


def to_json(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def pack(parts: list[bytes]) -> bytes:
    """Join byte strings, each after its length."""
    return b"".join(piece for part in parts for piece in (len(part).to_bytes(4), part))


def unpack(packed: bytes) -> list[bytes]:
    parts, start = [], 0
    while start < len(packed):
        end = start + 4 + int.from_bytes(packed[start : start + 4])
        parts.append(packed[start + 4 : end])
        start = end
    return parts
