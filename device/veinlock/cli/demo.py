"""`veinlock demo`."""

import typer


def demo() -> None:
    """Watch the real daemon, on simulated hardware, enrol a hand, open for it and refuse a stranger."""
    from veinlock.service.demo import run_demo

    run_demo(typer.echo)
