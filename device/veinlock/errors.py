"""The root of every error that Veinlock reports to a person."""


class VeinlockError(Exception):
    """A fault the user can mend. The message is one line that names the cause and the mend."""
