import pytest
from tests.operations.doubles import admitted_by, captures, direct, make_vault

from veinlock.errors import VeinlockError
from veinlock.operations import enrolment, health, log, people
from veinlock.operations.errors import Refused


def hand_of(session, name):
    return session.call(people.find, name).hands[0].id


def test_only_the_first_person_becomes_an_administrator(session):
    assert [person.administrator for person in session.call(people.everyone)] == [True, False]


def test_a_name_in_use_gains_a_hand_but_a_name_that_differs_in_case_is_refused(session):
    assert [hand.side for hand in session.call(enrolment.enrol, "Ben", captures(3)).hands] == [
        "right",
        "left",
    ]
    with pytest.raises(Refused, match="already called 'Ben'"):
        session.call(enrolment.enrol, "BEN", captures(5))


@pytest.mark.parametrize(
    ("given", "reason", "words"),
    [(captures(2), "already_enrolled", "as Ben"), (captures(4) + captures(6), "mixed", "different hands")],
    ids=["enrolled", "mixed"],
)
def test_a_refused_hand_is_logged_and_not_stored(session, given, reason, words):
    with pytest.raises(Refused, match=words) as refusal:
        session.call(enrolment.enrol, "Cy", given)
    event = session.call(log.read, log.LogFilter())[-1].event
    assert (refusal.value.reason, event.kind, event.reason) == (reason, "enrolment_refused", reason)
    assert session.call(health.status).hands == 2


def test_the_button_enrols_both_hands_on_an_administrators_authority_and_logs_whose(session):
    person = session.call(enrolment.enrol_by_button, [captures(4), captures(5)], hand_of(session, "Ada"))
    assert (person.name, len(person.hands), person.administrator) == ("Person 3", 2, False)
    lines = [(line.event.kind, line.person) for line in session.call(log.read, log.LogFilter(limit=3))]
    assert lines == [("authorised", "Ada"), ("enrolled", "Person 3"), ("enrolled", "Person 3")]


def test_the_button_enrols_nobody_without_an_administrator(session):
    for authoriser in (None, "unknown", hand_of(session, "Ben")):
        with pytest.raises(Refused, match="administrator"):
            session.call(enrolment.enrol_by_button, [captures(4)], authoriser)


def test_the_button_stores_neither_hand_if_both_are_the_same(session):
    with pytest.raises(Refused, match="twice"):
        session.call(enrolment.enrol_by_button, [captures(4), captures(4)], hand_of(session, "Ada"))
    assert session.call(health.status).hands == 2


def test_an_emptied_vault_is_not_a_fresh_one(tmp_path):
    with direct(make_vault(tmp_path)) as session:
        first = session.call(enrolment.enrol_by_button, [captures(0)], None)
        assert first.administrator
        session.call(people.remove, first.name, even_last_administrator=True)
    with direct(tmp_path) as session, pytest.raises(Refused):
        session.call(enrolment.enrol_by_button, [captures(0)], None)
    assert admitted_by(tmp_path) == {}


def test_the_limits_on_hands_and_captures_are_stated_when_they_are_met(session, monkeypatch):
    with pytest.raises(VeinlockError, match="1 to 8 captures"):
        session.call(enrolment.enrol, "Cy", captures(4) * 3)
    monkeypatch.setattr(enrolment, "MAX_HANDS", 2)
    with pytest.raises(VeinlockError, match="at most 2 hands"):
        session.call(enrolment.enrol, "Cy", captures(4))
