"""Weekly hours, and the text that people write them in: `mon-fri 08:00-17:30; sat,sun 10:00-14:00`."""

import re
from dataclasses import dataclass

from veinlock.errors import VeinlockError

DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
DAY_MINUTES = 24 * 60
MAX_WINDOWS = 70  # ten a day; more is a mistake, and every window is read on each attempt
_EXAMPLE = "write hours such as 'mon-fri 08:00-17:30; sat,sun 22:00-02:00'"
_RULE = re.compile(r"([a-z,\- ]+?) *(\d\d?):(\d\d) *- *(\d\d?):(\d\d)")


@dataclass(frozen=True, order=True)
class Window:
    """A stretch of local time each week. If `end <= start` it runs into the next day."""

    day: int  # 0 is Monday
    start: int  # minutes after midnight, inclusive
    end: int  # minutes after midnight, exclusive; up to DAY_MINUTES


def parse_hours(text: str) -> tuple[Window, ...]:
    """Read weekly hours. `any` gives no windows, which means no restriction."""
    text = text.strip().lower().replace("\N{EN DASH}", "-")
    if text == "any":
        return ()
    windows = {window for rule in text.rstrip(";").split(";") for window in _parse_rule(rule.strip())}
    if len(windows) > MAX_WINDOWS:
        raise VeinlockError(f"these hours have {len(windows)} stretches a week; use at most {MAX_WINDOWS}")
    return tuple(sorted(windows))


def format_hours(windows: tuple[Window, ...]) -> str:
    """Write hours so that `parse_hours` reads them back."""
    days_of: dict[tuple[int, int], list[int]] = {}
    for window in sorted(windows):
        days_of.setdefault((window.start, window.end), []).append(window.day)
    rules = [f"{_format_days(days)} {_clock(start)}-{_clock(end)}" for (start, end), days in days_of.items()]
    return "; ".join(rules) or "any"


def _parse_rule(rule: str) -> list[Window]:
    match = _RULE.fullmatch(rule)
    if not match:
        raise VeinlockError(f"cannot read the hours {rule!r}; {_EXAMPLE}")
    start_hour, start_minute, end_hour, end_minute = map(int, match.groups()[1:])
    start, end = start_hour * 60 + start_minute, end_hour * 60 + end_minute
    if max(start_minute, end_minute) > 59 or start >= DAY_MINUTES or end > DAY_MINUTES:
        raise VeinlockError(f"{rule!r} names a time that no day has; {_EXAMPLE}")
    if start == end:
        raise VeinlockError(f"{rule!r} starts when it ends; write 00:00-24:00 for a whole day")
    return [Window(day, start, end) for span in match[1].split(",") for day in _parse_days(span.strip())]


def _parse_days(span: str) -> list[int]:
    if span == "daily":
        return list(range(7))
    first_name, dash, last_name = span.partition("-")
    first = _day(first_name)
    last = _day(last_name) if dash else first
    return [(first + step) % 7 for step in range((last - first) % 7 + 1)]


def _day(name: str) -> int:
    name = name.strip()
    for number, day in enumerate(DAYS):
        if len(name) >= 3 and day.startswith(name):
            return number
    raise VeinlockError(f"{name!r} is not a day of the week; {_EXAMPLE}")


def _format_days(days: list[int]) -> str:
    if len(days) > 2 and days == list(range(days[0], days[-1] + 1)):
        return f"{DAYS[days[0]][:3]}-{DAYS[days[-1]][:3]}"
    return ",".join(DAYS[day][:3] for day in days)


def _clock(minutes: int) -> str:
    return f"{minutes // 60:02}:{minutes % 60:02}"
