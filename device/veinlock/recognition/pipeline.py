"""The main path, from a frame to a verdict."""

from veinlock.recognition.gallery import Gallery
from veinlock.recognition.model import Model
from veinlock.verdict import Refusal, Verdict
from veinlock.vision.finder import find_hand
from veinlock.vision.frames import Frame


def recognise(frame: Frame, model: Model, gallery: Gallery) -> Verdict:
    """Say whose hand this is, or what the person should do differently."""
    hand = find_hand(frame)
    if isinstance(hand, Refusal):
        return Verdict.retry(hand)
    return gallery.identify(model.encode(hand))
