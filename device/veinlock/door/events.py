"""The words in which the door reports what happens. They are stored in the log, so they never change."""

from enum import StrEnum
from typing import Protocol


class Kind(StrEnum):
    STARTED = "started"
    STOPPED = "stopped"
    ENTRY = "entry"
    RECOGNISED = "recognised"  # in place of an entry, when an access panel decides
    REFUSAL = "refusal"
    LOCKOUT = "lockout"
    LOCKOUT_ENDED = "lockout_ended"
    UNLOCKED = "unlocked"
    LOCKED = "locked"
    EXIT = "exit"
    DOOR_OPENED = "door_opened"
    DOOR_CLOSED = "door_closed"
    ALARM = "alarm"
    ALARM_CLEARED = "alarm_cleared"
    ENROLMENT_STARTED = "enrolment_started"
    ENROLMENT_AUTHORISED = "enrolment_authorised"
    ENROLMENT_WARNING = "enrolment_warning"
    ENROLMENT_ENDED = "enrolment_ended"


class Denial(StrEnum):
    """The reason of a refusal."""

    NO_MATCH = "no_match"
    NOT_LIVE = "not_live"
    OUT_OF_HOURS = "out_of_hours"
    EXPIRED = "expired"
    CLOCK_NOT_SET = "clock_not_set"
    NOT_ADMINISTRATOR = "not_administrator"


class Alarm(StrEnum):
    """The reason of an alarm."""

    FORCED = "forced"
    HELD_OPEN = "held_open"
    CAMERA = "camera"
    BLINDED = "blinded"
    RECOGNITION = "recognition"
    STORAGE = "storage"
    ENROL_BUTTON_STUCK = "enrol_button_stuck"
    EXIT_BUTTON_STUCK = "exit_button_stuck"


class Report(Protocol):
    def __call__(self, kind: Kind, **fields: str | None) -> None:
        """Stamp and log an event, without waiting. `fields` are those of `veinlock.vault.records.Event`."""
