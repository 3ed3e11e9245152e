"""Enrolling hands. A capture is one placement of a hand, as `Hand.to_bytes()`.

Authority comes from the way in: the command line needs the state folder's owner or root, the set-up page
a login, and the button an administrator's hand, which is checked here.
"""

from dataclasses import replace
from itertools import count
from typing import TYPE_CHECKING

from veinlock.errors import VeinlockError
from veinlock.operations import names
from veinlock.operations.errors import Refused
from veinlock.operations.people import check_may_administer, with_person
from veinlock.operations.registry import operation
from veinlock.operations.site import Site
from veinlock.operations.snapshot import encode, stored_templates
from veinlock.vault.records import EnrolledHand, Person, new_id
from veinlock.vault.vault import hand_ids

if TYPE_CHECKING:
    from veinlock.recognition.template import Probe

MAX_HANDS = 2000  # in one vault; the daemon's memory and the time of an attempt grow with it
MAX_CAPTURES = 8  # of one hand


@operation()
def check(site: Site, captures: list[bytes]) -> None:
    """Raise Refused unless these are good captures of one hand that is not yet enrolled."""
    _checked_probes(site, captures)


@operation()
def enrol(site: Site, name: str, captures: list[bytes], administrator: bool | None = None) -> Person:
    """Enrol a new person, or give one more hand to the person of exactly this name.

    With `administrator` unset, only the first person in a fresh vault becomes one. Nobody is demoted here.
    """
    name = names.clean_name(name)
    person = names.named(site.vault.people, name) or Person(new_id(), name)
    if person.name != name:
        raise names.taken(person)
    if site.vault.fresh if administrator is None else administrator:
        check_may_administer(person)
        person = replace(person, administrator=True)
    return _store(site, person, [captures], None)


@operation()
def enrol_by_button(site: Site, hands: list[list[bytes]], authoriser: str | None) -> Person:
    """Enrol a new person's hands together. `authoriser` is the administrator's hand that came first."""
    administrator = site.matcher.snapshot.owners.get(authoriser or "")
    if not site.vault.fresh and not (administrator and administrator.administrator):
        raise _refuse(site, "an administrator's hand must come first", "no_authority")
    taken = {person.name.casefold() for person in site.vault.people}
    number = next(number for number in count(len(taken) + 1) if f"person {number}" not in taken)
    person = Person(new_id(), f"Person {number}", administrator=site.vault.fresh)
    return _store(site, person, hands, administrator)


def _store(site: Site, person: Person, hands: list[list[bytes]], authoriser: Person | None) -> Person:
    if not hands:
        raise VeinlockError("there is no hand to enrol; show one to the reader")
    if len(hand_ids(site.vault.people)) + len(hands) > MAX_HANDS:
        raise VeinlockError(f"a vault holds at most {MAX_HANDS} hands; remove somebody first")
    probes = [_checked_probes(site, captures) for captures in hands]
    _check_distinct(site, probes)
    events = [site.event("enrolled", person_id=person.id, hand_id=new_id()) for _ in hands]
    if authoriser:
        events.insert(0, site.event("authorised", person_id=authoriser.id))
    with site.change(*events):
        for event, captures, encoded in zip(events[-len(hands) :], hands, probes, strict=True):
            side = site.engine.read_hand(captures[0]).side
            hand = EnrolledHand(str(event.hand_id), side, len(captures), event.time)
            person = replace(person, hands=(*person.hands, hand))
            site.vault.put_regions(hand.id, captures)
            site.vault.put_templates(hand.id, stored_templates(site.matcher.snapshot.model, encoded))
        site.vault.set_people(with_person(site, person))
    return person


def _checked_probes(site: Site, captures: list[bytes]) -> "list[Probe]":
    if not 1 <= len(captures) <= MAX_CAPTURES:
        raise VeinlockError(f"a hand needs 1 to {MAX_CAPTURES} captures, not {len(captures)}")
    snapshot = site.matcher.snapshot
    probes = encode(site, snapshot.model, captures)
    if fault := site.engine.check_enrolment(probes, snapshot.gallery):
        owner = snapshot.owners.get(fault.hand_id or "")
        message = f"this hand is already enrolled, as {owner.name}" if owner else fault.message
        raise _refuse(site, message, fault.reason, owner)
    return probes


def _check_distinct(site: Site, hands: "list[list[Probe]]") -> None:
    """Hands enrolled together are not in the gallery yet, so compare each with those before it."""
    for number in range(1, len(hands)):
        earlier = {str(index): [probe.template for probe in hands[index]] for index in range(number)}
        gallery = site.engine.make_gallery(site.matcher.snapshot.model, earlier, site.false_accept_rate)
        if fault := site.engine.check_enrolment(hands[number], gallery):
            raise _refuse(site, "the same hand was shown twice; show the other one", fault.reason)


def _refuse(site: Site, message: str, reason: str, owner: Person | None = None) -> Refused:
    site.record("enrolment_refused", reason=str(reason), person_id=owner.id if owner else None)
    return Refused(message, str(reason))
