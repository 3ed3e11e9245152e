"""The daemon's end of the socket: one request on each connection, each on a thread of its own."""

import fcntl
import logging
import os
import socket
import threading
import traceback
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any, BinaryIO

from veinlock.errors import VeinlockError
from veinlock.operations import wire
from veinlock.operations.errors import Refused
from veinlock.operations.folder import StateFolder

MAX_CONNECTIONS = 16  # further callers wait their turn
STALL_TIMEOUT_S = 30  # a caller that stops sending or reading is dropped
ACCEPT_RETRY_S = 1

Dispatch = Callable[[str, str, list[Any], dict[str, Any]], Any]  # operation, by, arguments, keywords

_logger = logging.getLogger(__name__)


class Server:
    def __init__(self, folder: StateFolder, dispatch: Dispatch) -> None:
        self._folder, self._dispatch = folder, dispatch
        self._listener = folder.listen()
        self._places = threading.Semaphore(MAX_CONNECTIONS)
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._accept, name="socket", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._folder.remove_socket()
        self._listener.shutdown(socket.SHUT_RDWR)  # ends a waiting accept
        self._places.release()
        self._thread.join()
        self._listener.close()

    def _accept(self) -> None:
        while self._places.acquire() and not self._closing.is_set():
            try:
                connection, _ = self._listener.accept()
            except OSError:
                self._places.release()
                self._closing.wait(ACCEPT_RETRY_S)
            else:
                threading.Thread(target=self._serve, args=[connection], name="request", daemon=True).start()

    def _serve(self, connection: socket.socket) -> None:
        with ExitStack() as stack, connection, suppress(OSError):
            stack.callback(self._places.release)
            if not self._folder.trusts(connection):
                return
            connection.settimeout(STALL_TIMEOUT_S)
            _, descriptors, _, _ = socket.recv_fds(connection, 1, wire.MAX_FILES)
            files = [stack.enter_context(_as_file(descriptor)) for descriptor in descriptors]
            with connection.makefile("rb") as requests:
                line = requests.readline(wire.MAX_MESSAGE_BYTES)
            if line:
                connection.sendall(self._answer(line, files, connection))

    def _answer(self, line: bytes, files: list[BinaryIO], connection: socket.socket) -> bytes:
        def say(text: str) -> None:
            try:
                connection.sendall(wire.encode({"say": text}))
            except OSError:
                raise VeinlockError("the command that asked for this was stopped") from None

        try:
            return wire.encode({"result": self._dispatch(*wire.decode(line, files, say))})
        except VeinlockError as error:
            return wire.encode({"error": str(error), "reason": isinstance(error, Refused) and error.reason})
        except Exception as error:
            report_fault(error)
            message = f"the daemon could not do that ({type(error).__name__}); see `journalctl -u veinlock`"
            return wire.encode({"error": message, "reason": None})


def report_fault(error: Exception) -> None:
    """Say where an unexpected error arose. Its text is left out, since it could hold a name."""
    _logger.error("%s at\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))


def _as_file(descriptor: int) -> BinaryIO:
    os.set_inheritable(descriptor, False)
    writable = fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE != os.O_RDONLY
    return os.fdopen(descriptor, "wb" if writable else "rb")
