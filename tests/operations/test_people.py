from datetime import date

import pytest
from tests.operations.doubles import captures

from veinlock.errors import VeinlockError
from veinlock.operations import enrolment, log, people
from veinlock.vault.hours import parse_hours
from veinlock.vault.records import Person

HOURS = parse_hours("mon-fri 08:00-17:30")


@pytest.mark.parametrize(
    "change",
    [(people.remove,), (people.set_administrator, False), (people.set_schedule, (), date(2030, 1, 1))],
)
def test_the_last_administrator_cannot_vanish_by_accident(session, change):
    with pytest.raises(VeinlockError, match="administrator"):
        session.call(change[0], "Ada", *change[1:])


def test_an_administrator_can_be_replaced_but_not_by_somebody_with_a_schedule(session):
    session.call(people.set_schedule, "Ben", HOURS, None)
    with pytest.raises(VeinlockError, match="has hours"):
        session.call(people.set_administrator, "Ben", True)
    session.call(people.set_schedule, "Ben", (), None)
    session.call(people.set_administrator, "Ben", True)
    session.call(people.remove, "Ada")
    assert [(person.name, person.administrator) for person in session.call(people.everyone)] == [
        ("Ben", True)
    ]


def test_a_reused_name_inherits_nothing_and_old_events_lose_the_name(session):
    session.call(people.set_schedule, "Ben", HOURS, date(2030, 1, 1))
    session.call(people.set_card, "Ben", 42)
    old = session.call(people.remove, "Ben")
    new = session.call(enrolment.enrol, "Ben", captures(4))
    assert new == Person(new.id, "Ben", new.hands)
    assert [line.event.kind for line in session.call(log.read, log.LogFilter(person="Ben"))] == ["enrolled"]
    theirs = [line for line in session.call(log.read, log.LogFilter()) if line.event.person_id == old.id]
    assert [line.person for line in theirs] == [None] * 4


def test_one_hand_can_be_removed_but_not_the_only_one(session):
    right, left = session.call(enrolment.enrol, "Ben", captures(3)).hands
    assert session.call(people.remove_hand, "Ben", right.id).hands == (left,)
    with pytest.raises(VeinlockError, match="only hand"):
        session.call(people.remove_hand, "Ben", left.id)


def test_names_and_cards_are_unique(session):
    session.call(people.set_card, "Ada", 7)
    with pytest.raises(VeinlockError, match="Ada already has card 7"):
        session.call(people.set_card, "Ben", 7)
    with pytest.raises(VeinlockError, match="already called"):
        session.call(people.rename, "Ben", " ada ")
    assert session.call(people.rename, "Ben", "BEN").name == "BEN"


def test_a_name_is_found_however_its_accents_were_typed(session):
    session.call(people.rename, "Ben", "Zoe\N{COMBINING DIAERESIS} O'Neil")
    assert session.call(people.find, "zoë o'neil").name == "Zoë O'Neil"


@pytest.mark.parametrize("name", ["", " ", "x" * 101, "a\nb", "\x1b[2J", "a\u202eb", "caf\udce9"], ids=ascii)
def test_a_name_that_could_not_be_shown_as_text_is_refused(session, name):
    with pytest.raises(VeinlockError, match="name"):
        session.call(people.rename, "Ben", name)
