"""libosdp's own control panel, on the far end of a pty."""

import os
import tty
from contextlib import suppress

from osdp import Channel, ControlPanel, LibFlag, LogLevel, PDInfo, commands
from tests.waiting import wait_until

KEY = bytes(range(100, 116))


class Line(Channel):
    """`device` is the door's end. It is a link, as in /dev/serial/by-id, so it can be plugged in again."""

    def __init__(self, device):
        self.device, self.heard, self.panel = device, bytearray(), None
        self.plug()

    def plug(self):
        self._ours, self._theirs = os.openpty()
        tty.setraw(self._theirs)
        os.set_blocking(self._ours, False)
        self.device.symlink_to(os.ttyname(self._theirs))

    def close(self):
        self.stop_panel()
        self.device.unlink()
        os.close(self._ours)
        os.close(self._theirs)

    def read(self, max_bytes):
        with suppress(BlockingIOError):
            self.heard += (data := os.read(self._ours, max_bytes))
            return data
        return b""

    def write(self, data):
        with suppress(BlockingIOError):
            return os.write(self._ours, data)
        return 0

    def flush(self):
        pass

    def start_panel(self, key=KEY):
        self.stop_panel()
        while self.read(4096):
            pass
        self.settled = []
        info = PDInfo(0, self, key, flags=[LibFlag.EnforceSecure] if key else [])
        self.panel = ControlPanel(
            [info], LogLevel.Emergency, None, lambda *args: self.settled.append(args[-1])
        )
        self.panel.start()
        return self.panel

    def stop_panel(self):
        if self.panel:
            self.panel.teardown()
            self.panel = None

    def secure_panel(self, key=KEY):
        """This panel waits five minutes after a late answer, so on a busy machine it is started again."""
        wait_until(lambda: self.start_panel(key).sc_wait(0, timeout=5))
        return self.panel

    def send(self, command: commands.Command):
        count = len(self.settled)
        assert self.panel.submit_command(0, command)
        wait_until(lambda: len(self.settled) > count)
        return self.settled[-1]
