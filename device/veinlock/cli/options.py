"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from veinlock.errors import VeinlockError

DEFAULT_STATE = Path("/var/lib/veinlock")

StateOption = Annotated[
    Path,
    typer.Option("--state", metavar="DIR", envvar="VEINLOCK_STATE", help="The folder that holds the vault."),
]
ConfigOption = Annotated[
    Path | None,
    typer.Option(
        "--config",
        metavar="FILE",
        envvar="VEINLOCK_CONFIG",
        help="The door's settings. Default: /etc/veinlock/veinlock.yaml, if it exists.",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
YesOption = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask before what cannot be undone.")]


def has_subcommand(context: typer.Context) -> bool:
    """For a group that is also a command. A --state before the subcommand is refused, not ignored."""
    source = context.get_parameter_source("state")
    if context.invoked_subcommand and source and source.name == "COMMANDLINE":
        raise VeinlockError(f"put --state after `{context.invoked_subcommand}`")
    return context.invoked_subcommand is not None
