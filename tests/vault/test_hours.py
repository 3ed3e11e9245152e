import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from veinlock.errors import VeinlockError
from veinlock.vault.hours import Window, format_hours, parse_hours

WINDOWS = st.builds(Window, st.integers(0, 6), st.integers(0, 1439), st.integers(0, 1440))


@pytest.mark.parametrize(
    ("text", "windows"),
    [
        ("any", []),
        ("Monday 8:00 \N{EN DASH} 17:30", [(0, 480, 1050)]),
        ("sat-mon 22:00-02:00;", [(0, 1320, 120), (5, 1320, 120), (6, 1320, 120)]),
        ("tue, thurs 00:00-24:00; tue 09:00-10:00", [(1, 0, 1440), (1, 540, 600), (3, 0, 1440)]),
        ("daily 07:00-08:00", [(day, 420, 480) for day in range(7)]),
    ],
)
def test_hours_are_read_as_people_write_them(text, windows):
    assert parse_hours(text) == tuple(Window(*window) for window in windows)


@pytest.mark.parametrize(
    "text",
    [
        "",
        ";",
        "mon",
        "08:00-09:00",
        "mon 9-5",
        "mon 25:00-26:00",
        "mon 08:60-09:00",
        "mon 08:00-08:00",
        "t 08:00-09:00",
    ],
)
def test_unclear_hours_are_refused_and_never_mean_any_time(text):
    with pytest.raises(VeinlockError):
        parse_hours(text)


@settings(derandomize=True, deadline=None, max_examples=50, database=None)
@given(st.sets(WINDOWS.filter(lambda window: window.start != window.end), max_size=20))
def test_written_hours_read_back_the_same(windows):
    assert parse_hours(format_hours(tuple(windows))) == tuple(sorted(windows))
