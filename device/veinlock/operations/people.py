"""Listing, changing and removing people."""

from dataclasses import replace
from datetime import date

from veinlock.errors import VeinlockError
from veinlock.operations import names
from veinlock.operations.registry import operation
from veinlock.operations.site import Site
from veinlock.vault.errors import DamagedError, StorageError
from veinlock.vault.hours import Window, format_hours
from veinlock.vault.records import Event, Person

MAX_CARD = 2**32 - 1  # the widest common card format, 34-bit Wiegand, carries 32 bits


@operation()
def everyone(site: Site) -> list[Person]:
    return sorted(site.vault.people, key=lambda person: person.name.casefold())


@operation()
def find(site: Site, name: str) -> Person:
    return names.find(site.vault.people, name)


@operation()
def rename(site: Site, name: str, new_name: str) -> Person:
    person, holder = find(site, name), names.named(site.vault.people, new_name)
    if holder not in (None, person):
        raise names.taken(holder)
    return _update(site, replace(person, name=names.clean_name(new_name)), "renamed")


@operation()
def set_schedule(site: Site, name: str, hours: tuple[Window, ...], expires: date | None) -> Person:
    person = replace(find(site, name), hours=tuple(hours), expires=expires)
    if person.administrator and person.scheduled:
        raise VeinlockError(
            f"{person.name} is an administrator, and they enter at any time; "
            "first use `veinlock people demote`"
        )
    return _update(
        site, person, "scheduled", f"hours {format_hours(person.hours)}; last day {expires or 'none'}"
    )


@operation()
def set_card(site: Site, name: str, card: int | None) -> Person:
    person = find(site, name)
    if card is not None and not 0 < card <= MAX_CARD:
        raise VeinlockError(f"a card number is 1 to {MAX_CARD}, not {card}")
    for other in site.vault.people:
        if card is not None and other.card == card and other != person:
            raise VeinlockError(f"{other.name} already has card {card}; choose another number")
    return _update(site, replace(person, card=card), "card_changed")


@operation()
def set_administrator(site: Site, name: str, administrator: bool) -> Person:
    person = find(site, name)
    if administrator:
        check_may_administer(person)
    else:
        _check_not_last_administrator(site, person, "")
    return _update(
        site, replace(person, administrator=administrator), "promoted" if administrator else "demoted"
    )


@operation()
def remove(site: Site, name: str, even_last_administrator: bool = False) -> Person:
    """Erase a person and their hands. Their events stay in the log, with no name."""
    person = find(site, name)
    if not even_last_administrator:
        _check_not_last_administrator(site, person, ", or add --last-administrator")
    others = [other for other in site.vault.people if other != person]
    _shut_out(site, others, {hand.id for hand in person.hands}, site.event("removed", person_id=person.id))
    return person


@operation()
def remove_hand(site: Site, name: str, hand_id: str) -> Person:
    person = find(site, name)
    kept = replace(person, hands=tuple(hand for hand in person.hands if hand.id != hand_id))
    if kept == person:
        raise VeinlockError(f"{person.name} has no such hand; `veinlock people show` lists theirs")
    if not kept.hands:
        raise VeinlockError(
            f"that is the only hand of {person.name}; enrol another first, or remove the person"
        )
    event = site.event("hand_removed", person_id=person.id, hand_id=hand_id)
    _shut_out(site, with_person(site, kept), {hand_id}, event)
    return kept


def with_person(site: Site, person: Person) -> list[Person]:
    """Everyone, with `person` added or brought up to date."""
    return list(({other.id: other for other in site.vault.people} | {person.id: person}).values())


def check_may_administer(person: Person) -> None:
    if person.scheduled:
        raise VeinlockError(
            f"{person.name} has hours or an expiry date, and an administrator cannot; "
            "first use `veinlock people schedule` with `--hours any --expires never`"
        )


def _check_not_last_administrator(site: Site, person: Person, other_mend: str) -> None:
    if [other for other in site.vault.people if other.administrator] == [person]:
        raise VeinlockError(
            f"{person.name} is the last administrator; first `veinlock people promote` another{other_mend}"
        )


def _update(site: Site, person: Person, kind: str, detail: str | None = None) -> Person:
    with site.change(site.event(kind, person_id=person.id, detail=detail)):
        site.vault.set_people(with_person(site, person))
    return person


def _shut_out(site: Site, remaining: list[Person], hand_ids: set[str], event: Event) -> None:
    """Erase hands. If the disk refuses, a running door still stops opening for them."""
    try:
        with site.change(event):
            site.vault.set_people(remaining)
    except (StorageError, DamagedError) as error:
        if site.door is None:
            raise type(error)(f"the removal was not saved: {error}") from error
        site.blocked_hands |= hand_ids
        site.refresh()
        site.record("blocked", person_id=event.person_id, hand_id=event.hand_id)
        raise type(error)(f"blocked only until the daemon restarts, so repeat this later: {error}") from error
