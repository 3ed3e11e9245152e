"""From a frame to a hand worth judging, or the reason that there is none."""

from veinlock.verdict import Refusal
from veinlock.vision.frames import Frame, check_size
from veinlock.vision.hand import Hand
from veinlock.vision.landmarks import hand_frame, scale_of
from veinlock.vision.locate import locate_hands
from veinlock.vision.quality import check_quality
from veinlock.vision.views import Pyramid

HINT_PRESENCE = 0.95  # a passer-by's outline reaches 0.9, and earns no advice
BYSTANDER_SIZE = 0.6  # a second hand smaller than this share of the first is someone in the background


def find_hand(frame: Frame) -> Hand | Refusal:
    """The frame's one hand, if it is good enough to judge."""
    hand = cut_hand(frame)
    return hand if isinstance(hand, Refusal) else check_quality(hand) or hand


def cut_hand(frame: Frame) -> Hand | Refusal:
    """The frame's one hand, however badly it is pictured: for steering the exposure and aiming the reader."""
    if refusal := check_size(frame):
        return refusal
    pyramid = Pyramid(frame)
    glimpsed = locate_hands(pyramid)
    seen = [hand for hand in glimpsed if hand.is_sure]
    if not seen:
        is_hand = any(hand.presence >= HINT_PRESENCE for hand in glimpsed)
        return Refusal.SPREAD_FINGERS if is_hand else Refusal.NO_HAND
    sizes = [scale_of(hand_frame(hand.landmarks)) for hand in seen]
    if len(seen) > 1 and sizes[1] > BYSTANDER_SIZE * sizes[0]:
        return Refusal.TWO_HANDS
    return Hand.cut(pyramid, seen[0].landmarks, seen[0].side)
