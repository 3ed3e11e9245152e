"""The list of commands."""

from importlib import import_module
from typing import Annotated

import typer

COMMANDS = {  # name: "module:attribute" under veinlock.cli; a Typer is a group of subcommands
    "demo": "demo:demo",
    "init": "keys:init",
    "enroll": "enroll:enroll",
    "identify": "identify:identify",
    "run": "run:run",
    "doctor": "doctor:doctor",
    "people": "people:app",
    "log": "log:log",
    "clear-lockout": "door:clear_lockout",
    "set-time": "door:set_time",
    "backup": "backup:backup",
    "restore": "backup:restore",
    "capture": "capture:capture",
    "links": "links:app",
    "key": "keys:app",
    "model": "model:app",
    "vault": "vault:app",
}


def build_app(wanted: str) -> typer.Typer:
    """If `wanted` names a command, the others are not even imported."""
    app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.callback()(_veinlock)
    for name, place in COMMANDS.items():
        if wanted in COMMANDS and name != wanted:
            continue
        module, attribute = place.split(":")
        command = getattr(import_module(f"veinlock.cli.{module}"), attribute)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"veinlock {version('veinlock')}")
        raise typer.Exit


def _veinlock(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """A door lock that recognises the veins of a hand.

    Commands exit with 0 on success, 1 for a negative answer and 2 for an error.
    """
