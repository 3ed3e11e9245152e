"""Tells systemd that the daemon is ready and still turning. Does nothing outside systemd."""

import os
import socket
from contextlib import suppress


def notify(state: str) -> None:
    address = os.environ.get("NOTIFY_SOCKET")
    if not address:
        return
    if address.startswith("@"):
        address = "\0" + address[1:]
    # A lost message costs at worst a restart, whereas waiting would hold up the door.
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as connection, suppress(OSError):
        connection.sendto(state.encode(), socket.MSG_DONTWAIT, address)
