"""Borrowing the running door's camera."""

from veinlock.errors import VeinlockError
from veinlock.operations.hooks import Say
from veinlock.operations.recognition import Picture
from veinlock.operations.registry import operation
from veinlock.operations.site import Site

PLACEMENTS = 3  # for one enrolment
MAX_PLACEMENTS = 20  # at a time, since the door opens for nobody meanwhile


@operation(uses_vault=False)
def take_hands(site: Site, count: int, say: Say) -> list[bytes]:
    """Captures for `enrolment.enrol`."""
    return [hand.to_bytes() for _, hand in site.running_door().take_placements(_checked(count), say)]


@operation(uses_vault=False)
def take_pictures(site: Site, count: int, say: Say) -> list[tuple[Picture, str]]:
    """Whole frames, each with its side. Pictures of veins leave the door this way, so it is logged."""
    placements = site.running_door().take_placements(_checked(count), say)
    site.record("pictures_taken", detail=f"{len(placements)} frames")
    return [(Picture.of(frame), hand.side) for frame, hand in placements]


def _checked(count: int) -> int:
    if not 1 <= count <= MAX_PLACEMENTS:
        raise VeinlockError(f"ask for 1 to {MAX_PLACEMENTS} placements at a time, not {count}")
    return count
