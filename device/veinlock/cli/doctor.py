"""`veinlock doctor`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from veinlock.cli.options import DEFAULT_STATE, ConfigOption, JsonOption, StateOption

_COLOURS = {"ok": "green", "warning": "yellow", "fault": "red"}


def doctor(
    state: StateOption = DEFAULT_STATE,
    config: ConfigOption = None,
    picture: Annotated[
        Path | None, typer.Option(metavar="FILE.png", help="Save what the reader sees. Keep it secret.")
    ] = None,
    unlock: Annotated[bool, typer.Option("--unlock", help="Also pulse the lock once.")] = False,
    wait: Annotated[int, typer.Option(min=0, max=30, help="Seconds to wait for a hand.")] = 5,
    as_json: JsonOption = False,
) -> None:
    """Check the camera, lights, pins, key, vault, clock and speed, and say how to mend each fault."""
    from veinlock.config import load_config
    from veinlock.errors import VeinlockError
    from veinlock.service.doctor import examine
    from veinlock.vault.files import replacing

    settings = load_config(config)
    if picture is not None and picture.suffix.lower() != ".png":
        raise VeinlockError(f"the picture is a PNG; end its name, {picture}, with .png")
    if wait:
        typer.echo("Hold a hand over the reader...", err=True)
    findings = examine(state, settings, wait, picture is not None, unlock)
    for check in findings.checks:
        result = typer.style(f"{check.result:8}", fg=_COLOURS[check.result])
        typer.echo(json.dumps(vars(check)) if as_json else f"{result}{check.name:12}{check.message}")
    if picture is not None and findings.picture is not None:
        with replacing(picture, owner_of=picture.parent) as file:
            file.write(findings.picture)
        typer.echo(f"Saved {picture}. It can show a hand's veins: delete it when you are done.", err=True)
    if any(check.result == "fault" for check in findings.checks):
        raise typer.Exit(1)
