"""`veinlock enroll`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from veinlock.cli.options import DEFAULT_STATE, ConfigOption, StateOption
from veinlock.cli.sessions import matching_session
from veinlock.cli.terminal import counted, one_line, tell
from veinlock.errors import VeinlockError
from veinlock.operations.errors import Refused

if TYPE_CHECKING:
    from veinlock.operations.session import Session


def enroll(
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="A name in use gains a hand.")] = None,
    images: Annotated[
        list[Path] | None, typer.Argument(metavar="[IMAGE]...", help="Of one hand. None: use the camera.")
    ] = None,
    folder: Annotated[
        Path | None, typer.Option(metavar="DIR", help="One sub-folder of images per person, named by it.")
    ] = None,
    administrator: Annotated[
        bool | None,
        typer.Option("--admin/--no-admin", help="Default: only the first person in a fresh vault is one."),
    ] = None,
    state: StateOption = DEFAULT_STATE,
    config: ConfigOption = None,
) -> None:
    """Enrol a hand from images or the camera, or a folder of people."""
    if (name is None) == (folder is None):
        raise VeinlockError("give either a NAME or --folder DIR")
    if folder and administrator:
        raise VeinlockError(
            "--admin would promote the whole folder; use `veinlock people promote` afterwards"
        )
    with matching_session(state, config) as door:
        if name is not None:
            _enrol_person(door, name, images, administrator)
        skipped = _enrol_folder(door, folder) if folder else 0
    raise typer.Exit(1 if skipped else 0)


def _enrol_person(door: "Session", name: str, images: list[Path] | None, administrator: bool | None) -> None:
    from veinlock.operations import names, reader

    name = names.clean_name(name)
    if images:
        from veinlock.cli.images import captures_from

        captures = captures_from(images)
    else:
        captures = door.call(reader.take_hands, reader.PLACEMENTS, tell)
    _enrol(door, name, captures, administrator)


def _enrol_folder(door: "Session", folder: Path) -> int:
    """Returns how many hands were skipped."""
    from veinlock.cli.images import captures_from, hands_in, images_in
    from veinlock.operations import health

    hands, skipped = hands_in(folder), 0
    for person, hand in hands:
        try:
            _enrol(door, _name_of(person), captures_from(images_in(hand), skip_unreadable=True), False)
        except Refused as refusal:
            skipped += 1
            tell(f"skipped {hand.relative_to(folder)} ({refusal.reason}): {refusal}")
    print(f"{counted(len(hands) - skipped, 'hand')} enrolled, {skipped} skipped.")
    if skipped < len(hands) and not door.call(health.status).administrators:
        print("The enrol button needs an administrator: choose one with `veinlock people promote`.")
    return skipped


def _name_of(folder: Path) -> str:
    from veinlock.operations import names

    try:
        return names.clean_name(folder.name)
    except VeinlockError as error:
        raise Refused(str(error), "bad_name") from None


def _enrol(door: "Session", name: str, captures: list[bytes], administrator: bool | None) -> None:
    from veinlock.operations import enrolment

    person = door.call(enrolment.enrol, name, captures, administrator)
    hand = f"{person.hands[-1].side} hand from {counted(len(captures), 'capture')}"
    who = f"{person.name} (administrator)" if person.administrator else person.name
    print(one_line(f"Enrolled {who}: {hand}." if len(person.hands) == 1 else f"Added to {who}: {hand}."))
