"""Private files that are on the disk whole or not at all."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from veinlock.vault.errors import StorageError

FILE_MODE = 0o600
FOLDER_MODE = 0o700


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """Report a failure of the disk as one line about `path`."""
    try:
        yield
    except OSError as error:
        raise StorageError(
            f"cannot write {path} ({error.strerror}); check that its folder exists, is writable and has room"
        ) from error


def make_folder(folder: Path) -> None:
    """Make a private folder. One that already holds something, or is shared, keeps its permissions."""
    with writing_to(folder):
        if not folder.exists():
            make_parent(folder)
            folder.mkdir(FOLDER_MODE)
            sync(folder.parent)
        elif not any(folder.iterdir()) and not folder.stat().st_mode & stat.S_ISVTX:
            folder.chmod(FOLDER_MODE)


def make_parent(path: Path) -> None:
    if not path.parent.exists():
        make_folder(path.parent)


def create_private(path: Path, owner_of: Path | None = None) -> BinaryIO:
    """Create `path` afresh, never through a link.

    Root gives it to the owner of `owner_of`, so that `sudo veinlock` leaves nothing the service cannot read.
    """
    path.unlink(missing_ok=True)
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL, FILE_MODE)
    if owner_of is not None and os.geteuid() == 0:
        owner = owner_of.stat()
        os.fchown(descriptor, owner.st_uid, owner.st_gid)
    return os.fdopen(descriptor, "w+b")


@contextmanager
def replacing(path: Path, owner_of: Path | None = None) -> Iterator[BinaryIO]:
    """Give a file to write. It takes the name `path` only once it is whole and synced."""
    partial = path.parent / f".{path.name}.partial"
    try:
        with writing_to(path):
            with create_private(partial, owner_of) as file:
                yield file
            put_in_place(partial, path)
    finally:
        discard(partial)


def put_in_place(finished: Path, path: Path) -> None:
    """Rename, with the content synced before it and the new name after it."""
    sync(finished)
    finished.replace(path)
    sync(path.parent)


def discard(path: Path) -> None:
    """Delete a leftover, if the disk allows."""
    with suppress(OSError):
        path.unlink()


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
