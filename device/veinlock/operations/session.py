"""Calling operations: through the daemon if one is running, or else directly, under the folder's lock."""

import os
import pwd
import socket
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

from veinlock.errors import VeinlockError
from veinlock.operations import automatic_backup, wire
from veinlock.operations.engine import Engine
from veinlock.operations.errors import Refused
from veinlock.operations.folder import StateFolder
from veinlock.operations.registry import name_of
from veinlock.operations.site import DEFAULT_FALSE_ACCEPT_RATE, Site

LOCK_POLL_S = 0.05
LOCK_NOTICE_S = 3  # after this long, say why nothing is happening
LOCK_PATIENCE_S = 600  # another command may be enrolling a thousand people

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


class Session(Protocol):
    def call(
        self,
        operation: Callable[Concatenate[Site, Parameters], Result],
        /,
        *args: Parameters.args,
        **kwargs: Parameters.kwargs,
    ) -> Result: ...


class DirectSession:
    def __init__(self, site: Site, by: str) -> None:
        self._site, self._by = site, by

    def call(self, operation: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Result:
        return self._site.run(self._by, lambda: operation(self._site, *args, **kwargs))


class DaemonSession:
    """One connection for each call."""

    def __init__(self, folder: StateFolder, by: str) -> None:
        self._folder, self._by = folder, by

    def call(self, operation: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Result:
        files: list[int] = []
        request = wire.encode([name_of(operation), self._by, args, kwargs], files)
        say = next(filter(callable, [*args, *kwargs.values()]), print)
        for reply in self._exchange(request, files):
            if "say" in reply:
                say(reply["say"])
            elif "error" in reply:
                raise (
                    Refused(reply["error"], reply["reason"])
                    if reply["reason"]
                    else VeinlockError(reply["error"])
                )
            else:
                return reply["result"]
        raise VeinlockError("the daemon stopped before it answered; check whether the change was made")

    def _exchange(self, request: bytes, files: list[int]) -> Iterator[dict[str, Any]]:
        connection = self._folder.dial()
        if connection is None:
            return
        with connection, connection.makefile("rb") as replies, suppress(ConnectionError):
            socket.send_fds(connection, [b"\n"], files)
            connection.sendall(request)
            yield from (wire.decode(line) for line in replies if line.endswith(b"\n"))


@contextmanager
def connect(
    state: Path, false_accept_rate: float = DEFAULT_FALSE_ACCEPT_RATE, engine: Engine | None = None
) -> Iterator[Session]:
    """A session for this process's user. A running daemon uses its own rate and engine."""
    with closing(StateFolder(state)) as folder:
        if not lock_unless_served(folder, state):
            yield DaemonSession(folder, command_line_user())
            return
        with closing(Site(state, None, false_accept_rate, engine)) as site:
            before = automatic_backup.content_version(site)
            yield DirectSession(site, command_line_user())
            if automatic_backup.content_version(site) != before and (
                fault := automatic_backup.run_if_due(site)
            ):
                print(f"veinlock: the automatic backup failed: {fault}", file=sys.stderr)


def lock_unless_served(folder: StateFolder, state: Path, patience_s: float = LOCK_PATIENCE_S) -> bool:
    """Wait until the lock is ours (True) or a daemon answers (False)."""
    for attempt in range(int(patience_s / LOCK_POLL_S) + 1):
        if folder.try_lock():
            return True
        if connection := folder.dial():
            connection.close()
            return False
        if attempt == int(LOCK_NOTICE_S / LOCK_POLL_S):
            print(f"veinlock: waiting for another command to finish with {state}", file=sys.stderr)
        time.sleep(LOCK_POLL_S)
    raise VeinlockError(f"another veinlock process holds {state} and does not answer; stop it and try again")


def command_line_user() -> str:
    """Who is asking, for the log. Under sudo it is the person who typed it."""
    user = os.geteuid()
    if user == 0 and "SUDO_USER" in os.environ:
        return f"cli:{os.environ['SUDO_USER']}"
    try:
        return f"cli:{pwd.getpwuid(user).pw_name}"
    except KeyError:
        return f"cli:{user}"
