"""People's names: any printable text, unique whatever the case."""

import unicodedata
from collections.abc import Sequence

from veinlock.errors import VeinlockError
from veinlock.operations.errors import Refused
from veinlock.vault.records import Person

MAX_NAME = 100  # characters

_UNPRINTABLE = {"Cc", "Cs", "Zl", "Zp"}  # controls, bytes that were not UTF-8, line breaks
_OVERRIDES = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}  # would reorder a whole log line


def clean_name(name: str) -> str:
    """The name as it is stored: composed, with no space at either end."""
    name = unicodedata.normalize("NFC", name).strip()
    if not 1 <= len(name) <= MAX_NAME:
        raise VeinlockError(f"a name needs 1 to {MAX_NAME} characters, and this one has {len(name)}")
    for character in name:
        if (
            unicodedata.category(character) in _UNPRINTABLE
            or unicodedata.bidirectional(character) in _OVERRIDES
        ):
            raise VeinlockError(f"the name {name!r} holds the character {character!r}; use printable UTF-8")
    return name


def named(people: Sequence[Person], name: str) -> Person | None:
    wanted = clean_name(name).casefold()
    return next((person for person in people if person.name.casefold() == wanted), None)


def find(people: Sequence[Person], name: str) -> Person:
    if person := named(people, name):
        return person
    raise VeinlockError(f"nobody is called {name!r}; `veinlock people` lists the names")


def taken(holder: Person) -> Refused:
    return Refused(f"somebody is already called {holder.name!r}; choose another name", "name_taken")
