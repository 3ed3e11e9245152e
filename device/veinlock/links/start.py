"""Starts the links that the config asks for. A link that is off imports nothing."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from veinlock.config import Config
from veinlock.links import credentials, status  # noqa: F401  (importing registers their operations)
from veinlock.links.link import Link
from veinlock.operations.host import Host
from veinlock.service.controls import Controls

STOP_SECONDS = 2  # for all to say goodbye; one that a peer holds up is left behind


@contextmanager
def start_links(config: Config, host: Host, controls: Controls) -> Iterator[None]:
    has_panel = config.osdp.device is not None
    controls.defer_to_panel(
        has_panel
    )  # even if that link never works: a cut cable must not undo the panel's rules
    wanted = (
        ("mqtt", "veinlock.links.mqtt.client", config.mqtt.host is not None),
        ("osdp", "veinlock.links.panel.reader", has_panel),
        ("web", "veinlock.links.web.server", config.web.enabled),
    )
    links = status.RUNNING[controls] = [
        Link(name, module, host, controls) for name, module, on in wanted if on
    ]
    for link in links:
        link.thread.start()
    try:
        yield
    finally:
        del status.RUNNING[controls]
        for link in links:
            link.stop()
        deadline = time.monotonic() + STOP_SECONDS
        for link in links:
            link.thread.join(max(0, deadline - time.monotonic()))
