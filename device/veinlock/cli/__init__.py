"""The `veinlock` command. Each command imports what it needs when it runs, so that `--help` is immediate."""

import os
import sys
from collections.abc import Sequence

from veinlock.errors import VeinlockError
from veinlock.operations.errors import Refused

EXIT_NEGATIVE = 1
EXIT_ERROR = 2


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command. Whatever goes wrong becomes one line and an exit status."""
    import typer

    from veinlock.cli.app import build_app
    from veinlock.cli.terminal import tell, tolerate_any_text

    tolerate_any_text()
    arguments = list(sys.argv[1:] if arguments is None else arguments) or ["--help"]
    try:
        status = build_app(arguments[0])(arguments, prog_name="veinlock", standalone_mode=False)
    except VeinlockError as error:
        tell(str(error))
        return EXIT_NEGATIVE if isinstance(error, Refused) else EXIT_ERROR
    except typer.TyperException as error:
        tell(f"{error.format_message().rstrip('.')}; see --help")
    except typer.Abort:
        tell("stopped with nothing changed; in a script, answer with --yes or --passphrase-file")
    except Exception as error:
        if os.environ.get("VEINLOCK_DEBUG"):
            raise
        tell(_explain(error))
    else:
        return status or 0
    return EXIT_ERROR


def _explain(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"cannot use {error.filename} ({error.strerror}); check the path and its permissions"
    return f"unexpected {type(error).__name__} ({error}); run it again with VEINLOCK_DEBUG=1 to see where"
