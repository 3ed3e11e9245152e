"""One picture of the live view, with what an installer needs in order to aim and focus the reader."""

import base64
from dataclasses import dataclass

import cv2

from veinlock.verdict import Refusal
from veinlock.vision.finder import cut_hand
from veinlock.vision.frames import Frame
from veinlock.vision.hand import Hand
from veinlock.vision.overlay import draw_overlay
from veinlock.vision.quality import check_quality, sharpness


@dataclass(frozen=True)
class Aim:
    picture: str  # a data URL, so that the picture has no address of its own to be cached or shared under
    advice: str
    usable: bool = False
    brightness: float | None = None  # of the palm, in grey levels
    sharpness: float | None = None


def aim(frame: Frame, hand: Hand | None) -> Aim:
    """The reader keeps only a hand that is good enough, but a poor one is what needs measuring."""
    found = hand or cut_hand(frame)
    if isinstance(found, Refusal):
        return Aim(_data_url(frame, None), found.hint)
    refusal = check_quality(found)
    advice = refusal.hint if refusal else f"a usable {found.side} hand"
    return Aim(_data_url(frame, found), advice, refusal is None, found.brightness, sharpness(found))


def _data_url(frame: Frame, hand: Hand | None) -> str:
    jpeg = cv2.imencode(".jpg", draw_overlay(frame, hand), [cv2.IMWRITE_JPEG_QUALITY, 80])[1]
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.tobytes()).decode()}"
