"""`veinlock backup` and `veinlock restore`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from veinlock.cli.keys import KeyFileOption, KeyOption, choose_key
from veinlock.cli.options import DEFAULT_STATE, StateOption, YesOption
from veinlock.cli.people import print_people
from veinlock.cli.sessions import session
from veinlock.cli.terminal import ask_secret, confirm, counted, local_time, one_line, tell
from veinlock.errors import VeinlockError
from veinlock.vault.errors import DamagedError, KeyUnavailableError, MissingVaultError

if TYPE_CHECKING:
    from veinlock.vault.backup import Summary
    from veinlock.vault.records import Person

PassphraseOption = Annotated[
    Path | None,
    typer.Option("--passphrase-file", metavar="FILE", help="Its first line is the passphrase. Default: ask."),
]


def backup(
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="The backup to write now.")] = None,
    automatic: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Back up to this folder after every change, and daily.")
    ] = None,
    keep: Annotated[int, typer.Option(metavar="N", help="How many automatic backups to keep.")] = 10,
    off: Annotated[bool, typer.Option("--automatic-off", help="Stop making automatic backups.")] = False,
    passphrase_file: PassphraseOption = None,
    yes: YesOption = False,
    state: StateOption = DEFAULT_STATE,
) -> None:
    """Write a backup under a passphrase, now or automatically."""
    from veinlock.operations import automatic_backup, backups, health
    from veinlock.vault.backup import new_key
    from veinlock.vault.files import replacing

    if [file is not None, automatic is not None, off].count(True) != 1:
        raise VeinlockError("give one of FILE, --automatic DIR and --automatic-off")
    with session(state) as door:  # a missing vault is named before any question is asked
        door.call(automatic_backup.switch_off) if off else door.call(health.status)
    if off:
        print("Automatic backups are off. Those already made are left where they are.")
        return
    if file and file.exists():
        if not file.is_file():
            raise VeinlockError(f"{file} is not a plain file; name the backup, as in {file / 'door.backup'}")
        confirm(f"Replace {file}?", yes)
    key = new_key(ask_secret("passphrase", passphrase_file, twice=True))
    with session(state) as door:
        if automatic:
            first = door.call(automatic_backup.switch_on, automatic.absolute(), key, keep)
            print(f"Automatic backups are on. The first is {first}.")
        elif file:
            with replacing(file) as output:
                people = door.call(backups.write, output, key)
            print(f"Backed up {counted(people, 'person', 'people')} to {file}.")
    print("Keep the passphrase elsewhere: nothing can be restored without it.")


def restore(
    file: Annotated[Path, typer.Argument(metavar="FILE")],
    preview: Annotated[
        bool, typer.Option("--preview", help="Check and show the backup; change nothing.")
    ] = False,
    passphrase_file: PassphraseOption = None,
    key_file: KeyFileOption = None,
    key: KeyOption = None,
    yes: YesOption = False,
    state: StateOption = DEFAULT_STATE,
) -> None:
    """Show a backup's date and people, then put it back.

    On a new Pi, or where the vault cannot be opened, it makes a new key as `init` does.
    """
    from veinlock.operations import backups, setup
    from veinlock.vault import backup as backup_file

    with file.open("rb") as opened:
        backup_key = backup_file.key_for(opened, ask_secret("passphrase", passphrase_file, twice=False))
        summary = backup_file.preview(opened, backup_key)
        present = _people_now(state)
        _show(summary, present)
        if preview:
            return
        confirm(f"Let exactly these people in through the door of {state}?", yes)
        if present is not None:
            with session(state) as door:
                door.call(backups.restore, opened, backup_key)
            if key or key_file:
                tell("the vault keeps the key it had; `veinlock key rotate` changes it")
        elif kept := setup.restore_afresh(state, choose_key(state, key, key_file, yes), opened, backup_key):
            print(f"The vault that could not be opened is kept as {kept}; delete it once all is well.")
    print(f"Restored {counted(len(summary.people), 'person', 'people')}.")


def _people_now(state: Path) -> "list[Person] | None":
    """None if there is no vault that can be opened."""
    from veinlock.operations import people

    try:
        with session(state) as door:
            return door.call(people.everyone)
    except (DamagedError, KeyUnavailableError) as error:
        print(one_line(f"The present vault cannot be opened, and would be set aside: {error}"))
    except MissingVaultError:
        pass
    return None


def _show(summary: "Summary", present: "list[Person] | None") -> None:
    doubt = "" if summary.time_trusted else " (by a clock that nothing vouched for)"
    print(f"This backup was made on {local_time(summary.created)}{doubt}. It would admit:")
    restored = sorted(summary.people, key=lambda person: person.name.casefold())
    print_people(restored)
    for label, these, those in (
        ("Not enrolled here now", restored, present),
        ("Would be erased", present, restored),
    ):
        others = {person.id for person in those or ()}
        if present and (names := [person.name for person in these or () if person.id not in others]):
            print(f"{label}: {', '.join(names)}")
