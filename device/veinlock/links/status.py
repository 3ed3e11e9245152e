"""How the links of a running daemon are doing."""

from typing import TYPE_CHECKING

from veinlock.operations.registry import operation
from veinlock.operations.site import Site
from veinlock.service.findings import Check

if TYPE_CHECKING:
    from veinlock.links.link import Link

RUNNING: "dict[object, list[Link]]" = {}  # by the door that they serve


@operation(uses_vault=False)
def check_links(site: Site) -> list[Check]:
    states = [(link.name, *link.state) for link in RUNNING.get(site.door, [])]
    return [Check(name, "ok" if working else "fault", message) for name, working, message in states]
