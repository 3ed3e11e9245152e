"""Reaching the operations, with the imports put off until a command runs."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from veinlock.operations.session import Session


def session(state: Path) -> "AbstractContextManager[Session]":
    from veinlock.operations.session import connect

    return connect(state)


def matching_session(state: Path, config: Path | None) -> "AbstractContextManager[Session]":
    """A session that judges hands as the door would. A running daemon keeps to its own config."""
    from veinlock.config import load_config
    from veinlock.operations.session import connect

    return connect(state, load_config(config).recognition.false_accept_rate)
