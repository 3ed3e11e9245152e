"""Recognition, as operations use it. It is passed in, and loaded only by the commands that need it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from veinlock.verdict import Verdict

if TYPE_CHECKING:
    from veinlock.recognition.enrolment import EnrolmentFault
    from veinlock.recognition.gallery import Gallery
    from veinlock.recognition.model import Model
    from veinlock.recognition.template import Probe, Template
    from veinlock.vision.frames import Frame
    from veinlock.vision.hand import Hand


@dataclass(frozen=True)
class Engine:
    load_model: "Callable[[Path | None], Model]"  # None is the shipped one
    read_hand: "Callable[[bytes], Hand]"
    read_template: "Callable[[bytes], Template]"
    make_gallery: "Callable[[Model, dict[str, list[Template]], float], Gallery]"
    check_enrolment: "Callable[[list[Probe], Gallery], EnrolmentFault | None]"
    recognise: "Callable[[Frame, Model, Gallery], Verdict]"


def real_engine() -> Engine:
    from veinlock.recognition.enrolment import check_enrolment
    from veinlock.recognition.gallery import Gallery
    from veinlock.recognition.model import Model
    from veinlock.recognition.pipeline import recognise
    from veinlock.recognition.template import Template
    from veinlock.vision.hand import Hand

    return Engine(Model, Hand.from_bytes, Template.from_bytes, Gallery, check_enrolment, recognise)
