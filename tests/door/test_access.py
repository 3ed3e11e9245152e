from datetime import UTC, date, datetime, timedelta, timezone

import pytest

from veinlock.door.access import check_access
from veinlock.vault.hours import parse_hours
from veinlock.vault.records import Person

MONDAY = datetime(2027, 1, 4)


def person(hours="any", expires=None):
    return Person("id", "name", hours=parse_hours(hours), expires=expires)


def minutes_admitted(someone):
    return [m for m in range(7 * 1440) if check_access(someone, MONDAY + timedelta(minutes=m)) is None]


@pytest.mark.parametrize(
    ("hours", "spans"),
    [
        ("tue 08:15-17:30", [(1440 + 495, 1440 + 1050)]),
        ("mon 00:00-24:00", [(0, 1440)]),
        ("fri 22:00-02:00", [(4 * 1440 + 1320, 5 * 1440 + 120)]),
        ("sun 23:00-01:00; wed 09:00-09:01", [(0, 60), (3420, 3421), (6 * 1440 + 1380, 7 * 1440)]),
    ],
)
def test_hours_admit_exactly_their_own_minutes_of_the_week(hours, spans):
    assert minutes_admitted(person(hours)) == [minute for span in spans for minute in range(*span)]


def test_the_expiry_date_is_the_last_day_of_entry():
    guest = person(expires=date(2027, 1, 4))
    assert check_access(guest, datetime(2027, 1, 4, 23, 59, 59)) is None
    assert check_access(guest, datetime(2027, 1, 5)) == "expired"


def test_hours_do_not_outlast_the_expiry_date():
    guest = person("mon 22:00-02:00", expires=date(2027, 1, 4))
    assert check_access(guest, datetime(2027, 1, 5, 1)) == "expired"


def test_hours_follow_the_wall_clock_across_a_clock_change():
    cleaner = person("daily 08:00-09:00")
    instant = datetime(2027, 3, 28, 8, 30, tzinfo=UTC)
    assert check_access(cleaner, instant) is None
    assert check_access(cleaner, instant.astimezone(timezone(timedelta(hours=1)))) == "out_of_hours"


def test_without_a_trusted_clock_only_people_with_no_schedule_enter():
    assert check_access(person(), None) is None
    assert check_access(person("daily 00:00-24:00"), None) == "clock_not_set"
    assert check_access(person(expires=date(2999, 1, 1)), None) == "clock_not_set"
