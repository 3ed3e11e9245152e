"""The door's promises, under any order of hands, buttons, faults and waiting."""

from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st
from tests.door.bench import ADMIN, RESIDENT, STRANGER, Bench, StubHand

from veinlock.reader.sightings import Blinded, Hint, Nobody, NotLive
from veinlock.verdict import Refusal

HANDS = [ADMIN, RESIDENT, STRANGER, StubHand("left", "left"), replace(RESIDENT, verdict=RuntimeError())]
STEPS = st.one_of(
    st.tuples(
        st.just("see"), st.sampled_from([*HANDS, Nobody(), NotLive(), Blinded(), Hint(Refusal.BLURRED)])
    ),
    st.tuples(st.just("present"), st.sampled_from(HANDS), st.sampled_from([1, 3])),
    st.tuples(st.just("press"), st.sampled_from([0.03, 0.25, 3, 25])),
    st.tuples(st.just("wait"), st.sampled_from([1, 6, 40])),
    st.tuples(st.just("switch"), st.sampled_from(["exit_down", "door_shut"]), st.booleans()),
)
OPENINGS = [[], [("press", 3), ("present", ADMIN, 1)], [("present", STRANGER, 4)]]


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.sampled_from(OPENINGS), st.lists(STEPS, min_size=8, max_size=30))
def test_nobody_enters_or_is_enrolled_without_the_right(opening, steps):
    bench = Bench()
    for action, *arguments in opening + steps:
        pulses, stored = bench.lock.pulses, len(bench.roster.enrolled)
        barred = bench.door.lockout.active or bench.door.dialogue is not None
        if action == "switch":
            bench.set(**{arguments[0]: arguments[1]})
        else:
            getattr(bench, action)(*arguments)
        if bench.lock.pulses > pulses:
            assert arguments[0] in (ADMIN, RESIDENT)
            assert not (barred and action == "see")
        assert len(bench.roster.enrolled) == stored or action == "press"
    bench.see(Nobody())
    assert bench.lock.pulses == len(bench.logged("entry"))
    assert len(bench.roster.enrolled) <= len(bench.logged("enrolment_authorised"))
    assert all(authoriser == "admin" for _, authoriser in bench.roster.enrolled)
    outcomes = bench.logged("entry", "refusal", "enrolment_authorised", "alarm")
    raised = sum(
        arguments[-1] for action, *arguments in steps if action == "present" and arguments[0] == HANDS[-1]
    )
    assert len(bench.roster.asked) <= 3 * len(outcomes) + raised + steps.count(("see", HANDS[-1]))
