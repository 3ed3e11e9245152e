"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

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
