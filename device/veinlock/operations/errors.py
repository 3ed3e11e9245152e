"""A negative answer, as opposed to a fault."""

from veinlock.errors import VeinlockError


class Refused(VeinlockError):
    """A hand or a name was turned down. The command line exits with 1 for this, not 2."""

    def __init__(self, message: str, reason: str) -> None:
        super().__init__(message)
        self.reason = reason  # a stable word
